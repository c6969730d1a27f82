import exactsp

EVERY_SIZE = exactsp.space("multiclass", "any")


def smoothed(epsilon: exactsp.Expression) -> exactsp.Loss:
    @exactsp.loss(name="smoothed")
    def loss(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
        q = w.softmax(1)
        uniform = sum(exactsp.log(x) for x in q.values()) / len(q)
        return -(1 - epsilon) * exactsp.log(q[y[1]]) - epsilon * uniform

    return loss


@exactsp.proof
def test_smoothed_classes() -> exactsp.Steps:
    """Label smoothing keeps the likeliest class, with a weaker bound than the cross-entropy's.

    Problem: the cross-entropy against the gold class, mixed with a share ε of the uniform
    distribution.

    Checked: every number of classes, and every ε from 0 to below 1. On every distribution, with r
    the regret, the excess risk is at least (1 - ε)² r²/2.

    Source: Szegedy et al. (2016), for the loss. Rethinking the Inception architecture for computer
    vision. CVPR.
    """
    epsilon = exactsp.parameter("epsilon", at_least=0, below=1)
    bound = exactsp.bound(EVERY_SIZE, smoothed(epsilon))
    yield bound.expect("consistent", constant=(1 - epsilon) ** 2 / 2, power=2)


if __name__ == "__main__":
    exactsp.run(test_smoothed_classes)
