"""Theorems by exchange: Coq accepts them, refuses false variants, and reads the user's loss."""

import re
from fractions import Fraction

import pytest

import exactsp
from exactsp import exp, log, parameter, sigmoid, softplus, space
from exactsp.api.theorem import Theorem
from exactsp.coq import NotCovered
from exactsp.coq.export import source
from exactsp.prove.exchange import bound, evidence
from support import quantified_questions as asked
from support import usual_losses as usual
from support.coq import changed, code, export, is_refusal, statement
from support.family_settings import FAMILIES
from support.parameter_settings import SETTINGS, posed

THREE = space("multiclass", 3)


def with_coq(test):
    return pytest.mark.slow(pytest.mark.needs("coqc")(test))


def for_few(loss):
    return exactsp.decide(asked.FEW, loss)


def tempered():
    temperature = parameter("T", above=0)

    def loss(w, y):
        scaled = [w.score(z) / temperature for z in w.structures]
        return exactsp.logsumexp(scaled) - w.score(y) / temperature

    return for_few(loss)


def noisy_classes():
    """The absolute error, at a rate of noise below 1/2."""
    return Theorem(evidence.prove(FAMILIES["noise"]()))


def noisy_labels():
    def noise(y, seen):
        chance = Fraction(1)
        for i, value in y.items():
            chance *= Fraction(4 if seen[i] == value else 1, 5)
        return chance

    loss = exactsp.loss(usual.by_margin(lambda t: softplus(-t)), noise=noise)
    return exactsp.decide(asked.LABELS, loss, target="hamming")


# A theorem about the user's function, the arguments of `setting`, and what must hold of it, with
# u0, u1, ... for the scores. In `sum3`, Coq adds as its own sums do.
BY_HAND = {
    "softmax": (
        asked.focal,
        "3 t",
        "loss P w 1 = - Rpower (1 - q 1) t * ln (q 1)",
        "score P w 2 = u2 /\\ cost P 1 1 = 0 /\\ cost P 1 2 = 1",
        "(truths P, outputs P) = (3, 3)%nat",
    ),
    "all classes": (
        asked.smoothing,
        "3 t",
        "loss P w 2 = - (1 - t) * ln (q 2) - t / 3 * (ln (q 0) + ln (q 1) + ln (q 2))",
    ),
    "temperature": (
        tempered,
        "3 t",
        "loss P w 0 = - ln (exp (1 / t * u0) / "
        "sum3 (exp (1 / t * u0)) (exp (1 / t * u1)) (exp (1 / t * u2)))",
    ),
    "sigmoids": (
        lambda: for_few(usual.on_scores(lambda u: -log(sigmoid(u)), lambda u: -log(sigmoid(-u)))),
        "3",
        "loss P w 1 = - ln (1 - s u0) - ln (s u1) - ln (1 - s u2)",
    ),
    "reals": (
        lambda: for_few(usual.on_scores(lambda u: exp(-u), exp)),
        "3",
        "loss P w 2 = exp u0 + exp u1 + exp (- u2)",
    ),
    "sum-zero": (
        lambda: for_few(usual.sum_zero(lambda u: 0, exp)),
        "3",
        "let mean := sum3 u0 u1 u2 / 3 in loss P w 0 = exp (u1 - mean) + exp (u2 - mean)",
    ),
    "pairs": (
        asked.pairwise_sigmoid,
        "3",
        "loss P w 1 = 1 / (1 + exp (u1 - u0)) + 1 / (1 + exp (u1 - u2))",
    ),
    "noise": (
        noisy_classes,
        "3 t",
        "loss P w 0 = (1 - t) * (1 - q 0) + t / 2 * (1 - q 1) + t / 2 * (1 - q 2)",
    ),
    "any cost": (
        asked.structured_logistic,
        "3 5 c",
        "loss P w 4 = (c 4 0 - 1) * ln (q 0) + (c 4 1 - 1) * ln (q 1) + (c 4 2 - 1) * ln (q 2)",
        "cost P 4 1 = c 4 1 /\\ (truths P, outputs P) = (5, 3)%nat",
    ),
    "labels": (
        asked.sigmoid_focal,
        "2 t",
        "loss P w 1 = - Rpower (1 - two u0 u1 u1) t * ln (two u0 u1 u1)"
        " - Rpower (1 - two u2 u3 u2) t * ln (two u2 u3 u2)",
        "score P w 2 = u0 + u3 /\\ (truths P, outputs P) = (4, 4)%nat",
        "cost P 1 2 = 2 /\\ cost P 1 3 = 1 /\\ cost P 2 2 = 0",
    ),
    "noisy labels": (
        noisy_labels,
        "1",
        "loss P w 1 = - 4 / 5 * ln (two u0 u1 u1) - 1 / 5 * ln (two u0 u1 u0)",
    ),
}
WORDS = """
From Coq Require Import List Lra Reals. Import Meaning ListNotations. Open Scope R_scope.
Section ByHand.
Variables (u0 u1 u2 u3 t : R) (c : nat -> nat -> R).
Let w := entry [u0; u1; u2; u3].
Let sum3 a b c := a + (b + (c + 0)).
Let q j := exp (w j) / sum3 (exp u0) (exp u1) (exp u2).
Let two a b own := exp own / (exp a + (exp b + 0)).
Let s u := 1 / (1 + exp (- u)).
Ltac check := cbv -[Rplus Rminus Ropp Rmult Rinv Rdiv IZR pow exp ln Rpower];
  replace (1 + 1 + 1) with 3 by lra; replace (3 - 1) with 2 by lra; repeat split; lra.
"""


