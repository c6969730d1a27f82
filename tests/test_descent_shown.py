"""Proofs for every distribution, conditions and bounds are shown in full, and truly."""

import json

import pytest

import exactsp
from exactsp import logsumexp
from exactsp.api.export import export


def cross_entropy(w, y):
    return logsumexp(w.score(z) for z in w.structures) - w.score(y)


def by_hand(labels=("1", "2", "3"), lemma="order", rule="descent", **more):
    """The proof for cross-entropy on three classes, so that no test of wording needs the prover."""
    a, b, c = labels
    Y = exactsp.space("multiclass", labels=list(labels))
    claim = exactsp.check(Y.counts({a: 3, b: 2, c: 1}), cross_entropy).certificate["claim"]
    claim |= {"kind": "bound" if "bound" in more else "all", "distribution": "all"} | more
    order = {"compare": [[0, 0], [0, 1]], "factor": "1", "because": [{f"first {b}": "1"}]}
    leaf = {
        "direction": {f"1={a}": "1", f"1={b}": "-1"},
        "lemmas": {lemma: order},
        "products": [["1", "regret", "1"], ["1", "1", lemma]],
    }
    symmetries = [
        {
            "unknowns": {
                f"1={image}": {"scores": {f"1={y}": "1"}}
                for y, image in zip(labels, images, strict=True)
            },
            "structures": images,
            "outputs": images,
        }
        for images in ([b, a, c], [a, c, b])
    ]
    proofs = [leaf] * (3 if more.get("given") == "majority" else 1)
    evidence = {
        "rule": rule,
        "point": {},
        "floors": [[[str(int(y == z)) for z in labels]] for y in labels],
        "symmetries": symmetries,
        "cases": [{"predicted": a, "better": b, "proofs": proofs}],
    }
    return exactsp.verify({"format": 2, "claim": claim, "evidence": evidence})


def quadratic(**more):
    bound = {"constant": "1/2", "power": 2, "sharp": False}
    return by_hand(rule="quadratic-bound", bound=bound, **more)


def at_least_a_tenth(labels=("1", "2", "3")):
    forms = [{"weights": {y: "1"}, "constant": "-1/10"} for y in labels]
    conditions = [{"form": form, "relation": ">="} for form in forms]
    return {"conditions": conditions, "example": dict.fromkeys(labels, "1/3")}


def by_majority():
    claim = {"kind": "all", "space": "bio", "size": 50, "loss": "separable", "target": "hamming"}
    claim |= {"decoder": "map", "given": "majority", "verdict": "consistent", "distribution": "all"}
    return exactsp.verify({"format": 2, "claim": claim, "evidence": {"rule": "majority"}})


def latex(theorem):
    return export(theorem.kernel, "latex").decode()


def everywhere(theorem):
    texts = [repr(theorem), str(theorem), theorem._repr_html_(), latex(theorem)]
    return [" ".join(text.split()) for text in texts]


@pytest.fixture
def verified(command, tmp_path):
    """The lines that `verify` prints under "accepted"."""

    def run(theorem):
        (tmp_path / "a.json").write_text(json.dumps(theorem.certificate))
        return [
            line.strip() for line in command("verify", tmp_path / "a.json").out.split("\n")[1:-1]
        ]

    return run


@pytest.mark.parametrize("make", [by_hand, quadratic])
@pytest.mark.parametrize("given", ["majority", "full-support", at_least_a_tenth()])
def test_a_theorem_under_a_condition_never_speaks_of_every_distribution(make, given, verified):
    theorem = make(given=given)
    for text in [*everywhere(theorem), verified(theorem)[0]]:
        assert "every distribution" not in text and "all of" not in text
        assert "in which" in text or " given " in text
    with pytest.raises(exactsp.InputError, match="cannot be exported to Coq"):
        export(theorem.kernel, "coq")


def test_a_majority_is_stated_on_a_space_too_large_to_list():
    short, *long = everywhere(by_majority())
    assert "is consistent given a majority, on bio with 50 words" in short
    assert all("in which some structure has a probability above 1/2" in text for text in long)


def test_verify_states_the_whole_claim(verified):
    assert verified(quadratic(given=at_least_a_tenth()))[:-1] == [
        "On those distributions over multiclass with 3 classes in which p(1) >= 1/10 and "
        "p(2) >= 1/10 and p(3) >= 1/10, the user-defined loss cross_entropy is consistent for the "
        "target zero-one with the decoder map: whatever the scores, the excess risk is at least "
        "1/2 times the square of the regret of each prediction; a larger constant may hold too.",
        "labels: 1, 2, 3",
        "given: p(1) >= 1/10",
        "given: p(2) >= 1/10",
        "given: p(3) >= 1/10",
        "loss for the gold 1: log(exp(w[1]) + exp(w[2]) + exp(w[3])) - w[1]",
        "loss for the gold 2: log(exp(w[1]) + exp(w[2]) + exp(w[3])) - w[2]",
        "loss for the gold 3: log(exp(w[1]) + exp(w[2]) + exp(w[3])) - w[3]",
        "score of a structure: the sum of w over its parts",
    ]
