import exactsp

CLASSES = exactsp.space("multiclass", 3)
absolute_error = exactsp.target(lambda y, z: abs(int(y[1]) - int(z[1])), name="absolute_error")


@exactsp.proof
def test_ordinal_hinge() -> exactsp.Steps:
    """The structured hinge finds the median of three ordered classes, with no majority.

    Problem: one score a class. The absolute error is both the target and the margin.

    Checked: our instance, the counts (9, 3, 8). The least risk is twice the least cost. On every
    distribution, the excess risk is at least half the regret, and no larger constant holds.

    Source: Nowak, Rudi and Bach (2022). On the consistency of max-margin losses. AISTATS.
    """
    p = CLASSES.counts({"1": 9, "2": 3, "3": 8})
    theorem = exactsp.check(p, "hinge", target=absolute_error)
    yield theorem.expect("consistent", bayes=["2"], risk="17/10")
    least_cost = p["1"] + p["3"]
    yield exactsp.same("the least risk is twice the least cost", theorem.risk, 2 * least_cost)
    bound = exactsp.bound(CLASSES, "hinge", target=absolute_error)
    yield bound.expect("consistent", constant="1/2", power=1, sharp=True)


if __name__ == "__main__":
    exactsp.run(test_ordinal_hinge)
