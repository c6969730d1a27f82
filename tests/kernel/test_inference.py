"""Inference without enumeration gives what enumeration gives."""

import random
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod

import pytest

import exactsp
from exactsp.api.setting import make_setting
from exactsp.kernel.base import Meter
from exactsp.kernel.rules.long.links import all_well_formed, find_cycle
from exactsp.kernel.spaces import Space
from exactsp.prove import instance
from exactsp.prove.long import evidence
from support import brute

TREES = ("multi-root", "single-root", "projective-multi-root", "projective-single-root")
FACTORED = [
    ("multilabel", 4, None),
    *((name, 4, None) for name in ("bio", "bioes", "bio-bigram", *TREES)),
    *((name, 3, "xy") for name in ("bio", "bioes", "bio-bigram", *TREES)),
]
OTHERS = [("multiclass", 4, None), ("bracketing", 5, None), ("permutation", 4, None)]


@cache
def both(name, size, labels=None):
    return exactsp.space(name, size, labels=labels and list(labels)), brute.space(
        name, size, labels
    )


def long_way(p, loss, target="zero-one", decoder="map"):
    setting = make_setting(p.space.kernel, loss, target, decoder, None)
    return exactsp.Theorem(instance.prove(setting, p.kernel, whole=0))


def same_set(listed, expected):
    """A list holds the whole set, or 100 of its members."""
    return len(set(listed)) == len(listed) == min(len(expected), 100) and set(listed) <= expected


@pytest.mark.parametrize("key", [*FACTORED, *OTHERS, *((name, 5) for name in TREES)], ids=str)
def test_argmax(key):
    space, Y = both(*key)
    rng = random.Random(1)
    for values in [(1, 2), (0, 1), (0, 0, 1, 2, 4), (1, 2, 3, 6), range(1, 50), (1, 1, 1, 3)] * 2:
        u = {part: rng.choice(values) for part in space.parts()}
        scores = {y: prod(u[part] for part in parts) for y, parts in Y.items()}
        top = max(scores.values())
        u = {part: Fraction(x, 3) for part, x in u.items()}
        if top:
            assert same_set(space.argmax(u), {y for y in Y if scores[y] == top})
        else:
            with pytest.raises(exactsp.InputError, match="weight 0"):
                space.argmax(u)


@pytest.mark.parametrize("name", ["multi-root", "single-root"])
def test_nested_cycles_under_any_numbering_of_the_words(name):
    space, Y = both(name, 5)
    arcs = {(1, 2): 64, (2, 1): 64, (3, 2): 32, (1, 3): 32, (4, 3): 16, (2, 4): 16, (5, 4): 8}
    rng, sizes = random.Random(2), set()
    for _ in range(12):
        new = [0, *rng.sample(range(1, 6), 5)]
        u = dict.fromkeys(space.parts(), 1)
        u |= {f"{new[word]}={new[head]}": x for (word, head), x in arcs.items()}
        u |= {f"{word}=0": 2 for word in range(1, 6)}
        scores = {y: prod(u[part] for part in parts) for y, parts in Y.items()}
        top = max(scores.values())
        found = space.argmax(u)
        assert set(found) == {y for y in Y if scores[y] == top}
        sizes.add(len(found))
    assert len(sizes) == 1


@pytest.mark.parametrize("key", FACTORED + OTHERS, ids=str)
@pytest.mark.parametrize("loss", ["separable", "nll"])
@pytest.mark.slow
def test_the_long_way_agrees_with_enumeration(key, loss):
    space, Y = both(*key)
    rng = random.Random(3)
    for target, decoder in product(("zero-one", "hamming"), ("map", "marginal", "greedy")):
        shortcut = evidence.applies(make_setting(space.kernel, loss, target, decoder, None))
        for most in (1, 3) if shortcut else ():
            counts = {y: rng.randint(1, most) for y in rng.sample(list(Y), rng.randint(2, 4))}
            p = space.counts(counts)
            long = long_way(p, loss, target, decoder)
            short = exactsp.check(p, loss, target=target, decoder=decoder)
            seen = brute.marginals(Y, counts)
            slow = (loss, target, decoder) == ("nll", "zero-one", "map")  # spare Newton the zeros
            some = {y: x for y, x in Y.items() if not slow or all(map(seen.get, x))}
            right = brute.answer(some, counts, loss, target, decoder)
            assert long.certificate["evidence"]["rule"] in ("pieces", "inference")
            assert long.verdict == short.verdict == right.verdict, (counts, target, decoder)
            assert set(long.bayes) == set(short.bayes) == right.bayes
            if long.predicted is not None and right.regret is not None:
                assert same_set(long.predicted, right.predicted)
                assert long.regret == right.regret


