"""An entry of a table of costs or of noise: a rational, or a formula in the open parameters."""

from collections.abc import Mapping
from functools import partial

from exactsp.kernel.base import InputError, Rational, fields, require
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.formula import Formula, Undefined
from exactsp.kernel.quantifiers import Quantifiers, read_defined
from exactsp.kernel.spaces import Space
from exactsp.kernel.targets import CostFormulas, CostTable, Table, Target
from exactsp.model.expression import Expression
from exactsp.model.general import Builder
from exactsp.model.graph import BadPart, Sum, has_parameter, is_fixed, source
from exactsp.model.parameters import Parameters
from exactsp.model.undefined import negative_at, require_defined
from exactsp.notation import write, write_formula


def read_entry(
    value: Expression, parameters: Parameters, what: str, *, signed: bool = True
) -> Rational | Sum:
    try:
        x = parameters(value.expand())
        if x.is_number:
            return x.constant
        require(is_fixed(x), f"{what} cannot depend on the scores")
        build = Builder(str)
        formula = build(x)
        require_defined(build, str, [])
        for each, node in build.partial.items():  # the claim will not hold one that cancels
            try:
                Box(build.algebra, build.sides).enclose(each)
            except Undefined as error:
                raise BadPart(node, f"{what} is not seen to be defined: {error}") from None
        if not has_parameter(x):
            if formula.number is None:
                raise InputError(f"{what} must be rational, or a formula in open parameters")
            return formula.number  # as for exp(0)
        if not signed and (where := negative_at(build, formula)):
            raise InputError(f"{what} is negative at {where}; use 0 or more")
    except BadPart as error:
        part = source(error.node.origin)
        raise InputError(f"in `{part}`, {error}" if part else str(error)) from None
    return x


def formula_of(x: Rational | Sum, build: Builder) -> Formula:
    return build(x) if isinstance(x, Sum) else build.algebra.constant(x)


class OpenTable(Table[Rational | Sum]):
    """Costs with parameters, until the question has met all of its own."""

    def __init__(self, space: Space, rows: object, outputs: object, label: object) -> None:
        super().__init__(_entry, space, rows, outputs, label)


def _entry(value: object) -> Rational | Sum:
    return value if isinstance(value, Sum) else fields.rational(value, "a cost")


def cost_table(
    space: Space, rows: Mapping[str, Mapping[str, str | Sum]], outputs: object, label: object
) -> CostTable | OpenTable:
    is_open = any(isinstance(x, Sum) for row in rows.values() for x in row.values())
    return (OpenTable if is_open else CostTable)(space, rows, outputs, label)


def written_entry(x: Rational | Sum) -> str | Sum:
    """As `cost_table` takes it."""
    return x if isinstance(x, Sum) else write(x)


def quantified(target: Target, quantifiers: Quantifiers) -> Target:
    """As the kernel reads it in a claim with parameters."""
    if not isinstance(target, Table):
        return target
    space, outputs, build = target.space, target.outputs, Builder(str)
    rows = {
        space.spell(y): {
            outputs.spell(z): write_formula(formula_of(x, build)) for z, x in row.items()
        }
        for y, row in target.rows.items()
    }
    names = None if outputs is space else list(outputs.labels)
    return CostFormulas(partial(read_defined, quantifiers.box), space, rows, names, target.label)
