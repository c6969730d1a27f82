"""Span F1 and token-wise losses without enumeration, against brute force."""

import random
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod

import brute
import pytest

import exactsp
from exactsp.api.setting import make_setting
from exactsp.kernel.base import Meter
from exactsp.kernel.rules.long import mentions
from exactsp.prove import instance
from exactsp.prove.long import evidence

TAGS = [(name, *shape) for name in ("bio", "bioes", "bio-bigram") for shape in ((4, ""), (3, "xy"))]
SETTINGS = [
    ("separable", "map"),
    ("separable", "marginal"),
    ("separable", "greedy"),
    ("nll", "map"),
]


@cache
def both(name, size, labels):
    own = exactsp.space(name, size, labels=list(labels) or None)
    return own, brute.space(name, size, labels or None)


def spans(spelled):
    tags = [*spelled.split(), "O"]
    found = set()
    for first, tag in enumerate(tags):
        if tag[0] in "BS":
            last = next(i for i in range(first, len(tags)) if tags[i + 1][0] not in "IE")
            found.add((tag[2:], first, last))
    return found


def f1(y, z):
    a, b = spans(y), spans(z)
    return Fraction(2 * len(a & b), len(a) + len(b)) if a or b else 1


def long_way(p, loss, target="f1", decoder="map"):
    setting = make_setting(p.space.kernel, loss, target, decoder, golds=p.kernel.counts)
    return exactsp.Theorem(instance.prove(setting, p.kernel, whole=0))


