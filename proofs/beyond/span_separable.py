import exactsp


@exactsp.proof
def test_span_separable() -> exactsp.Steps:
    """The span-separable loss, which the conclusion of Corro (2023) mentions, is inconsistent."""
    p = exactsp.space("bracketing", 4).counts(
        {"((1 2) (3 4))": 2, "(1 (2 (3 4)))": 2, "(((1 2) 3) 4)": 3}
    )
    optimum = exactsp.derive(p, "separable")
    yield optimum
    yield exactsp.same("exp w is the marginal of the span", optimum.weights, p.marginals)
    yield exactsp.check(p, "separable").expect(
        "inconsistent", bayes=["(((1 2) 3) 4)"], predicted=["((1 2) (3 4))"], regret="1/7"
    )


if __name__ == "__main__":
    exactsp.run(test_span_separable)
