from sympy import Integer

import exactsp


@exactsp.proof(kind="erratum")
def test_erratum_figure_2() -> exactsp.Steps:
    """Figure 2's caption says three words; its three trees are those of two words."""
    monomials = {n: Integer(len(exactsp.space("multi-root", n).polynomial().args)) for n in (2, 3)}
    yield exactsp.same("two words have 3 trees, and three words 16", monomials, {2: 3, 3: 16})


if __name__ == "__main__":
    exactsp.run(test_erratum_figure_2)
