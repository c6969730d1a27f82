"""A loss, target, decoder or space that declares nothing gets a right answer or a refusal."""

import random
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

import exactsp
from exactsp.api.setting import make_setting
from exactsp.kernel.atoms import LOG_SUM_EXP, MAXIMUM, SQUARE
from exactsp.kernel.decoders import DECODERS, Decoder
from exactsp.kernel.losses import LOSSES, BuiltIn, Loss
from exactsp.kernel.losses.schema import Option, Schema, Shape
from exactsp.kernel.rules import RULES
from exactsp.kernel.rules.descent.rule import ByCases
from exactsp.kernel.spaces import SPACES, Space
from exactsp.kernel.targets import TARGETS, Target
from exactsp.prove import instance
from support import brute

VERDICTS = ("consistent", "tie", "inconsistent", "not-consistent")
SAMPLES = Path(__file__).parents[1].glob("samples/format-3/*.cert.json")


class F1(Target):
    name = "new-target"

    def cost(self, y, z):
        shared = sum(a * b for a, b in zip(y, z, strict=True))
        return 1 - Fraction(2 * shared, sum(y) + sum(z)) if any(y + z) else 0


class Nameless(Loss):
    name = "no-risk"


class Backwards(BuiltIn):
    """The NLL of the negated scores. It gives its formula, and declares nothing about it."""

    name, formula = "new-loss", Schema(Shape.POOLED, LOG_SUM_EXP, [Option(rival=-1)], gold=1)


class Rising(Space):
    """Sequences of the digits 0 to 2 that never fall."""

    def __init__(self, name, size, labels):
        super().__init__(name, size, labels)
        self.define(size, "012")

    def clash(self, y, slot):
        return "falls" if slot and y[slot - 1] > y[slot] else None


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(TARGETS, F1.name, F1)
    monkeypatch.setitem(LOSSES, Nameless.name, Nameless())
    monkeypatch.setitem(LOSSES, Backwards.name, Backwards())
    monkeypatch.setitem(DECODERS, "new-decoder", Decoder("new-decoder"))
    monkeypatch.setitem(SPACES, "rising", Rising)


def f1_costs(Y):
    ones = {y: {i for i, bit in enumerate(y.split()) if bit == "1"} for y in Y}

    def cost(a, b):
        return 1 - Fraction(2 * len(a & b), len(a) + len(b)) if a | b else 0

    return {y: {z: cost(ones[y], ones[z]) for z in Y} for y in Y}


def truth(claim):
    """On bits with full support. None where the claim means nothing."""
    if claim["loss"] == Nameless.name or claim["decoder"] == "new-decoder":
        return None
    Y, p = brute.space("multilabel", claim["size"]), claim["distribution"]
    target, cost = ("cost", f1_costs(Y)) if claim["target"] == F1.name else (claim["target"], None)
    if claim["loss"] != Backwards.name:
        return brute.answer(Y, p, claim["loss"], target, claim["decoder"], cost).verdict
    scores, bayes = brute.scores(Y, p, "separable"), brute.bayes(Y, p, target, cost)
    predicted = {y for y in Y if scores[y] == min(scores.values())}
    return "consistent" if predicted <= bayes else "tie" if predicted & bayes else "inconsistent"


NEW = [
    {"loss": Nameless.name},
    {"loss": Backwards.name},
    {"target": F1.name},
    {"decoder": "new-decoder"},
]


def accepted(certificate, new):
    """The theorems that old evidence gives, when a newcomer takes its place in the claim."""
    for verdict in VERDICTS:
        claim = certificate["claim"] | new | {"verdict": verdict}
        try:
            yield exactsp.verify(certificate | {"claim": claim})
        except exactsp.Rejected:
            continue


@pytest.mark.parametrize("new", NEW, ids=str)
def test_only_the_general_rules_admit_a_newcomer(new):
    space, admitted = exactsp.space("multilabel", 1).kernel, set()
    for names in product(list(LOSSES)[:7], ("zero-one", "hamming"), list(DECODERS)[:3]):
        keys = dict(zip(("loss", "target", "decoder"), names, strict=True)) | new
        if DECODERS[keys["decoder"]].decode and not LOSSES[keys["loss"]].fits_marginals:
            continue
        setting = make_setting(space, *keys.values())
        admitted |= {x.name for x in RULES.values() if x.kind != "twins" and x.applies(setting)}
    admitted.remove("no-bound")  # it rests on one of the others
    by_enumeration = {"exact", "enclosure", "marginals"}
    general = {"single-structure", "convex", "descent", "linear-bound", "quadratic-bound"}
    general |= {"below-bound", "boxes", "exchange", "exchange-bound"}
    assert (
        admitted
        == {
            Nameless.name: {"single-structure"},
            Backwards.name: general,
            F1.name: general | by_enumeration,
            "new-decoder": set(),
        }[next(iter(new.values()))]
    )


