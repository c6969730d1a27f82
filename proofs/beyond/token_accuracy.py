import exactsp


@exactsp.proof
def test_token_accuracy() -> exactsp.Steps:
    """Decoded by its marginals, the separable loss is consistent for token and head accuracy."""
    for name in ("bio", "single-root"):
        space = exactsp.space(name, "any")
        yield exactsp.decide(space, "separable", target="hamming", decoder="marginal").expect(
            "consistent"
        )


if __name__ == "__main__":
    exactsp.run(test_token_accuracy)
