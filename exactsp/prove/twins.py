"""Twins: two distributions with the same marginals and no mode in common."""

from itertools import combinations

from exactsp import families, notation
from exactsp.kernel.base import TooLarge, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.kernel.rules import RULES
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.verify import Theorem
from exactsp.prove.every import MAX_INDEPENDENT, accept, incidence
from exactsp.prove.search import padding

ONLY_FOR = f"{AnyMarginal.name} is for the target zero-one with the decoder map"


def prove(setting: Setting) -> Theorem | None:
    """By the two sides of an affine dependence; None if the space is affinely independent."""
    space, rule = setting.space, RULES["twins"]
    require(rule.applies(setting), ONLY_FOR)
    any_loss = Setting(space, AnyMarginal(), setting.target, setting.decoder)
    for seed in (*padding.seeds(space), space):
        if sides := _dependence(seed):
            both = [notation.write_distribution(space, padding.pad(p, seed, space)) for p in sides]
            return accept(any_loss, both, {"rule": rule.name})
    return None


def _dependence(space: Space) -> tuple[Distribution, Distribution] | None:
    if space.slots == 1:
        return None
    pairs: dict[tuple[frozenset[int], ...], tuple[Structure, Structure]] = {}
    for pair in combinations(families.structures(space)[:300], 2):  # two against two reads best
        other = pairs.setdefault(tuple(map(frozenset, zip(*pair, strict=True))), pair)
        if other != pair:
            return Distribution(dict.fromkeys(other, 1)), Distribution(dict.fromkeys(pair, 1))

    from exactsp.prove.solvers.algebra import null_space

    some = space.structures[: len(notation.parts_of(space)) + 1]
    if len(some) > MAX_INDEPENDENT:
        raise TooLarge(f"twins are sought among at most {MAX_INDEPENDENT:,} structures")
    found = null_space(list(zip(*incidence(space, some), strict=True)), len(some))
    if not found:
        return None
    weights = dict(zip(some, min(found, key=lambda row: sum(map(abs, row))), strict=True))
    first, second = ({y: s * x for y, x in weights.items() if s * x > 0} for s in (1, -1))
    return Distribution(first), Distribution(second)
