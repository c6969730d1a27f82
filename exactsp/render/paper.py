"""The results of `exactsp paper` as one document, in the order of the paper's own sections."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exactsp.records import Identity, Result
from exactsp.render import latex
from exactsp.render.templating import render

TITLE = "Corro (2023), machine-checked"
PREFACE = (
    "The headings use the paper's numbers for its sections, equations and theorems. An erratum "
    "stands where it arises; none affects the paper's conclusions. What the kernel has proved is "
    "numbered apart, as certificates."
)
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

    @property
    def identities(self) -> list[Identity]:
        return [step for step in self.result.steps if isinstance(step, Identity)]


class Section(NamedTuple):
    heading: str
    opening: str
    checked: Sequence[Checked]
    listed: Sequence[Result] = ()


def document(checked: Mapping[str, Checked], sequels: Mapping[str, Sequence[Result]]) -> str:
    """A claim of a sequel that is not among the `checked` is only listed, and labelled so."""
    sections = []
    for heading, names in SECTIONS.items():
        sections.append(Section(heading, "", [checked[name] for name in names if name in checked]))
    placed = {name for names in SECTIONS.values() for name in names}
    placed |= {claim.name for claims in sequels.values() for claim in claims}
    if others := [claim for name, claim in checked.items() if name not in placed]:
        sections.append(Section("Other claims", "", others))
    for folder, (heading, opening) in SEQUELS.items():
        proved = [checked[claim.name] for claim in sequels[folder] if claim.name in checked]
        listed = [claim for claim in sequels[folder] if claim.name not in checked]
        sections.append(Section(heading, opening, proved, listed))
    return latex.document([render("paper.tex", sections=sections)], TITLE, PREFACE, contents=True)
