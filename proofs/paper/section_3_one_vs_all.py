import exactsp


@exactsp.proof
def test_section_3_one_vs_all() -> exactsp.Steps:
    """The one-vs-all loss recovers the mode of a multiclass distribution.

    The kernel proves it for every distribution, on every number of classes.
    """
    yield exactsp.decide(exactsp.space("multiclass", "any"), "one-vs-all").expect("consistent")

    classes = exactsp.space("multiclass", 3)
    p = classes.symbolic()
    optimum = exactsp.derive(p, "one-vs-all")
    yield optimum
    sigmoids = {y: x / (1 + x) for y, x in optimum.products.items()}
    yield exactsp.same(
        "the sigmoid of ŵ is p, for every p > 0 on 3 classes", sigmoids, p.probabilities
    )

    instance = classes.distribution({"1": 0.4, "2": 0.35, "3": 0.25})
    theorem = exactsp.check(instance, "one-vs-all")
    yield theorem.expect("consistent", predicted=["1"], inequality=("2/3", ">", "7/13"))


if __name__ == "__main__":
    exactsp.run(test_section_3_one_vs_all)
