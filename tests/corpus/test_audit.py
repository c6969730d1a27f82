"""`exactsp audit`: its verdicts, its report, and how it spreads its work."""

import csv
import html
import json
import os
import pickle
import random
import re
import subprocess
from collections import Counter
from concurrent.futures import Executor, Future
from fractions import Fraction
from math import prod
from pathlib import Path

import pytest

import exactsp

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
TREES = (EXAMPLES / "trees", "--space", "single-root")
TAGS = (EXAMPLES / "tags.tsv", "--space", "bio", "--annotators")
TREE_SPACES = ["multi-root", "single-root", "projective-multi-root", "projective-single-root"]
FAILING = {"0 1 1": 2, "0 1 2": 1, "2 0 2": 1, "3 0 2": 1}
FAILING_TAGS = {"B I O": 2, "B I B": 1, "B O B": 1, "O O B": 1}  # predicts B I B
HOSTILE = [
    "=1+1",
    "<script>document.title='run'</script><img/src=x>",
    "\x1b[2J[bold]x[/bold]\u202e",
]


def annotations(words, counts):
    return [(words, y) for y in Counter(counts).elements()]


def padded(counts, size, value):
    return {" ".join([y, *map(value, range(4, size + 1))]): n for y, n in counts.items()}


def long_audit(space, size, loss="separable"):
    if space == "bio":
        counts = padded(FAILING_TAGS, size, lambda i: "O")
    else:
        counts = padded(FAILING, size, lambda i: str(i - 1))
    return exactsp.audit(annotations([f"w{i}" for i in range(size)], counts), space, loss)


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def text_of(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


@pytest.mark.parametrize(
    ("corpus", "totals", "shown"),
    [
        (TREES, [20, 0, 4, 3, 3, 0, 1, 0], "2 0 2 5 3 7 5  (1 of 5 annotations)"),
        (TAGS, [14, 0, 3, 2, 2, 0, 1, 0], "B-ORG I-ORG O O B-PER  (1 of 5 annotations)"),
    ],
)
def test_the_examples(command, corpus, totals, shown):
    run = command("audit", *corpus, "--jobs", 1, "--json")
    keys = "annotations ill_formed sentences disputed consistent tie inconsistent undecided"
    assert (run.status, [run.json[key] for key in keys.split()]) == (0, totals)
    assert f"predicts        {shown}" in command("audit", *corpus, "--jobs", 1).out


@pytest.mark.parametrize("labels", [None, ["X", "Y"]])
@pytest.mark.parametrize("name", ["bio", "bioes", *TREE_SPACES])
def test_verdicts_match_enumeration(name, labels):
    rng = random.Random(0)
    everything = exactsp.space(name, 3, labels=labels).structures
    corpora = [Counter(rng.choices(rng.sample(everything, 5), k=7)) for _ in range(60)]
    pairs = [x for i, counts in enumerate(corpora) for x in annotations(f"a b {i}", counts)]
    found = exactsp.audit(pairs, name)
    for counts, sentence in zip(corpora, found.sentences, strict=True):
        votes = Counter(part for y in counts.elements() for part in enumerate(y.split()))
        scores = {y: prod(votes[part] for part in enumerate(y.split())) for y in everything}
        best, most = max(scores.values()), max(counts.values())
        predicted = {y for y in everything if scores[y] == best}
        modes = {y for y in counts if counts[y] == most}
        wrong = "tie" if predicted & modes else "inconsistent"
        assert sentence.verdict == ("consistent" if predicted <= modes else wrong)
        assert (set(sentence.bayes), set(sentence.predicted)) == (modes, predicted)
        assert sentence.regret == Fraction(most - min(counts[y] for y in predicted), 7)
    assert found.totals["consistent"] < len(corpora)


@pytest.mark.parametrize("space", ["bio", *TREE_SPACES])
def test_long_sentences_are_proved_and_check_agrees(space):
    if space in ("bio", "single-root", "multi-root"):
        (sentence,) = long_audit(space, 120).sentences
    else:
        (sentence,) = exactsp.audit_files(EXAMPLES / "trees", space).failures
        tail = "".join(f" {i}" for i in range(7, 120))
        counts = {y + tail: n for y, n in sentence.counts.items()}
        (sentence,) = exactsp.audit(annotations(["w"] * 120, counts), space).sentences
    assert (sentence.verdict, sentence.regret) == ("inconsistent", Fraction(1, 5))
    assert exactsp.verify(sentence.theorem.certificate).predicted == sentence.predicted
    assert (
        exactsp.check(exactsp.space(space, 120).counts(sentence.counts)).verdict == "inconsistent"
    )


def test_argmax_is_exact_and_keeps_to_the_space():
    u = {"1=0": 3, "2=0": 3, "2=1": 1 + Fraction(1, 10**30)}
    assert exactsp.space("multi-root", 2).argmax(u) == ["0 0"]
    assert exactsp.space("single-root", 2).argmax(u) == ["0 1"]
    assert sorted(exactsp.space("single-root", 2).argmax({})) == ["0 1", "2 0"]


def test_nll_on_long_sentences():
    """It fits dependence that the space's constraints carry, and no other."""
    counts = padded({"B I O": 2, "B O O": 1, "O O O": 2}, 60, lambda i: "O")
    constrained = annotations(["a"] * 60, counts)
    assert exactsp.audit(constrained, "bio").sentences[0].verdict == "inconsistent"
    assert exactsp.audit(constrained, "bio", "nll").sentences[0].verdict == "consistent"
    counts = padded({"B O B": 2, "O O O": 2, "B O O": 1}, 60, lambda i: "O")
    (free,) = exactsp.audit(annotations(["a"] * 60, counts), "bio", "nll").sentences
    assert (free.verdict, free.predicted) == ("inconsistent", ["B" + " O" * 59])


@pytest.mark.parametrize("loss", ["separable", "nll"])
@pytest.mark.parametrize("target", ["zero-one", "hamming"])
@pytest.mark.parametrize("decoder", ["map", "marginal", "greedy"])
def test_targets_and_decoders_apply_as_in_check(loss, target, decoder):
    setting = {"target": target, "decoder": decoder}
    found = exactsp.audit(annotations("a b c", FAILING), "single-root", loss, **setting)
    theorem = exactsp.check(exactsp.space("single-root", 3).counts(FAILING), loss, **setting)
    (sentence,) = found.sentences
    assert (sentence.verdict, sentence.regret) == (theorem.verdict, theorem.regret)


def test_what_cannot_be_decided_is_counted(command, tmp_path):
    (tmp_path / "long").write_text("w B O\n" * 2001)
    arguments = tmp_path / "long", "--space", "bio", "--annotators", "--jobs", 1
    run = command("audit", *arguments, "--json", "--out", tmp_path / "out")
    assert (run.status, run.json["undecided"], run.json["consistent"]) == (3, 1, 0)
    assert "2,000 words" in table(tmp_path / "out" / "sentences.csv")[0]["reason"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*TREES[:2], "permutation"), "tags or dependency trees"),
        ((*TREES, "--target", "cost"), "no table of costs"),
        ((*TREES, "--repair"), "for tags, not trees"),
        ((*TAGS, "--labelled"), "is for trees"),
        ((*TAGS, "--column", "1"), "column 1 is the token"),
        ((*TAGS, "--labels", "O,PER"), "not a tag"),
    ],
)
def test_options_without_meaning_are_refused(command, arguments, message):
    run = command("audit", *arguments, "--jobs", 1)
    assert run.status == 2
    assert message in run.err


