import exactsp


@exactsp.proof
def test_theorem_3() -> exactsp.Steps:
    """Head selection is not Bayes consistent for dependency trees (Figure 2)."""
    figure_2 = exactsp.space("multi-root", 2).distribution({"0 1": 0.4, "0 0": 0.3, "2 0": 0.3})
    optimum = exactsp.derive(figure_2, "separable")
    yield optimum
    printed = {"1=0": 0.7, "2=0": 0.6, "2=1": 0.4, "1=2": 0.3}  # word=head
    yield exactsp.same("exp w is as the paper prints it", optimum.weights, printed)
    yield exactsp.check(figure_2, "separable").expect(
        "inconsistent",
        bayes=["0 1"],
        predicted=["0 0"],
        regret="1/10",
        inequality=("7/25", "<", "21/50"),
    )


if __name__ == "__main__":
    exactsp.run(test_theorem_3)
