from fractions import Fraction

import exactsp

CLASSES = exactsp.space("multiclass", 3)
EVERY_SIZE = exactsp.space("multiclass", "any")


def cost(y: dict[int, str], z: dict[int, str]) -> Fraction:
    return Fraction(abs(int(y[1]) - int(z[1])), 2)


target = exactsp.target(cost, name="half_absolute_error")


def structured_logistic(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression | int:
    q = w.softmax(1)
    return -sum((1 - w.cost(y, z)) * exactsp.log(q[z[1]]) for z in w.structures)


@exactsp.proof
def test_structured_logistic() -> exactsp.Steps:
    """Weighting each output's cross-entropy by 1 less its cost works where softmax-margin fails.

    Problem: each output has a free score, and each cost is between 0 and 1.

    Checked: it is consistent on every distribution, for every number of outputs and every cost. Our
    instance has the counts (9, 3, 8) of ordered classes, and half the absolute error as its cost.

    Source: Mao, Mohri and Zhong (2023). Structured prediction with stronger consistency guarantees.
    NeurIPS.
    """
    p = CLASSES.counts({"1": 9, "2": 3, "3": 8})
    yield exactsp.check(p, structured_logistic, target=target).expect("consistent", bayes=["2"])
    yield exactsp.decide(EVERY_SIZE, structured_logistic, target="any").expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_structured_logistic)
