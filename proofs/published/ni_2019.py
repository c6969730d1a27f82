from fractions import Fraction

import exactsp

CLASSES = exactsp.space("multiclass", 3)


def rejection(c: Fraction) -> exactsp.Target:
    def cost(y: dict[int, str], z: str) -> Fraction | bool:
        return c if z == "reject" else z != y[1]

    return exactsp.target(cost, outputs=[*CLASSES.structures, "reject"], name="rejection")


def cross_entropy(c: Fraction) -> exactsp.Loss:
    def confidence(w: exactsp.Scores, z: str) -> exactsp.Expression | Fraction:
        return 1 - c if z == "reject" else w.softmax(1)[z]

    @exactsp.loss(name="cross_entropy", score=confidence)
    def loss(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
        return -exactsp.log(w.softmax(1)[y[1]])

    return loss


@exactsp.proof
def test_confidence_rejection() -> exactsp.Steps:
    """A model trained by cross-entropy knows when to reject, from its own softmax.

    Problem: rejecting costs c, and the loss ignores it. The model follows Chow's rule: it rejects
    if no probability exceeds 1 - c.

    Checked: three classes and c = 1/4. On every distribution, with r the regret, the excess risk is
    at least r²/2.

    Source: Ni et al. (2019). On the calibration of multiclass classification with rejection.
    NeurIPS.
    """
    c = Fraction(1, 4)
    bound = exactsp.bound(CLASSES, cross_entropy(c), target=rejection(c), at_least=("1/2", 2))
    yield bound.expect("consistent", holds=True)


if __name__ == "__main__":
    exactsp.run(test_confidence_rejection)
