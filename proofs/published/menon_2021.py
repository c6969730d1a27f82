from fractions import Fraction

import exactsp

CLASSES = exactsp.space("multiclass", 3)
PRIOR = {"1": Fraction(7, 10), "2": Fraction(2, 10), "3": Fraction(1, 10)}
balanced_error = exactsp.target(lambda y, z: (z != y) / PRIOR[y[1]], name="balanced_error")


def logit_adjusted(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
    """Outside the normaliser, the gold class's log prior is a constant, and is left out."""
    return exactsp.logsumexp(w[1, c] + exactsp.log(PRIOR[c]) for c in PRIOR) - w.score(y)


@exactsp.proof
def test_logit_adjustment() -> exactsp.Steps:
    """Adding the log prior to each logit in training finds the class of least balanced error.

    Problem: a mistake costs 1 over the prior of the gold class. The model predicts from the scores
    without the prior.

    Checked: our instance, the prior (7/10, 1/5, 1/10) and the counts (5, 3, 2). With that prior,
    the loss is consistent on every distribution.

    Source: Menon et al. (2021). Long-tail learning via logit adjustment. ICLR.
    """
    p = CLASSES.counts({"1": 5, "2": 3, "3": 2})
    theorem = exactsp.check(p, logit_adjusted, target=balanced_error)
    yield theorem.expect("consistent", bayes=["3"], predicted=["3"])
    yield exactsp.decide(CLASSES, logit_adjusted, target=balanced_error).expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_logit_adjustment)
