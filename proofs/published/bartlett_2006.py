from collections.abc import Callable

import exactsp
from exactsp import Expression, exp, maximum, softplus, square

SIGNS = exactsp.space("multiclass", labels=["+1", "-1"])


def margin_loss(name: str, phi: Callable[[Expression], Expression]) -> exactsp.Loss:
    def margin(w: exactsp.Scores, y: dict[int, str]) -> Expression:
        return int(y[1]) * w.free("a")

    return exactsp.loss(lambda w, y: phi(margin(w, y)), score=margin, name=name)


hinge = margin_loss("hinge", lambda t: maximum(0, 1 - t))
exponential = margin_loss("exponential", lambda t: exp(-t))
squared = margin_loss("squared", lambda t: (1 - t) ** 2)
squared_hinge = margin_loss("squared_hinge", lambda t: square(maximum(0, 1 - t)))
logistic = margin_loss("logistic", lambda t: softplus(-t))


@exactsp.proof
def test_binary_margin() -> exactsp.Steps:
    """Five margin losses find the likelier of two classes.

    Problem: the classes are y = +1 and -1, the loss is a function of the margin, y times the score,
    and the model predicts the sign of the score.

    Checked: our instance, the counts (4, 1). All five are consistent on every distribution. With r
    the regret, the excess risk is at least r for the hinge, r² for the two squares, and r²/2 for
    the logistic loss. For the hinge, no larger constant holds.

    Source: Bartlett, Jordan and McAuliffe (2006). Convexity, classification, and risk bounds.
    Journal of the American Statistical Association 101.
    """
    p = SIGNS.counts({"+1": 4, "-1": 1})
    for loss, risk in (
        (hinge, "2/5"),
        (exponential, "4/5"),
        (squared, "16/25"),
        (squared_hinge, "16/25"),
        (logistic, None),
    ):
        yield exactsp.check(p, loss).expect("consistent", bayes=["+1"], risk=risk)
    yield exactsp.bound(SIGNS, hinge).expect("consistent", constant=1, power=1, sharp=True)
    yield exactsp.decide(SIGNS, exponential).expect("consistent")
    yield exactsp.bound(SIGNS, squared).expect("consistent", constant=1, power=2)
    yield exactsp.bound(SIGNS, squared_hinge).expect("consistent", constant=1, power=2)
    yield exactsp.bound(SIGNS, logistic).expect("consistent", constant="1/2", power=2)


if __name__ == "__main__":
    exactsp.run(test_binary_margin)
