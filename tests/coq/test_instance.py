"""One distribution, for any convex loss: files compile, and stop compiling when made false."""

import math
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest

import exactsp
from exactsp import exp
from exactsp.coq import NotCovered, numbers
from exactsp.coq.statement import verdict_of
from exactsp.coq.text import listed, rational
from support.coq import changed, coqc, export, is_refusal
from support.drawing import Drawn
from support.links import CLASSES, LEAST_RISK, chow, rejection

SAMPLES = Path(__file__).parents[1] / "samples" / "format-3"
BIO = exactsp.space("bio", 3)
slow, needs_coqc = pytest.mark.slow, pytest.mark.needs("coqc")


def check(counts, loss, **more):
    return exactsp.check(CLASSES.counts(dict(zip("abc", counts, strict=True))), loss, **more)


def sample(name):
    return exactsp.verify(SAMPLES / f"{name}.cert.json")


def pairwise(w, y):
    return sum(exp(w.score(z) - w.score(y)) for z in w.structures if z != y)


def favouring_b(w, y):
    return pairwise(w, y) * (3 if y[1] == "b" else 1)


@exactsp.loss(subject_to=lambda w: [sum(map(w.score, w.structures)) == 1])
def level(w, y):
    return sum(exp(w.score(z)) for z in w.structures if z != y)


def by_label(w, z):
    return {"a": w.free(0), "b": w.free(1), "c": 0}[z[1]]


@exactsp.loss(score=by_label)
def flat(w, y):
    """The optimum is irrational in the first score, and lets the second rise."""
    return exp(w.free(0)) + (w.free(0) - 2) ** 2 + exactsp.maximum(0, -w.free(1))


@exactsp.loss(score=by_label)
def loose(w, y):
    """The infimum is not attained, and the first score is anywhere in an interval."""
    return exp(w.free(1)) + exactsp.maximum(0, w.free(0) - 1, -w.free(0) - 1)


THEOREMS = {
    "exp": (lambda: check((5, 3, 2), pairwise), "consistent"),
    "unattained": (lambda: check((5, 3, 0), pairwise), "consistent"),
    "weighted": (lambda: check((5, 3, 2), favouring_b), "inconsistent"),
    "constrained": (lambda: check((5, 3, 2), level), "consistent"),
    "close": (lambda: check((10**9 + 1, 10**9, 7), "one-vs-all"), "consistent"),
    "sparsemap": (lambda: check((5, 3, 2), "sparsemap"), "consistent"),
    "no loser": (lambda: check((1, 1, 1), pairwise), "consistent"),
    "flat": (lambda: check((5, 3, 2), flat), "some-optimum-fails"),
    "loose": (lambda: check((5, 3, 2), loose), "some-optimum-fails"),
    "chow": (lambda: check((5, 3, 2), chow(Fraction(3, 4)), target=rejection()), "consistent"),
    "bold": (lambda: check((5, 3, 2), chow(Fraction(2, 5)), target=rejection()), "inconsistent"),
    "below": (lambda: sample("below-bound"), "refuted"),
    "tie": (lambda: exactsp.bound(CLASSES, "hinge", at_least=("1/1000", 2)), "refuted"),
    "least risk": (
        lambda: exactsp.bound(CLASSES, "nll", target=rejection(), at_least=(100, 2), **LEAST_RISK),
        "refuted",
    ),
    "majority": (lambda: exactsp.decide(CLASSES, favouring_b, given="majority"), "inconsistent"),
    "support": (lambda: exactsp.decide(CLASSES, favouring_b, given="full-support"), "inconsistent"),
}


def exported(name):
    make, verdict = THEOREMS[name]
    theorem = make()
    assert verdict_of(theorem.kernel) == verdict
    return export(theorem)


def bits(text):
    return int(re.search(r"^bits := (\d+);", text, re.MULTILINE)[1])


def on(text, *ps):
    """Another distribution, in the statement and in the evidence."""
    ps = [Fraction(x, sum(ps)) for x in ps]
    stated = listed(f"{x.numerator} / {x.denominator}" for x in ps)
    text, one = re.subn(r"(?s)(Definition p := entry )\[.*?\]\.", rf"\1{stated}.", text)
    text, other = re.subn(r"(ps : list Q := )\[[^]]*\]", rf"\1{listed(map(rational, ps))}", text)
    assert one == other == 1
    return text


def test_a_file_refutes_one_constant_where_the_kernel_refutes_all():
    assert "This file refutes only the stated bound." in " ".join(exported("tie").split())
    assert "refutes only" not in " ".join(exported("below").split())


