import exactsp


@exactsp.proof
def test_equation_3() -> exactsp.Steps:
    """The separable optimum for BIO tags is the log of the marginals."""
    p = exactsp.space("bio", 2).symbolic()
    optimum = exactsp.derive(p, "separable")
    yield optimum
    yield exactsp.same(
        "exp w is the marginal, for symbolic p on two words", optimum.weights, p.marginals
    )


if __name__ == "__main__":
    exactsp.run(test_equation_3)
