from sympy import factor, log

import exactsp


@exactsp.proof
def test_equation_3() -> exactsp.Steps:
    """The separable optimum for BIO tags is the log of the marginals."""
    for size in (2, 3):
        p = exactsp.space("bio", size).symbolic()
        optimum = exactsp.derive(p, "separable")
        yield optimum
        logs = {part: log(factor(marginal)) for part, marginal in p.marginals.items()}
        what = f"ŵ = log μ (Equation 3), for every p > 0 on `bio` with {size} words"
        yield exactsp.same(what, optimum.scores, logs)


if __name__ == "__main__":
    exactsp.run(test_equation_3)
