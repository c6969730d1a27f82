import exactsp

EVERY_SIZE = exactsp.space("multiclass", "any")


def mean_of_two(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
    cross_entropy = exactsp.logsumexp(map(w.score, w.structures)) - w.score(y)
    exponential = sum(exactsp.exp(w.score(z) - w.score(y)) for z in w.structures if z != y)
    return (cross_entropy + exponential) / 2


@exactsp.proof
def test_sum_of_losses() -> exactsp.Steps:
    """The mean of the cross-entropy and the pairwise exponential loss finds the likeliest class.

    Problem: each of the two is a consistent Gamma-Phi loss, but their sum need not be of that form.

    Published: the mean is consistent, for any number of classes.

    Checked: it is consistent on every distribution, for every number of classes.

    Source: Wang and Scott (2024), Example 5. Unified binary and multiclass margin-based
    classification. Journal of Machine Learning Research 25.
    """
    yield exactsp.decide(EVERY_SIZE, mean_of_two).expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_sum_of_losses)
