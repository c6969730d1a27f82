"""Span F1 and token-wise losses without enumeration, against brute force."""

import random
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod

import pytest

import exactsp
from exactsp.api.setting import fixed_setting, resolve_target
from exactsp.kernel.base import Meter
from exactsp.kernel.product import Product
from exactsp.kernel.rules.long import blocks, lattice, mentions
from exactsp.kernel.rules.long.weights import marginal_sums
from exactsp.model.lower import token_wise
from exactsp.prove import enclosure, instance
from exactsp.prove.long import evidence
from support import brute

SCHEMES = ("bio", "bioes", "bio-bigram")
TAGS = [(name, *shape) for name in SCHEMES for shape in ((4, ""), (2, "xy"))]
MORE_TAGS = [pytest.param((name, 3, "xy"), marks=pytest.mark.slow) for name in SCHEMES]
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


@cache
def spans(spelled):
    tags = [*spelled.split(), "O"]
    found = set()
    for first, tag in enumerate(tags):
        if tag[0] in "BS":
            last = next(i for i in range(first, len(tags)) if tags[i + 1][0] not in "IE")
            found.add((tag[2:], first, last))
    return found


@cache
def f1(y, z):
    a, b = spans(y), spans(z)
    return Fraction(2 * len(a & b), len(a) + len(b)) if a or b else 1


def long_way(p, loss, target="f1", decoder="map"):
    setting = fixed_setting(p.space.kernel, loss, target, decoder, golds=p.kernel.counts)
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
@pytest.mark.parametrize("key", TAGS + MORE_TAGS, ids=str)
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
    monkeypatch.setattr(mentions, "LISTED", 3)
    listing = mentions.SpanF1(p.space.kernel, p.kernel, Meter()).bayes().listing
    assert (len(listing.members), listing.complete) == (3, True)


@pytest.mark.parametrize("name", SCHEMES)
@pytest.mark.parametrize(("loss", "decoder"), SETTINGS)
def test_one_word_and_no_mention(name, loss, decoder):
    space, Y = both(name, 1, "")
    (mention,) = set(Y) - {"O"}
    for counts, bayes in (({"O": 1}, {"O"}), ({"O": 1, mention: 1}, set(Y))):
        long_way(space.counts(counts), loss, decoder=decoder).expect(
            "consistent", bayes=bayes, predicted=bayes, regret=0
        )


def with_pieces(counts, split):
    """A certificate for `nll`, with a true optimum for each of these pieces."""
    p = exactsp.space("bio", 3).counts(counts)
    setting = fixed_setting(p.space.kernel, "nll", "f1", "map")
    certificate = long_way(p, "nll").certificate
    pieces = certificate["evidence"]["pieces"] = []
    for slots in split:
        block = blocks.block_of(setting.space, p.kernel, [i - 1 for i in slots], Meter())
        pieces.append({"slots": slots, "optimum": enclosure.evidence(setting, block)})
    return certificate


@pytest.mark.parametrize("split", [[[1, 3]], [[3, 1]], [[2, 1], [3]], [[1, 3, 2]]], ids=str)
def test_a_piece_with_a_tie_must_be_a_run_of_words(split):
    with pytest.raises(exactsp.Rejected, match="a piece must be a run of words"):
        exactsp.verify(with_pieces({"B O O": 1, "O O B": 1}, split))


@pytest.mark.parametrize(
    "split", [[[3], [1]], [[1, 2, 3]], [[2, 3], [1]], [[3], [2], [1]]], ids=str
)
def test_runs_may_be_merged_and_come_in_any_order(split):
    exactsp.verify(with_pieces({"B O O": 1, "O O B": 1}, split)).expect(
        "tie", bayes=["B O B"], predicted=["B O B", "B O O", "O O B", "O O O"], regret="2/3"
    )


def test_a_piece_with_one_winner_may_have_any_words():
    exactsp.verify(with_pieces({"B O O": 3, "O O B": 2}, [[3, 1]])).expect(
        "inconsistent", bayes=["B O B"], predicted=["B O O"], regret="1/15"
    )


def test_a_piece_keeps_apart_the_choices_that_begin_differently():
    outputs = Product([([0, 1, 2], [(0, 2, 0), (2, 2, 2), (2, 0, 1)])])
    paths = [((), lattice.EDGE)]
    for layer in lattice.of_product(outputs, Meter()):
        paths = [((*y, value), after) for y, state in paths for value, after in layer[state]]
    assert sorted(paths) == [(y, lattice.EDGE) for y in sorted(outputs)]


@pytest.mark.parametrize("rule", ["inference", "pieces"])
@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda c: c["claim"].update(verdict="consistent"), "proves tie, not consistent"),
        (lambda c: c["evidence"].update(bayes={}), "'bayes'"),
        (
            lambda c: c["claim"].update(space="multilabel", distribution={"1 0 0": "1"}),
            "or the F1 of tags",
        ),
    ],
)
def test_forged_f1_certificates(rule, edit, message):
    p = exactsp.space("bio", 3).counts({"B O O": 1, "O O B": 1})
    forged = long_way(p, "nll" if rule == "pieces" else "separable").certificate
    assert forged["evidence"]["rule"] == rule
    edit(forged)
    with pytest.raises(exactsp.Rejected, match=message):
        exactsp.verify(forged)


