from fractions import Fraction

import exactsp

SIGNS = exactsp.space("multiclass", labels=["+1", "-1"])


def unbiased(flips: dict[int, Fraction]) -> exactsp.Loss:
    """`flips` has the rate at which each true label is flipped."""

    def noise(y: dict[int, str], seen: dict[int, str]) -> Fraction:
        return 1 - flips[int(y[1])] if seen == y else flips[int(y[1])]

    def margin(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
        return int(y[1]) * w.free("t")

    @exactsp.loss(name="unbiased_logistic", score=margin, noise=noise)
    def loss(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
        sign = int(y[1])
        own, other = exactsp.softplus(-margin(w, y)), exactsp.softplus(margin(w, y))
        return ((1 - flips[-sign]) * own - flips[sign] * other) / (1 - flips[1] - flips[-1])

    return loss


@exactsp.proof
def test_unbiased_correction() -> exactsp.Steps:
    """Corrected for the rates at which labels flip, the logistic loss finds the clean label.

    Problem: each of two labels is flipped at a known rate. The corrected loss subtracts a multiple
    of the loss for the other label, and is unbounded below for the label that is seen.

    Published: for a bounded loss, the corrected loss has the clean loss as its expectation.

    Checked: the logistic loss, where +1 flips at the rate 3/10 and -1 at 1/10. It is consistent for
    the clean label on every distribution.

    Source: Natarajan et al. (2018), Lemma 7. Cost-sensitive learning with noisy labels. Journal of
    Machine Learning Research 18.
    """
    loss = unbiased({1: Fraction(3, 10), -1: Fraction(1, 10)})
    yield exactsp.decide(SIGNS, loss).expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_unbiased_correction)
