import exactsp

CLASSES = exactsp.space("multiclass", 3)


def with_margin(scale: int, margin: int) -> exactsp.Loss:
    @exactsp.loss(name="with_margin")
    def loss(w: exactsp.Scores, y: dict[int, str]) -> exactsp.Expression:
        leads = (w.score(z) - w.score(y) for z in w.structures if z != y)
        return exactsp.logsumexp(0, (scale * (margin + lead) for lead in leads))

    return loss


@exactsp.proof
def test_cross_entropy_margin() -> exactsp.Steps:
    """Cross-entropy with the margin 1 and the scale 2 is consistent on three classes."""
    yield exactsp.decide(CLASSES, with_margin(scale=2, margin=1)).expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_cross_entropy_margin)
