"""Any formula as a loss: one that the claim carries, or a convex one written as a formula."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ..base import Meter, at_most, fields, limits, require
from ..distribution import by_structure
from ..forms import ONE, Form, Key, once_each
from ..formulas.box import Box
from ..formulas.formula import EXP, LOG_SUM_EXP, MAX, SOFTMAX, Algebra, Formula
from ..formulas.reading import IN_CLAIMS, Parser, of_form
from ..link import Link, minus_costs, probability_name
from ..quantifiers import Quantifiers
from ..risk import Term, default_scores
from ..spaces import Space, Structure
from ..targets import Target
from .convex import RELATIONS, TermReader
from .expansion import Expansion
from .loss import CarriedLoss
from .noise import read_channel, read_noise

FORM = "formula"


class Formulation(NamedTuple):
    algebra: Algebra
    gold: Mapping[Structure, Formula]  # the loss for each true structure
    scores: Mapping[Structure, Formula]
    constraints: Sequence[Term]
    partial: Sequence[Formula] = ()  # the loss and the scores are defined where these are


class FormulaLoss(CarriedLoss):
    def __init__(
        self,
        target: Target,
        scored: Space,
        value: object,
        meter: Meter,
        quantifiers: Quantifiers | None = None,
    ) -> None:
        keys, optional = ("name", "form", "shared", "gold"), ("scores", "constraints", "noise")
        self.source = source = fields.record(value, "the loss", keys, optional)
        self.name = fields.text(source["name"], "the name of the loss")
        fields.choice(source["form"], "form", [FORM])
        space, algebra = target.space, Algebra(meter)
        outer = quantifiers.box_in(algebra) if quantifiers else Box(algebra, {})
        read = Parser(algebra, IN_CLAIMS, partial(_unknown, algebra))
        for shared in fields.array(source["shared"], "shared"):
            read.shared.append(read(shared))
        entries = by_structure(space, source["gold"], "gold", meter)
        self.seen = {y: read(entry) for y, entry in entries.items()}  # before any noise
        self.noise = None if quantifiers else read_noise(space, source, meter)
        self.channel = read_channel(space, source, outer)
        gold = dict(self.seen)
        for y, row in self.channel.items():
            gold[y] = algebra.sum([(x * self.seen[s], 1) for s, x in row.items()])
        if "scores" in source:
            entries = by_structure(scored, source["scores"], "scores", meter)
            scores = {z: read(entry) for z, entry in entries.items()}
        else:
            require(scored is space, "the outputs of the target need scores")
            scores = {z: of_form(algebra, x) for z, x in default_scores(space).items()}
        listed = fields.array(source.get("constraints", []), "constraints")
        constraints = list(map(TermReader(RELATIONS), listed))
        for _, _, options in constraints:
            plain = all(outer.sides.keys().isdisjoint(option) for option in options)
            require(plain, "a constraint cannot hold a parameter")
        self.formulation = Formulation(algebra, gold, scores, constraints, list(read.partial))


def _unknown(algebra: Algebra, name: str) -> Formula:
    at_most(len(name), limits.MAX_UNKNOWN, "characters in the name of an unknown")
    return algebra.unknown(name)


def formulated(loss: Expansion, meter: Meter) -> Formulation:
    require(not loss.inner, "it needs a loss without inner unknowns")
    algebra = Algebra(meter)

    @once_each
    def formula(form: Form) -> Formula:
        return of_form(algebra, form)

    terms = [_atom(algebra, x.atom.name, list(map(formula, x.options))) for x in loss.terms]
    gold = {
        y: formula(rest) + algebra.sum([(terms[k], alpha) for k, alpha in weights.items()])
        for y, (weights, rest) in loss.gold.items()
    }
    scores = {z: formula(score) for z, score in loss.scores.items()}
    return Formulation(algebra, gold, scores, loss.constraints)


def _atom(algebra: Algebra, name: str, options: list[Formula]) -> Formula:
    top = partial(algebra.apply, MAX)
    meanings = {
        "log-sum-exp": lambda: algebra.apply(LOG_SUM_EXP, *options),
        "max": lambda: top(*options),
        "exp": lambda: algebra.apply(EXP, top(*options)),
        "square": lambda: options[0] ** 2,
        "squared-hinge": lambda: top(algebra.zero, *options) ** 2,
    }
    return meanings[fields.choice(name, "atom", meanings)]()


def by_least_risk(loss: Formulation, target: Target, meter: Meter) -> Formulation:
    """An output scores minus its expected cost, under the softmax of the structures' scores."""
    return _scored(loss, [list(loss.scores.values())], minus_costs(loss.scores, target, meter))


def by_link(loss: Formulation, link: Link) -> Formulation:
    softmaxes = [[of_form(loss.algebra, x) for x in options] for options in link.softmaxes]
    return _scored(loss, softmaxes, link.scores)


def _scored(
    loss: Formulation, softmaxes: Sequence[Sequence[Formula]], scores: Mapping[Structure, Form]
) -> Formulation:
    algebra = loss.algebra
    values: dict[Key, Formula] = {ONE: algebra.one}
    for i, options in enumerate(softmaxes):
        pool = algebra.apply(LOG_SUM_EXP, *options)
        for j, option in enumerate(options):
            values[probability_name(i, j)] = algebra.apply(SOFTMAX, option, pool)
    sums = {z: algebra.sum([(values[q], x) for q, x in form.items()]) for z, form in scores.items()}
    return loss._replace(scores=sums)
