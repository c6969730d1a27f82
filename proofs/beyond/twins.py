import exactsp


@exactsp.proof
def test_twins() -> exactsp.Steps:
    """Past the smallest sizes, no loss that sees only marginals is consistent on tags or trees.

    The certificates show it for BIO tags on 2 words, and for trees on 3.
    """
    for name, size in (("bio", 2), ("multi-root", 3), ("single-root", 3)):
        yield exactsp.decide(exactsp.space(name, size), "any-marginal").expect("not-consistent")
    yield exactsp.decide(exactsp.space("multi-root", 2), "nll").expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_twins)
