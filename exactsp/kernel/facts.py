"""Linear facts: a form is at least 0, above 0, or 0."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from .base import InputError, Meter, Rational, fields, quote, require
from .forms import Form, linear, require_number, sign

AT_LEAST, ABOVE, EQUAL = RELATIONS = (">=", ">", "==")


class Fact(NamedTuple):
    form: Form
    relation: str = AT_LEAST  # to 0

    def allows(self, value: Rational) -> bool:
        """Whether the fact holds where its form has this value."""
        return self.relation != ABOVE if value == 0 else value > 0 and self.relation != EQUAL


Facts = Mapping[str, Fact]  # by name


def named(facts: Facts, name: object) -> Fact:
    if (fact := facts.get(fields.text(name, "the name of a fact"))) is None:
        raise InputError(f"{quote(name)} is not a fact of this case")
    return fact


def read_multiplier(value: object, *facts: Fact) -> Fraction:
    """Of a product of facts, which is 0 if one of them is an equation."""
    x = fields.rational(value, "a multiplier")
    is_zero = any(fact.relation == EQUAL for fact in facts)
    require(x > 0 or is_zero, "the multiplier of an inequality must be positive")
    return x


def read_implied(facts: Facts, goal: Fact, value: object, meter: Meter) -> dict[str, Fraction]:
    """Farkas: an inequality is a combination of the facts, plus a number that is not negative."""
    listed = fields.table(value, "a reason").items()
    reason = {name: read_multiplier(x, named(facts, name)) for name, x in listed}
    strict = any(facts[name].relation == ABOVE for name in reason)
    slack = linear([(1, goal.form), *((-x, facts[name].form) for name, x in reason.items())], meter)
    require_number(slack, "a premise does not follow")
    side = sign(slack, meter)
    require(side >= 0, "a premise does not follow: a negative number is left")
    require(side > 0 or strict or goal.relation == AT_LEAST, "a premise needs a strict comparison")
    return reason
