"""A loss of your own, as a claim carries it: whole, or for a long sentence slot by slot."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from exactsp import families
from exactsp.kernel.base import InputError, Json, Meter, Rational, at_most, limits, quote, require
from exactsp.kernel.losses import ConvexLoss, FormulaLoss, TokenLoss, convex, general, tokenwise
from exactsp.kernel.ray import require_softmaxes
from exactsp.kernel.spaces import Part, Space, Structure
from exactsp.kernel.spaces.chains import Multilabel
from exactsp.kernel.spaces.factored import Factored
from exactsp.model import calls, rewrite
from exactsp.model.general import Builder
from exactsp.model.graph import (
    FREE,
    LOG_OF,
    LOG_SUM_EXP,
    PARAMETER,
    BadPart,
    Node,
    Sum,
    Symbol,
    symbols_of,
    total,
    under_log,
)
from exactsp.model.link import Linked, linked
from exactsp.model.loss import Loss
from exactsp.model.noise import Channel, channel, write_channel
from exactsp.model.parameters import Parameters
from exactsp.model.reader import Reader
from exactsp.model.scores import MAX_STRUCTURES, Labelling, Outputs, Unknowns
from exactsp.model.undefined import require_defined
from exactsp.model.values import has_look_alike
from exactsp.model.writing import Writer
from exactsp.notation import write, write_parts

T = TypeVar("T")


def whole(
    own: Loss, outputs: Outputs, parameters: Parameters, predicts: bool
) -> ConvexLoss | FormulaLoss:
    """If the model `predicts`, the loss must train each score that the prediction reads."""
    space = outputs.target.space
    at_most(families.count(space), MAX_STRUCTURES, "structures for a loss of your own")
    scored = outputs.target.outputs if outputs.keys else space
    if outputs.keys and own.score is None:
        first = scored.spell(scored.structures[0])
        raise InputError(
            f"the output {quote(first)} has no score: the target has outputs of its own, so the "
            f"loss {own.name} needs exactsp.loss(..., score=g), where g(w, z) scores output z"
        )
    source = _source(own, outputs, parameters, predicts)
    if source["form"] == general.FORM:
        quantifiers = parameters.quantifiers(space.size) if parameters.left else None
        return FormulaLoss(outputs.target, scored, source, Meter(), quantifiers)
    carried = ConvexLoss(outputs.target, scored, source, Meter())
    if carried.by_loss:
        with calls.naming(f"the loss {own.name} cannot predict by least-loss"):
            require_softmaxes(carried.whole.terms)
    return carried


class _Lowered(NamedTuple):
    """A loss in one of the claim's forms."""

    source: Json
    read: set[Symbol]  # by the loss and the constraints
    unread: set[Symbol]  # these tell outputs apart, though nothing trains them
    scores: Json | None  # None for the default


class _Open(Exception):
    """The question has a parameter, and only a formula can carry it."""


def _source(own: Loss, outputs: Outputs, parameters: Parameters, predicts: bool) -> Json:
    space, any_cost = outputs.target.space, outputs.target.stands_for_all
    reader = Reader(own, Unknowns(space, outputs), parameters)
    keys = Unknowns(space, outputs, as_keys=True)
    by_loss = own.predicts == convex.LEAST_LOSS
    with reader.naming():
        constraints, scores = reader.constraints(), reader.scores(outputs)
        noise = channel(own.noise, reader.unknowns, keys, parameters) if own.noise else None
        try:
            lowered = _convex(reader, scores, symbols_of(x for _, x in constraints), noise)
        except BadPart as error:
            if by_loss:
                raise BadPart(error.node, f"{error}, and least-loss needs a convex loss") from None
            lowered = _formula(reader, scores, constraints)
        except _Open:
            require(not by_loss, "least-loss takes no parameter or open cost; write numbers")
            lowered = _formula(reader, scores, constraints)
        spanning = keys.spanning()
        golds = [keys.truth(space.structures[0])] if any_cost else spanning
        reader.probe(keys, golds, outputs.as_keys if outputs.keys else spanning)
    if predicts and lowered.unread:
        raise InputError(
            f"the loss {own.name} does not depend on {reader.unknowns.spell(min(lowered.unread))}, "
            "but the prediction does; use it in the loss, or say what the model predicts by "
            "exactsp.loss(..., score=g), where g(w, z) scores the output z"
        )
    source: Json = {"name": own.name, **lowered.source}
    if by_loss:
        require(
            not constraints and all(kind != FREE for kind, _ in lowered.read),
            f"the loss {own.name} cannot predict by least-loss: it has w.free or subject_to",
        )
        source["predicts"] = own.predicts
    if lowered.scores:
        source["scores"] = lowered.scores
    if own.subject_to:
        source["constraints"] = [_term(space, relation, [x]) for relation, x in constraints]
    if noise:
        source["noise"] = write_channel(space, noise)
    return source


