from sympy import Integer

import exactsp


@exactsp.proof(kind="erratum")
def test_erratum_zero_one() -> exactsp.Steps:
    """The printed 0-1 loss counts every tied structure as right, so w = 0 would have no risk.

    A tie should be broken, and at most one of the tied structures counted as right.
    """
    figure_1 = exactsp.space("bio", 2).distribution(
        {"B I": 0.3, "B B": 0.2, "B O": 0.15, "O B": 0.2, "O O": 0.15}
    )
    space = figure_1.space
    w = dict.fromkeys(space.parts(), Integer(0))
    scores = {y: sum(w[part] for part in space.parts(y)) for y in space.structures}
    best = max(scores.values())
    risk = sum(figure_1[y] * Integer(0 if scores[y] == best else 1) for y in scores)
    yield exactsp.same("on Figure 1, the printed risk of w = 0 is 0", risk, 0)
    yield exactsp.same(
        "the least risk that the paper gives is 7/10", 1 - max(figure_1.values()), 0.7
    )


if __name__ == "__main__":
    exactsp.run(test_erratum_zero_one)
