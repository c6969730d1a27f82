from fractions import Fraction
from math import prod

import exactsp


@exactsp.proof
def test_theorem_2_nll() -> exactsp.Steps:
    """On Figure 1 the NLL is consistent, and the printed NLL scores are optimal."""
    figure_1 = exactsp.space("bio", 2).distribution(
        {"B I": 0.3, "B B": 0.2, "B O": 0.15, "O B": 0.2, "O O": 0.15}
    )
    space = figure_1.space
    optimum = exactsp.derive(figure_1, "nll")
    yield optimum
    printed: dict[str, int | str] = {"1=B": 1, "1=O": 1, "2=B": "0.2", "2=I": "0.3", "2=O": "0.15"}
    products = {
        y: prod(Fraction(printed[part]) for part in space.parts(y)) for y in space.structures
    }
    yield exactsp.same(
        "the printed scores equal the derived ones up to gauge", optimum.products, products
    )
    yield exactsp.same("the optimum reproduces p", optimum.products, figure_1)
    yield exactsp.check(figure_1, "nll").expect("consistent", predicted=["B I"])


if __name__ == "__main__":
    exactsp.run(test_theorem_2_nll)
