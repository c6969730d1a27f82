import exactsp


@exactsp.proof
def test_token_accuracy_map() -> exactsp.Steps:
    """Decoded by MAP, the separable loss is not consistent even for token and head accuracy."""
    for name in ("bio", "single-root"):
        space = exactsp.space(name, 3)
        yield exactsp.decide(space, "separable", target="hamming").expect("inconsistent")


if __name__ == "__main__":
    exactsp.run(test_token_accuracy_map)
