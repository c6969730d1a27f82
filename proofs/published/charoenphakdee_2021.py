from fractions import Fraction

import exactsp

CLASSES = exactsp.space("multiclass", 3)


def focal(gamma: Fraction) -> exactsp.Loss:
    @exactsp.loss(name="focal")
    def loss(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
        q = w.softmax(1)[y[1]]
        return -((1 - q) ** gamma) * exactsp.log(q)

    return loss


@exactsp.proof
def test_focal() -> exactsp.Steps:
    """The focal loss finds the likeliest class, although it is not convex in the scores.

    Problem: with q the softmax's probability of the gold class, the loss is the cross-entropy times
    a power of 1 - q.

    Checked: the power 2. The loss is consistent on every distribution on three classes.

    Source: Charoenphakdee et al. (2021). On focal loss for class-posterior probability estimation:
    a theoretical perspective. CVPR.
    """
    yield exactsp.decide(CLASSES, focal(gamma=Fraction(2))).expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_focal)
