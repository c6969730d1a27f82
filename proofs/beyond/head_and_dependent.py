import exactsp


def both_ways(w: exactsp.Scores, y: dict[int, int]) -> exactsp.Expression:
    """Each gold arc competes with the word's other heads, and with the head's other words."""
    total = -2 * w.score(y)
    for word, head in y.items():
        total += exactsp.logsumexp(w[word, other] for other in w.values(word))
        total += exactsp.logsumexp(w[other, head] for other in w.slots if other != head)
    return total


@exactsp.proof
def test_head_and_dependent() -> exactsp.Steps:
    """Selecting dependents as well as heads is inconsistent too, on Figure 2 of Corro (2023)."""
    figure_2 = exactsp.space("multi-root", 2).distribution({"0 1": 0.4, "0 0": 0.3, "2 0": 0.3})
    yield exactsp.check(figure_2, both_ways).expect(
        "inconsistent", predicted=["0 0"], regret="1/10"
    )


if __name__ == "__main__":
    exactsp.run(test_head_and_dependent)
