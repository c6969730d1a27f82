from sympy import Rational, Symbol, factor, limit, sign

import exactsp


@exactsp.proof
def test_low_noise_sharp() -> exactsp.Steps:
    """The threshold 1/2 is sharp, and so is the bound of 1/2 on the separable loss's regret.

    For each δ below 1/6, two trees of probability 1/2 − δ lose to one of probability 2δ.
    """
    t = Symbol("t", positive=True)
    delta, half = t / (6 * (1 + t)), Rational(1, 2)  # all of 0 < δ < 1/6
    trees = exactsp.space("multi-root", 2)
    p = trees.symbolic({"0 1": factor(half - delta), "2 0": factor(half - delta), "0 0": 2 * delta})
    optimum = exactsp.derive(p, "separable")
    yield optimum
    leads = {y: sign(factor(optimum.products["0 0"] - optimum.products[y])) for y in ("0 1", "2 0")}
    yield exactsp.same("`0 0` outscores both modes", leads, {"0 1": 1, "2 0": 1})
    regret = factor(p.probabilities["0 1"] - p.probabilities["0 0"])
    yield exactsp.same("the regret is 1/2 − 3δ", regret, half - 3 * delta)
    yield exactsp.same("it is positive", sign(regret), 1)
    yield exactsp.same("it tends to 1/2", limit(regret, t, 0), half)
    near = trees.distribution({"0 1": 0.499, "2 0": 0.499, "0 0": 0.002})
    yield exactsp.check(near, "separable").expect("inconsistent", predicted=["0 0"], regret=0.497)


if __name__ == "__main__":
    exactsp.run(test_low_noise_sharp)
