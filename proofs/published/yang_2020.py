from itertools import combinations

import exactsp

CLASSES = exactsp.space("multiclass", 4)
P = CLASSES.counts({"1": 12, "2": 11, "3": 9, "4": 8})
top_2 = exactsp.target(
    lambda y, z: y[1] not in z, outputs=["12", "13", "14", "23", "24", "34"], name="top_2"
)


def two_highest(w: exactsp.Scores, z: str) -> exactsp.Expression:
    return w[1, z[0]] + w[1, z[1]]


@exactsp.loss(score=two_highest)
def top_2_hinge(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
    others = [w.score(z) for z in w.structures if z != y]
    mean_of_two_largest = exactsp.maximum((a + b) / 2 for a, b in combinations(others, 2))
    return exactsp.maximum(0, 1 - w.score(y) + mean_of_two_largest)


@exactsp.proof
def test_top_k_hinge() -> exactsp.Steps:
    """A hinge against the mean of the two largest other scores can tie, for the top-2 error.

    Problem: the model outputs the two classes of highest score, and errs if neither is the gold.

    Checked: our instance, the counts (12, 11, 9, 8).

    Source: Yang and Koyejo (2020). On the consistency of top-k surrogate losses. ICML.
    """
    yield exactsp.check(P, top_2_hinge, target=top_2).expect("tie", bayes=["12"], risk=1)


@exactsp.loss(score=two_highest)
def cross_entropy(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
    return exactsp.logsumexp(map(w.score, w.structures)) - w.score(y)


@exactsp.proof
def test_top_k_cross_entropy() -> exactsp.Steps:
    """The cross-entropy finds the two likeliest of four classes.

    Problem: the model outputs the two classes of highest score, and errs if neither is the gold.

    Checked: our instance, the counts (12, 11, 9, 8), on which the hinge ties. The cross-entropy is
    consistent on every distribution on four classes.

    Source: Yang and Koyejo (2020). On the consistency of top-k surrogate losses. ICML.
    """
    yield exactsp.check(P, cross_entropy, target=top_2).expect("consistent", bayes=["12"])
    yield exactsp.decide(CLASSES, cross_entropy, target=top_2).expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_top_k_hinge, test_top_k_cross_entropy)
