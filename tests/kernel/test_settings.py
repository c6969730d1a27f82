"""One suite over every loss, target and decoder. What is registered is tested, with its facts."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

import exactsp
from exactsp.api.setting import make_setting
from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.base import Meter
from exactsp.kernel.claim import Setting
from exactsp.kernel.decoders import DECODERS
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import ONE, unknowns
from exactsp.kernel.losses import LOSSES, Loss
from exactsp.kernel.risk import Block
from exactsp.kernel.spaces import Space, read_space
from exactsp.kernel.targets import TARGETS, CostTable
from exactsp.notation import parts_of
from exactsp.prove import every, instance
from exactsp.prove.search.candidates import symmetries
from support import brute, optimise
from support.registry import distribution, label, random_counts, small_spaces

SPACES = [space for space in small_spaces(9) if len(space.structures) > 1]
every_loss = pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
every_target = pytest.mark.parametrize("name", TARGETS)
every_decoder = pytest.mark.parametrize("decoder", DECODERS.values(), ids=DECODERS)


def target_of(name, space, rng):
    if name == "f1" and type(space).items is Space.items:
        name = "zero-one"  # which F1 would be, with a structure as its only item
    if TARGETS[name] is not CostTable:
        return TARGETS[name](space)
    spelled = [space.spell(y) for y in space.structures]
    return CostTable(space, {y: {z: str(rng.randint(0, 3)) for z in spelled} for y in spelled})


def draw(space, rng, most, full=False):
    return distribution(space, random_counts(space, rng, most, full)).kernel


def expected_costs(target, p):
    return {z: sum(p[y] * target.cost(y, z) for y in p.counts) for z in target.space.structures}


def least(costs):
    return {z for z, cost in costs.items() if cost == min(costs.values())}


def dense(space, entries):
    given = dict(entries)
    return np.array([float(given.get(part, 0)) for part in parts_of(space)])


def terms_of(loss, target, p):
    """The risk for SciPy. Its linear part and constant are one more term, of one option."""
    space = target.space
    risk = loss.risk(Block.whole(space, p), target, Meter())

    def affine(form):
        entries = ((space.part(name), form[name]) for name in unknowns(form))
        return dense(space, entries), form.get(ONE, 0)

    terms = [(weight, list(map(affine, options))) for weight, _, options in risk.terms]
    return [(1, [affine(risk.rest)]), *terms]


def value(loss, target, p, w):
    pool = logsumexp if LOG_SUM_EXP in loss.atoms else max
    terms = terms_of(loss, target, p)
    return sum(float(x) * pool([a @ w + float(c) for a, c in options]) for x, options in terms)


def scores(space, rng):
    return np.array([rng.uniform(-2, 2) for _ in parts_of(space)])


def softplus(x):
    return np.logaddexp(0, x)


# Each loss as its source defines it, from the structures' scores s, and their costs for the gold y.
DEFINITIONS = {
    "nll": lambda s, y, cost: logsumexp(list(s.values())) - s[y],
    "one-vs-all": lambda s, y, cost: softplus(-s[y]) + sum(softplus(s[z]) for z in s if z != y),
    "one-vs-each": lambda s, y, cost: sum(softplus(s[z] - s[y]) for z in s if z != y),
    "hinge": lambda s, y, cost: max(cost(y, z) + s[z] - s[y] for z in s),
    "weston-watkins": lambda s, y, cost: sum(max(0, 1 + s[z] - s[y]) for z in s if z != y),
}


@pytest.mark.parametrize("name", DEFINITIONS)
def test_the_risk_of_a_point_mass_is_the_definition(name):
    rng = random.Random(name)
    for space in SPACES:
        target, w = target_of("cost", space, rng), scores(space, rng)
        s = {z: dense(space, ((part, 1) for part in enumerate(z))) @ w for z in space.structures}
        y = rng.choice(space.structures)
        found = value(LOSSES[name], target, Distribution({y: 1}), w)
        assert found == pytest.approx(float(DEFINITIONS[name](s, y, target.cost))), label(space)


@every_loss
def test_a_risk_is_an_expectation_or_comes_with_its_least_value(loss):
    rng = random.Random(loss.name)
    for space in SPACES:
        target, p, w = target_of("hamming", space, rng), draw(space, rng, 9), scores(space, rng)
        mean = sum(float(p[y]) * value(loss, target, Distribution({y: 1}), w) for y in p.counts)
        assert value(loss, target, p, w) == pytest.approx(mean) or loss.least_risk(p) is not None


@every_loss
@every_target
@pytest.mark.slow
def test_verdicts_agree_with_scipy(loss, name):
    rng = random.Random(loss.name + name)
    for space in rng.sample(SPACES, 8):
        smooth = LOG_SUM_EXP in loss.atoms
        # Floats cannot follow a smooth optimum to infinity, or tell its ties.
        p = draw(space, rng, 1000, full=True) if smooth else draw(space, rng, 4)
        target = target_of(name, space, rng)
        v = {z: dense(space, ((part, 1) for part in enumerate(z))) for z in space.structures}
        question = v, least(expected_costs(target, p)), terms_of(loss, target, p)
        right = optimise.by_descent(*question) if smooth else optimise.by_lp(*question)[0]
        theorem = instance.prove(Setting(space, loss, target, DECODERS["map"]), p)
        assert theorem.verdict == right, (label(space), p.counts)


@pytest.fixture
def bare(loss, monkeypatch):
    """The same risk with no fact declared, so that only the general rules judge it."""
    members = {"name": "bare", "expands": True, "risk": staticmethod(loss.risk)}
    monkeypatch.setitem(LOSSES, "bare", type("Bare", (Loss,), members)())
    return LOSSES["bare"]


@every_loss
@every_target
@pytest.mark.slow
def test_the_facts_of_a_loss_change_no_verdict(loss, name, bare):
    rng = random.Random(loss.name + name)
    for space in rng.sample(SPACES, 12):
        target, p = target_of(name, space, rng), draw(space, rng, 3)
        declared, general = (Setting(space, x, target, DECODERS["map"]) for x in (loss, bare))
        right = instance.prove(general, p)
        for whole in (0, instance.WHOLE):
            theorem = instance.prove(declared, p, whole)
            assert theorem.verdict == right.verdict, (label(space), p.counts)
            if loss.softmaxes_rank and theorem.outcome.predicted and right.outcome.predicted:
                assert theorem.outcome.regret == right.outcome.regret


@every_loss
@every_target
def test_what_the_facts_prove_of_every_distribution_holds_on_some(loss, name, bare):
    rng, tried = random.Random(loss.name + name), 0
    for space in small_spaces(5):
        target = target_of(name, space, rng)
        if every.find(Setting(space, loss, target, DECODERS["map"])):
            general = Setting(space, bare, target, DECODERS["map"])
            assert instance.verdict(general, draw(space, rng, 3)) == "consistent", label(space)
            tried += 1
    assert tried


@pytest.mark.parametrize("name", [x for x, loss in LOSSES.items() if loss.fits_marginals])
def test_a_loss_that_fits_the_marginals_sees_nothing_else(name):
    bits = read_space({"space": "multilabel", "size": 2})
    target, w = target_of("zero-one", bits, None), scores(bits, random.Random(0))
    p, q = (
        Distribution(dict(zip(bits.structures, x, strict=True)))
        for x in ([3, 1, 1, 4], [1, 3, 3, 2])
    )
    assert value(LOSSES[name], target, p, w) == pytest.approx(value(LOSSES[name], target, q, w))
    risk = LOSSES[name].risk(Block.whole(bits, p), target, Meter())
    assert risk.rest == {f"{i}={v}": -Fraction(4 + v, 9) for i in (1, 2) for v in (0, 1)}


@pytest.mark.parametrize("name", [x for x, loss in LOSSES.items() if loss.symmetric])
def test_a_symmetric_loss_gives_relabelled_distributions_one_verdict(name):
    rng = random.Random(name)
    for space in rng.sample([space for space in SPACES if symmetries(space)], 6):
        setting, p = make_setting(space, name, "hamming", "map"), draw(space, rng, 3)
        move, Y = rng.choice(symmetries(space)), space.structures
        q = Distribution({Y[move[Y.index(y)]]: count for y, count in p.counts.items()})
        assert instance.verdict(setting, p) == instance.verdict(setting, q)


@every_target
def test_a_target_gives_the_least_expected_cost_and_keeps_its_word(name):
    rng = random.Random(name)
    for space in SPACES:
        target, p, Y = target_of(name, space, rng), draw(space, rng, 3), space.structures
        costs, bayes = expected_costs(target, p), target.bayes(p, Meter())
        assert (set(bayes.listing.members), bayes.listing.complete) == (least(costs), True)
        for z in Y:
            assert Fraction(bayes.excess(z), bayes.scale) == costs[z] - min(costs.values())
        for (i, y), (j, z) in product(enumerate(Y), repeat=2):
            wrong = sum(a != b for a, b in zip(y, z, strict=True))
            assert not target.exact_match or target.cost(y, z) == min(wrong, 1)
            assert not target.counts_slots or target.cost(y, z) == wrong
            for move in symmetries(space)[:3] if target.symmetric else ():
                assert target.cost(Y[move[i]], Y[move[j]]) == target.cost(y, z)


@every_decoder
@every_target
def test_a_decoder_predicts_what_it_declares(decoder, name):
    facts = {
        "map": decoder.by_score,
        "marginal": decoder.by_marginal_sum,
        "greedy": decoder.by_slot,
    }
    declared = [kind for kind, holds in facts.items() if holds]
    other = decoder.decode or decoder.by_risk  # the latter has its own tests, in test_links.py
    assert len(declared) == 1 or (not declared and other), "no rule could use it"
    rng = random.Random(decoder.name + name)
    for space, kind in product(SPACES, declared):
        Y = {space.spell(y): tuple(map(space.part_name, enumerate(y))) for y in space.structures}
        target, counts = target_of(name, space, rng), random_counts(space, rng, 3)
        cost = {
            space.spell(y): {space.spell(z): target.cost(y, z) for z in space.structures}
            for y in space.structures
        }
        right = brute.answer(Y, counts, "separable", "cost", kind, cost)
        setting = Setting(space, LOSSES["separable"], target, decoder)
        for whole in (0, instance.WHOLE):
            theorem = exactsp.Theorem(
                instance.prove(setting, distribution(space, counts).kernel, whole)
            )
            assert (theorem.verdict, theorem.regret) == (right.verdict, right.regret), label(space)


@pytest.mark.parametrize("name", [x for x, decoder in DECODERS.items() if decoder.decode])
def test_a_decoder_of_marginals_reads_nothing_else(name):
    bits = read_space({"space": "multilabel", "size": 2})
    twins = (
        Distribution(dict(zip(bits.structures, x, strict=True)))
        for x in ([4, 0, 2, 3], [1, 3, 5, 0])
    )
    first, second = (DECODERS[name].decode(bits, p, Meter()) for p in twins)
    assert first.candidates == second.candidates
