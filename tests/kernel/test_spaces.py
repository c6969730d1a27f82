"""One suite over every space."""

import random
from fractions import Fraction
from itertools import product
from math import prod

import pytest
import sympy

import exactsp
from exactsp import families
from exactsp.kernel.base import Meter
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.rules.long.links import all_well_formed, find_cycle, links
from exactsp.kernel.spaces import SPACES
from exactsp.notation import parts_of
from exactsp.prove.long.maxima import best_structures
from exactsp.prove.search.padding import pad, seeds
from support import brute, registry

TWO = ["PER", "é名"]
COUNTS = [
    ("multiclass", None, [1, 2, 3, 4, 5]),
    ("multilabel", None, [2, 4, 8, 16, 32]),
    ("bio", None, [2, 5, 13, 34, 89]),
    ("bio", TWO, [3, 11, 41, 153]),
    ("bioes", None, [2, 5, 13, 34, 89]),
    ("bioes", TWO, [3, 11, 41, 153]),
    ("bio-bigram", None, [2, 5, 13, 34, 89]),
    ("bio-bigram", TWO, [3, 11, 41, 153]),
    ("multi-root", None, [1, 3, 16, 125, 1296]),
    ("multi-root", TWO, [2, 12, 128]),
    ("single-root", None, [1, 2, 9, 64, 625]),
    ("single-root", TWO, [2, 8, 72]),
    ("projective-multi-root", None, [1, 3, 12, 55, 273]),
    ("projective-multi-root", TWO, [2, 12, 96]),
    ("projective-single-root", None, [1, 2, 7, 30, 143]),
    ("projective-single-root", TWO, [2, 8, 56]),
    ("bracketing", None, [1, 1, 2, 5, 14, 42]),
    ("permutation", None, [1, 2, 6, 24, 120]),
]
CASES = [
    ({"name": name, "size": size, "labels": labels}, count)
    for name, labels, counts in COUNTS
    for size, count in enumerate(counts, 1)
] + [
    ({"name": "multiclass", "size": 3, "labels": ["cat", "dog", "a=b"]}, 3),
    ({"name": "multilabel", "size": 2, "labels": TWO}, 4),
    ({"name": "explicit", "size": 2, "structures": ["a x", "b x", "b a"]}, 3),
]


def label(keys):
    return f"{keys['name']}-{keys['size']}{'-labelled' * bool(keys.get('labels'))}"


def spaces(most, names=SPACES):
    chosen = [keys for keys, count in CASES if count <= most and keys["name"] in names]
    return pytest.mark.parametrize("keys", chosen, ids=label)


every_space = pytest.mark.parametrize("space", registry.small_spaces(160), ids=registry.label)


def test_every_space_is_covered():
    assert {space.name for space in registry.small_spaces(160)} == set(SPACES)


def well_formed(space, allowed):
    return [y for y in product(*allowed) if space.fault(y) is None]


@every_space
def test_search_finds_just_the_assignments_without_a_fault(space):
    values, rng = [space.values(slot) for slot in range(space.slots)], random.Random(0)
    assert list(space.structures) == well_formed(space, [range(len(space.names))] * space.slots)
    assert families.count(space) == len(space.structures)
    assert [space.parse(space.spell(y)) for y in space.structures] == list(space.structures)
    for _ in range(5):
        allowed = [sorted(rng.sample(some, rng.randint(1, len(some)))) for some in values]
        assert space.restrict(allowed, Meter()) == well_formed(space, allowed)


@every_space
def test_links_miss_no_clash(space):
    rng = random.Random(0)
    for _ in range(10):
        some = rng.choices(space.structures, k=rng.randint(1, 3))
        allowed = [sorted(set(column)) for column in zip(*some, strict=True)]
        free = len(well_formed(space, allowed)) == prod(map(len, allowed))
        assert all_well_formed(space, allowed, Meter()) == free
        assert free or find_cycle(links(space, allowed, Meter()))


@every_space
def test_a_checked_maximum_is_that_of_enumeration(space):
    rng = random.Random(0)
    u = {part: Fraction(rng.randint(1, 2)) for part in parts_of(space)}
    scores = {y: prod(u[part] for part in enumerate(y)) for y in space.structures}
    best = [y for y, score in scores.items() if score == max(scores.values())]
    assert list(best_structures(space, u)) == best


@every_space
def test_padding_keeps_structures_apart_and_well_formed(space):
    for seed in seeds(space):
        padded = pad(Distribution(dict.fromkeys(seed.structures, 1)), seed, space)
        assert len(padded.counts) == len(seed.structures)
        assert set(padded.counts) <= set(space.structures)


@pytest.mark.parametrize(("keys", "count"), CASES, ids=[label(keys) for keys, _ in CASES])
def test_enumeration_matches_the_closed_form_and_the_definition(keys, count):
    space, Y = exactsp.space(**keys), brute.space(**keys)
    assert space.count == len(Y) == count
    assert sorted(space.structures) == sorted(Y)


@spaces(200)
def test_spellings_round_trip_and_name_their_parts(keys):
    space, Y = exactsp.space(**keys), brute.space(**keys)
    for y, parts in Y.items():
        assert sorted(space.parts(y)) == sorted(parts)
    assert sorted(space.counts(dict.fromkeys(Y, 1))) == sorted(Y)


@spaces(45, set(SPACES) - {"bracketing", "multiclass"})
def test_a_changed_word_is_read_exactly_when_the_result_is_well_formed(keys):
    space, Y = exactsp.space(**keys), brute.space(**keys)
    words = {word for y in Y for word in y.split()}
    rows = [y.split() for y in Y]
    near = {" ".join([*y[:i], x, *y[i + 1 :]]) for y in rows for i in range(len(y)) for x in words}
    accepted = set()
    for y in near:
        try:
            accepted.update(space.distribution({y: 1}))
        except exactsp.InputError:
            continue
    assert accepted == set(Y)


@spaces(200)
@pytest.mark.parametrize("zeros", [False, True])
def test_inference_matches_enumeration(keys, zeros):
    space, Y = exactsp.space(**keys), brute.space(**keys)
    rng = random.Random(label(keys))
    spared = Y[rng.choice(sorted(Y))]
    u = {
        part: Fraction(rng.randint(int(not zeros or part in spared), 3), rng.randint(1, 5))
        for part in space.parts()
    }
    masses = {y: prod(u[part] for part in parts) for y, parts in Y.items()}
    assert space.partition(u) == sum(masses.values())
    found = {part: x for part, x in space.marginals(u).items() if x}
    assert found == {part: x for part, x in brute.marginals(Y, masses).items() if x}


@spaces(64, ["multilabel", "bio", "bioes", "bio-bigram", "multi-root", "single-root"])
def test_inference_on_symbols_gives_the_polynomial(keys):
    space = exactsp.space(**keys)
    assert sympy.expand(space.polynomial(by_inference=True)) == space.polynomial()


@spaces(20)
def test_the_polynomial_has_one_monomial_a_structure(keys):
    monomials = sympy.Add.make_args(exactsp.space(**keys).polynomial())
    assert sorted(sorted(map(str, sympy.Mul.make_args(x))) for x in monomials) == sorted(
        sorted(f"u[{part}]" for part in parts) for parts in brute.space(**keys).values()
    )
