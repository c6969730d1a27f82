import exactsp

OUTPUTS = ["1", "2", "defer"]
CASES = exactsp.space("explicit", slots={"class": ["1", "2"], "expert": ["right", "wrong"]})


def error(y: dict[str, str], z: str) -> bool:
    return y["expert"] == "wrong" if z == "defer" else z != y["class"]


system_error = exactsp.target(error, outputs=OUTPUTS, name="system_error")


@exactsp.loss(score=lambda w, z: w.free(z))
def deferral(w: exactsp.Scores, y: dict[str, str]) -> exactsp.Expression:
    def cross_entropy(z: str) -> exactsp.Expression:
        return exactsp.logsumexp(map(w.free, OUTPUTS)) - w.free(z)

    return cross_entropy(y["class"]) + (y["expert"] == "right") * cross_entropy("defer")


@exactsp.proof
def test_learning_to_defer() -> exactsp.Steps:
    """A cross-entropy with one more output defers to an expert who errs less than the model would.

    Problem: the model names one of two classes, or defers. The cost is the error of whoever
    answers. Deferring counts as a second gold output whenever the expert is right.

    Checked: our instance. The expert is right on 6 of the 12 cases of class 1, and on 7 of the 8
    cases of class 2. The loss is consistent on every distribution, and so for every expert.

    Source: Mozannar and Sontag (2020). Consistent estimators for learning to defer to an expert.
    ICML.
    """
    p = CASES.counts({"1 right": 6, "1 wrong": 6, "2 right": 7, "2 wrong": 1})
    theorem = exactsp.check(p, deferral, target=system_error)
    yield theorem.expect("consistent", bayes=["defer"], predicted=["defer"])
    yield exactsp.decide(CASES, deferral, target=system_error).expect("consistent")


if __name__ == "__main__":
    exactsp.run(test_learning_to_defer)