def test_the_long_way_on_an_explicit_space():
    listed = ["a a x", "a b x", "b a y", "b b x", "b b y", "c c z"]
    space, Y = exactsp.space("explicit", structures=listed), brute.space("explicit", 3, (), listed)
    rng = random.Random(4)
    for loss in ("separable", "nll") * 6:
        counts = {y: rng.randint(1, 3) for y in rng.sample(listed, 4)}
        assert long_way(space.counts(counts), loss).verdict == brute.answer(Y, counts, loss).verdict


@pytest.mark.parametrize(
    ("key", "ys"),
    [
        (("multilabel", 7), ["0 0 0 0 0 0 0", "1 1 1 1 1 1 1"]),
        (("bio", 7), ["B B B B B B B", "O O O O O O O"]),
        (("multi-root", 4), ["0 1 1 1", "2 0 2 2", "3 3 0 3", "4 4 4 0"]),
        (("single-root", 5), ["0 1 1 1 1", "2 0 2 2 2", "3 3 0 3 3", "4 4 4 0 4", "5 5 5 5 0"]),
        (("projective-multi-root", 3, "vwxyz"), [f"0:{x} 1:{x} 2:{x}" for x in "vwxyz"]),
    ],
    ids=lambda x: str(x[0]),
)
def test_many_ties(key, ys):
    space, Y = both(*key)
    counts = dict.fromkeys(ys, 1)
    for target, decoder in product(("zero-one", "hamming"), ("map", "marginal")):
        theorem = long_way(space.counts(counts), "separable", target, decoder)
        right = brute.answer(Y, counts, "separable", target, decoder)
        assert (theorem.verdict, theorem.regret) == (right.verdict, right.regret)
        assert same_set(theorem.predicted, right.predicted) and len(right.predicted) > 100


@pytest.mark.parametrize("loss", ["separable", "nll"])
@pytest.mark.parametrize(("target", "verdict"), [("zero-one", "tie"), ("hamming", "consistent")])
@pytest.mark.parametrize("name", ["bio", *TREES])
def test_a_billion_ties(name, loss, target, verdict):
    rows = [[f"B-{x}" if name == "bio" else f"{i}:{x}" for i in range(30)] for x in "xy"]
    p = exactsp.space(name, 30, labels=["x", "y"]).counts({" ".join(row): 1 for row in rows})
    theorem = exactsp.check(p, loss, target=target)
    assert (theorem.verdict, len(set(theorem.predicted))) == (verdict, 100)


@pytest.mark.parametrize("name", TREES)
def test_the_quick_test_of_a_tree_is_the_definition(name):
    space = exactsp.space(name, 5).kernel
    for y in product(range(6), repeat=5):
        assert space._sound([0, *y]) == (Space.fault(space, y) is None), y


@pytest.mark.parametrize("key", FACTORED + OTHERS, ids=str)
def test_links_find_every_clash_and_no_other(key):
    space = both(*key)[0].kernel
    rng, Y = random.Random(5), set(space.structures)
    for _ in range(30):
        ys = rng.sample(space.structures, rng.randint(1, 3))
        allowed = [sorted(set(column)) for column in zip(*ys, strict=True)]
        free = Y.issuperset(product(*allowed))
        assert all_well_formed(space, allowed, Meter()) == free
        if key in FACTORED:
            assert (find_cycle(space.links(allowed, Meter())) is None) == free


def test_links_are_not_repeated_for_each_pair_of_crossing_arcs():
    space = exactsp.space("projective-multi-root", 40).kernel
    links = space.links([space.values(slot) for slot in range(40)], Meter())
    assert len(list(links)) <= 3 * 40**2


@pytest.mark.parametrize("name", [*TREES, "bracketing", "permutation"])
def test_one_ill_formed_assignment_settles_that_slots_are_not_free(name):
    space, meter = exactsp.space(name, 200).kernel, Meter()
    assert not all_well_formed(space, [space.values(slot) for slot in range(space.slots)], meter)
    assert meter.spent == space.fault_price
