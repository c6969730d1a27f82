"""The results of `exactsp paper` as one document, in the order of the paper's own sections."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from exactsp.records import Derivation, Identity, Result
from exactsp.render import latex
from exactsp.render.derivation import Worked, worked
from exactsp.render.templating import render

TITLE = "Corro (2023), machine-checked"
PREFACE = (
    "The headings use the paper's numbers for its sections, equations and theorems, and an erratum "
    "stands where it arises. What the kernel has proved is numbered apart, as certificates. "
    "A check covers only the sizes that it names. The input x is fixed, and is not written."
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
    def steps(self) -> list[Worked | Identity | str]:
        """In the script's order. A derivation is written out at its first size only."""
        steps: list[Worked | Identity | str] = []
        bodies, seen = iter(self.bodies), set()
        for step in self.result.steps:
            if isinstance(step, Identity):
                steps.append(step)
            elif not isinstance(step, Derivation):
                steps.append(next(bodies))
            elif shown := worked(step):
                if shown.space.name not in seen:
                    steps.append(shown)
                seen.add(shown.space.name)
        return steps


class Section(NamedTuple):
    heading: str
    opening: str
    checked: Sequence[Checked]


def document(checked: Mapping[str, Checked], sequels: Mapping[str, Collection[str]]) -> str:
    """`sequels` has the names of the claims in each folder. Only the `checked` ones appear."""
    groups = [(heading, "", names) for heading, names in SECTIONS.items()]
    later = [(*SEQUELS[folder], sequels[folder]) for folder in SEQUELS]
    placed = {name for _, _, names in (*groups, *later) for name in names}
    others = ("Other claims", "", [name for name in checked if name not in placed])
    sections = [
        Section(heading, opening, claims)
        for heading, opening, names in (*groups, others, *later)
        if (claims := [checked[name] for name in names if name in checked])
    ]
    return latex.document([render("paper.tex", sections=sections)], TITLE, PREFACE, contents=True)