def test_listing_only_the_bayes_structure_hides_no_tie():
    p = exactsp.space("bio", 3).counts({"B O O": 1, "O O B": 1})
    certificate = long_way(p, "separable").certificate
    certificate["evidence"]["best"] = {"structures": ["B O B"], "complete": False}
    theorem = exactsp.verify(certificate).expect("tie", regret="2/3")
    with pytest.raises(exactsp.FalseClaim, match="does not prove the whole set"):
        theorem.expect("tie", predicted=["B O B"])
    certificate["evidence"]["best"]["complete"] = True
    with pytest.raises(exactsp.Rejected, match="other structures reach the same score"):
        exactsp.verify(certificate)


def test_the_bayes_set_may_hold_an_o_that_nobody_saw():
    p = exactsp.space("bio", 2, labels=list("abcd")).counts({f"B-a B-{x}": 1 for x in "abcd"})
    long_way(p, "separable").expect("inconsistent", bayes=["B-a O"], regret="1/24")


def test_the_lattice_looks_past_the_likeliest_first_tag():
    p = exactsp.space("bio", 2).counts({"B I": 18, "O B": 11, "O O": 11})
    certificate = long_way(p, "separable").certificate
    certificate["evidence"]["best"] = {"structures": ["B I"], "complete": False}
    exactsp.verify(certificate).expect("consistent", bayes=["B I"], regret=0)


def test_ill_formed_outputs_tie_with_a_bayes_structure_that_is_not_listed(monkeypatch):
    monkeypatch.setattr(mentions, "LISTED", 0)
    p = exactsp.space("bio", 2).counts({"B I": 1, "O O": 1})
    theorem = long_way(p, "separable", decoder="greedy")
    assert "O I" in theorem.predicted
    assert (theorem.verdict, theorem.bayes, theorem.regret) == ("tie", [], None)


def test_inference_does_not_take_nll():
    forged = long_way(exactsp.space("bio", 1).counts({"B": 1}), "separable").certificate
    forged["claim"]["loss"] = "nll"
    with pytest.raises(exactsp.Rejected, match="follows from the marginals"):
        exactsp.verify(forged)