@with_coq
def test_the_statement_has_the_users_loss_at_one_size(compiler):
    goals = [
        f"Goal let P := M{i}.Claim.setting {arguments} in {fact}. check. Qed.\n"
        for i, (_, arguments, *facts) in enumerate(BY_HAND.values())
        for fact in facts
    ]
    texts = [export(theorem()) for theorem, *_ in BY_HAND.values()]
    done = compiler.together(texts, f"{WORDS}{''.join(goals)}End ByHand.\n")
    assert (done.returncode, done.stderr) == (0, "")


def proved(prover, settings, *names):
    return [source(prover.prove(settings[name]())) for name in names]


ONE_SIZE = {
    "rejection": SETTINGS["rejection"],
    "Brier": lambda: posed(usual.on_softmax(lambda q: (1 - q) ** 2, lambda q: q**2)),
    "probabilities for scores": lambda: posed(
        exactsp.loss(usual.cross_entropy, score=lambda w, z: w.softmax(1)[z[1]])
    ),
    "trees": lambda: posed(usual.focal_on_structures, space="multi-root", size=2),
    "squares on labels": lambda: posed(usual.ON_LABELS["square"], "hamming", "multilabel", 2),
}


@with_coq
def test_each_arrangement_compiles_at_one_size(compiler):
    names = ("noise", "focal on two", "margin", "margin, pairs", "one-vs-all focal", "correction")
    texts = proved(evidence, SETTINGS, *names) + proved(evidence, ONE_SIZE, *ONE_SIZE)
    done = compiler.together(texts)
    assert (done.returncode, done.stderr) == (0, "")


@with_coq
def test_each_kind_of_bound_compiles(compiler):
    families = ("one-vs-all, sigmoids", "one-vs-all, squares", "Lee-Lin-Wahba", "labels, logistic")
    texts = proved(bound, FAMILIES, *families)
    texts += proved(bound, SETTINGS, "weights", "margin, sum-zero")
    texts += proved(bound, ONE_SIZE, "rejection", "squares on labels")
    done = compiler.together(texts)
    assert (done.returncode, done.stderr) == (0, "")


def everywhere(text, old, new):
    """In the statement and in the proof, which numbers the parameters."""
    numbered = [re.sub(r"\b(eps|eta|gamma|a|c)\b", "parameter1", x) for x in (old, new)]
    head, library, proof = re.split(r"(?m)^(?=\(\*\* \* The (?:library|evidence))", text)
    return changed(head, (old, new)) + library + proof.replace(*numbered)


FALSE = {
    "a closed end": (asked.smoothing, "eps < 1", "eps <= 1"),
    "a closed end of the noise": (noisy_classes, "a < 1 / 2", "a <= 1 / 2"),
    "a closed end at one size": (asked.noisy, "eta < 2 / 3", "eta <= 2 / 3"),
    "a wider range": (asked.focal, "0 <= gamma", "- 5 <= gamma"),
    "wider costs": (asked.structured_logistic, "costs y z <= 1", "costs y z <= 2"),
    "a larger constant": (asked.smoothing, "1 / 2 * (1 - eps) ^ 2", "2 * (1 - eps) ^ 2"),
    "a larger constant at one size": (asked.rejection, "1 / 2 / (2 - c)", "5 / (2 - c)"),
    "another cost": (asked.focal, "then 0 else 1", "then 0 else INR y + 1"),
    "another cost at one size": (asked.rejection, "[0; 1; 1; c]", "[0; 1; 1; 0]"),
    "the lowest score": (asked.pairwise_sigmoid, "score w z := w z", "score w z := - w z"),
}


@with_coq
@pytest.mark.parametrize("name", FALSE)
def test_coq_refuses_a_false_statement(compiler, name):
    theorem, old, new = FALSE[name]
    text = export(theorem())
    alone = text.replace(statement(text), changed(statement(text), (old, new)))
    assert all(map(is_refusal, compiler.apart({alone, everywhere(text, old, new)})))


def test_the_focal_loss_reads_as_in_its_paper():
    text = " ".join(code(statement(source(evidence.prove(FAMILIES["focal"]())))).split())
    assert (
        "let x j := exp (w j) / sum_below k (fun i => exp (w i)) in "
        "- Rpower (1 - x y) a * ln (x y). "
    ) in text
    assert "forall (k : nat) (a : R), (2 <= k)%nat -> 0 <= a -> let P := setting k a in" in text


def spherical_penalty(w, y):
    return usual.cross_entropy(w, y) + exp(sum(q**2 for q in w.softmax(1).values()))


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        (lambda: posed(spherical_penalty), "symmetric rest"),
        (lambda: posed(usual.on_softmax(lambda q: 1 - q), size=17), "limit of Coq export"),
    ],
)
def test_what_is_not_covered_is_named(setting, reason):
    theorem = evidence.prove(setting())
    with pytest.raises(NotCovered, match=reason):
        source(theorem)
