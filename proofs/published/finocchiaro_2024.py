from fractions import Fraction

import exactsp

CODE = {"a": (1, 1), "b": (1, -1), "c": (-1, 1), "d": (-1, -1)}
CLASSES = exactsp.space("multiclass", labels=list(CODE))
abstain = exactsp.target(
    lambda y, z: Fraction(1, 2) if z == "?" else y[1] != z, outputs=[*CODE, "?"], name="abstain"
)


def link(w: exactsp.Scores, z: str) -> exactsp.Expression | int:
    """Abstain inside the unit ball of the 1-norm; outside it, decode the signs."""
    return 1 if z == "?" else sum(bit * w.free(j) for j, bit in enumerate(CODE[z]))


@exactsp.loss(score=link)
def encoded(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
    return exactsp.maximum(0, (1 - bit * w.free(j) for j, bit in enumerate(CODE[y[1]])))


@exactsp.proof
def test_abstain() -> exactsp.Steps:
    """With two scores for four classes, the binary-encoded hinge abstains when it should.

    Problem: abstaining costs 1/2. The loss, due to Ramaswamy, Tewari and Agarwal (2018), is the
    largest hinge over the bits of the gold class's code.

    Published: it embeds twice the target, and is calibrated with a link built on the 1-norm.

    Checked: our instance, the counts (8, 5, 4, 3). On every distribution on four classes, the
    excess risk is at least the regret, and no larger constant holds.

    Source: Finocchiaro, Frongillo and Waggoner (2024), Section 5.2. An embedding framework for the
    design and analysis of consistent polyhedral surrogates. Journal of Machine Learning
    Research 25.
    """
    p = CLASSES.counts({"a": 8, "b": 5, "c": 4, "d": 3})
    theorem = exactsp.check(p, encoded, target=abstain)
    yield theorem.expect("consistent", bayes=["?"], risk=1)
    least_cost = min(Fraction(1, 2), 1 - max(p.values()))
    yield exactsp.same("the least risk is twice the least cost", theorem.risk, 2 * least_cost)
    bound = exactsp.bound(CLASSES, encoded, target=abstain)
    yield bound.expect("consistent", constant=1, power=1, sharp=True)


if __name__ == "__main__":
    exactsp.run(test_abstain)
