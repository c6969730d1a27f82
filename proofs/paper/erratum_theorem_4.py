from sympy import Integer

import exactsp


@exactsp.proof(kind="erratum")
def test_erratum_theorem_4() -> exactsp.Steps:
    """The proof of Theorem 4 says n = 4; its nine trees are those of three words."""
    monomials = {n: Integer(len(exactsp.space("single-root", n).polynomial().args)) for n in (3, 4)}
    yield exactsp.same(
        "three words have 9 single-root trees, and four 64", monomials, {3: 9, 4: 64}
    )


if __name__ == "__main__":
    exactsp.run(test_erratum_theorem_4)
