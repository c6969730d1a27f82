"""A link on probabilities: the score of each output is affine in some softmaxes.

The softmax of a log-sum-exp term is its slope, so such scores are affine in a loss's slopes.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from .atoms import LOG_SUM_EXP
from .base import InputError, Meter, at_most, fields, limits, require
from .distribution import by_structure
from .forms import ONE, Form, frozen, read_form
from .risk import Term
from .spaces import Space, Structure
from .symmetry import centred, unordered
from .targets import Target

Place = tuple[int, int]  # a term, and one of its options


def probability_name(softmax: int, option: int) -> str:
    return f"q{softmax}.{option}"


class Link(NamedTuple):
    softmaxes: Sequence[Sequence[Form]]  # the options of each, which are forms in the unknowns
    scores: Mapping[Structure, Form]  # forms in the probabilities, without logarithms

    def places(self, terms: Sequence[Term], meter: Meter) -> dict[str, Place]:
        """For each probability, an option of a log-sum-exp that has it at every point."""
        places: dict[str, Place] = {}
        for i, options in enumerate(self.softmaxes):
            k, columns = _find(centred(options, meter)[0], terms, meter)
            places |= {probability_name(i, j): (k, column) for j, column in enumerate(columns)}
        return places


def _find(options: Sequence[Form], terms: Sequence[Term], meter: Meter) -> tuple[int, list[int]]:
    """The first term with these options, up to their order and a shift, and where it has each."""
    wanted = unordered(options)
    meter.charge(sums=len(terms))
    for k, (_, atom, listed) in enumerate(terms):
        if atom is LOG_SUM_EXP and len(listed) == len(options):
            meter.charge(sum(map(len, listed)) + len(listed))
            if unordered(own := centred(listed, meter)[0]) == wanted:
                columns = {frozen(option): j for j, option in enumerate(own)}
                return k, [columns[frozen(option)] for option in options]
    raise InputError("the prediction reads a softmax that is no log-sum-exp of the loss")


def minus_costs(
    truths: Collection[Structure], target: Target, meter: Meter
) -> dict[Structure, Form]:
    """Minus the expected cost of each output, if softmax 0 is a distribution on these truths."""
    rows = {probability_name(0, j): row for j, row in enumerate(target.costs(truths, meter))}
    outputs = enumerate(target.outputs.structures)
    return {z: {q: -row[i] for q, row in rows.items() if row[i]} for i, z in outputs}


def read_link(outputs: Space, value: object, meter: Meter) -> Link:
    given = fields.record(value, "the link", Link._fields)
    rows = [fields.array(row, "options") for row in fields.array(given["softmaxes"], "softmaxes")]
    require(all(rows), "a softmax needs an option")
    at_most(sum(map(len, rows)), limits.MAX_OPTIONS, "options in the link")
    known = {ONE, *(probability_name(i, j) for i, row in enumerate(rows) for j in range(len(row)))}
    entries = by_structure(outputs, given["scores"], "scores", meter)
    scores = {z: read_form(score, "a score") for z, score in entries.items()}
    plain = all(score.keys() <= known for score in scores.values())
    require(plain, "a score of a link holds only probabilities and a rational offset")
    return Link([[read_form(x, "an option") for x in row] for row in rows], scores)
