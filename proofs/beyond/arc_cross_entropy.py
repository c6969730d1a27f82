import exactsp


def per_arc(w: exactsp.Scores, y: dict[int, int]) -> exactsp.Expression:
    arcs = [w[word, head] for word in w.slots for head in w.values(word)]
    return sum(map(exactsp.softplus, arcs), -w.score(y))


@exactsp.proof
def test_arc_cross_entropy() -> exactsp.Steps:
    """Binary cross-entropy on each arc learns the odds of the marginals, and is inconsistent."""
    figure_2 = exactsp.space("multi-root", 2).distribution({"0 1": 0.4, "0 0": 0.3, "2 0": 0.3})
    optimum = exactsp.derive(figure_2, per_arc)
    yield optimum
    odds = {part: x / (1 - x) for part, x in figure_2.marginals.items()}
    yield exactsp.same("exp w is the odds of the marginal", optimum.weights, odds)
    yield exactsp.check(figure_2, per_arc).expect("inconsistent", predicted=["0 0"], regret="1/10")


if __name__ == "__main__":
    exactsp.run(test_arc_cross_entropy)
