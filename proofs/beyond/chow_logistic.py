from fractions import Fraction

import exactsp

SIGNS = exactsp.space("multiclass", labels=["+1", "-1"])

abstention = exactsp.target(
    lambda y, z: Fraction(1, 4) if z == "reject" else int(y[1] != z),
    outputs=["+1", "-1", "reject"],
    name="abstention",
)


def chow(w: exactsp.Scores, z: str) -> exactsp.Expression:
    return exactsp.log(3) if z == "reject" else int(z) * w.free("u")


@exactsp.loss(score=chow)
def logistic(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
    return exactsp.softplus(-int(y[1]) * w.free("u"))


@exactsp.proof
def test_chow_logistic() -> exactsp.Steps:
    """The logistic loss is consistent for abstention, if it rejects where the odds are below 3.

    Problem: two classes, and one score u. To reject costs 1/4, and has the score log 3.

    Checked: the loss is consistent on every distribution, and its excess risk is at least half the
    squared regret.
    """
    yield exactsp.decide(SIGNS, logistic, target=abstention).expect("consistent")
    theorem = exactsp.bound(SIGNS, logistic, target=abstention, at_least=("1/2", 2))
    yield theorem.expect("consistent", holds=True)


if __name__ == "__main__":
    exactsp.run(test_chow_logistic)
