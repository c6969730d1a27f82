"""Whether a claim is empty: on every distribution that it covers, all outputs are Bayes-optimal.

It depends on the claim, whatever the proof. All is exact, and within the kernel's limit on work.
"""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from math import prod

from exactsp import families
from exactsp.kernel.base import Meter, Rational, TooLarge
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.facts import EQUAL, Fact, read_implied
from exactsp.kernel.forms import ONE, Form, linear, unknowns
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.intervals import Interval
from exactsp.kernel.given import Conditions, value_at
from exactsp.kernel.spaces import Space, Structure, read_space
from exactsp.kernel.targets import CostFormulas, CostTable
from exactsp.kernel.verify import Theorem
from exactsp.notation import write, write_space
from exactsp.render.expression import simplified

SEVERAL = 3  # at this size, every space has more than one structure


class Emptiness(Enum):
    NOT_EMPTY = auto()
    ONE_OUTPUT = auto()
    EQUAL_COSTS = auto()  # for each gold, all outputs cost the same
    HERE = auto()  # on the claim's one distribution
    GIVEN = auto()  # wherever its conditions hold
    WELL_FORMED = auto()  # no structure has regret, but the decoder might have given none
    UNKNOWN = auto()  # past the limit on work


@lru_cache(maxsize=8)
def emptiness(theorem: Theorem) -> Emptiness:
    if theorem.verdict != "consistent":
        return Emptiness.NOT_EMPTY
    setting = theorem.claim.setting
    try:
        found = _reason(theorem, Meter())
    except TooLarge:
        return Emptiness.UNKNOWN
    if found is not Emptiness.NOT_EMPTY and setting.decoder.by_slot and _can_clash(setting.space):
        return Emptiness.WELL_FORMED
    return found


def _can_clash(space: Space) -> bool:
    return families.count(space) < prod(len(space.values(slot)) for slot in range(space.slots))


def _reason(theorem: Theorem, meter: Meter) -> Emptiness:
    setting, outcome = theorem.claim.setting, theorem.outcome
    target, given = setting.target, setting.given
    if setting.sizes and not families.larger_than(setting.space, 1):
        size = min(setting.sizes.most or SEVERAL, SEVERAL)
        several = families.larger_than(read_space(write_space(setting.space) | {"size": size}), 1)
        return Emptiness.NOT_EMPTY if several else Emptiness.ONE_OUTPUT
    if not families.larger_than(target.outputs, 1):
        return Emptiness.ONE_OUTPUT
    if isinstance(target, CostFormulas) and setting.quantifiers:
        return _with_parameters(setting, target, setting.quantifiers.box)
    if isinstance(target, CostTable) and all(len({*x.values()}) == 1 for x in target.rows.values()):
        return Emptiness.EQUAL_COSTS
    # Now some point mass gives some output regret, and so do the distributions near it. Those
    # with a majority or with full support have an interior, so regret cannot vanish on them all.
    if outcome:
        if outcome.bayes.complete:
            empty = not families.larger_than(target.outputs, len(outcome.bayes.members))
        else:
            empty = _all_tie(setting, theorem.claim.distributions[0], meter)
        return Emptiness.HERE if empty else Emptiness.NOT_EMPTY
    if isinstance(given, Conditions) and _always_tie(setting, given, meter):
        return Emptiness.GIVEN
    return Emptiness.NOT_EMPTY


def _inside(side: Interval, share: Fraction) -> Rational:
    low, high = side
    if not low.infinite and not high.infinite:
        return low.value + share * (high.value - low.value)
    return low.value + share if high.infinite else high.value - share


def _with_parameters(setting: Setting, target: CostFormulas, box: Box) -> Emptiness:
    """One value of them at which some output has regret is enough."""
    gaps = {}
    for y, row in target.rows.items():
        first, *others = row.values()
        gaps[y] = [cost - first for cost in others]
    tried = list(chain(*gaps.values()))
    if not any(gap.terms for gap in simplified(tried, box)):
        return Emptiness.EQUAL_COSTS
    if isinstance(setting.given, Conditions):
        counts = setting.given.example.counts
        columns = zip(*(gaps[y] for y in counts), strict=True)
        tried = [box.algebra.sum(zip(column, counts.values(), strict=True)) for column in columns]
    for step in range(2, 5):
        sides = enumerate(box.sides.items(), step)
        point = box.at({name: _inside(side, Fraction(2, 2 * i + 1)) for i, (name, side) in sides})
        if not all(point.enclose(gap).holds(0) for gap in tried):
            return Emptiness.NOT_EMPTY
    return Emptiness.UNKNOWN


