from fractions import Fraction

import exactsp

CLASSES = exactsp.space("multiclass", 3)
EVERY_SIZE = exactsp.space("multiclass", "any")


def generalised_cross_entropy(a: Fraction | exactsp.Expression) -> exactsp.Loss:
    @exactsp.loss(name="generalised_cross_entropy")
    def loss(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
        return (1 - w.softmax(1)[y[1]] ** a) / a

    return loss


@exactsp.proof
def test_generalised_cross_entropy() -> exactsp.Steps:
    """Generalised cross-entropy learns a power of p, and so finds the likeliest class.

    Problem: with q the softmax's probability of the gold class, the loss is 1 less the power a of
    q, over a. Mao, Mohri and Zhong (2023) study it among their comp-sum losses.

    Checked: it is consistent on every distribution, for every number of classes and every a > 0.
    At a = 7/10, for every p without a zero on three classes, the optimal softmax is proportional to
    p to the power 1/(1 - a).

    Source: Zhang and Sabuncu (2018). Generalized cross entropy loss for training deep neural
    networks with noisy labels. NeurIPS.
    """
    loss = generalised_cross_entropy(exactsp.parameter("a", above=0))
    yield exactsp.decide(EVERY_SIZE, loss).expect("consistent")

    p, a = CLASSES.symbolic(), Fraction(7, 10)
    optimum = exactsp.derive(p, generalised_cross_entropy(a))
    yield optimum
    q, chances = optimum.products, p.probabilities
    odds = {y: q[y] / q["1"] for y in q}
    stated = {y: (chances[y] / chances["1"]) ** (1 / (1 - a)) for y in q}
    yield exactsp.same("the optimal odds are those of p, to the power 10/3", odds, stated)


if __name__ == "__main__":
    exactsp.run(test_generalised_cross_entropy)
