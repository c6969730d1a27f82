import exactsp


@exactsp.proof
def test_minimum_risk() -> exactsp.Steps:
    """Decoded by minimum risk, the NLL is consistent for token and head accuracy."""
    for name in ("bio", "single-root"):
        space = exactsp.space(name, "any")
        theorem = exactsp.decide(space, "nll", target="hamming", decoder="minimum-risk")
        yield theorem.expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_minimum_risk)
