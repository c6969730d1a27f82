import exactsp


@exactsp.proof
def test_majority() -> exactsp.Steps:
    """Given a majority, the separable loss is consistent for exact match and Hamming, but not F1.

    The paper closes by asking why separable losses work in practice. A structure of probability
    above 1/2 has the likeliest value of every slot. The proofs hold for sentences of every length.
    """
    for name in ("bio", "single-root"):
        space = exactsp.space(name, "any")
        for target in ("zero-one", "hamming"):
            decision = exactsp.decide(space, "separable", target=target, given="majority")
            yield decision.expect("consistent")
    labels = exactsp.space("multilabel", 2)
    yield exactsp.decide(labels, "separable", target="f1", given="majority").expect("inconsistent")
    p = labels.counts({"1 0": 3, "0 1": 2})
    yield exactsp.check(p, "separable", target="f1").expect(
        "inconsistent", bayes=["1 1"], predicted=["1 0"], regret="1/15"
    )


if __name__ == "__main__":
    exactsp.run(test_majority)
