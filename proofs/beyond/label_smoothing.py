import exactsp


def smoothed(w: exactsp.Scores, y: dict[int, int]) -> exactsp.Expression:
    total = zero = 0 * w.score(y)
    for word in w.slots:
        scores = [w[word, head] for head in w.values(word)]
        total += (
            exactsp.logsumexp(scores)
            - 0.9 * w[word, y[word]]
            - sum(scores, zero) / (10 * len(scores))
        )
    return total


@exactsp.proof
def test_label_smoothing() -> exactsp.Steps:
    """Label smoothing does not cure head selection: it fails on Figure 2 of Corro (2023) too."""
    figure_2 = exactsp.space("multi-root", 2).distribution({"0 1": 0.4, "0 0": 0.3, "2 0": 0.3})
    yield exactsp.derive(figure_2, smoothed)
    yield exactsp.check(figure_2, smoothed).expect("inconsistent", predicted=["0 0"], regret="1/10")


if __name__ == "__main__":
    exactsp.run(test_label_smoothing)
