from itertools import combinations

import exactsp

CLASSES = exactsp.space("multiclass", 3)


def adversarial(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
    u = [w.score(z) for z in w.structures]
    subsets = [s for size in range(1, len(u) + 1) for s in combinations(u, size)]
    return exactsp.maximum(sum(s, len(s) - 1) / len(s) for s in subsets) - w.score(y)


@exactsp.proof
def test_adversarial() -> exactsp.Steps:
    """The adversarial zero-one loss finds a mode that has no majority.

    Problem: the largest, over non-empty sets of m classes, of their mean score plus 1 - 1/m, less
    the gold score.

    Checked: our instance, the counts (8, 7, 5). The least risk is the Bayes error. On every
    distribution on three classes, the excess risk is at least a third of the regret, and no larger
    constant holds.

    Source: Fathony et al. (2016). Adversarial multiclass classification: a risk minimization
    perspective. NeurIPS. See also Nowak et al. (2020), Consistent structured prediction with
    max-min margin Markov networks, ICML.
    """
    p = CLASSES.counts({"1": 8, "2": 7, "3": 5})
    theorem = exactsp.check(p, adversarial)
    yield theorem.expect("consistent", bayes=["1"], risk="3/5")
    yield exactsp.same("the least risk is the Bayes error", theorem.risk, 1 - max(p.values()))
    bound = exactsp.bound(CLASSES, adversarial)
    yield bound.expect("consistent", constant="1/3", power=1, sharp=True)


if __name__ == "__main__":
    exactsp.run(test_adversarial)
