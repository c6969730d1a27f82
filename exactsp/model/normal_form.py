"""A loss of your own, as a claim carries it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from fractions import Fraction
from math import lcm

from exactsp import families, progress
from exactsp.kernel.atoms import LOG_SUM_EXP, MAXIMUM
from exactsp.kernel.base import InputError, Json, Rational, at_most, limits, quote, require
from exactsp.kernel.losses import convex
from exactsp.kernel.spaces import Space
from exactsp.kernel.spaces.chains import Multilabel
from exactsp.model import calls
from exactsp.model.expression import FREE, LOG, Affine, Atom, Sum, Symbol
from exactsp.model.loss import MAX_STRUCTURES, Loss, LossFunction
from exactsp.model.scores import Outputs, Scores, Unknowns, spelled_free
from exactsp.model.values import NeverEqual
from exactsp.notation import write

Coefficients = Iterable[tuple[Symbol, Rational]]


def normal_form(own: Loss, space: Space, outputs: Outputs | None, predicts: bool) -> Json:
    """If the model `predicts`, the loss must train each score that the prediction reads."""
    at_most(families.count(space), MAX_STRUCTURES, "structures for a loss of your own")
    if outputs and outputs.keys and own.score is None:
        first = outputs.target.outputs.spell(outputs.target.outputs.structures[0])
        raise InputError(
            f"the output {quote(first)} has no score: the target has outputs of its own, so the "
            f"loss {own.name} needs exactsp.loss(..., score=g), where g(w, z) scores output z"
        )
    with _naming(own):
        atoms, gold, outside = _gold(own, space)
        constraints, scores = _constraints(own, space), _scores(own, space, outputs)
        _probe(own, space, outputs)
    forms = [option for atom in (*atoms, *constraints) for option in atom.options]
    read = outside | {symbol for form in forms for symbol, _ in form.scores}
    unread = set() if own.predicts == "least-loss" else _unread(scores.values(), read)
    # On bits, a loss may read only the score of 1. That of 0 is then 0, as for a sigmoid.
    bits = range(space.slots) if isinstance(space, Multilabel) else ()
    zeros = unread & {(slot, 0) for slot in bits if (slot, 1) in read}
    if predicts and unread - zeros:
        raise _untrained(own, space, min(unread - zeros))
    with _naming(own):
        has_link = own.score or zeros
        has_free = any(symbol[0] == FREE for symbol in outside)
        plain = not (has_free or has_link or own.subject_to)
        require(
            own.predicts != "least-loss" or (plain and _table_form(atoms) == LOG_SUM_EXP.name),
            "least-loss needs log-sum-exps alone, of the parts' scores with integer coefficients",
        )
        terms = [_term(space, atom) for atom in atoms]
        whole: Json = {"name": own.name, "form": convex.FORM, "terms": terms, "gold": gold}
        if own.predicts == "least-loss":
            whole["predicts"] = own.predicts
        if has_link:
            whole["scores"] = {z: _written(space, _without(x, zeros)) for z, x in scores.items()}
        if own.subject_to:
            whole["constraints"] = [_term(space, atom) for atom in constraints]
        return whole


@contextmanager
def _naming(own: Loss) -> Iterator[None]:
    try:
        yield
    except NeverEqual as error:
        raise InputError(f"the loss {own.name}: {error}") from None
    except InputError as error:
        raise InputError(f"the loss {own.name} has no normal form: {error}") from None


def _losses(function: LossFunction, space: Space) -> Iterator[tuple[str, Sum]]:
    """Each gold structure, spelled, with its loss."""
    unknowns = Unknowns(space)
    for done, y in enumerate(space.structures):
        progress.report("calling the loss on each structure", done, len(space.structures))
        spelled = space.spell(y)
        # New arguments for each call, so that what one call does to them cannot reach the next.
        w, gold = Scores(unknowns), unknowns.structures[done].copy()
        yield spelled, calls.expression(f"for {spelled} it", function, w, gold)


def _gold(own: Loss, space: Space) -> tuple[list[Atom], Json, set[Symbol]]:
    """The atoms, the loss for each structure, and the symbols that stand outside the atoms."""
    numbers: dict[Atom, int] = {}
    gold, options, outside = {}, 0, set()
    for y, x in _losses(own, space):
        scores, constant = x.affine()
        weighted = [(atom, x.value(n)) for atom, n in x.atoms]
        # A logarithm that stands alone is a log-sum-exp of one option.
        for symbol, a in scores:
            if symbol[0] == LOG:
                option = Affine(((symbol, 1 if a > 0 else -1),), 0)
                weighted.append((Atom(LOG_SUM_EXP.name, [option]), max(a, -a)))
            outside.add(symbol)
        for atom, weight in weighted:
            if weight < 0:
                raise InputError(
                    f"for {y} the term {weight} * {_described(space, atom)} has a negative weight, "
                    "so it is not convex"
                )
            if atom not in numbers:
                numbers[atom] = len(numbers)
                options += len(atom.options)
        at_most(options, limits.MAX_OPTIONS, "options")
        gold[y] = {
            "terms": [[numbers[atom], write(weight)] for atom, weight in weighted],
            "linear": _named(space, [(symbol, -a) for symbol, a in scores]),
            "constant": write(constant),
        }
    return list(numbers), gold, outside


def _table_form(atoms: list[Atom]) -> str | None:
    """A table has one atom, on small integer multiples of the parts' scores."""
    form = atoms[0].form if atoms else LOG_SUM_EXP.name
    if form not in (LOG_SUM_EXP.name, MAXIMUM.name) or any(atom.form != form for atom in atoms):
        return None
    for atom in atoms:
        for scores, constant in atom.options:
            if constant and form == LOG_SUM_EXP.name:
                return None
            for (slot, _), x in scores:
                if slot < 0 or x.denominator != 1 or max(x, -x) > limits.MAX_COEFFICIENT:
                    return None
    return form


