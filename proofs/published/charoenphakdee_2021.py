import exactsp

EVERY_SIZE = exactsp.space("multiclass", "any")
GAMMA = exactsp.parameter("gamma", at_least=0)


def focal(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
    q = w.softmax(1)[y[1]]
    return -((1 - q) ** GAMMA) * exactsp.log(q)


@exactsp.proof
def test_focal() -> exactsp.Steps:
    """The focal loss finds the likeliest class, although it is not convex in the scores.

    Problem: with q the softmax's probability of the gold class, the loss is the cross-entropy times
    the power γ of 1 - q.

    Checked: it is consistent on every distribution, for every number of classes and every γ ≥ 0.

    Source: Charoenphakdee et al. (2021). On focal loss for class-posterior probability estimation:
    a theoretical perspective. CVPR.
    """
    yield exactsp.decide(EVERY_SIZE, focal).expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_focal)