def test_the_bounds_on_exp_and_log_enclose_them_closely():
    for x in [Fraction(n, 7) for n in range(-90, 90, 11)]:
        low, high = numbers.exp_below(24, x), numbers.exp_above(24, x)
        assert low <= math.exp(x) <= high <= low + max(1, math.exp(x)) / 2**22
    for q in [Fraction(1, 10**9), Fraction(999, 1000), Fraction(3, 2), 10**30]:
        low, high = numbers.ln_below(24, q), numbers.ln_above(24, q)
        assert low <= math.log(q) <= high <= low + Fraction(1, 2**22)


@slow
def test_a_finer_margin_takes_more_bits():
    assert bits(exported("exp")) <= 16 and bits(exported("close")) >= 60
    with pytest.raises(NotCovered, match="no margin shows within 256 bits"):
        export(check((10**40 + 1, 10**40, 1), "one-vs-all"))


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: sample("boxes"), "by boxes"),
        (lambda: sample("least-loss"), "decoder is least-loss"),
        (lambda: sample("token-wise"), "only for the structures that occur"),
        (lambda: exactsp.check(BIO.counts({"B I O": 10**400, "O O O": 1}), target="f1"), "digits"),
        (
            lambda: exactsp.check(exactsp.space("multiclass", 40).counts({"1": 1}), "hinge"),
            "summands",
        ),
    ],
)
def test_what_is_not_covered_is_refused_by_name(make, named):
    with pytest.raises(NotCovered, match=named):
        export(make())


@slow
@needs_coqc
def test_python_computes_the_numbers_that_coq_does(compiler):
    rng, facts = random.Random(0), []
    for name in ("exp_below", "exp_above", "ln_below", "ln_above") * 12:
        places, x = rng.choice([8, 12, 33]), Fraction(rng.randint(1, 300), rng.randint(7, 300))
        x *= rng.choice([1, -1] if "exp" in name else [1, 10**20])
        value = getattr(numbers, name)(places, x)
        facts.append(
            f"Goal {name} {places} {rational(x)} == {rational(value)}. now vm_compute. Qed."
        )
    compiler.build(["Numbers"])
    text = "\n".join(["From Coq Require Import QArith. Require Import Numbers.", *facts])
    assert coqc(compiler.folder, "computed", text).stderr == ""


@slow
@needs_coqc
def test_each_kind_compiles(compiler):
    texts = {name: exported(name) for name in THEOREMS}
    assert "    None)." in texts["flat"] and "    (Some " in texts["loose"]  # both kinds of ray
    done = compiler.together(texts.values())
    assert (done.returncode, done.stderr) == (0, "")


@slow
@needs_coqc
def test_random_losses_compile(compiler):
    texts, verdicts = [], set()
    for seed in range(20):
        drawn, rng = Drawn(seed), random.Random(seed)
        space, loss, target, _ = drawn.question()
        counts = {y: rng.choice([0, 1, 2, 5, 17]) for y in drawn.classes} | {"b": 3}
        theorem = exactsp.check(space.counts(counts), loss, target=target)
        if theorem.verdict != "tie":
            texts.append(export(theorem))
            verdicts.add(verdict_of(theorem.kernel))
    assert verdicts == {"consistent", "inconsistent", "some-optimum-fails"}
    done = compiler.together(texts)
    assert (done.returncode, done.stderr) == (0, "")


@slow
@needs_coqc
def test_a_false_statement_is_refused(compiler):
    right, wrong = "w z -> bayes P p z.\n\nEnd Claim", "w z -> ~ bayes P p z.\n\nEnd Claim"
    plain, link, below = exported("exp"), exported("chow"), exported("below")
    false = {
        "verdict": changed(plain, (right, wrong), ("(is_consistent _", "(is_inconsistent _")),
        "distribution": on(exported("weighted"), 9, 1, 1),
        "verdict of a link": changed(
            link, (right, wrong), ("(is_consistent _", "(is_inconsistent _")
        ),
        "threshold": changed(link, ("3 / 4", "2 / 5"), ("(One, (3 # 4))", "(One, (2 # 5))")),
        "cost": changed(link, ("1 / 4", "3 / 5"), ("(1 # 4)]", "(3 # 5)]")),
        "constant": changed(below, ("81 / 200 *", "1 / 5 *"), ("(81 # 200) 2", "(1 # 5) 2")),
        # These two losses ignore the truth. Where every output is right, no optimum fails.
        "level ray": on(exported("flat"), 1, 1, 1),
        "exact ray": on(exported("loose"), 1, 1, 1),
    }
    for name, done in zip(false, compiler.apart(false.values()), strict=True):
        assert is_refusal(done), name
        assert "= true" in done.stderr, name  # the check fails, and nothing before it