def _zeros(space: Space, read: Collection[Symbol]) -> set[Symbol]:
    """On bits, a loss may read only the score of 1. That of 0 is then 0, as for a sigmoid."""
    bits = range(space.slots) if isinstance(space, Multilabel) else ()
    return {(slot, 0) for slot in bits if (slot, 1) in read and (slot, 0) not in read}


def _convex(
    reader: Reader, graphs: dict[str, Sum], constrained: set[Symbol], noise: Channel | None
) -> _Lowered:
    """Or `BadPart`, unless the loss is a sum of convex atoms and the scores are affine.

    They may be so in softmaxes, and are then its link.
    """
    own, space = reader.own, reader.space
    atoms, gold, read = _gold(space, _convex_sums(reader, noise))
    terms = [_term(space, atom.operation, atom.arguments) for atom in atoms]
    read |= constrained | symbols_of(x for atom in atoms for x in atom.arguments)
    source = {"form": convex.FORM, "terms": terms, "gold": gold}
    try:
        scores = {z: rewrite.affine(x) for z, x in graphs.items()}
    except BadPart:
        build = Builder(partial(_name, space))
        build.zeros = _zeros(space, read)
        if (link := linked(build, graphs)) is None:
            raise
        return _with_link(space, source, read, link)
    telling = _telling([x.scores for x in scores.values()])
    unread = {symbol for symbol in telling - read if symbol[0] != LOG_OF}
    if own.predicts == convex.LEAST_LOSS:
        unread = set()
    zeros = unread & _zeros(space, read)
    written = None
    if own.score or zeros:
        written = {z: _written(space, x, zeros) for z, x in scores.items()}
    return _Lowered(source, read, unread - zeros, written)


def _with_link(space: Space, source: Json, read: set[Symbol], link: Linked) -> _Lowered:
    written = {
        "softmaxes": [[_written(space, x) for x in options] for options in link.softmaxes],
        "scores": {z: _written(space, x) for z, x in link.scores.items()},
    }
    used = symbols_of(x for options in link.softmaxes for x in options)
    unread = {symbol for symbol in used - read if symbol[0] != LOG_OF}
    return _Lowered(source | {"link": written}, read, unread, None)


def _formula(
    reader: Reader, graphs: dict[str, Sum], constraints: list[tuple[str, Sum]]
) -> _Lowered:
    space, build = reader.space, Builder(partial(_name, reader.space))
    gold = {space.spell(y): build(x) for y, x in reader.graphs()}
    lefts = [(relation, build(x)) for relation, x in constraints]
    read = {build.symbols[name] for x in gold.values() for name in x.unknowns}
    read |= symbols_of(x for _, x in constraints)
    build.zeros = _zeros(space, read)
    scores = {z: build(x) for z, x in graphs.items()}
    telling = _telling([x.terms.items() for x in scores.values()])
    unread = {build.symbols[name] for x in telling for name in x.unknowns} - read
    unread = {symbol for symbol in unread if symbol[0] != PARAMETER}
    require_defined(build, reader.unknowns.spell, lefts)
    listed = scores if reader.own.score or build.zeros else {}
    writer = Writer([*gold.values(), *listed.values()])
    source: Json = {"form": general.FORM, "shared": writer.shared}
    source["gold"] = {y: writer(x) for y, x in gold.items()}
    written = {z: writer(x) for z, x in listed.items()}
    for x in build.partial:
        writer.keep(x)
    return _Lowered(source, read, unread, written or None)


def _closed_graphs(reader: Reader) -> Iterator[Sum]:
    goal = reader.unknowns.goal
    for _, x in reader.graphs():
        if reader.parameters.left or (goal and goal.target.stands_for_all):
            raise _Open
        yield x


def _convex_sums(reader: Reader, noise: Channel | None) -> Iterable[Sum]:
    """The loss for each structure. With noise, only the means of these need be convex."""
    if noise is None:
        return map(rewrite.convex, _closed_graphs(reader))
    sums = [rewrite.atoms(x) for x in _closed_graphs(reader)]
    if any(n < 0 for x in sums for _, n in x.nodes):
        sums = rewrite.alike(sums)
        seen = dict(zip(reader.space.structures, sums, strict=True))
        for row in noise.values():
            weighted = [(n, seen[y]) for y, n in row.items() if not isinstance(n, Sum)]
            rewrite.require_positive(total(weighted))
    return sums


