from sympy import Symbol

import exactsp


@exactsp.proof(kind="erratum")
def test_erratum_gauge() -> exactsp.Steps:
    """Equations 3 and 4 give one optimum of many: on 2 words, each word's scores can shift."""
    for name in ("bio", "multi-root"):
        space = exactsp.space(name, 2)
        optimum = exactsp.derive(space.symbolic(), "separable")
        factor = {word: Symbol(f"k{word}", positive=True) for word in "12"}  # exp of the constant
        shifted = {part: x * factor[part[0]] for part, x in optimum.weights.items()}
        point = {Symbol(f"u[{part}]", positive=True): x for part, x in shifted.items()}
        gradient = {part: x.xreplace(point) for part, x in optimum.gradient.items()}
        what = f"on `{name}` with 2 words, the gradient still vanishes after any such shift"
        yield exactsp.same(what, gradient, dict.fromkeys(space.parts(), 0))


if __name__ == "__main__":
    exactsp.run(test_erratum_gauge)
