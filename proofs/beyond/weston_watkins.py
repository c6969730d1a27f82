import exactsp


@exactsp.proof
def test_weston_watkins() -> exactsp.Steps:
    """Weston-Watkins can tie: Liu (2007), Lemma 3, and Zhang (2004), Proposition 29.

    Checked: (9/20, 2/5, 3/20), (9/20, 3/10, 1/4), and (5/12, 1/3, 1/4), which has many minimisers.
    Sources: Yufeng Liu, Fisher consistency of multicategory support vector machines, 2007; Tong
    Zhang, Statistical analysis of some multi-category large margin classification methods, 2004.
    """
    classes = exactsp.space("multiclass", 3)
    for probabilities, verdict, risk in (
        (("9/20", "2/5", "3/20"), "tie", "29/20"),
        (("9/20", "3/10", "1/4"), "consistent", "33/20"),
        (("5/12", "1/3", "1/4"), "tie", "7/4"),
    ):
        p = classes.distribution(dict(zip(classes.structures, probabilities, strict=True)))
        yield exactsp.check(p, "weston-watkins").expect(verdict, risk=risk)


if __name__ == "__main__":
    exactsp.run(test_weston_watkins)
