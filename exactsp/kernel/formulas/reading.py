"""A formula in JSON: a rational, the number of a shared formula, or [operation, *arguments]."""

from collections.abc import Callable, Collection

from ..base import InputError, at_most, fields, limits, require
from ..forms import ONE, Form, coefficient
from .formula import (
    EXP,
    GAP,
    LOG,
    LOG_SUM_EXP,
    MAX,
    PRODUCT,
    SOFTMAX,
    SUM,
    UNKNOWN,
    Algebra,
    Formula,
)

POWER = "power"
_COMMON = (UNKNOWN, SUM, PRODUCT, POWER, EXP, LOG, MAX)
IN_CLAIMS, IN_EVIDENCE = (*_COMMON, LOG_SUM_EXP, SOFTMAX), (*_COMMON, GAP)
_ARITY = {UNKNOWN: 1, EXP: 1, LOG: 1, GAP: 1, POWER: 2, SOFTMAX: 2}


class Parser:
    def __init__(
        self, algebra: Algebra, operations: Collection[str], unknown: Callable[[str], Formula]
    ) -> None:
        self.algebra, self.operations, self.unknown = algebra, operations, unknown
        self.shared: list[Formula] = []
        self.partial: dict[Formula, None] = {}  # each log and power, even if it cancels later

    def __call__(self, value: object, depth: int = 1) -> Formula:
        at_most(depth, limits.MAX_DEPTH, "levels in a formula")
        if type(value) is int:
            return self.shared[fields.index(value, "a shared formula", 0, len(self.shared))]
        if type(value) is str:
            return self.algebra.constant(coefficient(value, "a number in a formula"))
        head, *listed = fields.array(value, "a formula") or [None]
        operation = fields.choice(head, "operation", self.operations)
        require(listed, f"{operation} needs an argument")
        fields.array(listed, f"the arguments of {operation}", _ARITY.get(operation))
        if operation == UNKNOWN:
            return self.unknown(fields.text(listed[0], "an unknown"))
        formula = self._applied(operation, [self(x, depth + 1) for x in listed])
        if operation in (LOG, POWER):
            self.partial[formula] = None
        return formula

    def _applied(self, operation: str, arguments: list[Formula]) -> Formula:
        if operation == SUM:
            return self.algebra.sum([(x, 1) for x in arguments])
        if operation == PRODUCT:
            return self.algebra.product([(x, 1) for x in arguments])
        if operation == POWER:
            if (exponent := arguments[1].number) is None:
                raise InputError("an exponent must be a rational")
            return arguments[0] ** exponent
        if operation == SOFTMAX:
            option, pool = arguments
            self.algebra.meter.charge(sums=len(pool.arguments))
            has_it = pool.operation == LOG_SUM_EXP and option in pool.arguments
            require(has_it, "a softmax takes an option, and a log-sum-exp that has it")
        return self.algebra.apply(operation, *arguments)


def of_form(algebra: Algebra, form: Form) -> Formula:
    def meaning(key: str | int) -> Formula:
        if isinstance(key, str):
            return algebra.unknown(key)
        return algebra.one if key == ONE else algebra.apply(LOG, algebra.constant(key))

    return algebra.sum([(meaning(key), x) for key, x in form.items()])