def _gold(space: Space, sums: Iterable[Sum]) -> tuple[list[Node], Json, set[Symbol]]:
    """The atoms, the loss for each structure, and the symbols that stand outside the atoms."""
    numbers: dict[Node, int] = {}
    gold, options, outside = {}, 0, set()
    for y, (scores, constant, nodes) in zip(space.structures, sums, strict=True):
        weighted = list(nodes)
        for symbol, n in scores:
            outside.add(symbol)
            if symbol[0] == LOG_OF:  # one that stands alone is a log-sum-exp of one option
                option = Sum(((symbol, 1 if n > 0 else -1),))
                weighted.append((Node(LOG_SUM_EXP, [option]), max(n, -n)))
        terms = []
        for atom, weight in weighted:
            known = len(numbers)
            terms.append([numbers.setdefault(atom, known), write(weight)])
            options += len(atom.arguments) if len(numbers) > known else 0
        at_most(options, limits.MAX_OPTIONS, "options")
        linear = _named(space, [(symbol, -n) for symbol, n in scores])
        gold[space.spell(y)] = {"terms": terms, "linear": linear, "constant": write(constant)}
    return list(numbers), gold, outside


def _telling(scores: Sequence[Iterable[tuple[T, Rational]]]) -> set[T]:
    """The terms that tell outputs apart."""
    holders = Counter(pair for score in scores for pair in score)
    return {term for (term, _), n in holders.items() if n < len(scores)}


def _term(space: Space, atom: str, options: Iterable[Sum]) -> Json:
    return {"atom": atom, "options": [_written(space, x) for x in options]}


def _named(space: Space, scores: Iterable[tuple[Symbol, Rational]]) -> dict[str, str]:
    """The coefficients of the unknowns."""
    return {_name(space, symbol): write(n) for symbol, n in scores if symbol[0] != LOG_OF}


def _name(space: Space, symbol: Symbol) -> str:
    return str(symbol[1]) if symbol[0] == FREE else space.part_name(symbol)


def _written(space: Space, x: Sum, zeros: Collection[Symbol] = ()) -> Json:
    written: Json = {"scores": _named(space, [pair for pair in x.scores if pair[0] not in zeros])}
    if x.constant:
        written["offset"] = write(x.constant)
    if logs := [(symbol, n) for symbol, n in x.scores if symbol[0] == LOG_OF]:
        factor, root = under_log(logs)
        written["factor"] = write(factor)
        if root > 1:
            written["root"] = write(root)
    return written


class _ListsAll(BaseException):
    """No `Exception`, so that it passes through the user's code and `calls` as it is."""


class _Unlisted(Unknowns):
    lists_all = False

    @property
    def structures(self) -> list[Labelling]:
        raise _ListsAll


def token_wise(own: Loss, outputs: Outputs, golds: Iterable[Structure]) -> TokenLoss | None:
    """The loss for these gold structures, if for each it is a cross-entropy for each slot."""
    space = outputs.target.space
    plain = not (own.score or own.subject_to or own.noise) and own.predicts == convex.HIGHEST_SCORE
    if not plain or not isinstance(space, Factored):
        return None
    reader, gold, golds = Reader(own, _Unlisted(space, outputs), Parameters()), {}, list(golds)
    has_optimum = False  # one that gives some structure a positive probability
    values = list(space.all_values(Meter()))
    with reader.naming():
        for y in golds:
            try:
                x = rewrite.convex(reader.graph(y))
            except (_ListsAll, BadPart):
                return None
            if (targets := _targets(x, values)) is None:
                return None
            has_optimum = has_optimum or all(part in targets for part in enumerate(y))
            entry = {"targets": write_parts(space, targets), "constant": write(x.constant)}
            gold[space.spell(y)] = entry
        keys = _Unlisted(space, outputs, as_keys=True)
        if has_look_alike((last := keys.assignment(golds[-1]))[keys.slots[0]]):
            with suppress(_ListsAll):
                reader.probe(keys, [last], ())
    source = {"name": own.name, "form": tokenwise.FORM, "gold": gold}
    return TokenLoss(space, source, Meter()) if has_optimum else None


def _targets(x: Sum, values: list[Sequence[int]]) -> dict[Part, Rational] | None:
    """Each slot must have one normaliser over all its values, weighted as its targets sum."""
    balance: list[Rational] = [0] * len(values)
    for atom, weight in x.nodes:
        first = atom.arguments[0].scores
        slot = first[0][0][0] if first else -1
        if atom.operation != LOG_SUM_EXP or slot < 0:
            return None
        if atom.arguments != tuple([((((slot, v), 1),), 0, ()) for v in values[slot]]):
            return None
        balance[slot] += weight
    for (slot, _), n in x.scores:
        if slot < 0 or n > 0:
            return None
        balance[slot] += n
    if any(balance):
        return None
    # With one value the cross-entropy is 0 whatever its weight, and so has left no trace.
    forced = {(slot, some[0]): 1 for slot, some in enumerate(values) if len(some) == 1}
    return {part: -n for part, n in x.scores} | forced