def corpora(Y, count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        yield {y: rng.choice((1, 1, 1, 2)) for y in rng.sample(sorted(Y), rng.randint(1, 5))}


def verdict(predicted, bayes):
    return "inconsistent" if not predicted & bayes else "tie" if predicted - bayes else "consistent"


@pytest.fixture(params=["listed", "charted"])
def lists(request, monkeypatch):
    """With lists of one, every tie goes through the charts."""
    if request.param == "charted":
        original = evidence.maximum
        monkeypatch.setattr(evidence, "maximum", lambda space, w, limit: original(space, w, 1))
    return request.param


@pytest.mark.parametrize(
    ("loss", "decoder"), [*SETTINGS[:3], pytest.param(*SETTINGS[3], marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("key", TAGS, ids=str)
def test_f1_is_what_enumeration_gives(key, loss, decoder, lists):
    space, Y = both(*key)
    verdicts = set()
    for counts in corpora(Y, 12):
        p = brute.normalise(counts)
        expected = {z: sum(x * f1(y, z) for y, x in p.items()) for z in Y}
        bayes = {z for z in Y if expected[z] == max(expected.values())}
        predicted = set(brute.predict(Y, p, loss, decoder))
        theorem = long_way(space.counts(counts), loss, decoder=decoder)
        assert theorem.kernel.rule in ("inference", "pieces")
        assert (theorem.verdict, set(theorem.bayes)) == (verdict(predicted, bayes), bayes)
        if theorem.predicted and predicted <= set(Y):
            assert theorem.regret == max(expected.values()) - min(map(expected.get, predicted))
        verdicts.add(theorem.verdict)
    assert len(verdicts) > 1


def test_a_tie_may_hold_a_mention_that_nobody_saw():
    theorem = long_way(exactsp.space("bio", 3).counts({"B I O": 1, "O B I": 1}), "separable")
    assert "B I I" in theorem.predicted
    assert (theorem.verdict, theorem.regret) == ("tie", Fraction(1, 2))


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["separable", "nll"])
def test_a_billion_ties_on_300_words(loss):
    """30 mentions are agreed, and 30 are in one of two annotations. Predicting all is best."""
    sure, doubtful = "B I O O O ", "B O O O O "
    counts = {(sure + doubtful) * 30: 1, (sure + "O " * 5) * 30: 1}
    theorem = exactsp.check(exactsp.space("bio", 300).counts(counts), loss, target="f1")
    values = [(Fraction(2 * k, 60 + k) + Fraction(60, 30 + k)) / 2 for k in range(30, 61)]
    assert (theorem.verdict, theorem.regret) == ("tie", max(values) - min(values))
    with pytest.raises(exactsp.Rejected, match="proves tie, not consistent"):
        forged = theorem.certificate
        forged["claim"]["verdict"] = "consistent"
        exactsp.verify(forged)


def test_a_long_bayes_set_is_not_called_complete(monkeypatch):
    p = exactsp.space("bio", 1, labels=list("abc")).counts({"B-a": 1, "B-b": 1, "B-c": 1})
    monkeypatch.setattr(mentions, "LISTED", 2)
    listing = mentions.SpanF1(p.space.kernel, p.kernel, Meter()).bayes().listing
    assert (len(listing.members), listing.complete) == (2, False)


WEIGHT = {"B": 3, "I": 2, "E": 2, "S": 3, "O": 1}


def soft_targets(values, gold, smoothing):
    weight = WEIGHT[gold[0]] if isinstance(gold, str) else 1 + (gold == 0)
    return {v: weight * ((v == gold) * (1 - smoothing) + smoothing / len(values)) for v in values}


def token_loss(smoothing):
    def loss(w, y):
        total = 0
        for i in w.slots:
            normaliser = exactsp.logsumexp(w[i, v] for v in w.values(i))
            targets = soft_targets(w.values(i), y[i], smoothing)
            total += sum(t * (normaliser - w[i, v]) for v, t in targets.items())
        return total

    return loss


@pytest.mark.parametrize("smoothing", [Fraction(0), Fraction(1, 2)], ids=str)
@pytest.mark.parametrize(
    ("key", "target"),
    [*product([("bio", 3, "xy"), ("bioes", 3, "")], ["zero-one", "hamming", "f1"])]
    + [((name, 3, ""), "hamming") for name in ("single-root", "projective-multi-root")],
    ids=str,
)
def test_a_token_wise_loss_is_what_the_whole_table_gives(key, target, smoothing, lists):
    space, Y = both(*key)
    for counts in corpora(Y, 3):
        p, loss = space.counts(counts), token_loss(smoothing)
        short, whole = long_way(p, loss, target), exactsp.check(p, loss, target=target)
        assert short.certificate["claim"]["loss"]["form"] == "token-wise"
        assert whole.certificate["claim"]["loss"]["form"] == "log-sum-exp"
        assert (short.verdict, short.regret) == (whole.verdict, whole.regret)
        assert set(short.predicted) <= set(whole.predicted)


@cache
def long_theorem():
    tail = " O" * 60
    p = exactsp.space("bio", 62).counts({"B O" + tail: 2, "O O" + tail: 5})
    return exactsp.check(p, token_loss(Fraction(1, 10)), target="f1")


def test_class_weights_flip_a_long_sentence(tmp_path, command):
    theorem = long_theorem()
    assert (theorem.verdict, theorem.regret) == ("inconsistent", Fraction(3, 7))
    theorem.export(tmp_path / "t.json").export(tmp_path / "t.tex")
    assert "loss for the gold" in command("verify", tmp_path / "t.json").out
    assert "cross-entropy against the mean" in (tmp_path / "t.tex").read_text()
    first = [Fraction(3 * 2 * 19 + 5 * 1, 20), Fraction(3 * 2 * 1 + 5 * 19, 20)]
    rest = prod([Fraction(28, 30)] * 61)
    assert theorem.inequality == (first[1] / sum(first) * rest, "<", first[0] / sum(first) * rest)


@pytest.mark.parametrize(
    "loss",
    [
        lambda w, y: sum(
            exactsp.logsumexp(2 * w[i, v] for v in w.values(i)) - 2 * w[i, y[i]] for i in w.slots
        ),
        lambda w, y: sum(exactsp.logsumexp(w[i, v] for v in "BO") - w[i, y[i]] for i in w.slots),
        lambda w, y: token_loss(Fraction(0))(w, y) + w[1, "B"],
        lambda w, y: token_loss(Fraction(0))(w, y) - w.free("a"),
        lambda w, y: exactsp.logsumexp(map(w.score, w.structures)) - w.score(y),
    ],
)
def test_other_losses_are_not_taken_for_token_wise(loss):
    p = exactsp.space("bio", 30).counts({"B" + " O" * 29: 1})
    with pytest.raises(exactsp.InputError, match="too many structures for a loss of your own"):
        exactsp.check(p, loss)


def without_first_gold(certificate):
    gold = certificate["claim"]["loss"]["gold"]
    del gold[next(iter(gold))]


def without_first_word(certificate):
    for entry in certificate["claim"]["loss"]["gold"].values():
        entry["targets"] = {k: x for k, x in entry["targets"].items() if not k.startswith("1=")}


def with_target(x):
    def edit(certificate):
        for entry in certificate["claim"]["loss"]["gold"].values():
            entry["targets"]["1=O"] = x

    return edit


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (without_first_gold, "lacks a structure that occurs"),
        (without_first_word, "ignores word 1"),
        (with_target("-1"), "must be positive"),
        (with_target("100"), "another structure has a higher score"),
        (lambda c: c["claim"].update(decoder="marginal"), "defines none"),
        (lambda c: c["claim"].update(kind="all", distribution="all"), "one distribution only"),
        (lambda c: c.update(format=1) or c["claim"].update(target="zero-one"), "needs format 2"),
        (lambda c: c["evidence"].update(rule="exact"), "rule exact: it needs"),
    ],
)
def test_forged_token_wise_certificates(edit, message):
    forged = long_theorem().certificate
    edit(forged)
    with pytest.raises(exactsp.Rejected, match=message):
        exactsp.verify(forged)
