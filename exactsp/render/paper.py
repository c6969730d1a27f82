"""The results of `exactsp paper` as one document, in the order of the paper's own sections."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from exactsp.records import Derivation, Identity, Result
from exactsp.render import page
from exactsp.render.derivation import worked
from exactsp.render.document import Code, Inline, Paragraph
from exactsp.render.formats.latex import Setter

OPENING = r"""\begin{center}\Large Corro (2023), machine-checked\end{center}
\noindent Caio Corro. On the inconsistency of separable losses for structured prediction.
\emph{Proceedings of EACL 2023}, pages 1491--1498.
The headings use the paper's numbers for its sections, equations and theorems, and an erratum
stands where it arises. What the kernel has proved is numbered apart, as certificates.
A check covers only the sizes that it names. A certificate for every size carries its loss as a
formula, and therefore calls it user-defined. The input $x$ is fixed, and is not written.
\exactspalone{\tableofcontents}
\def\exactspenvironment{exactspcertificate}
\ifdefined\exactspcertificate\else\newtheorem{exactspcertificate}{Certificate}\fi"""
SECTIONS = {
    "Section 2: Bayes consistency": ["erratum-zero-one"],
    "Section 3: Negative log-likelihood loss": [
        "theorem-1",
        "equation-2",
        "theorem-1-condition",
        "section-3-one-vs-all",
        "section-3-one-vs-each",
    ],
    "Section 4: Named-entity recognition": [
        "inference",
        "equation-3",
        "erratum-gauge",
        "theorem-2",
        "theorem-2-nll",
    ],
    "Section 5: Syntactic dependency parsing": [
        "erratum-normaliser",
        "equation-4",
        "theorem-3",
        "erratum-figure-2",
        "theorem-3-nll",
    ],
    "Appendix A: Single-root dependency parsing": ["theorem-4-reconstruction", "erratum-theorem-4"],
}
# The folders of scripts that follow the paper, with a heading and an opening.
SEQUELS = {
    "published": ("Published results", "These results are from other publications."),
    "beyond": ("Beyond the paper", "These results are this project's, and not the author's."),
}


class Checked(NamedTuple):
    result: Result
    bodies: Sequence[str]  # of its theorems


def _title(name: str) -> str:
    """The name of a proof as a title: `theorem-2-nll` is "Theorem 2: NLL"."""
    text = re.sub(r"^(erratum|[a-z]+-\d+)-", r"\1: ", name)
    text = re.sub(r"\b(nll|memm|bio)\b", lambda word: word[0].upper(), text)
    text = re.sub(r"\b[a-z]+-\d", lambda word: word[0].capitalize(), text)
    text = re.sub(r"(?<!one)(?<!vs)(?<!zero)-", " ", text)
    return text[:1].upper() + text[1:]


def _heading(level: str, title: Inline) -> str:
    text = Setter().text(title)
    entry = rf"\exactspalone{{\addcontentsline{{toc}}{{{level}}}{{{text}}}}}"
    return rf"\{level}*{{\raggedright {text}}}" + f"\n{entry}"


def _claim(result: Result, bodies: Sequence[str]) -> Iterator[str]:
    """In the script's order. A derivation is written out at its first size only."""
    write, theorems, derived = Setter().passages, iter(bodies), set()
    if result.failure:
        yield write(
            [Paragraph(["This run did not establish the claim: ", Code(str(result.failure))])]
        )
        return
    yield from (write([Paragraph(page.remark(text))]) for text in result.paragraphs)
    for step in result.steps:
        if isinstance(step, Identity):
            heading = "checked by SymPy" if step.by_sympy else "checked"
            yield write([Paragraph([page.remark(step.what), "."], f"{heading}:")])
        elif not isinstance(step, Derivation):
            yield next(theorems)
        elif step.posed and step.posed.space.name not in derived and (passages := worked(step)):
            derived.add(step.posed.space.name)
            yield write(passages)


def document(checked: Mapping[str, Checked], sequels: Mapping[str, Collection[str]]) -> str:
    """`sequels` has the names of the claims in each folder. Only the `checked` ones appear."""
    groups = [(heading, "", names) for heading, names in SECTIONS.items()]
    later = [(*SEQUELS[folder], sequels[folder]) for folder in SEQUELS]
    placed = {name for _, _, names in (*groups, *later) for name in names}
    others = ("Other claims", "", [name for name in checked if name not in placed])
    bodies = [OPENING]
    for heading, opening, names in (*groups, others, *later):
        if present := [name for name in names if name in checked]:
            bodies += [_heading("section", heading), Setter().text(opening)]
        for name in present:
            # Outside the paper a name holds authors' names, which would be misspelled as a title.
            bodies.append(_heading("subsection", Code(name) if opening else _title(name)))
            bodies += _claim(*checked[name])
    return page.document(bodies)
