from sympy import factor, log

import exactsp


@exactsp.proof
def test_equation_4() -> exactsp.Steps:
    """The head-selection optimum is the log of the arc marginals."""
    for name, size in (("multi-root", 2), ("multi-root", 3), ("single-root", 3)):
        p = exactsp.space(name, size).symbolic()
        optimum = exactsp.derive(p, "separable")
        yield optimum
        logs = {part: log(factor(marginal)) for part, marginal in p.marginals.items()}
        what = f"ŵ = log μ (Equation 4), for every p > 0 on `{name}` with {size} words"
        yield exactsp.same(what, optimum.scores, logs)


if __name__ == "__main__":
    exactsp.run(test_equation_4)
