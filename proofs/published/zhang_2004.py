from collections.abc import Callable

import exactsp
from exactsp import Expression

CLASSES = exactsp.space("multiclass", 3)
EVERY_SIZE = exactsp.space("multiclass", "any")
PHI: dict[str, Callable[[Expression], Expression]] = {
    "exponential": lambda t: exactsp.exp(-t),
    "squared_hinge": lambda t: exactsp.square(exactsp.maximum(0, 1 - t)),
}


def pairwise(phi: str) -> exactsp.Loss:
    @exactsp.loss(name=phi)
    def loss(w: exactsp.Scores, y: dict[int, str]) -> Expression | int:
        return sum(PHI[phi](w.score(y) - w.score(z)) for z in w.structures if z != y)

    return loss


@exactsp.proof
def test_pairwise_comparison() -> exactsp.Steps:
    """Comparing the gold class with each other class works with a differentiable loss.

    Problem: the sum, over the wrong classes, of a function of the gold score's lead.

    Published: it is consistent if that function is differentiable, non-negative and non-increasing,
    with a negative slope at 0.

    Checked: our instance, the counts (36, 9, 4), with the exponential and the squared hinge. Both
    are consistent on every distribution, for every number of classes.

    Source: Zhang (2004), Theorem 6. Statistical analysis of some multi-category large margin
    classification methods. Journal of Machine Learning Research 5.
    """
    p = CLASSES.counts({"1": 36, "2": 9, "3": 4})
    yield exactsp.check(p, pairwise("exponential")).expect("consistent", risk="72/49")
    yield exactsp.check(p, pairwise("squared_hinge")).expect("consistent")
    for phi in PHI:
        yield exactsp.decide(EVERY_SIZE, pairwise(phi)).expect("consistent")


def constrained(phi: str) -> exactsp.Loss:
    @exactsp.loss(name=phi, subject_to=lambda w: [sum(map(w.score, w.structures)) == 0])
    def loss(w: exactsp.Scores, y: dict[int, str]) -> Expression | int:
        return sum(PHI[phi](-w.score(z)) for z in w.structures if z != y)

    return loss


@exactsp.proof
def test_constrained_comparison() -> exactsp.Steps:
    """Pushing down each wrong score works with a differentiable loss, if the scores sum to 0.

    Problem: the sum, over the wrong classes, of a function of minus their score.

    Published: it is consistent if that function is convex, bounded below and differentiable up to
    and at 0, where its slope is negative.

    Checked: our instance, the counts (8, 7, 5), with the exponential and the squared hinge. Both
    are consistent on every distribution, for every number of classes.

    Source: Zhang (2004), Theorem 8. Statistical analysis of some multi-category large margin
    classification methods. Journal of Machine Learning Research 5.
    """
    p = CLASSES.counts({"1": 8, "2": 7, "3": 5})
    yield exactsp.check(p, constrained("exponential")).expect("consistent")
    yield exactsp.check(p, constrained("squared_hinge")).expect("consistent", risk="117/59")
    for phi in PHI:
        yield exactsp.decide(EVERY_SIZE, constrained(phi)).expect("consistent")


def one_vs_all(phi: str) -> exactsp.Loss:
    @exactsp.loss(name=phi)
    def loss(w: exactsp.Scores, y: dict[int, str]) -> Expression:
        return PHI[phi](w.score(y)) + sum(PHI[phi](-w.score(z)) for z in w.structures if z != y)

    return loss


@exactsp.proof
def test_one_vs_all() -> exactsp.Steps:
    """A binary classifier for each class works with a differentiable loss.

    Problem: a function of the gold score, plus the same function of minus each wrong score.

    Published: it is consistent if that function is convex, bounded below and differentiable, and is
    lower at each positive number than at its negative.

    Checked: the exponential and the squared hinge. Both are consistent on every distribution, for
    every number of classes.

    Source: Zhang (2004), Theorem 10. Statistical analysis of some multi-category large margin
    classification methods. Journal of Machine Learning Research 5.
    """
    for phi in PHI:
        yield exactsp.decide(EVERY_SIZE, one_vs_all(phi)).expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_pairwise_comparison, test_constrained_comparison, test_one_vs_all)
