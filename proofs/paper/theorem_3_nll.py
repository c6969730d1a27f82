from fractions import Fraction
from math import prod

import exactsp


@exactsp.proof
def test_theorem_3_nll() -> exactsp.Steps:
    """On Figure 2 the NLL is consistent, and the printed NLL scores are optimal."""
    figure_2 = exactsp.space("multi-root", 2).distribution({"0 1": 0.4, "0 0": 0.3, "2 0": 0.3})
    space = figure_2.space
    optimum = exactsp.derive(figure_2, "nll")
    yield optimum
    printed: dict[str, int | str] = {"1=0": 1, "2=0": "0.3", "2=1": "0.4", "1=2": 1}  # word=head
    products = {
        y: prod(Fraction(printed[part]) for part in space.parts(y)) for y in space.structures
    }
    yield exactsp.same(
        "the printed scores equal the derived ones up to gauge", optimum.products, products
    )
    yield exactsp.same("the optimum reproduces p", optimum.products, figure_2)
    yield exactsp.check(figure_2, "nll").expect("consistent", predicted=["0 1"])


if __name__ == "__main__":
    exactsp.run(test_theorem_3_nll)
