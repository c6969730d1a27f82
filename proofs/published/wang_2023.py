import exactsp

EVERY_SIZE = exactsp.space("multiclass", "any")


def pairwise_sigmoid(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression | int:
    return sum(exactsp.sigmoid(w.score(z) - w.score(y)) for z in w.structures if z != y)


@exactsp.proof
def test_pairwise_sigmoid() -> exactsp.Steps:
    """A sigmoid of each wrong class's lead finds the likeliest class, although it is not convex.

    Problem: a Gamma-Phi loss is an outer function of the sum, over the wrong classes, of an inner
    function of the gold score's lead.

    Published: it is consistent if the outer function is unbounded with a continuous positive slope,
    and the inner one is differentiable and non-increasing, with infimum 0 and a negative slope
    at 0.

    Checked: the paper's example, the identity outside and the sigmoid loss inside. It is consistent
    on every distribution, for every number of classes.

    Source: Wang and Scott (2023), Theorem 3.3. On classification-calibration of Gamma-Phi losses.
    COLT.
    """
    yield exactsp.decide(EVERY_SIZE, pairwise_sigmoid).expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_pairwise_sigmoid)
