"""Under the target `any`, the truth is an outcome, of which a loss knows only the costs."""

from typing import NoReturn

from exactsp.kernel.base import InputError
from exactsp.model.expression import Expression
from exactsp.model.graph import Parameter

NO_CLASS = (
    'with target="any", y is an outcome and no class, so only w.cost(y, z) can read it, for z in '
    "w.structures; write the loss in those costs, or name a target"
)


def cost_name(outcome: int, output: int) -> str:
    """The unknown for a cost, by places in `space.structures`. No parameter has such a name."""
    return f"cost({outcome}, {output})"


def _no_class(*_: object) -> NoReturn:
    raise InputError(NO_CLASS)


class Outcome:
    def __init__(self, number: int) -> None:
        self._number = number

    def __repr__(self) -> str:
        return "an outcome"

    __getitem__ = __iter__ = __len__ = __contains__ = __bool__ = __index__ = _no_class
    __getattr__ = __eq__ = __ne__ = __hash__ = __lt__ = __le__ = __gt__ = __ge__ = _no_class
    __or__ = __ror__ = __str__ = _no_class


def unknown_cost(y: object, output: int) -> Expression:
    if not isinstance(y, Outcome):
        raise InputError('with target="any", w.cost(y, z) takes the y that the loss was given')
    name = cost_name(y._number, output)  # noqa: SLF001
    return Expression(Parameter(name, (("at-least", 0), ("at-most", 1))).alone())
