import exactsp

TAGS = exactsp.space("bio", 2)


def soft_dice(smoothing: int) -> exactsp.Loss:
    @exactsp.loss(name="soft_dice")
    def loss(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression | float:
        gold = [word for word in w.slots if y[word] != "O"]
        overlap = sum(w.softmax(word)[y[word]] for word in gold)
        predicted = sum(1 - w.softmax(word)["O"] for word in w.slots)
        return 1 - (2 * overlap + smoothing) / (predicted + len(gold) + smoothing)

    return loss


@exactsp.proof
def test_soft_dice() -> exactsp.Steps:
    """A soft Dice loss on tags finds the best span F1 on Figure 1 of Corro (2023), but not always.

    It is the Dice score of one sentence's tags other than O, smoothed by 1. On Figure 1 it misses
    the likeliest sequence.
    """
    loss = soft_dice(smoothing=1)
    figure_1 = TAGS.distribution({"B I": 0.3, "B B": 0.2, "B O": 0.15, "O B": 0.2, "O O": 0.15})
    yield exactsp.check(figure_1, loss).expect("inconsistent", bayes=["B I"], predicted=["B B"])
    yield exactsp.check(figure_1, loss, target="f1").expect("consistent", predicted=["B B"])
    p = TAGS.counts({"B I": 1, "O B": 1})
    yield exactsp.check(p, loss, target="f1").expect(
        "inconsistent", bayes=["B I", "O B"], predicted=["B B"], regret="1/6"
    )


if __name__ == "__main__":
    exactsp.run(test_soft_dice)