def test_a_loss_that_enumerates_says_so(command, tmp_path):
    (tmp_path / "short").write_text("w B B O\n")
    for loss, noted in (("one-vs-all", True), ("nll", False)):
        run = command("audit", tmp_path / "short", *TAGS[1:], "--jobs", 1, "--loss", loss, "--json")
        assert (run.json["consistent"], "lists every structure" in run.err) == (1, noted)


def test_annotations_in_memory():
    pairs = [(["a", "b"], [0, 1]), ("a b", "0 1"), (("a", "b"), (2, 1)), ("a b", [0])]
    found = exactsp.audit(iter(pairs), "single-root")
    assert [(s.words, s.counts) for s in found.sentences] == [(("a", "b"), {"0 1": 2})]
    assert [entry.line for entry in found.ill_formed] == [3, 4]


def test_progress_counts_files_then_sentences():
    seen = []
    exactsp.audit_files(EXAMPLES / "trees", "single-root", progress=lambda *x: seen.append(x))
    files = [("files read", i, 5) for i in range(1, 6)]
    assert seen == files + [("sentences proved", i, 4) for i in range(1, 5)]


class Remote(Executor):
    """Like a cluster's: tasks and results travel as bytes."""

    tasks = 0

    def submit(self, function, /, *arguments):
        self.tasks += 1
        function, arguments = pickle.loads(pickle.dumps((function, arguments)))
        future = Future()
        future.set_result(pickle.loads(pickle.dumps(function(*arguments))))
        return future


