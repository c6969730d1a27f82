import exactsp


@exactsp.loss(predicts="least-loss")
def memm(w: exactsp.Scores, y: dict[int, tuple[str, str]]) -> exactsp.Expression:
    """Each tag competes with the other tags that may follow the gold previous tag."""
    total = -w.score(y)
    for word, (previous, _) in y.items():
        total += exactsp.logsumexp(w[word, pair] for pair in w.values(word) if pair[0] == previous)
    return total


@exactsp.proof
def test_memm() -> exactsp.Steps:
    """A locally normalised tagger is right on Figure 1 of Corro (2023), but fails on three words.

    It learns the Markov chain with the distribution's bigram marginals.
    """
    figure_1 = exactsp.space("bio-bigram", 2).distribution(
        {"B I": 0.3, "B B": 0.2, "B O": 0.15, "O B": 0.2, "O O": 0.15}
    )
    yield exactsp.check(figure_1, memm).expect("consistent", inequality=(0.3, ">", 0.2))
    p = exactsp.space("bio-bigram", 3).counts({"B O B": 3, "B O O": 2, "O O O": 2})
    yield exactsp.check(p, memm).expect(
        "inconsistent", bayes=["B O B"], inequality=("15/49", "<", "20/49")
    )


if __name__ == "__main__":
    exactsp.run(test_memm)