def test_each_stage_pays_for_its_work():
    n, meter = 40, Meter()
    p = exactsp.space("bio", n).counts({"B " * (n - 1) + "B": 1, "O " * (n - 1) + "O": 1})
    space, p = p.space.kernel, p.kernel

    def paid(least, function, *arguments):
        before, result = meter.spent, function(*arguments)
        assert meter.spent - before >= least, function
        return result

    target = paid(2 * n, mentions.SpanF1, space, p, meter)
    paid(n, target.gains, n)
    paid(n, target.expected, p.modes[0])
    weights = marginal_sums(p)
    paid(12 * n + 8 * (n - 1), lattice.maximisers, space, weights, meter)
    free = Product([([slot], [(0,), (2,)]) for slot in range(n)])
    chart = paid(2 * n, mentions.Chart, target, paid(2 * n, lattice.of_product, free, meter))
    paid(n * n // 2, chart.best, n // 2, 1, 1)
    assert len(paid(500 * n, chart.best, n // 2, 1, 500)) == 500


TARGETS = ("zero-one", "hamming", "f1")
WEIGHT = {"B": 3, "I": 2, "E": 2, "S": 3, "O": 1}


def soft_targets(values, gold, smoothing):
    head = gold[0] if isinstance(gold, tuple) else gold
    weight = WEIGHT[gold[0]] if isinstance(gold, str) else 1 + (head == 0)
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
    [*product([("bio", 2, "")], TARGETS), (("single-root", 2, "xy"), "hamming")]
    + [
        pytest.param(key, target, marks=pytest.mark.slow)
        for key, target in [
            *product([("bio", 3, "xy"), ("bioes", 3, "")], TARGETS),
            *[((name, 3, ""), "hamming") for name in ("single-root", "projective-multi-root")],
        ]
    ],
    ids=str,
)
def test_a_token_wise_loss_is_what_the_whole_table_gives(key, target, smoothing, lists):
    space, Y = both(*key)
    for counts in corpora(Y, 3):
        p, loss = space.counts(counts), token_loss(smoothing)
        short, whole = long_way(p, loss, target), exactsp.check(p, loss, target=target)
        assert short.certificate["claim"]["loss"]["form"] == "token-wise"
        assert whole.certificate["claim"]["loss"]["form"] == "convex"
        assert (short.verdict, short.regret) == (whole.verdict, whole.regret)
        assert set(short.predicted) <= set(whole.predicted)


@cache
def long_theorem():
    tail = " O" * 60
    p = exactsp.space("bio", 62).counts({"B O" + tail: 2, "O O" + tail: 5})
    return exactsp.check(p, token_loss(Fraction(1, 10)), target="f1")


@pytest.mark.slow
def test_a_token_wise_loss_is_shown(tmp_path, command):
    theorem = long_theorem()
    theorem.export(tmp_path / "t.json").export(tmp_path / "t.tex")
    assert "loss for the gold" in command("verify", tmp_path / "t.json").out
    assert "cross-entropy against the mean" in (tmp_path / "t.tex").read_text()
    with pytest.raises(exactsp.InputError, match="cannot be exported to Coq"):
        theorem.export(tmp_path / "t.v")


def test_class_weights_flip_a_long_sentence():
    theorem = long_theorem()
    assert (theorem.verdict, theorem.regret) == ("inconsistent", Fraction(3, 7))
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


def cross_entropy(w, i, gold):
    return exactsp.logsumexp(w[i, v] for v in w.values(i)) - w[i, gold]


def plain(w, y):
    return sum(cross_entropy(w, i, y[i]) for i in w.slots)


@pytest.mark.parametrize(
    "loss",
    [
        lambda w, y: sum(exactsp.maximum(w[i, v] for v in w.values(i)) for i in y) - w.score(y),
        lambda w, y: plain(w, y) + exactsp.logsumexp(w[1, "B"] + 1, w[1, "O"]) - w[1, "B"],
        lambda w, y: plain(w, y) + w[1, "O"] - w[1, "B"],
        lambda w, y: plain(w, y) - w[1, "B"],
        lambda w, y: plain(w, y) + exactsp.logsumexp(w[2, v] for v in "BIO") - w.free("a"),
        lambda w, y: cross_entropy(w, 1, "B"),
        lambda w, y: cross_entropy(w, 1, "O") + cross_entropy(w, 2, "I"),
        exactsp.loss(plain, predicts="least-loss"),
        exactsp.loss(plain, score=lambda w, z: -w.score(z)),
        exactsp.loss(plain, subject_to=lambda w: [w[1, "B"] <= w[1, "O"]]),
    ],
)
def test_near_misses_are_not_token_wise(loss):
    space = exactsp.space("bio", 2).kernel
    golds = [space.parse("B O")]
    assert token_wise(exactsp.loss(plain), resolve_target(space, None, None), golds)
    own = loss if isinstance(loss, exactsp.Loss) else exactsp.loss(loss)
    assert token_wise(own, resolve_target(space, None, None), golds) is None


def test_a_slot_with_one_value_needs_no_weight():
    theorem = long_way(exactsp.space("single-root", 1).counts({"0": 1}), plain, "zero-one")
    assert theorem.certificate["claim"]["loss"]["form"] == "token-wise"
    theorem.expect("consistent", predicted=["0"])


def test_masses_that_no_structure_holds_prove_nothing():
    forged = long_way(exactsp.space("bio", 2).counts({"O O": 1}), plain).certificate
    forged["claim"]["loss"]["gold"]["O O"]["targets"] = {"1=O": "1", "2=I": "1"}
    with pytest.raises(exactsp.Rejected, match="from allowed parts"):
        exactsp.verify(forged)


def test_ties_of_the_masses_are_broken_by_the_marginals(lists):
    p = exactsp.space("bio", 2).counts({"B I": 1})
    long_way(p, token_loss(Fraction(1)), "hamming").expect("tie", bayes=["B I"], regret=2)


def test_the_order_of_the_golds_and_those_that_do_not_occur_change_nothing():
    p = exactsp.space("bio", 2).counts({"B O": 1, "O O": 2})
    certificate = long_way(p, plain).certificate
    loss = certificate["claim"]["loss"]
    loss["gold"] = dict(reversed(loss["gold"].items()))
    loss["gold"]["B I"] = {"targets": {"1=B": "9", "2=I": "9"}, "constant": "0"}
    exactsp.verify(certificate).expect("consistent", predicted=["O O"])


def test_the_claim_records_the_weights_and_the_constant():
    theorem = long_way(exactsp.space("bio", 1).counts({"B": 1}), lambda w, y: (plain(w, y) + 3) / 2)
    assert first_gold(theorem.certificate) == {"targets": {"1=B": "1/2"}, "constant": "3/2"}


def first_gold(certificate):
    return next(iter(certificate["claim"]["loss"]["gold"].values()))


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
        (with_target("0"), "must be positive"),
        (lambda c: first_gold(c)["targets"].update({"1=I": "1"}), "not a part of the space"),
        (lambda c: first_gold(c).update(constant="w"), "a constant"),
        (lambda c: first_gold(c).update(linear={}), "unknown key"),
        (lambda c: c["claim"]["loss"].update(predicts="least-loss"), "unknown key"),
        (lambda c: c["claim"]["loss"].update(name=1), "the name of the loss"),
        (lambda c: c.update(evidence={"rule": "pieces", "pieces": []}), "a loss that splits"),
        (with_target("100"), "another structure has a higher score"),
        (lambda c: c["claim"].update(decoder="marginal"), "defines none"),
        (lambda c: c["claim"].update(kind="all", distribution="all"), "one distribution only"),
        (lambda c: c["evidence"].update(rule="exact"), "rule exact: it needs"),
    ],
)
def test_forged_token_wise_certificates(edit, message):
    forged = long_theorem().certificate
    edit(forged)
    with pytest.raises(exactsp.Rejected, match=message):
        exactsp.verify(forged)
