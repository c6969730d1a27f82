"""Formulas of the kernel as a claim carries them. What occurs twice is written once."""

from collections import Counter
from collections.abc import Iterable

from exactsp.kernel.formulas.formula import LOG, LOG_SUM_EXP, SOFTMAX, UNKNOWN, Formula
from exactsp.notation import write_formula


class Writer:
    def __init__(self, formulas: Iterable[Formula]) -> None:
        """These are all that it will write."""
        self.shared: list[object] = []
        self._numbers: dict[Formula, int] = {}
        self._uses: Counter[Formula] = Counter()
        self._demands: set[tuple[Formula, object]] = set()  # what the written formulas need
        pending = list(formulas)
        while pending:
            x = pending.pop()
            self._uses[x] += 1
            pending += x.arguments if self._uses[x] == 1 else ()

    def __call__(self, x: Formula) -> object:
        if x in self._numbers:
            return self._numbers[x]
        written = self._spelled(x)
        repeated = self._uses[x] > 1 and x.unknowns and x.operation != UNKNOWN
        if not (repeated or x.operation in (LOG_SUM_EXP, SOFTMAX)):
            return written
        self._numbers[x] = len(self.shared)
        self.shared.append(written)
        return self._numbers[x]

    def keep(self, partial: Formula) -> None:
        """A log or a power that has cancelled must still be defined."""
        if not _demands(partial) <= self._demands:
            written = self(partial)
            if partial not in self._numbers:
                self.shared.append(written)

    def _spelled(self, x: Formula) -> object:
        self._demands |= _demands(x)
        return write_formula(x, self)


def _demands(x: Formula) -> set[tuple[Formula, object]]:
    """What its outermost operation needs of its arguments, to be defined."""
    if x.operation == LOG:
        return {(x.arguments[0], "positive")}
    return {(base, "not 0") for base, n in x.factors.items() if n < 0} | {
        (base, "not negative") for base, n in x.factors.items() if n.denominator > 1
    }
