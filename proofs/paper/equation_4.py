import exactsp


@exactsp.proof
def test_equation_4() -> exactsp.Steps:
    """The head-selection optimum is the log of the arc marginals."""
    for name, size in (("multi-root", 2), ("single-root", 3)):
        p = exactsp.space(name, size).symbolic()
        optimum = exactsp.derive(p, "separable")
        yield optimum
        what = f"exp w is the marginal, for symbolic p on `{name}` with {size} words"
        yield exactsp.same(what, optimum.weights, p.marginals)


if __name__ == "__main__":
    exactsp.run(test_equation_4)
