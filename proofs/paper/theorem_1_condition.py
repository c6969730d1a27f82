import exactsp


@exactsp.proof
def test_theorem_1_condition() -> exactsp.Steps:
    """Theorem 1 needs its condition: where no scores realise p, the NLL can be inconsistent."""
    p = exactsp.space("bio", 2).distribution(
        {"B I": 0.1, "B B": 0.3, "B O": 0.1, "O B": 0.25, "O O": 0.25}
    )
    optimum = exactsp.derive(p, "nll")
    yield optimum
    fitted = {"B I": 0.1, "B B": "11/45", "B O": "7/45", "O B": "11/36", "O O": "7/36"}
    what = "the optimum gives `B B` the probability 11/45, and `O B` 11/36"
    yield exactsp.same(what, optimum.products, fitted)
    theorem = exactsp.check(p, "nll")
    yield theorem.expect("inconsistent", bayes=["B B"], predicted=["O B"], regret="1/20")


if __name__ == "__main__":
    exactsp.run(test_theorem_1_condition)
