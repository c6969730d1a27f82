from fractions import Fraction

import exactsp

COST = Fraction(81, 100)
PREDICTOR = exactsp.space("multiclass", labels=["right", "wrong"])

abstention = exactsp.target(
    lambda y, z: COST if z == "reject" else int(y[1] == "wrong"),
    outputs=["accept", "reject"],
    name="abstention",
)


@exactsp.loss(score=lambda w, z: w.free("r") if z == "accept" else 0)
def rejector(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
    r = w.free("r")
    return (y[1] == "wrong") * exactsp.exp(r) + COST * exactsp.exp(-r)


def binary_exponential(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
    return exactsp.exp(sum(map(w.score, w.structures)) - 2 * w.score(y))


@exactsp.proof(kind="erratum")
def test_erratum_rejector_bound() -> exactsp.Steps:
    """A rejector's regret can be 17/100 where the printed bound allows 0.157.

    Problem: a fixed predictor is right or wrong. A score r accepts its answer if it is positive,
    and otherwise rejects it at the cost c. The loss is c exp(-r), plus exp(r) if it is wrong.

    Published: if Γ bounds the binary regret by the excess risk, the rejector's regret is at most
    Γ(excess / c). Here Γ(t) is the square root of 2t, so the excess would be at least c/2 times the
    squared regret.

    Checked: our instance, c = 81/100 and a predictor that errs with the probability 64/100. At
    r = 0 the excess is 1/100. The proof in Appendix G.3 seems to drop the factor (error + c) from
    the regret. With 1 + c in front of Γ, as in the paper's Theorem 6, the bound holds here for
    every probability of error, and the loss is consistent. This concerns a constant in the
    conference version, for all measurable rejectors.

    Source: Mao, Mohri and Zhong (2024), Theorem 4 and Corollary 5. Predictor-rejector multi-class
    abstention: theoretical analysis and algorithms. ALT, in PMLR 237.
    """
    premise = exactsp.bound(PREDICTOR, binary_exponential, at_least=("1/2", 2))
    yield premise.expect("consistent", holds=True)
    printed = exactsp.bound(
        PREDICTOR,
        rejector,
        target=abstention,
        given=lambda p: [p["wrong"] == Fraction(64, 100)],
        at_least=(COST / 2, 2),
    )
    yield printed.expect("refuted", holds=False)
    with_factor = COST / 2 / (1 + COST) ** 2
    mended = exactsp.bound(PREDICTOR, rejector, target=abstention, at_least=(with_factor, 2))
    yield mended.expect("consistent", holds=True)


if __name__ == "__main__":
    exactsp.run(test_erratum_rejector_bound)
