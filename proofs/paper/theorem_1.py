from math import prod

from sympy import Symbol

import exactsp


@exactsp.proof
def test_theorem_1() -> exactsp.Steps:
    """If some scores realise p, the NLL's optimum reproduces p."""
    for name in ("bio", "multi-root"):
        space = exactsp.space(name, 2)
        v = {part: Symbol(f"v[{part}]", positive=True) for part in space.parts()}
        p = space.symbolic({y: prod(v[part] for part in space.parts(y)) for y in space.structures})
        optimum = exactsp.derive(p, "nll")
        yield optimum
        what = f"an optimum gives y the score log p(y), for every such p on `{name}` with 2 words"
        yield exactsp.same(what, optimum.products, p.probabilities)


if __name__ == "__main__":
    exactsp.run(test_theorem_1)
