import exactsp

CLASSES = exactsp.space("multiclass", 3)
EVERY_SIZE = exactsp.space("multiclass", "any")


@exactsp.proof
def test_crammer_singer() -> exactsp.Steps:
    """The Crammer-Singer hinge needs a majority class.

    Problem: three classes, and a hinge on the gold score less the largest other score.

    Published: a class above 1/2 is predicted; if all are below 1/2, the scores are equal.

    Checked: our instances (3/5, 3/10, 1/10), (2/5, 7/20, 1/4), and the boundary (1/2, 3/10, 1/5),
    which the lemma leaves out. On every distribution it is never worse than a tie, and on every one
    with a majority it is consistent.

    Source: Liu (2007), Lemma 4. Fisher consistency of multicategory support vector machines.
    AISTATS. See also Tewari and Bartlett (2007), Section 5.1.
    """
    for probabilities, verdict, risk in (
        (("3/5", "3/10", "1/10"), "consistent", "4/5"),
        (("2/5", "7/20", "1/4"), "tie", "1"),
        (("1/2", "3/10", "1/5"), "tie", "1"),
    ):
        p = CLASSES.distribution(dict(zip(CLASSES.structures, probabilities, strict=True)))
        yield exactsp.check(p, "hinge").expect(verdict, risk=risk)
    yield exactsp.decide(CLASSES, "hinge").expect("tie")
    yield exactsp.decide(CLASSES, "hinge", given="majority").expect("consistent")


@exactsp.proof
def test_weston_watkins() -> exactsp.Steps:
    """The Weston-Watkins hinge can tie.

    Problem: three classes, and a hinge on the gold score less each other score.

    Published: with no majority, it is consistent only if the second probability is below 1/3. At
    1/3 it has many minimisers.

    Checked: our instances (9/20, 2/5, 3/20), (9/20, 3/10, 1/4) and (5/12, 1/3, 1/4). On every
    distribution it is never worse than a tie.

    Source: Liu (2007), Lemma 3. Fisher consistency of multicategory support vector machines.
    AISTATS. See also Zhang (2004), Proposition 29, and Tewari and Bartlett (2007), Section 5.2.
    """
    for probabilities, verdict, risk in (
        (("9/20", "2/5", "3/20"), "tie", "29/20"),
        (("9/20", "3/10", "1/4"), "consistent", "33/20"),
        (("5/12", "1/3", "1/4"), "tie", "7/4"),
    ):
        p = CLASSES.distribution(dict(zip(CLASSES.structures, probabilities, strict=True)))
        yield exactsp.check(p, "weston-watkins").expect(verdict, risk=risk)
    yield exactsp.decide(CLASSES, "weston-watkins").expect("tie")


@exactsp.loss(subject_to=lambda w: [sum(map(w.score, w.structures)) == 0])
def lee_lin_wahba(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression | int:
    return sum(exactsp.maximum(0, 1 + w.score(z)) for z in w.structures if z != y)


@exactsp.proof
def test_lee_lin_wahba() -> exactsp.Steps:
    """The hinge of Lee, Lin and Wahba needs no majority.

    Problem: k classes whose scores sum to 0, and a hinge that pushes each wrong score down to -1.

    Published: the minimiser gives k - 1 to the likeliest class, and -1 to the others.

    Checked: our instance, the counts (8, 7, 5), on which Crammer-Singer ties. The loss is
    consistent on every distribution, for every number of classes. On three classes, the excess risk
    is at least the regret, and no larger constant holds.

    Source: Liu (2007), Lemma 2. Fisher consistency of multicategory support vector machines.
    AISTATS.
    """
    p = CLASSES.counts({"1": 8, "2": 7, "3": 5})
    theorem = exactsp.check(p, lee_lin_wahba)
    yield theorem.expect("consistent", bayes=["1"], risk="9/5")
    yield exactsp.same("the scores (2, -1, -1) have that risk", theorem.risk, 3 * (1 - p["1"]))
    yield exactsp.decide(EVERY_SIZE, lee_lin_wahba).expect("consistent")
    bound = exactsp.bound(CLASSES, lee_lin_wahba)
    yield bound.expect("consistent", constant=1, power=1, sharp=True)


if __name__ == "__main__":
    exactsp.run(test_crammer_singer, test_weston_watkins, test_lee_lin_wahba)
