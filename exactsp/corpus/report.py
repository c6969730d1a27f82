"""An audit as files: one self-contained HTML page, CSV tables, and certificates."""

import csv
import io
import json
import unicodedata
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from exactsp.corpus import contrast, tallies, wording
from exactsp.corpus.results import VERDICTS, Results, Sentence
from exactsp.families import family
from exactsp.notation import write
from exactsp.render.document import plural
from exactsp.render.files import certificate_text
from exactsp.render.names import visible
from exactsp.write.folder import Output

REPORT, SENTENCES, ILL_FORMED = "report.html", "sentences.csv", "ill-formed.csv"
CHARACTER, GAP, LEVEL = 7.8, 12, 13  # pixels: a monospace letter, between words, between arcs
LISTED = 200  # ill-formed annotations on the page; the CSV has all


class Arc(NamedTuple):
    start: float
    end: float
    height: int
    label: str
    root: bool
    differs: bool


class Drawing(NamedTuple):
    width: float
    above: int
    below: int
    centres: list[float]
    bayes: list[Arc]
    predicted: list[Arc]


def _arcs(values: Sequence[str], centres: Sequence[float], differs: Sequence[bool]) -> list[Arc]:
    """Each arc rises one level above the shorter arcs that it overlaps."""
    heads = [int(value.partition(":")[0]) for value in values]
    levels = [0] * len(heads)  # the highest arc over the gap after each word
    arcs = []
    spans = [abs(head - 1 - i) if head else len(heads) for i, head in enumerate(heads)]
    for i in sorted(range(len(heads)), key=spans.__getitem__):
        head = heads[i] - 1
        left, right = sorted((head, i)) if head >= 0 else (max(i - 1, 0), i + 1)
        level = 1 + max(levels[left:right], default=0)
        levels[left:right] = [level] * (right - left)
        start = centres[i] if head < 0 else centres[head] + (5 if i > head else -5)
        label = values[i].partition(":")[2]
        arcs.append(Arc(start, centres[i], level * LEVEL + 2, label, head < 0, differs[i]))
    return arcs


def drawing(sentence: Sentence, pair: contrast.Contrast) -> Drawing:
    """The Bayes tree above the words, and the predicted one below."""
    widths = []
    for word, *values in zip(sentence.words, pair.bayes, pair.predicted or pair.bayes, strict=True):
        cells = sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in visible(word))
        label = max(len(value.partition(":")[2]) for value in values)
        widths.append(max(cells, label, 2) * CHARACTER + GAP)
    ends = zip(accumulate(widths), widths, strict=True)
    centres = [round(end - width / 2, 1) for end, width in ends]
    bayes, predicted = (_arcs(y or [], centres, pair.differs) for y in (pair.bayes, pair.predicted))
    above, below = (14 + max((x.height for x in own), default=0) for own in (bayes, predicted))
    return Drawing(round(sum(widths)), above, below, centres, bayes, predicted)


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    buffer = io.StringIO()
    for row in rows:
        cells = [visible("" if x is None else str(x)) for x in row]
        csv.writer(buffer).writerow("'" * x.lstrip().startswith(tuple("=+-@")) + x for x in cells)
    return buffer.getvalue().encode("utf-8-sig")  # the mark tells Excel the encoding


def _row(sentence: Sentence, certificate: str | None) -> dict[str, object]:
    probabilities = sentence.probabilities
    mode = max(probabilities, key=probabilities.__getitem__)
    return {
        "sentence": " ".join(sentence.words),
        "words": len(sentence.words),
        "annotations": sum(sentence.counts.values()),
        "distinct": len(sentence.counts),
        "mode_count": sentence.counts[mode],
        "single_mode": str(sentence.single_mode).lower(),
        "verdict": sentence.verdict,
        "regret": None if sentence.regret is None else write(sentence.regret),
        "bayes": " | ".join((sentence.bayes or [])[:10]),
        "predicted": " | ".join((sentence.predicted or [])[:10]),
        "certificate": certificate,
        "reason": sentence.reason,
        "mode_probability": write(probabilities[mode]),
    }


def output(folder: Path, inputs: Sequence[Path] = ()) -> Output:
    """The folder holds one audit, the last."""
    return Output(folder, "audit", (REPORT, SENTENCES), inputs=inputs, mark=SENTENCES)


def files(audit: Results) -> dict[str, bytes]:
    from exactsp.render.templating import HTML

    failures = audit.failures
    written, names = {}, []
    for sentence in failures:
        text = theorem.kernel.text if (theorem := sentence.theorem) else ""
        # Named by content, so that a certificate of an earlier run is never taken for this one.
        digest = sha256(repr((sentence.words, text)).encode()).hexdigest()
        names.append(f"sentence-{digest[:12]}.cert.json")
        written[names[-1]] = certificate_text(json.loads(text)).encode()
    headings = list(_row(Sentence(("",), {"": 1}, ""), None))
    disputed = [sentence for sentence in audit.sentences if sentence.disputed]
    # By identity: under another alignment than by words, two sentences may have the same words.
    named = dict(zip(map(id, failures), names, strict=True))
    rows = [list(_row(sentence, named.get(id(sentence))).values()) for sentence in disputed]
    template = HTML.get_template("report.html")
    page = template.render(
        audit=audit,
        trees=family(audit.space).annotates == "trees",
        certificates=names,
        contrast=contrast,
        tallies=tallies,
        wording=wording,
        drawing=drawing,
        visible=visible,
        plural=plural,
        VERDICTS=VERDICTS,
        LISTED=LISTED,
    )
    pages = {REPORT: page.encode(), SENTENCES: _csv([headings, *rows])}
    if audit.ill_formed:
        pages[ILL_FORMED] = _csv([("file", "line", "reason"), *audit.ill_formed])
    return pages | written
