from itertools import combinations

import exactsp

CLASSES = exactsp.space("multiclass", 4)
top_2 = exactsp.target(
    lambda y, z: y[1] not in z, outputs=["12", "13", "14", "23", "24", "34"], name="top_2"
)


@exactsp.loss(score=lambda w, z: sum(w[1, c] for c in z))
def polyhedral(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
    u = [w.score(z) for z in w.structures]
    subsets = [s for size in range(3, len(u) + 1) for s in combinations(u, size)]
    return exactsp.maximum(u, (sum(s, len(s) - 2) / len(s) for s in subsets)) - w.score(y)


@exactsp.proof
def test_top_k_polyhedral() -> exactsp.Steps:
    """A piecewise-linear loss finds the two likeliest of four classes.

    Problem: the model outputs the two classes of highest score, and errs if neither is the gold.

    Published: the loss is consistent for the top-k error, with that link.

    Checked: our instance, the counts (12, 11, 9, 8). The least risk is the least top-2 error. On
    every distribution on four classes, the excess risk is at least a third of the regret, and no
    larger constant holds.

    Source: Finocchiaro et al. (2022), as restated in Finocchiaro, Frongillo and Waggoner (2024),
    Equation 10. Consistent polyhedral surrogates for top-k classification and variants. ICML.
    """
    p = CLASSES.counts({"1": 12, "2": 11, "3": 9, "4": 8})
    theorem = exactsp.check(p, polyhedral, target=top_2)
    yield theorem.expect("consistent", bayes=["12"], risk="17/40")
    yield exactsp.same("the least risk is the least top-2 error", theorem.risk, p["3"] + p["4"])
    bound = exactsp.bound(CLASSES, polyhedral, target=top_2)
    yield bound.expect("consistent", constant="1/3", power=1, sharp=True)


if __name__ == "__main__":
    exactsp.run(test_top_k_polyhedral)
