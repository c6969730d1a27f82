import exactsp


@exactsp.proof
def test_inference() -> exactsp.Steps:
    """Forward-backward and the matrix-tree theorem sum over all structures, on 1 to 3 words."""
    for name in ("bio", "multi-root", "single-root"):
        spaces = {size: exactsp.space(name, size) for size in (1, 2, 3)}
        yield exactsp.same(
            f"on `{name}` with 1 to 3 words, the algorithm run on symbols gives the sum",
            {size: space.polynomial(by_inference=True) for size, space in spaces.items()},
            {size: space.polynomial() for size, space in spaces.items()},
        )


if __name__ == "__main__":
    exactsp.run(test_inference)