def test_the_executor_can_be_replaced():
    remote = Remote()
    found = exactsp.audit_files(EXAMPLES / "trees", "single-root", executor=remote)
    assert found == exactsp.audit_files(EXAMPLES / "trees", "single-root")
    assert remote.tasks == 5 + 4


def test_jobs_do_not_change_a_byte(command, tmp_path):
    results = []
    for jobs in ("1", "2"):
        run = command("audit", *TREES, "--jobs", jobs, "--json", "--out", tmp_path / jobs)
        results.append((run.out, {x.name: x.read_bytes() for x in (tmp_path / jobs).iterdir()}))
    assert results[0] == results[1]
    assert len(results[0][1]) == 4  # with the manifest


def test_out_writes_a_row_for_each_dispute_and_a_certificate_for_each_failure(command, tmp_path):
    command("audit", *TREES, "--jobs", 1, "--out", tmp_path)
    rows = table(tmp_path / "sentences.csv")
    assert [(x["words"], x["mode_count"], x["verdict"], x["regret"]) for x in rows] == [
        ("7", "2", "inconsistent", "1/5"),
        ("5", "3", "consistent", "0"),
        ("5", "4", "consistent", "0"),
    ]
    (certificate,) = tmp_path.glob("*.cert.json")
    assert [x["certificate"] for x in rows] == [certificate.name, "", ""]
    assert exactsp.verify(certificate).predicted == [rows[0]["predicted"]] == ["2 0 2 5 3 7 5"]


@pytest.fixture
def browse(tmp_path):
    """Opens an audit's report in Chromium, and returns the value of a JavaScript expression."""

    def evaluate(audit, expression, width=700):
        audit.export(tmp_path)
        (tmp_path / "frame.html").write_text(
            f'<meta charset="utf-8"><pre></pre><iframe src="report.html" width="{width}"></iframe>'
            "<script>onload = () => { const page = frames[0].document;"
            "const all = selector => [...page.querySelectorAll(selector)];"
            "const texts = selector => all(selector).map(x => x.innerText ?? x.textContent);"
            f"document.querySelector('pre').textContent = JSON.stringify({expression}) }}</script>",
            encoding="utf-8",
        )
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
            "--disable-background-networking",
            "--disable-component-update",
            "--allow-file-access-from-files",
            "--dump-dom",
        ]
        flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        flags += [f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "frame.html").as_uri()]
        done = subprocess.run(["chromium", *flags], capture_output=True, check=True, timeout=120)
        return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", done.stdout.decode())[1]))

    return evaluate


@pytest.mark.needs("chromium")
@pytest.mark.slow
def test_the_report_on_trees(browse):
    worse = {"0 1 1": 3, "0 1 2": 1, "2 0 2": 2, "3 0 2": 2}
    pairs = annotations("a b c", FAILING) + annotations(HOSTILE, worse)
    page = browse(
        exactsp.audit(pairs + annotations("d e", {"0 1": 1, "2 0": 1}), "single-root"),
        """{text: page.body.innerText, title: page.title, active: all('script, img, link').length,
        rows: texts('tr'), changes: texts('.changes li'), words: texts('svg > text'),
        marked: texts('svg .differs'), arcs: all('article:last-of-type svg g').map(
            x => [x.getAttribute('class'), x.getBBox().height > 0])}""",
    )
    assert "judges the loss, not anyone’s trained model" in page["text"]
    assert re.findall(r"Regret (\S+)\.", page["text"]) == ["1/4", "1/5"]
    rows = [" ".join(row.split()) for row in page["rows"]]
    assert "disputed, one mode 2 0 0 2 0 100.0%" in rows
    assert "disputed, several modes 1 1 0 0 0 0.0%" in rows
    assert "1–5 3 1 0 2 0 66.7%" in rows
    assert "30–40% 2 0 0 2 0 100.0%" in rows
    assert page["changes"][-1] == "“c” (3) should attach to “a” (1), not “b” (2)"
    assert page["marked"][-1] == "c"
    assert Counter(map(tuple, page["arcs"])) == {
        (None, True): 4,
        ("right", True): 1,
        ("wrong", True): 1,
    }
    assert page["words"][:2] == HOSTILE[:2]
    assert (page["title"], page["active"]) == ("exactsp audit: separable on single-root", 0)


