from sympy import Symbol, factor, sign

import exactsp


@exactsp.proof
def test_low_noise() -> exactsp.Steps:
    """The separable loss is consistent whenever one structure has probability above 1/2.

    Each part of that structure then wins its slot. SymPy shows it for all such distributions
    without a zero, on two small spaces; the argument is the same on any.
    """
    for name in ("bio", "multi-root"):
        space = exactsp.space(name, 2)
        margins = {}
        for mode in space.structures:
            others = {y: Symbol(f"c[{y}]", positive=True) for y in space.structures if y != mode}
            majority = sum(others.values()) + Symbol("t", positive=True)
            optimum = exactsp.derive(space.symbolic(others | {mode: majority}), "separable")
            yield optimum
            for y in others:
                margins[mode, y] = sign(factor(optimum.products[mode] - optimum.products[y]))
        what = f"on `{name}` with 2 words, a structure with a majority outscores every other"
        yield exactsp.same(what, margins, dict.fromkeys(margins, 1))
    p = exactsp.space("multi-root", 2).distribution({"0 1": 0.51, "2 0": 0.48, "0 0": 0.01})
    yield exactsp.check(p, "separable").expect("consistent", predicted=["0 1"])


if __name__ == "__main__":
    exactsp.run(test_low_noise)
