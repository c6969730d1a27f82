from fractions import Fraction

import exactsp

CLASSES = exactsp.space("multiclass", 3)


def cost(y: dict[int, str], z: dict[int, str]) -> Fraction:
    return Fraction(abs(int(y[1]) - int(z[1])), 2)


target = exactsp.target(cost, name="half_absolute_error")


def structured_logistic(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression | int:
    normaliser = exactsp.logsumexp(map(w.score, w.structures))
    return sum((normaliser - w.score(z)) * (1 - cost(y, z)) for z in w.structures)


@exactsp.proof
def test_structured_logistic() -> exactsp.Steps:
    """Weighting each output's cross-entropy by 1 less its cost works where softmax-margin fails.

    Problem: three ordered classes. The cost is half the absolute error, so that it is at most 1.

    Checked: our instance, the counts (9, 3, 8). The loss is consistent on every distribution.

    Source: Mao, Mohri and Zhong (2023). Structured prediction with stronger consistency guarantees.
    NeurIPS.
    """
    p = CLASSES.counts({"1": 9, "2": 3, "3": 8})
    yield exactsp.check(p, structured_logistic, target=target).expect("consistent", bayes=["2"])
    yield exactsp.decide(CLASSES, structured_logistic, target=target).expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_structured_logistic)
