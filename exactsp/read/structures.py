"""Spaces, structures and tables of weights as people write them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from numbers import Integral

from exactsp import families
from exactsp.families import family
from exactsp.families.classes import with_originals, word_for
from exactsp.kernel.base import InputError, Meter, at_most, fields, quote, require
from exactsp.kernel.base.limits import MAX_SIZE, MAX_STRUCTURES
from exactsp.kernel.distribution import Distribution, read_distribution
from exactsp.kernel.spaces import SPACES, Space, Structure, read_space
from exactsp.kernel.targets import CostTable
from exactsp.model.entries import OpenTable, cost_table, read_entry
from exactsp.model.expression import Expression
from exactsp.model.floats import Reading, as_single, row_error
from exactsp.model.graph import Sum
from exactsp.model.names import name_of, plain
from exactsp.model.numbers import REACH, exact, rational, read_number, read_weight
from exactsp.model.parameters import Parameters
from exactsp.model.rounding import as_written
from exactsp.notation import brief, write, write_space
from exactsp.read.series import as_dict
from exactsp.read.sizes import ONE_SIZE, names_many
from exactsp.read.slots import Predicate, assignments, originals, read_domains, require_within


def _text(written: object) -> str:
    is_text = isinstance(written, str | Integral) and not isinstance(written, bool)
    return plain(fields.text(str(written) if is_text else written, "a structure"))


def spelling(space: str, written: object) -> str:
    """The canonical spelling of a structure, given as text or as a sequence of values."""
    own = family(space)
    if isinstance(written, tuple | list):
        written = own.flatten(written)
    return own.canonical(_text(written))


def _names(value: object, what: str) -> list[object]:
    if isinstance(value, str):
        return list(value.split(",") if "," in value else value.split())
    if not isinstance(value, Sequence):
        raise InputError(f"{what} must be a list")
    return list(value)


def make_space(
    name: object,
    size: object = None,
    labels: object = None,
    structures: object = None,
    seen: Iterable[object] = (),
) -> Space:
    """A space. What is not given is read off the structures `seen`."""
    kind = name_of(name, "space", SPACES)
    keys: fields.Json = {"space": kind}
    spelled = [spelling(kind, y) for y in seen]
    if structures is not None:
        require(not isinstance(structures, str), "structures must be a list")
        keys["structures"] = [spelling(kind, y) for y in _names(structures, "structures")]
        spelled = keys["structures"] + spelled
    given = None
    if size is not None:
        require(not names_many(size), ONE_SIZE)
        number = exact(size, "size")
        whole = int(number) if number.denominator == 1 else None
        given = fields.index(whole, "size", 1, MAX_SIZE + 1)
    names = None if labels is None else [_label(x) for x in _names(labels, "labels")]
    given, names = family(kind).infer(spelled, given, names)
    require(given, f"{kind} needs a size")
    return read_space(keys | {"size": given} | ({} if names is None else {"labels": names}))


def make_slotted(
    name: object,
    size: object,
    labels: object,
    structures: object,
    slots: object,
    where: Predicate | None = None,
) -> Space:
    """An explicit space. `slots` gives the values of each slot by name, or only lists the names."""
    kind = name_of(name, "space", SPACES)
    require(kind == "explicit", f"{kind} takes no slots; they are for the space explicit")
    require(where is None or structures is None, "give where or structures, not both")
    domains = read_domains(slots) if isinstance(slots, Mapping) else {}
    known = originals(domains)
    names = [word_for(x) for x in domains or _names(slots, "slots")]
    if structures is None:
        require(domains, "slots needs the values of each slot, unless structures lists the space")
        structures = assignments(domains, where)
    keys = write_space(make_space(kind, size, labels, structures))
    if keys["size"] != len(names):
        raise InputError(f"slots has {len(names)} names, but a structure has {keys['size']} values")
    space = read_space(keys | {"slots": names})
    require_within(domains, keys["structures"])
    return with_originals(space, known) if domains else space


def output_names(outputs: object) -> list[str]:
    """The outputs of a target, as a claim spells them."""
    names = [_label(z) for z in _names(outputs, "outputs")]
    require(names, "outputs is empty; list what may be predicted")
    at_most(len(names), MAX_SIZE, "outputs")
    require(all(names), "an output is empty")
    for name, count in Counter(names).items():
        require(count == 1, f"the output {quote(name)} is listed twice")
    return names


def _label(written: object) -> str:
    return _text(" ".join(map(str, written)) if isinstance(written, tuple | list) else written)


def structure(space: Space, written: object) -> Structure:
    return space.parse(spelling(space.name, written))


def entries(space: Space, table: object, what: str) -> dict[str, object]:
    """A table with canonical spellings for keys."""
    table = as_dict(table, what)
    if not isinstance(table, Mapping):
        raise InputError(f"{what} must be a table from structures to values")
    at_most(len(table), MAX_STRUCTURES, f"structures in {what}")
    written: dict[str, object] = {}
    for key in table:
        spelled = spelling(space.name, key)
        if spelled in written:
            raise InputError(
                f"{what} gives one structure twice, as {quote(str(written[spelled]))} "
                f"and {quote(str(key))}; keep one entry"
            )
        written[spelled] = key
    return {spelled: table[key] for spelled, key in written.items()}


def _sums_to_one(row: Collection[Reading], meter: Meter) -> bool:
    return abs(meter.total([x.value for x in row]) - 1) <= row_error(row)


def make_distribution(space: Space, table: object, *, counts: bool) -> Distribution:
    """Whoever gives a verdict on it must make it again in each trial."""
    what, each = ("counts", "count") if counts else ("the distribution", "probability")
    weights = {}
    for y, value in entries(space, table, what).items():
        weights[y] = read_weight(value, f"the {each} of {quote(y)}", count=counts)
    meter = Meter()
    total = meter.total([weight.value for weight in weights.values()])
    require(total, f"{what} must give some structure a positive weight")
    if not counts and not _sums_to_one(weights.values(), meter):
        singles = {y: x for y, weight in weights.items() if (x := as_single(weight))}
        if len(singles) == len(weights) and _sums_to_one(singles.values(), meter):
            weights = singles
    if not counts and not _sums_to_one(weights.values(), meter):
        decimal = f" ({float(total):.6g})" if 1e-9 < abs(total - 1) < 1e9 else ""
        raise InputError(
            f"the probabilities sum to {brief(total)}{decimal}, not 1; "
            "correct them, or have them normalised: [counts] in a file, space(...).counts in Python"
        )
    with as_written():
        numerators, _ = meter.integers([rational(weight, REACH) for weight in weights.values()])
    whole = sum(numerators)
    exacts = {y: write(Fraction(x, whole)) for y, x in zip(weights, numerators, strict=True)}
    return read_distribution(space, exacts, meter)


def _cost(value: object, truth: str, prediction: str, parameters: Parameters) -> str | Sum:
    what = f"the cost of {quote(prediction)} for {quote(truth)}"
    if isinstance(value, Expression):
        value = read_entry(value, parameters, what, signed=False)
        if isinstance(value, Sum):
            return value
    cost = rational(read_number(value, what, count=True))
    require(cost >= 0, f"{what} is negative; use 0 or more")
    return write(cost)


def make_costs(
    space: Space,
    table: object,
    outputs: object = None,
    label: object = None,
    parameters: Parameters | None = None,
) -> CostTable | OpenTable:
    """With `outputs`, a column for each of them; otherwise the diagonal may be left out."""
    names = None if outputs is None else output_names(outputs)
    columns, parameters = space, parameters or Parameters()
    if names is not None:
        columns = read_space({"space": "multiclass", "size": len(names), "labels": names})
    rows = {
        truth: {
            z: _cost(x, truth, z, parameters)
            for z, x in entries(columns, row, f"the cost for {quote(truth)}").items()
        }
        for truth, row in entries(space, table, "cost").items()
    }
    truths = dict.fromkeys(map(space.spell, families.structures(space)))
    known = truths if names is None else dict.fromkeys(names)
    place = "in the space" if names is None else "among the outputs"
    for truth, row in rows.items():
        require(truth in truths, f"cost names {quote(truth)}, which is not in the space")
        for z in row:
            require(z in known, f"cost names {quote(z)}, which is not {place}")
    for truth in truths:
        for z in known:
            if z not in rows.get(truth, ()) and (names is not None or z != truth):
                raise InputError(
                    f"cost lacks the cost of predicting {quote(z)} "
                    f"when the truth is {quote(truth)}; give every pair"
                )
    return cost_table(space, rows, names, label)


def named_in(cost: object) -> list[object]:
    """The structures that a cost table mentions."""
    rows = cost.items() if isinstance(cost, Mapping) else ()
    return [y for truth, row in rows for y in (truth, *(row if isinstance(row, Mapping) else ()))]
