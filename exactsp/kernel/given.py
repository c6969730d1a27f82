"""Conditions on p, such as low noise, under which a claim is made.

A fact about p is a form whose unknowns are the spelled structures.
"""

from fractions import Fraction

from .base import Meter, Rational, fields, require
from .distribution import Distribution, read_distribution
from .facts import ABOVE, RELATIONS, Fact
from .forms import ONE, Form, Key, read_unknowns
from .spaces import Space


class Given:
    """No condition. A subclass gives its `source`, `holds` and `alternatives`."""

    source: object = None  # as the claim has it
    has_majority = False  # some structure is above 1/2

    def __init__(self, space: Space) -> None:
        self.space = space

    def holds(self, p: Distribution, meter: Meter) -> bool:
        return True

    def alternatives(self) -> list[dict[str, Fact]]:
        """The distributions that meet it are those that meet one of these. None is empty."""
        return [{}]


class Majority(Given):
    source, has_majority = "majority", True

    def holds(self, p: Distribution, meter: Meter) -> bool:
        return 2 * max(p.counts.values()) > p.total

    def alternatives(self) -> list[dict[str, Fact]]:
        spelled = map(self.space.spell, self.space.structures)
        return [{"given": Fact({y: 1, ONE: Fraction(-1, 2)}, ABOVE)} for y in spelled]


class FullSupport(Given):
    source = "full-support"

    def holds(self, p: Distribution, meter: Meter) -> bool:
        return len(p.counts) == len(self.space.structures)

    def alternatives(self) -> list[dict[str, Fact]]:
        spelled = map(self.space.spell, self.space.structures)
        return [{f"given {y}": Fact({y: 1}, ABOVE) for y in spelled}]


class Conditions(Given):
    """Linear conditions that the claim carries, with an example to show that they can be met."""

    def __init__(self, space: Space, value: object, meter: Meter) -> None:
        super().__init__(space)
        self.source = source = fields.record(value, "given", ("conditions", "example"))
        self.facts: list[Fact] = []
        for listed in fields.array(source["conditions"], "conditions"):
            condition = fields.record(listed, "a condition", ("form", "relation"))
            relation = fields.choice(condition["relation"], "relation", RELATIONS)
            self.facts.append(Fact(read_form_in_p(space, condition["form"], meter), relation))
        self.example = read_distribution(space, source["example"], meter)
        require(self.holds(self.example, meter), "the example does not meet the conditions")

    def holds(self, p: Distribution, meter: Meter) -> bool:
        return all(fact.allows(value_at(self.space, fact.form, p, meter)) for fact in self.facts)

    def alternatives(self) -> list[dict[str, Fact]]:
        return [{f"given {i}": fact for i, fact in enumerate(self.facts)}]


GIVENS: dict[str, type[Given]] = {kind.source: kind for kind in (Majority, FullSupport)}


def read_given(space: Space, value: object, meter: Meter) -> Given:
    if type(value) is dict:
        return Conditions(space, value, meter)
    return GIVENS[fields.choice(value, "given", GIVENS)](space)


def read_form_in_p(space: Space, value: object, meter: Meter) -> Form:
    """Σ weight · p(structure) + constant."""
    given = fields.record(value, "a form in p", ("weights", "constant"))
    weights = read_unknowns(given["weights"], "weights")
    space.parse_all(weights, meter)
    form: dict[Key, Rational] = {ONE: fields.rational(given["constant"], "a constant")}
    form.update(weights.items())
    return form


def value_at(space: Space, form: Form, p: Distribution, meter: Meter) -> Fraction:
    counts = [p.counts.get(space.read(y), 0) if isinstance(y, str) else p.total for y in form]
    return Fraction(meter.inner(form.values(), counts), p.total)
