import exactsp

CLASSES = exactsp.space("multiclass", 3)


def quadratic(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression | int:
    k = len(w.structures)
    return sum((w.score(z) + (z != y)) ** 2 / (2 * k) for z in w.structures)


@exactsp.proof
def test_quadratic_surrogate() -> exactsp.Steps:
    """Regressing each score on minus its cost finds the mode.

    Problem: k classes under the zero-one cost, and the sum of the squared residuals over 2k.

    Checked: our instance, the counts (8, 7, 5). On every distribution on k = 3 classes, the excess
    risk is at least the square of the regret over 4k.

    Source: Osokin, Bach and Lacoste-Julien (2017). On structured prediction theory with calibrated
    convex surrogate losses. NeurIPS.
    """
    p = CLASSES.counts({"1": 8, "2": 7, "3": 5})
    yield exactsp.check(p, quadratic).expect("consistent", bayes=["1"], risk="131/1200")
    yield exactsp.bound(CLASSES, quadratic).expect("consistent", constant="1/12", power=2)


if __name__ == "__main__":
    exactsp.run(test_quadratic_surrogate)
