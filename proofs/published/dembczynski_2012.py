from itertools import combinations, permutations

import exactsp

LABELS = exactsp.space("multilabel", 3)
misordered = exactsp.target(
    lambda y, z: sum(y[int(i)] < y[int(j)] for i, j in combinations(z, 2)),
    outputs=["".join(order) for order in permutations("123")],
    name="misordered",
)


def sort(w: exactsp.Scores, z: str) -> exactsp.Expression | int:
    """Largest for the order that lists the labels by falling score."""
    return sum(-place * w.free(int(label)) for place, label in enumerate(z))


@exactsp.loss(score=sort)
def univariate(w: exactsp.Scores, y: dict[int, int]) -> exactsp.Expression | int:
    return sum(exactsp.softplus(-w.free(i) if bit else w.free(i)) for i, bit in y.items())


@exactsp.proof
def test_univariate_ranking() -> exactsp.Steps:
    """A logistic loss for each label ranks them rightly where the pairwise loss does not.

    Problem: three labels are sorted by score. Each absent label before a present one costs 1.

    Checked: our instance, the counts (3, 2, 5) of 100, 011 and 110. The loss is consistent on every
    distribution.

    Source: Dembczyński, Kotłowski and Hüllermeier (2012). Consistent multilabel ranking through
    univariate losses. ICML.
    """
    p = LABELS.counts({"1 0 0": 3, "0 1 1": 2, "1 1 0": 5})
    yield exactsp.check(p, univariate, target=misordered).expect("consistent", bayes=["123"])
    yield exactsp.decide(LABELS, univariate, target=misordered).expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_univariate_ranking)
