from collections.abc import Callable

import exactsp
from exactsp import Expression

CLASSES = exactsp.space("multiclass", 3)
EVERY_SIZE = exactsp.space("multiclass", "any")
OUTPUTS = [*CLASSES.structures, "reject"]


def rejection(c: Expression) -> exactsp.Target:
    def cost(y: dict[int, str], z: str) -> Expression | bool:
        return c if z == "reject" else z != y[1]

    return exactsp.target(cost, outputs=OUTPUTS, name="rejection")


def augmented(name: str, phi: Callable[[Expression], Expression], c: Expression) -> exactsp.Loss:
    @exactsp.loss(name=name, score=lambda w, z: w.free(z))
    def loss(w: exactsp.Scores, y: dict[int, str]) -> Expression:
        q = dict(zip(OUTPUTS, exactsp.softmax(map(w.free, OUTPUTS)), strict=True))
        return phi(q[y[1]]) + (1 - c) * phi(q["reject"])

    return loss


def weighted(name: str, phi: Callable[[Expression], Expression]) -> exactsp.Loss:
    """For any cost. With the costs of rejection, it is the loss above."""

    @exactsp.loss(name=name)
    def loss(w: exactsp.Scores, y: dict[int, str]) -> Expression | int:
        q = w.softmax(1)
        return sum((1 - w.cost(y, z)) * phi(q[z[1]]) for z in w.structures)

    return loss


@exactsp.proof
def test_rejection_as_a_class() -> exactsp.Steps:
    """With rejection as one more class, a classifier's loss learns when to reject.

    Problem: rejecting costs c. The loss is that of the gold class, plus 1 - c times that of the
    class for rejection. For the cross-entropy, this is the loss of Mozannar and Sontag (2020).

    Checked: the cross-entropy, and generalised cross-entropy with every power a > 0. Weighting each
    output's loss by 1 less its cost is consistent for every number of outputs and every cost, and
    rejection is one such cost. On three classes it is also posed directly, for every c strictly
    between 0 and 1. There, with r the regret, the cross-entropy's excess risk is at least r² over
    2(2 - c).

    Source: Cao et al. (2022). Generalizing consistent multi-class classification with rejection to
    be compatible with arbitrary losses. NeurIPS.
    """
    a, c = exactsp.parameter("a", above=0), exactsp.parameter("c", above=0, below=1)
    losses: dict[str, Callable[[Expression], Expression]] = {
        "generalised": lambda q: (1 - q**a) / a,
        "cross_entropy": lambda q: -exactsp.log(q),
    }
    for name, phi in losses.items():
        yield exactsp.decide(EVERY_SIZE, weighted(name, phi), target="any").expect("consistent")

    generalised, cross_entropy = (augmented(name, phi, c) for name, phi in losses.items())
    yield exactsp.decide(CLASSES, generalised, target=rejection(c)).expect("consistent")
    bound = exactsp.bound(CLASSES, cross_entropy, target=rejection(c))
    yield bound.expect("consistent", constant=1 / (2 * (2 - c)), power=2)


if __name__ == "__main__":
    exactsp.run(test_rejection_as_a_class)
