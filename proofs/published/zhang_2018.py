from fractions import Fraction

import exactsp

CLASSES = exactsp.space("multiclass", 3)


def generalised_cross_entropy(a: Fraction) -> exactsp.Loss:
    @exactsp.loss(name="generalised_cross_entropy")
    def loss(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
        return (1 - w.softmax(1)[y[1]] ** a) / a

    return loss


@exactsp.proof
def test_generalised_cross_entropy() -> exactsp.Steps:
    """Generalised cross-entropy learns a power of p, and so finds the likeliest class.

    Problem: with q the softmax's probability of the gold class, the loss is 1 less the power a of
    q, over a. Mao, Mohri and Zhong (2023) study it among their comp-sum losses.

    Checked: a = 7/10. The loss is consistent on every distribution on three classes. For every p
    without a zero, the optimal softmax is proportional to p to the power 1/(1 - a).

    Source: Zhang and Sabuncu (2018). Generalized cross entropy loss for training deep neural
    networks with noisy labels. NeurIPS.
    """
    a = Fraction(7, 10)
    loss = generalised_cross_entropy(a)
    yield exactsp.decide(CLASSES, loss).expect("consistent")

    p = CLASSES.symbolic()
    optimum = exactsp.derive(p, loss)
    yield optimum
    q, chances = optimum.products, p.probabilities
    odds = {y: q[y] / q["1"] for y in q}
    stated = {y: (chances[y] / chances["1"]) ** (1 / (1 - a)) for y in q}
    yield exactsp.same("the optimal odds are those of p, to the power 10/3", odds, stated)


if __name__ == "__main__":
    exactsp.run(test_generalised_cross_entropy)
