"""The audit's two shortcuts, majorities and unseen labels, against brute force on all labels."""

import random
import re
from fractions import Fraction
from itertools import product

import pytest

import exactsp
from exactsp.api.setting import make_setting
from exactsp.corpus.judging import judge
from exactsp.corpus.question import ask, metrics
from exactsp.kernel.base import Meter
from exactsp.kernel.losses import LOSSES
from exactsp.kernel.rules.every import under_majority
from support import brute

ROWS = [("separable", "map"), ("separable", "marginal"), ("separable", "greedy")]


def mentions(y):
    """Each mention's type, with its first and last words."""
    found = []
    for i, tag in enumerate(y.split()):
        if re.match("[BS]", tag):
            found.append((tag[2:], i, i))
        elif tag != "O":
            found[-1] = (*found[-1][:2], i)
    return set(found)


def truth(Y, counts, loss, target, decoder):
    def cost(a, b):
        return 1 - Fraction(2 * len(a & b), len(a) + len(b)) if a | b else 0

    if target != "f1":
        return brute.answer(Y, counts, loss, target, decoder)
    table = {y: {z: cost(mentions(y), mentions(z)) for z in Y} for y in counts}
    return brute.answer(Y, counts, loss, "cost", decoder, table)


def judged(name, labels, counts, *setting):
    words = ("w",) * len(next(iter(counts)).split())
    return judge(ask(name, *setting), [], labels, exactsp.Sentence(words, counts)).sentence


def compare(name, size, seen, rows, trials):
    labels, rng = [*seen, "unseen"], random.Random(0)
    Y, own = brute.space(name, size, labels), list(brute.space(name, size, seen))
    for _ in range(trials):
        counts = {y: rng.choice([1, 1, 2]) for y in rng.sample(own, rng.randint(1, 4))}
        for (loss, decoder), target in product(rows, metrics(name)):
            found = judged(name, labels, counts, loss, target, decoder)
            right = truth(Y, counts, loss, target, decoder)
            assert (found.verdict, found.regret) == (right.verdict, right.regret), counts
            assert set(found.bayes) <= right.bayes


SPACES = ["bio", "bioes", "bio-bigram", "multi-root", "projective-single-root"]


@pytest.mark.parametrize("name", SPACES)
def test_an_unseen_label_changes_no_verdict_and_no_regret(name):
    compare(name, 3, ["x"], ROWS, 6)


@pytest.mark.slow
@pytest.mark.parametrize("name", SPACES)
def test_nor_does_it_with_two_seen_labels_or_with_the_nll(name):
    compare(name, 3 if name.endswith("root") else 4, ["x", "y"], ROWS, 10)
    compare(name, 3, ["x"], [("nll", "map"), ("one-vs-all", "marginal")], 4)


@pytest.mark.parametrize("loss", [x for x in LOSSES if x not in ("separable", "nll")])
def test_any_other_loss_is_judged_on_all_labels(loss, monkeypatch):
    asked, prove = [], exactsp.corpus.judging.instance.prove

    def spy(setting, *rest, **keys):
        asked.append(setting.space.labels)
        return prove(setting, *rest, **keys)

    monkeypatch.setattr(exactsp.corpus.judging.instance, "prove", spy)
    judged("bio", ["unseen", "x"], {"B-x": 2, "O": 1}, loss, "zero-one", "map")
    assert asked == [("unseen", "x")]


@pytest.mark.parametrize("name", ["bio", "single-root"])
def test_the_outcome_under_a_majority_is_that_of_brute_force(name):
    space, Y, rng, hits = exactsp.space(name, 3), brute.space(name, 3), random.Random(0), 0
    for _ in range(30):
        counts = {y: rng.randint(1, 4) for y in rng.sample(list(Y), rng.randint(1, 3))}
        for (loss, decoder), target in product(ROWS, ["zero-one", "hamming"]):
            setting = make_setting(space.kernel, loss, target, decoder)
            outcome = under_majority(setting, space.counts(counts).kernel, Meter())
            assert (outcome is not None) == (2 * max(counts.values()) > sum(counts.values()))
            if outcome:
                listings = outcome.bayes, outcome.predicted
                sets = [set(map(space.kernel.spell, x.members)) for x in listings]
                found = outcome.verdict, *sets, outcome.regret
                assert found == truth(Y, counts, loss, target, decoder)
                hits += 1
    assert hits > 60


@pytest.mark.parametrize(("loss", "target"), [("separable", "f1"), ("hinge", "zero-one")])
def test_a_majority_settles_no_other_setting(loss, target):
    p = exactsp.space("bio", 2).counts({"B I": 2, "O O": 1})
    setting = make_setting(p.space.kernel, loss, target, "map")
    assert under_majority(setting, p.kernel, Meter()) is None
