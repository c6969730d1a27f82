import exactsp


@exactsp.proof
def test_theorem_2() -> exactsp.Steps:
    """The token-separable loss is not Bayes consistent for BIO tagging (Figure 1)."""
    figure_1 = exactsp.space("bio", 2).distribution(
        {"B I": 0.3, "B B": 0.2, "B O": 0.15, "O B": 0.2, "O O": 0.15}
    )
    optimum = exactsp.derive(figure_1, "separable")
    yield optimum
    printed = {"1=B": 0.65, "1=O": 0.35, "2=B": 0.4, "2=I": 0.3, "2=O": 0.3}
    yield exactsp.same("exp w is as the paper prints it", optimum.weights, printed)
    yield exactsp.check(figure_1, "separable").expect(
        "inconsistent",
        bayes=["B I"],
        predicted=["B B"],
        regret="1/10",
        inequality=("39/200", "<", "13/50"),
    )


if __name__ == "__main__":
    exactsp.run(test_theorem_2)
