import exactsp


@exactsp.proof
def test_equation_2() -> exactsp.Steps:
    """With one free score a structure, the softmax of the NLL's optimum is p.

    That is the relaxation in the proof of Theorem 1: each structure is a class of its own.
    """
    trees = exactsp.space("multi-root", 2).structures
    p = exactsp.space("multiclass", labels=trees).symbolic()
    optimum = exactsp.derive(p, "nll")
    yield optimum
    z = sum(optimum.products.values())
    softmax = {y: x / z for y, x in optimum.products.items()}
    yield exactsp.same("the softmax is p, for symbolic p on three trees", softmax, p.probabilities)


if __name__ == "__main__":
    exactsp.run(test_equation_2)
