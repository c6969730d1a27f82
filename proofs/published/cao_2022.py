from collections.abc import Callable
from fractions import Fraction

import exactsp
from exactsp import Expression

CLASSES = exactsp.space("multiclass", 3)
OUTPUTS = [*CLASSES.structures, "reject"]


def rejection(c: Fraction) -> exactsp.Target:
    def cost(y: dict[int, str], z: str) -> Fraction | bool:
        return c if z == "reject" else z != y[1]

    return exactsp.target(cost, outputs=OUTPUTS, name="rejection")


def augmented(name: str, phi: Callable[[Expression], Expression], c: Fraction) -> exactsp.Loss:
    @exactsp.loss(name=name, score=lambda w, z: w.free(z))
    def loss(w: exactsp.Scores, y: dict[int, str]) -> Expression:
        q = dict(zip(OUTPUTS, exactsp.softmax(map(w.free, OUTPUTS)), strict=True))
        return phi(q[y[1]]) + (1 - c) * phi(q["reject"])

    return loss


@exactsp.proof
def test_rejection_as_a_class() -> exactsp.Steps:
    """With rejection as one more class, a classifier's loss learns when to reject.

    Problem: rejecting costs c. The loss is that of the gold class, plus 1 - c times that of the
    class for rejection. For the cross-entropy, this is the loss of Mozannar and Sontag (2020).

    Checked: three classes and c = 1/4, on every distribution. Generalised cross-entropy with the
    power 7/10 is consistent. For the cross-entropy, with r the regret, the excess risk is at least
    r² over 2(2 - c).

    Source: Cao et al. (2022). Generalizing consistent multi-class classification with rejection to
    be compatible with arbitrary losses. NeurIPS.
    """
    a, c = Fraction(7, 10), Fraction(1, 4)
    generalised = augmented("generalised_cross_entropy", lambda q: (1 - q**a) / a, c)
    yield exactsp.decide(CLASSES, generalised, target=rejection(c)).expect("consistent")

    cross_entropy = augmented("cross_entropy", lambda q: -exactsp.log(q), c)
    constant = 1 / (2 * (2 - c))
    bound = exactsp.bound(CLASSES, cross_entropy, target=rejection(c))
    yield bound.expect("consistent", constant=constant, power=2)


if __name__ == "__main__":
    exactsp.run(test_rejection_as_a_class)