def _uneven(space: Space, p: Distribution) -> Iterator[int]:
    """The slots whose values are not all equally likely."""
    for slot, seen in enumerate(p.part_counts):
        if len({seen.get(value, 0) for value in space.values(slot)}) > 1:
            yield slot


def _outputs(setting: Setting, p: Distribution, meter: Meter) -> Iterator[Structure]:
    """All of them, some twice. Y may be too large to list, so likely regrets come first."""
    space = setting.target.outputs
    if space is not setting.space:
        yield from space.structures
        return
    yield from p.counts
    windows = (range(slot, slot + 2) for slot in _uneven(space, p))
    for free in chain(windows, [range(space.slots)]):
        allowed = []
        for slot, value in enumerate(p.modes[0]):
            others = [x for x in space.values(slot) if x != value] if slot in free else []
            meter.charge(1 + 8 * len(others))
            allowed.append([value, *others])
        yield from space.search(allowed, meter)


def _all_tie(setting: Setting, p: Distribution, meter: Meter) -> bool:
    """Whether all outputs have one expected cost."""
    space, target = setting.space, setting.target
    if target.counts_slots and next(_uneven(space, p), None) is None:
        return True
    expected = set()
    for z in _outputs(setting, p, meter):
        meter.charge(len(p.counts) * (4 + space.slots))
        expected.add(meter.inner([target.cost(y, z) for y in p.counts], p.counts.values()))
        if len(expected) > 1:
            return False
    return True


def _always_tie(setting: Setting, given: Conditions, meter: Meter) -> bool:
    """Whether they have on every distribution that meets the conditions."""
    if not _all_tie(setting, given.example, meter):
        return False
    space, cost = setting.space, setting.target.cost
    spelled = {y: space.spell(y) for y in families.structures(space)}
    total: Form = {ONE: -1, **dict.fromkeys(spelled.values(), 1)}
    facts = [Fact(total, EQUAL), *given.facts, *(Fact({y: 1}) for y in spelled.values())]
    # The region is convex, so an affine function that is constant near the example is so on it all.
    tight = [fact for fact in facts if value_at(space, fact.form, given.example, meter) == 0]
    opposites = [linear([(-1, form)], meter) for form, relation in tight if relation == EQUAL]
    cone = _Cone([*(fact.form for fact in tight), *opposites], meter)
    first, *others = setting.target.outputs.structures
    for z in others:
        meter.charge(len(spelled) * (4 + space.slots))
        excess: Form = {name: cost(y, z) - cost(y, first) for y, name in spelled.items()}
        if not all(cone.implies(linear([(sign, excess)], meter)) for sign in (1, -1)):
            return False
    return True


class _Cone:
    """The points at which some forms are at least 0. All the forms vanish at one point, its apex.

    The simplex method never leaves the apex, so it needs no ratio test and no constants.
    """

    def __init__(self, forms: list[Form], meter: Meter) -> None:
        self.meter = meter
        # Each form is also a variable, its slack. No structure is spelled with a space in front.
        self.facts = {f" {i}": Fact(form) for i, form in enumerate(forms)}
        self.basic = {slack: _direction(fact.form) for slack, fact in self.facts.items()}

    def _in_basis(self, form: Form, basic: Mapping[str, Form]) -> Form:
        return linear([(form[x], basic.get(x, {x: 1})) for x in unknowns(form)], self.meter)

    def implies(self, form: Form) -> bool:
        """Whether one more form that vanishes at the apex is at least 0 on the cone."""
        while True:
            row = self._in_basis(form, self.basic)
            lowering = [x for x in unknowns(row) if row[x] < 0 or x not in self.facts]
            if not lowering:
                multipliers = {x: write(row[x]) for x in unknowns(row)}
                read_implied(self.facts, Fact(form), multipliers, self.meter)
                return True
            entering = min(lowering)  # Bland's rule, which cannot cycle
            self.meter.charge(len(self.basic))
            blocking = [
                slack
                for slack, value in self.basic.items()
                if slack in self.facts and value.get(entering, 0) * row[entering] > 0
            ]
            if not blocking:
                return False
            self._pivot(entering, min(blocking))

    def _pivot(self, entering: str, leaving: str) -> None:
        row = self.basic.pop(leaving)
        share = 1 / Fraction(row[entering])
        summands: list[tuple[Rational, Form]] = [(share, {leaving: 1}), (-share, row)]
        solved = {entering: linear([*summands, (1, {entering: 1})], self.meter)}
        for name, value in self.basic.items():
            if entering in value:
                self.basic[name] = self._in_basis(value, solved)
        self.basic |= solved


def _direction(form: Form) -> Form:
    return {x: form[x] for x in unknowns(form) if form[x]}
