"""The proof of a theorem about more than one distribution, for every format alike."""

from exactsp.kernel.claim import Claim
from exactsp.kernel.verify import Theorem
from exactsp.render import every, words
from exactsp.render.descent import steps as descent
from exactsp.render.descent.outline import is_by_cases
from exactsp.render.plain import Notation
from exactsp.render.step import SCREEN, Detail, Step


def distributions(claim: Claim) -> list[Step]:
    """Those that the steps speak of, in plain text."""
    return [
        Step(f"distribution {i}", [words.distribution_words(claim.setting, p)])
        for i, p in enumerate(claim.distributions, 1)
    ]


def steps(theorem: Theorem, notation: Notation, detail: Detail = SCREEN) -> list[Step]:
    """There are none for a theorem about one distribution."""
    if is_by_cases(theorem):
        return descent.steps(theorem, notation, detail)
    return every.steps(theorem, notation, detail)
