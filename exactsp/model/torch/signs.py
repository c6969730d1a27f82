"""Which signs a cell may have at any scores. A comparison that they settle is no branch."""

from fractions import Fraction

from exactsp.kernel.base import InputError, require
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.formula import LOG_SUM_EXP, SOFTMAX, UNKNOWN, Formula
from exactsp.kernel.formulas.intervals import ABOVE_ZERO, REALS, TOP, ZERO, End, Interval
from exactsp.model.general import Builder
from exactsp.model.graph import LOG, POWER, Sum, nodes_of
from exactsp.model.torch.cells import Cell, formula

ANY = frozenset((-1, 0, 1))


class _Everywhere(Box):
    """A softmax and a log-sum-exp have at least two options, so their bounds are strict."""

    def _evaluate(self, formula: Formula, values: list[Interval]) -> Interval:
        if formula.operation == UNKNOWN:
            return REALS
        if formula.operation == SOFTMAX:
            return Interval(ABOVE_ZERO, End(0, 1, -1))
        if formula.operation == LOG_SUM_EXP:
            return Interval(max(x.low for x in values)._replace(nudge=1), TOP)
        return super()._evaluate(formula, values)


class Signs:
    def __init__(self) -> None:
        self._build = Builder(str)
        self._box = _Everywhere(self._build.algebra, {})

    def _enclose(self, x: Sum) -> Interval:
        built = self._build(x)
        for partial in self._build.partial:  # it may have cancelled
            self._box.enclose(partial)
        return self._box.enclose(built)

    def __call__(self, x: Cell) -> frozenset[int]:
        if isinstance(x, int | Fraction | float):
            require(x == x, "it compares with nan")
            return frozenset([(x > 0) - (x < 0)])
        whole = formula(x).expand()
        try:
            low, high = self._enclose(whole)
        except InputError:  # it may be undefined
            return ANY
        may = {-1: low < ZERO, 0: low <= ZERO <= high, 1: high > ZERO}
        return frozenset(sign for sign in ANY if may[sign])

    def without_zeros(self, x: Sum) -> Sum:
        """Without the terms of weight 0, as a one-hot target leaves, if they are defined."""
        zeros = nodes_of(Sum(nodes=tuple(pair for pair in x.nodes if not pair[1])))
        try:
            self._enclose(Sum(nodes=tuple((z, 0) for z in zeros if z.operation in (LOG, POWER))))
        except InputError:
            return x
        return x._replace(nodes=tuple(pair for pair in x.nodes if pair[1]))
