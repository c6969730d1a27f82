from fractions import Fraction

import exactsp

CLASSES = exactsp.space("multiclass", 3)
absolute_error = exactsp.target(lambda y, z: abs(int(y[1]) - int(z[1])), name="absolute_error")


def nearest(w: exactsp.Scores, z: dict[int, str]) -> exactsp.Expression:
    """Rounding: zu − z²/2 is largest for the z that is nearest to u."""
    return int(z[1]) * w.free("u") - Fraction(int(z[1]) ** 2, 2)


@exactsp.loss(score=nearest)
def absolute_deviation(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
    return abs(w.free("u") - int(y[1]))


@exactsp.proof
def test_least_absolute_deviation() -> exactsp.Steps:
    """Least absolute deviation, rounded, finds the median of ordered classes.

    Problem: one real score, rounded to the nearest class. The target is the absolute error.

    Published: it is consistent, for any number of classes.

    Checked: our instance, the counts (9, 3, 8), whose median is the rarest class. On every
    distribution on three classes, the excess risk is at least half the regret, and no larger
    constant holds.

    Source: Pedregosa, Bach and Gramfort (2017), Theorem 9. On the consistency of ordinal regression
    methods. Journal of Machine Learning Research 18.
    """
    p = CLASSES.counts({"1": 9, "2": 3, "3": 8})
    theorem = exactsp.check(p, absolute_deviation, target=absolute_error)
    yield theorem.expect("consistent", bayes=["2"], risk="17/20")
    bound = exactsp.bound(CLASSES, absolute_deviation, target=absolute_error)
    yield bound.expect("consistent", constant="1/2", power=1, sharp=True)


if __name__ == "__main__":
    exactsp.run(test_least_absolute_deviation)
