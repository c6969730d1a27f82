"""The prover's shortcuts on blocks give exactly what the kernel, or brute force, gives."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

from exactsp.api.setting import make_setting
from exactsp.kernel.base import Meter, TooLarge
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.optima import Optima
from exactsp.kernel.ray import Ray, expectation
from exactsp.kernel.risk import Block
from exactsp.kernel.rules.long.blocks import block_of
from exactsp.kernel.rules.softmax import Enclosure
from exactsp.kernel.spaces import Space, read_space
from exactsp.notation import write_ray, write_shares
from exactsp.prove import enclosure, hints
from exactsp.prove.convex.model import RiskModel
from exactsp.prove.exact import face_of
from exactsp.prove.long import fillings
from exactsp.prove.long.evidence import split
from exactsp.prove.solvers.softmaxes import Solver

SPACES = [
    {"space": "single-root", "size": 5},
    {"space": "multi-root", "size": 5},
    {"space": "single-root", "size": 4, "labels": ["a", "b"]},
    {"space": "multi-root", "size": 3, "labels": ["a", "b"]},
    {"space": "projective-single-root", "size": 5},
    {"space": "bio", "size": 4, "labels": ["X"]},
]
each_space = pytest.mark.parametrize("keys", SPACES, ids=str)


def distributions(space, number):
    random = Random(0)
    for _ in range(number):
        support = random.sample(space.structures, random.randint(2, 6))
        yield Distribution({y: random.randint(1, 3) for y in support})


def blocks(space, number):
    for p in distributions(space, number):
        yield from (block_of(space, p, slots, Meter()) for slots in split(space, p))


@each_space
def test_fillings_are_those_of_brute_force_on_any_slots(keys):
    space, random = read_space(keys), Random(1)
    for p in distributions(space, 100):
        slots = sorted(random.sample(range(space.slots), random.randint(1, space.slots)))
        allowed = [
            sorted(p.part_counts[i]) if i in slots else [v] for i, v in enumerate(p.modes[0])
        ]
        sound = [y for y in product(*allowed) if Space.fault(space, y) is None]
        found, checked = (f(space, p, slots, Meter()) for f in (fillings.block, block_of))
        assert found.structures == checked.structures == [tuple(y[i] for i in slots) for y in sound]
        assert found.p.counts == checked.p.counts


def stars(size):
    """Every arc is observed, so the block is all of Y."""
    trees = [tuple(0 if i == head else head + 1 for i in range(size)) for head in range(size)]
    space = read_space({"space": "single-root", "size": size})
    return space, Distribution(dict.fromkeys(trees, 1)), range(size), Meter()


def test_fillings_are_counted_before_they_are_listed():
    assert len(fillings.block(*stars(6)).structures) == 6**5
    for size in (7, 60):
        with pytest.raises(TooLarge, match="too many structures to enumerate"):
            fillings.block(*stars(size))


@each_space
def test_the_guess_for_nll_is_kept_whenever_it_is_stationary(keys):
    setting = make_setting(read_space(keys), "nll", None, "map")
    for block in blocks(setting.space, 40):
        risk = setting.loss.risk(block, setting.target, Meter())
        marginals = hints.marginals(block)
        if not expectation(risk, Ray(marginals, {}).softmaxes(risk, Meter()), Meter()):
            assert hints.guess(setting.loss, block) == marginals


@pytest.mark.parametrize("loss", ["nll", "one-vs-all", "one-vs-each"])
@pytest.mark.parametrize("name", ["single-root", "bio"])
def test_the_options_of_the_golds_lead_to_the_face_that_a_linear_program_finds(name, loss):
    setting = make_setting(read_space({"space": name, "size": 3}), loss, None, "map")
    certain = Distribution({setting.space.structures[1]: 1})
    for p in (certain, *distributions(setting.space, 4)):
        block = Block.whole(setting.space, p)
        risk = setting.loss.risk(block, setting.target, Meter())
        assert hints.gold_options(setting.loss, block)
        assert face_of(setting.loss, block, risk).kept.tolist() == RiskModel(risk).kept


@each_space
@pytest.mark.slow
def test_softmaxes_bounds_and_contenders_are_the_kernels(keys):
    setting = make_setting(read_space(keys), "nll", None, "map")
    space, compared = setting.space, 0
    for block in blocks(space, 25):
        risk = setting.loss.risk(block, setting.target, Meter())
        face = face_of(setting.loss, block, risk)
        softmax = enclosure._Softmax(block, face.kept.tolist())
        ray, dual = next(Solver(risk, face, softmax).optima())
        assert softmax(ray) == ray.softmaxes(risk, Meter())
        if dual is None:
            continue
        # Blurred rays give wide enclosures, with many contenders.
        for blur in (1, Fraction(101, 100), Fraction(5, 4), 50):
            blurred = Ray({part: x * blur for part, x in ray.u.items()}, ray.d)
            found = {"rule": "enclosure", **write_ray(space, blurred), "dual": write_shares(dual)}
            optima = Optima(block, risk, found, Meter())
            prediction = Enclosure().predict(setting, optima, found, Meter())
            expected = prediction.candidates, prediction.fixed
            assert enclosure._contenders(block, dual, softmax(blurred)) == expected
            for j, share in enumerate(dual[0]):
                centre, delta = Fraction(share, sum(dual[0])), optima.radius if share else 0
                assert optima.bounds(0, j) == (max(centre - delta, 0), centre + delta)
            compared += 1
    assert compared or space.name == "bio"  # there, all these optima are rational
