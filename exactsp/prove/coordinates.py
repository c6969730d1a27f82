"""The unknowns that boxes and exchange work in: softmaxes where they are free, and reals."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from exactsp.kernel.atoms import ZERO
from exactsp.kernel.base import InputError, Json, Meter, Rational
from exactsp.kernel.claim import Setting
from exactsp.kernel.coordinates import Coordinates
from exactsp.kernel.forms import ONE, Form, Key, minus, unknowns
from exactsp.kernel.formulas.formula import (
    LOG,
    LOG_SUM_EXP,
    MAX,
    SOFTMAX,
    SUM,
    UNKNOWN,
    Formula,
    nodes_in,
)
from exactsp.kernel.losses.general import Formulation
from exactsp.kernel.quantifiers import Quantifiers
from exactsp.notation import write
from exactsp.prove.defined import where_defined


class Chart(NamedTuple):
    keys: Json  # of the evidence: `softmaxes`, `reals` and `defined`
    coordinates: Coordinates


def unmetered() -> Meter:
    """It counts, and never refuses."""
    meter = Meter()
    meter.running = False
    return meter


class _Formulated(Setting):
    """A setting, as far as `Coordinates` reads it."""

    def __init__(self, loss: Formulation, quantifiers: Quantifiers | None) -> None:
        self._loss, self.quantifiers = loss, quantifiers

    def formulation(self, meter: Meter) -> Formulation:
        return self._loss


def chart(
    loss: Formulation,
    softmaxes: Sequence[Sequence[Form]],
    reals: Sequence[Form],
    quantifiers: Quantifiers | None = None,
) -> Chart:
    """Raises `InputError` if these are not independent, or `Undecided`."""
    keys: Json = {
        "softmaxes": [list(map(write_form, options)) for options in softmaxes],
        "reals": list(map(write_form, reals)),
        "defined": {},
    }
    with suppress(InputError):
        return Chart(keys, Coordinates(_Formulated(loss, quantifiers), keys, unmetered()))
    unchecked = Coordinates(_Formulated(loss._replace(partial=()), quantifiers), keys, unmetered())
    keys["defined"] = where_defined(unchecked, list(map(unchecked.image, loss.partial)))
    return Chart(keys, Coordinates(_Formulated(loss, quantifiers), keys, unmetered()))


def propose(setting: Setting) -> Chart:
    """As many of the loss's softmaxes as are free, and reals for what else it reads."""
    loss = setting.formulation(unmetered())
    span = Span(loss)
    softmaxes = [options for options in _pools(loss) if span.add(_differences(options))]
    return chart(loss, softmaxes, [form for form in _forms_read(loss) if span.add([form])])


def unknowns_read(coordinates: Coordinates) -> set[str]:
    """Those on which the loss, a fact or a difference of scores depends."""
    first, *others = coordinates.scores.values()
    read = (*coordinates.gold.values(), *coordinates.facts.values(), *(x - first for x in others))
    return set().union(*(x.unknowns for x in read))


def _pools(loss: Formulation) -> list[list[Form]]:
    """The options of each log-sum-exp in which all are affine. The largest come first."""
    found = []
    for node in _nodes(loss):
        if node.operation == LOG_SUM_EXP and len(node.arguments) > 1:
            options = [form for form in map(form_of, node.arguments) if form is not None]
            if len(options) == len(node.arguments):
                found.append(options)
    return sorted(found, key=lambda options: -len(options))


def form_of(formula: Formula) -> Form | None:
    """A formula of the setting as a form, if it is affine."""
    form: dict[Key, Rational] = {}
    for term, weight in formula.terms.items():
        if term.operation == UNKNOWN or term is formula.algebra.one:
            form[term.name or ONE] = weight
        elif term.operation == LOG and (number := term.arguments[0].number) and number > 0:
            for n, sign in ((number.numerator, 1), (number.denominator, -1)):
                if n != 1:
                    form[n] = form.get(n, 0) + sign * weight
        else:
            return None
    return form


def write_form(form: Form) -> Json:
    written: Json = {"scores": {name: write(form[name]) for name in unknowns(form)}}
    if form.get(ONE):
        written["offset"] = write(form[ONE])
    if logs := {n: x for n, x in form.items() if isinstance(n, int) and n != ONE}:
        powers, root = Meter().integers(list(logs.values()))
        factor = Fraction(1)
        for n, power in zip(logs, powers, strict=True):
            factor *= Fraction(n) ** power
        written |= {"factor": write(factor), "root": write(root)}
    return written


class Span:
    """Independent linear forms, the first of which are the equations of the domain."""

    def __init__(self, loss: Formulation) -> None:
        self._rows: dict[str, dict[str, Rational]] = {}  # each is 1 at its key
        for _, atom, options in loss.constraints:
            if atom is ZERO:
                self.add(options[:1])

    def add(self, forms: Iterable[Form]) -> bool:
        """All of them if they are independent of these and of each other, and otherwise none."""
        rows = dict(self._rows)
        for form in forms:
            left = {name: form[name] for name in unknowns(form)}
            for pivot, row in rows.items():
                if factor := left.get(pivot):
                    left |= {name: left.get(name, 0) - factor * x for name, x in row.items()}
            if not (left := {name: x for name, x in left.items() if x}):
                return False
            pivot = max(left)
            rows[pivot] = {name: Fraction(x, left[pivot]) for name, x in left.items()}
        self._rows = rows
        return True


def _nodes(loss: Formulation) -> list[Formula]:
    roots = (*loss.gold.values(), *loss.scores.values())
    return list(dict.fromkeys(node for root in roots for node in nodes_in(root)))


def _differences(options: Sequence[Form]) -> list[Form]:
    return [minus(option, options[0], Meter()) for option in options[1:]]


def _forms_read(loss: Formulation) -> list[Form]:
    """Linear forms through which the loss and the ranking read the unknowns, the short first."""

    @cache
    def linear(node: Formula) -> Formula:
        """A maximum moves with its first option, as far as the others do."""
        if node.operation in (MAX, LOG_SUM_EXP):
            return linear(node.arguments[0])
        if node.operation == SUM:
            return loss.algebra.like(node, list(map(linear, node.arguments)))
        return node if node.operation == UNKNOWN else loss.algebra.zero

    read: list[Formula] = []
    for node in _nodes(loss):
        if node.operation in (MAX, LOG_SUM_EXP):
            read += [linear(x) - linear(node) for x in node.arguments]
        elif node.operation not in (SUM, SOFTMAX):
            read += map(linear, node.arguments)
    first, *others = map(linear, loss.scores.values())
    read.sort(key=lambda x: len(x.unknowns))
    read += sorted([x - first for x in others], key=lambda x: len(x.unknowns))
    return [{x.name: n for x, n in form.terms.items()} for form in dict.fromkeys(read)]
