import exactsp


@exactsp.proof
def test_section_3_one_vs_each() -> exactsp.Steps:
    """The one-vs-each loss recovers the mode of a multiclass distribution.

    The kernel proves it for every distribution, on every number of classes.
    """
    yield exactsp.decide(exactsp.space("multiclass", "any"), "one-vs-each").expect("consistent")

    classes = exactsp.space("multiclass", 3)
    p = classes.symbolic()
    optimum = exactsp.derive(p, "one-vs-each")
    yield optimum
    z = sum(optimum.products.values())
    softmax = {y: x / z for y, x in optimum.products.items()}
    yield exactsp.same(
        "the softmax of ŵ is p, for every p > 0 on 3 classes", softmax, p.probabilities
    )

    instance = classes.distribution({"1": 0.4, "2": 0.35, "3": 0.25})
    theorem = exactsp.check(instance, "one-vs-each")
    yield theorem.expect("consistent", predicted=["1"], inequality=(0.4, ">", 0.35))


if __name__ == "__main__":
    exactsp.run(test_section_3_one_vs_each)