@pytest.mark.parametrize("new", NEW, ids=str)
def test_the_evidence_of_every_rule_proves_nothing_false_of_a_newcomer(new):
    bits, rng, rules = exactsp.space("multilabel", 2), random.Random(0), set()
    for names in product(brute.SMOOTH, ("zero-one", "hamming"), ("map", "marginal", "greedy")):
        if names[0] == "one-vs-each" and names[2] != "map":
            continue
        setting = make_setting(bits.kernel, *names)
        for whole in (0, instance.WHOLE):
            p = bits.counts({y: rng.randint(1, 9) for y in bits.structures})
            honest = exactsp.Theorem(instance.prove(setting, p.kernel, whole)).certificate
            rules.add(honest["evidence"]["rule"])
            for theorem in accepted(honest, new):
                assert theorem.verdict == truth(theorem.certificate["claim"]), honest
    assert rules == {"exact", "enclosure", "marginals", "inference", "pieces"}


@pytest.mark.parametrize("path", sorted(SAMPLES), ids=lambda path: path.name)
def test_no_saved_proof_carries_over_to_a_newcomer(path):
    certificate = exactsp.verify(path).certificate
    rule = RULES[certificate["evidence"]["rule"]]
    general = rule.name == "single-structure"
    assert not list(accepted(certificate, {"decoder": "new-decoder"}))
    built_in = isinstance(certificate["claim"]["loss"], str)
    assert bool(list(accepted(certificate, {"loss": Nameless.name}))) == (general and built_in)
    if rule.kind != "instance" and not isinstance(rule, ByCases):  # those read the costs
        assert bool(list(accepted(certificate, {"target": F1.name}))) == general


def test_a_new_target_gets_its_own_bayes_set():
    p = exactsp.space("multilabel", 2).counts({"0 1": 2, "1 0": 3})
    theorem = exactsp.check(p, target=F1.name)
    theorem.expect("inconsistent", bayes=["1 1"], predicted=["1 0"], regret="1/15")


@pytest.mark.parametrize("new", NEW[1:3], ids=str)
def test_the_prover_finds_the_right_answer(new):
    bits, rng = exactsp.space("multilabel", 2), random.Random(1)
    for _ in range(10):
        theorem = exactsp.check(bits.counts({y: rng.randint(1, 4) for y in bits.structures}), **new)
        assert theorem.verdict == truth(theorem.certificate["claim"])
    assert exactsp.decide(bits, **new).verdict == "inconsistent"


@pytest.mark.parametrize("new", [NEW[0], NEW[3]], ids=str)
def test_the_prover_refuses_what_no_rule_covers(new):
    with pytest.raises(exactsp.Undecided, match="no rule"):
        exactsp.check({"0 1": 1}, space="multilabel", **new)
    with pytest.raises(exactsp.Inconclusive):
        exactsp.decide(exactsp.space("multilabel", 2), budget=20, **new)


def test_a_new_space_needs_only_its_definition(tmp_path, command):
    rows = ["0 0", "0 1", "0 2", "1 1", "1 2", "2 2"]
    space, counts = exactsp.space("rising", 2), {"0 0": 4, "1 1": 3, "0 1": 1, "1 2": 2}
    assert (space.structures, space.count) == (rows, 6)
    for loss in brute.SMOOTH:
        right = brute.answer(brute.space("explicit", structures=rows), counts, loss)
        theorem = exactsp.check(space.counts(counts), loss).export(tmp_path / "a.tex")
        assert theorem.verdict == right.verdict
    assert exactsp.decide(space).verdict == "inconsistent"
    assert "rising" in command("list").out


def test_a_new_loss_may_have_a_term_for_the_gold_alone(monkeypatch, tmp_path):
    """Least squares against ±1 has the least risk 4 Σ p (1 − p)."""
    formula = Schema(Shape.RIVALS, SQUARE, [Option(rival=1, constant=1)], 0, own=[(-1, 1)])
    monkeypatch.setitem(
        LOSSES, "new", type("New", (BuiltIn,), {"name": "new", "formula": formula})()
    )
    classes = exactsp.space("multiclass", 3)
    theorem = exactsp.check(classes.counts({"1": 3, "2": 2, "3": 1}), "new")
    theorem.expect("consistent", risk="22/9").export(tmp_path / "a.tex")
    page = "".join((tmp_path / "a.tex").read_text().split())
    assert r"=\bigl(1-w_y\bigr)^2+\sum_{z\neqy}\bigl(1+w_z\bigr)^2$" in page
    assert exactsp.decide(classes, "new").verdict == "consistent"


def test_a_new_loss_is_shown_by_its_formula(tmp_path):
    exactsp.check({"0": 0.4, "1": 0.6}, Backwards.name, space="multilabel").export(
        tmp_path / "a.tex"
    )
    assert r"e^{-\langle w, z\rangle } + \langle w, y\rangle" in (tmp_path / "a.tex").read_text()


@pytest.mark.parametrize(
    "formula", [Schema(Shape.POOLED, MAXIMUM), Schema(Shape.POOLED, SQUARE, [Option(rival=1)])]
)
def test_a_formula_whose_options_do_not_suit_its_atom_is_refused(formula, monkeypatch):
    odd = type("Odd", (BuiltIn,), {"name": "odd", "formula": formula})
    monkeypatch.setitem(LOSSES, "odd", odd())
    honest = exactsp.check({"1": 0.4, "2": 0.6}, "hinge", space="multiclass").certificate
    honest["claim"]["loss"] = "odd"
    with pytest.raises(exactsp.Rejected, match="a term needs an option"):
        exactsp.verify(honest)
