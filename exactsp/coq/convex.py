"""A convex setting as the data of `Convex.v`, with a proof that this is the statement's."""

from collections.abc import Iterable, Mapping, Sequence
from math import lcm

from exactsp.coq import NotCovered, at_most
from exactsp.coq.setting import Posed
from exactsp.coq.text import filled, listed, rational, rows
from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.base import Rational
from exactsp.kernel.forms import ONE, Form, Key
from exactsp.kernel.link import probability_name

MAX_SIZE, MAX_COST_STEPS = 1700, 10**8
ATOMS = {
    "log-sum-exp": "LogSumExp",
    "max": "Maximum",
    "exp": "Exp",
    "square": "Square",
    "squared-hinge": "SquaredHinge",
    "<=": "NonPositive",
    "==": "Zero",
}


def write_form(form: Form, numbers: Mapping[str, int]) -> str:
    """In the order of its keys, which is what lets Coq collect like terms."""

    def place(key: Key) -> tuple[int, int]:
        return (1, numbers[key]) if isinstance(key, str) else (0, key)

    def spelled(key: Key) -> str:
        if isinstance(key, str):
            return f"Var {numbers[key]}"
        return "One" if key == ONE else f"Log {key}"

    keys = sorted([key for key in form if form[key]], key=place)
    return listed(f"({spelled(key)}, {rational(form[key])})" for key in keys)


def write_sparse(entries: Mapping[int, Rational]) -> str:
    return listed(f"({i}%nat, {rational(x)})" for i, x in sorted(entries.items()))


def _lines(items: Iterable[str]) -> str:
    return rows((item, "") for item in items)


class Convex:
    """Terms have the numbers that descent gives them: the constraints come last."""

    def __init__(self, posed: Posed) -> None:
        if posed.expansion is None:
            raise NotCovered("the loss is not convex")
        self.posed, self.expansion = posed, posed.expansion
        self.terms = [*self.expansion.terms, *self.expansion.constraints]
        self.numbers = {name: i for i, name in enumerate(posed.unknowns)}
        self.link = None
        if posed.setting.reads_probabilities:
            self.link = posed.setting.link(self.expansion.scores, posed.meter)
        self.size = self._size()
        at_most(self.size, MAX_SIZE, "summands in its losses and scores")
        self.costs = posed.setting.target.costs(posed.truths.structures, posed.meter)
        self._require_short_costs()

    def _require_short_costs(self) -> None:
        """Coq adds up each column as fractions, and reduces them bit by bit."""
        steps = 0
        for column in zip(*(row.values() for row in self.costs), strict=True):
            common = lcm(*(x.denominator for x in column))
            bits = common.bit_length() + max(x.numerator.bit_length() for x in column)
            steps += len(column) * bits**2
        if steps > MAX_COST_STEPS:
            raise NotCovered(
                "the costs have too many digits, past the limit of Coq export for a problem of "
                "this size"
            )

    def _size(self) -> int:
        """The summands that Coq reads. It reads a log-sum-exp of over two options only once."""
        sizes = [sum(max(1, len(option)) for option in term.options) for term in self.terms]
        total = sum(sizes)
        for k, (_, atom, options) in enumerate(self.terms):
            if atom is LOG_SUM_EXP and len(options) > 2:
                sizes[k] = 1
        for weights, rest in self.expansion.gold.values():
            total += len(rest) + sum(sizes[k] for k in weights)
        if not self.link:
            return total + sum(map(len, self.expansion.scores.values()))
        # Each probability is written with its whole softmax, which Coq reads faster.
        widest = max((sum(map(len, options)) for options in self.link.softmaxes), default=1)
        return total + widest * sum(map(len, self.link.scores.values())) // 8

    def _golds(self) -> Iterable[str]:
        constraints = dict.fromkeys(range(len(self.expansion.terms), len(self.terms)), 1)
        for y in self.posed.truths.structures:
            weights, rest = self.expansion.gold[y]
            yield f"({write_sparse({**weights, **constraints})}, {write_form(rest, self.numbers)})"

    def _scores(self) -> Iterable[str]:
        scores, numbers = self.expansion.scores, self.numbers
        if self.link:
            sizes = enumerate(map(len, self.link.softmaxes))
            names = [probability_name(i, j) for i, size in sizes for j in range(size)]
            scores, numbers = self.link.scores, {name: i for i, name in enumerate(names)}
        return (write_form(scores[z], numbers) for z in self.posed.outputs.structures)

    def text(self) -> str:
        """It defines `data`, and proves `agrees : agree Claim.setting (problem_of data)`."""
        posed, show = self.posed, self.posed.printer()
        softmaxes = self.link.softmaxes if self.link else []

        def forms(options: Sequence[Form]) -> str:
            return listed(write_form(option, self.numbers) for option in options)

        def reals(options: Sequence[Form]) -> str:
            return listed(show(posed.formula(option)) for option in options)

        return filled(
            "convex.v",
            terms=_lines(f"({ATOMS[x.atom.name]}, {forms(x.options)})" for x in self.terms),
            golds=_lines(self._golds()),
            link=_lines(map(forms, softmaxes)),
            scores=_lines(self._scores()),
            costs=_lines(listed(map(rational, row.values())) for row in self.costs),
            options=_lines(reals(term.options) for term in self.terms),
            softmaxes=_lines(map(reals, softmaxes)),
            zero_one=posed.setting.target.exact_match,
        )
