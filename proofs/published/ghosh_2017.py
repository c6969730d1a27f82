from fractions import Fraction

import exactsp

CLASSES = exactsp.space("multiclass", 3)


def absolute_error(rate: Fraction | exactsp.Expression, classes: int) -> exactsp.Loss:
    def uniform(y: dict[int, str], seen: dict[int, str]) -> Fraction | exactsp.Expression:
        return 1 - rate if seen == y else rate / (classes - 1)

    @exactsp.loss(name="absolute_error", noise=uniform)
    def loss(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
        return 1 - w.softmax(1)[y[1]]

    return loss


@exactsp.proof
def test_uniform_noise() -> exactsp.Steps:
    """The mean absolute error withstands uniform label noise, up to a threshold.

    Problem: the loss is 1 less the softmax's probability of the label that is seen. At some rate,
    that label is a wrong one, chosen uniformly. The prediction is judged against the true label.

    Checked: three classes. At every rate below 2/3, the loss is consistent on every distribution.
    At 7/10 it predicts the least likely class of the counts (5, 3, 2).

    Source: Ghosh, Kumar and Sastry (2017). Robust loss functions under label noise for deep neural
    networks. AAAI.
    """
    rate = exactsp.parameter("eta", at_least=0, below=Fraction(2, 3))
    yield exactsp.decide(CLASSES, absolute_error(rate, 3)).expect("consistent")
    p = CLASSES.counts({"1": 5, "2": 3, "3": 2})
    theorem = exactsp.check(p, absolute_error(Fraction(7, 10), 3))
    yield theorem.expect("inconsistent", bayes=["1"], predicted=["3"])


if __name__ == "__main__":
    exactsp.run(test_uniform_noise)
