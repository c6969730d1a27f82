import exactsp


@exactsp.proof
def test_equation_2() -> exactsp.Steps:
    """With one free score a structure, the softmax of the NLL's optimum is p.

    That is the relaxation in the proof of Theorem 1: each structure is a class of its own.
    """
    for name in ("multi-root", "bio"):
        structures = exactsp.space(name, 2).structures
        p = exactsp.space("multiclass", labels=structures).symbolic()
        optimum = exactsp.derive(p, "nll")
        yield optimum
        z = sum(optimum.products.values())
        softmax = {y: x / z for y, x in optimum.products.items()}
        what = (
            f"the softmax of ŵ is p (Equation 2), for every p > 0 on the {len(structures)} "
            f"structures of `{name}` with 2 words"
        )
        yield exactsp.same(what, softmax, p.probabilities)


if __name__ == "__main__":
    exactsp.run(test_equation_2)
