import exactsp


@exactsp.proof
def test_crammer_singer() -> exactsp.Steps:
    """Crammer-Singer needs a majority class: Liu (2007), Lemma 4, on three distributions.

    Checked: (3/5, 3/10, 1/10), (2/5, 7/20, 1/4), and the boundary (1/2, 3/10, 1/5), which the lemma
    leaves out. Source: Yufeng Liu, Fisher consistency of multicategory support vector machines,
    2007.
    """
    classes = exactsp.space("multiclass", 3)
    for probabilities, verdict, risk in (
        (("3/5", "3/10", "1/10"), "consistent", "4/5"),
        (("2/5", "7/20", "1/4"), "tie", "1"),
        (("1/2", "3/10", "1/5"), "tie", "1"),
    ):
        p = classes.distribution(dict(zip(classes.structures, probabilities, strict=True)))
        yield exactsp.check(p, "hinge").expect(verdict, risk=risk)


if __name__ == "__main__":
    exactsp.run(test_crammer_singer)
