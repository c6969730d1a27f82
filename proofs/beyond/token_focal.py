from fractions import Fraction

import exactsp


def token_focal(gamma: Fraction) -> exactsp.Loss:
    @exactsp.loss(name="token_focal")
    def loss(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression | int:
        golds = [w.softmax(word)[y[word]] for word in w.slots]
        return sum(-((1 - q) ** gamma) * exactsp.log(q) for q in golds)

    return loss


@exactsp.proof
def test_token_focal() -> exactsp.Steps:
    """A focal loss for each word, with the power 2, fails on Figure 1 of Corro (2023) too."""
    figure_1 = exactsp.space("bio", 2).distribution(
        {"B I": 0.3, "B B": 0.2, "B O": 0.15, "O B": 0.2, "O O": 0.15}
    )
    theorem = exactsp.check(figure_1, token_focal(gamma=Fraction(2)))
    yield theorem.expect("inconsistent", bayes=["B I"], predicted=["B B"], regret="1/10")


if __name__ == "__main__":
    exactsp.run(test_token_focal)
