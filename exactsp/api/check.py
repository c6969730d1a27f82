"""The questions: is this loss consistent here, and what is its optimum?"""

from collections.abc import Mapping

from exactsp import families
from exactsp.api.setting import (
    Amounts,
    AnyLoss,
    Costs,
    fixed_setting,
    resolve_loss,
    resolve_target,
)
from exactsp.api.space import Distribution, Space, SymbolicDistribution
from exactsp.api.steady import steady
from exactsp.api.target import AnyTarget
from exactsp.api.theorem import Theorem, posed_on
from exactsp.kernel.base import InputError, require
from exactsp.model.rounding import trial
from exactsp.model.scores import MAX_STRUCTURES
from exactsp.prove import instance
from exactsp.read.series import as_dict
from exactsp.read.structures import make_space, named_in
from exactsp.records import Derivation


def _distribution(p: Amounts, space: str | Space | None, cost: Costs | None) -> Distribution:
    if isinstance(p, Distribution):
        require(space in (None, p.space, p.space.name), "the distribution is on another space")
        return p
    require(not isinstance(p, SymbolicDistribution), "check needs numbers; derive takes symbols")
    p = as_dict(p, "the distribution")
    require(
        isinstance(p, Mapping),
        "the distribution must be a dict from structures to numbers, or a Series",
    )
    if space is None:
        raise InputError('name the space of these structures, as in space="bio"')
    if not isinstance(space, Space):
        space = Space(make_space(space, seen=[*p, *named_in(cost)]))
    return space.distribution(p)


def check(
    p: Amounts,
    loss: AnyLoss = "separable",
    *,
    space: str | Space | None = None,
    target: AnyTarget | None = None,
    decoder: str = "map",
    cost: Costs | None = None,
) -> Theorem:
    """Prove whether `loss` is consistent on one distribution, or raise `Undecided`.

    `p` is a `Distribution`, or a dict or `Series` of probabilities together with `space`. The
    target is a name or a function; by default `zero-one`, or `cost` if `cost[truth][prediction]`
    is given.
    """
    known = _distribution(p, space, cost)
    own = known.space.kernel
    # Where the whole loss can be carried it is, since that proves more and shows more.
    long = callable(loss) and families.larger_than(own, MAX_STRUCTURES)
    golds = known.kernel.counts if long else None

    def ask() -> Theorem:
        setting = fixed_setting(own, loss, target, decoder, cost, golds=golds)
        return Theorem(instance.prove(setting, known.posed()))

    return posed_on(own, steady(ask))


@trial()
def derive(
    p: Amounts | SymbolicDistribution,
    loss: AnyLoss = "separable",
    *,
    space: str | Space | None = None,
    target: AnyTarget | None = None,
) -> Derivation:
    """The optimal scores of a smooth loss, by SymPy's solvers; `Undecided` past their limits.

    `target` matters only to a loss that scores its outputs.
    """
    from exactsp.prove.symbolic import stationarity

    if isinstance(p, SymbolicDistribution):
        own = p.space.kernel
        chances = {own.parse(y): x for y, x in p.probabilities.items()}
    else:
        known = _distribution(p, space, None)
        own, chances = known.space.kernel, stationarity.rationals(known.kernel)
    goal = resolve_target(own, target, None)
    stated = resolve_loss(loss, goal, predicts=False)
    return stationarity.derive(stated, goal.target, chances)
