from math import prod

from sympy import Symbol

import exactsp


@exactsp.proof
def test_theorem_1() -> exactsp.Steps:
    """With a free score for each structure, the NLL is consistent. On tags and trees, its optimum
    reproduces any p that some scores realise.

    With free scores the structures are classes, and the kernel's proof is for every distribution on
    every number of them. SymPy checks tags and trees on two words.
    """
    yield exactsp.decide(exactsp.space("multiclass", "any"), "nll").expect("consistent")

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