def _scores(own: Loss, space: Space, outputs: Outputs | None) -> dict[str, Affine]:
    """The score of each output, by its spelling."""
    unknowns = Unknowns(space)
    listed, keys = (
        (outputs.target.outputs, outputs.keys)
        if outputs and outputs.keys
        else (space, unknowns.structures)
    )
    scores = {}
    for z, key in zip(listed.structures, keys, strict=True):
        spelled = listed.spell(z)
        where = f"the output {quote(spelled)} has no score: score"
        x = calls.expression(where, own.score or Scores.score, Scores(unknowns), copy(key))
        require(not x.atoms, f"the score of {quote(spelled)} holds an atom, and must be affine")
        scores[spelled] = x.affine()
    return scores


def _constraints(own: Loss, space: Space) -> list[Atom]:
    if own.subject_to is None:
        return []
    found = []
    for condition in calls.conditions(own.subject_to, Scores(Unknowns(space))):
        x = condition.left.expand()
        require(not x.atoms, "a condition must be affine; write abs(x) <= 1 as x <= 1 and x >= -1")
        found.append(Atom(condition.relation, [x.affine()]))
    return found


def _probe(own: Loss, space: Space, outputs: Outputs | None) -> None:
    unknowns = Unknowns(space, as_keys=True)
    for gold in unknowns.spanning():
        calls.probe(own.function, Scores(unknowns), gold)
    if own.score:
        for z in outputs.as_keys if outputs and outputs.keys else unknowns.spanning():
            calls.probe(own.score, Scores(unknowns), copy(z))
    if subject_to := own.subject_to:
        calls.probe(lambda w: list(subject_to(w)), Scores(unknowns))


def _unread(scores: Collection[Affine], read: Collection[Symbol]) -> set[Symbol]:
    """The unknowns that tell outputs apart, though nothing trains them."""
    holders = Counter(pair for score in scores for pair in score.scores)
    telling = {symbol for (symbol, _), n in holders.items() if n < len(scores)}
    return {symbol for symbol in telling if symbol[0] != LOG and symbol not in read}


def _untrained(own: Loss, space: Space, symbol: Symbol) -> InputError:
    slot, value = symbol
    if slot == FREE:
        name = spelled_free(symbol)
    else:
        known = families.family(space)
        key = known.value_keys(space, slot)[space.values(slot).index(value)]
        name = f"w[{known.slot_keys(space)[slot]!r}, {key!r}]"
    return InputError(
        f"the loss {own.name} does not depend on {name}, but the prediction does; "
        "use it in the loss, or say what the model predicts by exactsp.loss(..., score=g), "
        "where g(w, z) scores the output z"
    )


def _without(score: Affine, symbols: Collection[Symbol]) -> Affine:
    return score._replace(scores=tuple(pair for pair in score.scores if pair[0] not in symbols))


def _term(space: Space, atom: Atom) -> Json:
    return {"atom": atom.form, "options": [_written(space, a) for a in atom.options]}


def _named(space: Space, coefficients: Coefficients) -> dict[str, str]:
    """The coefficients of the unknowns."""
    return {
        symbol[1] if symbol[0] == FREE else space.part_name(symbol): write(x)
        for symbol, x in coefficients
        if symbol[0] != LOG
    }


def _written(space: Space, option: Affine) -> Json:
    scores, constant = option
    written: Json = {"scores": _named(space, scores)}
    if constant:
        written["offset"] = write(constant)
    if logs := [(n, x) for (kind, n), x in scores if kind == LOG]:
        root, factor = lcm(*(x.denominator for _, x in logs)), Fraction(1)
        digits = sum(abs(int(x * root)) * n.bit_length() for n, x in logs) // 3
        at_most(digits, limits.MAX_DIGITS, "digits in the argument of a logarithm")
        for n, x in logs:
            factor *= Fraction(n) ** int(x * root)
        written["factor"] = write(factor)
        if root > 1:
            written["root"] = write(root)
    return written


def _described(space: Space, atom: Atom) -> str:
    options = []
    for scores, constant in atom.options[:3]:
        summands = [f"{x} * w[{name}]" for name, x in _named(space, scores).items()]
        options.append(" + ".join([*summands[:3], write(constant)]).removesuffix(" + 0"))
    return f"{atom.form}({', '.join(options)}{', ...' * (len(atom.options) > 3)})"