@pytest.mark.needs("chromium")
def test_long_rows_of_tags_wrap(browse):
    counts = {"O " * 77 + y: n for y, n in FAILING_TAGS.items()}
    words = ["word"] * 77 + HOSTILE
    page = browse(
        exactsp.audit(annotations(words, counts), "bio"),
        """{marked: texts('.tags .right, .tags .wrong'), words: texts('.tags .word'),
        edge: Math.max(...all('.tags span').map(x => x.getBoundingClientRect().right))}""",
    )
    assert page["marked"] == ["O", "B"]
    assert page["words"][:-1] == words[:-1]
    assert page["edge"] <= 700


@pytest.mark.needs("chromium")
@pytest.mark.parametrize("width", [375, pytest.param(1100, marks=pytest.mark.slow)])
def test_the_comparison_heads_the_report(browse, width):
    @exactsp.loss(name="<img>")
    def own(w, y):
        return sum(exactsp.logsumexp(w[i, v] for v in w.values(i)) - w[i, y[i]] for i in y)

    pairs = []
    for i in range(8):  # the fewest that can show a winner
        pairs += annotations(f"a b c{i}", {"B I O": 2, "B O O": 1, "O O O": 2})
        pairs += annotations(f"d e{i}", {"B I": 3, "O B": 2, "O O": 2})
    page = browse(
        exactsp.audit(pairs, "bio", own, compare=True),
        """{rows: all('table')[0].innerText, said: texts('#comparison .conclusion'),
        note: texts('#comparison .note')[0], active: all('script, img').length,
        least: all('.least').map(x => [x.parentNode.rowIndex, x.cellIndex]),
        weights: all('.least').map(x => frames[0].getComputedStyle(x).fontWeight),
        edge: all('table')[0].getBoundingClientRect().right,
        width: page.documentElement.scrollWidth}""",
        width,
    )
    assert [row.split("\t") for row in page["rows"].strip().splitlines()] == [
        ["loss", "decoder", "exact match", "token accuracy", "span F1", "ill-formed outputs"],
        ["separable", "map", "10.000", "0", "10.000", "0"],
        ["separable", "marginal", "17.143", "0", "17.143", "0"],
        ["separable", "greedy", "(10.000)", "(0)", "(10.000)", "8"],
        ["nll", "map", "0", "4.000", "0", "0"],
        ["<img>", "map", "10.000", "0", "10.000", "0"],
    ]
    assert page["least"] == [[1, 3], [2, 3], [4, 2], [4, 4], [5, 3]]
    assert (set(page["weights"]), page["active"]) == ({"700"}, 0)
    assert page["said"][0] == "On exact match, nll with map loses least: nothing."
    assert "of 40 words for token accuracy, and otherwise of 16 sentences" in page["note"]
    assert max(page["edge"], page["width"]) <= width


def test_hostile_words_stay_text(command, tmp_path):
    columns = [y.replace("B", "B-<b>\\x").split() for y in Counter(FAILING_TAGS).elements()]
    lines = [
        "\t".join(row).replace("\tI", "\tI-<b>\\x") for row in zip(HOSTILE, *columns, strict=True)
    ]
    (tmp_path / "<i>").write_text("\n".join(lines) + "\n\nw I O O O O\n", encoding="utf-8")
    out = tmp_path / "out"
    run = command("audit", tmp_path / "<i>", *TAGS[1:], "--jobs", 1, "--out", out)
    harmless = r"\x1b[2J[bold]x[/bold]\u202e"
    assert harmless in run.out
    assert table(out / "sentences.csv")[0]["sentence"] == f"'=1+1 {HOSTILE[1]} {harmless}"
    assert table(out / "ill-formed.csv")[0]["line"] == "5"
    page = (out / "report.html").read_text(encoding="utf-8")
    assert re.findall("<(?:script|img|b>|i>)", page) == []
    assert all(word in text_of(page) for word in (HOSTILE[1], harmless, "B-<b>\\x", "<i>"))
    assert not {"\x1b", "\u202e"} & set(run.out + run.err + page)


def test_hostile_labels_stay_text_in_latex(tmp_path):
    counts = {re.sub("([BI])", r"\1-\\input{x}", y): n for y, n in FAILING_TAGS.items()}
    (sentence,) = exactsp.audit(annotations(HOSTILE, counts), "bio").failures
    sentence.theorem.export(tmp_path / "s.tex")
    source = (tmp_path / "s.tex").read_text(encoding="utf-8")
    assert "input" in source
    assert r"\input{x}" not in source
