import exactsp


@exactsp.proof
def test_theorem_4_reconstruction() -> exactsp.Steps:
    """Head selection is not Bayes consistent for single-root trees (Figure 3, reconstructed).

    The distribution is a reconstruction: the text does not determine Figure 3. It has all four
    marginals that the paper prints, and the inequality uses only those.
    """
    trees = exactsp.space("single-root", 3)
    figure_3 = trees.distribution(
        dict.fromkeys(trees.structures, 0.05) | {"0 1 1": 0.3, "0 1 2": 0.2, "3 0 2": 0.2}
    )
    optimum = exactsp.derive(figure_3, "separable")
    yield optimum
    printed = {"1=0": 0.55, "2=1": 0.55, "3=1": 0.4, "3=2": 0.45}  # word=head
    yield exactsp.same("exp w is as the paper prints it", optimum.weights, printed)
    used = {*trees.parts("0 1 1"), *trees.parts("0 1 2")}
    yield exactsp.same("the inequality uses only the printed marginals", used, set(printed))
    yield exactsp.check(figure_3, "separable").expect(
        "inconsistent",
        bayes=["0 1 1"],
        predicted=["0 1 2"],
        regret="1/10",
        inequality=("121/1000", "<", "1089/8000"),
    )


if __name__ == "__main__":
    exactsp.run(test_theorem_4_reconstruction)
