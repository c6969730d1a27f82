"""A built-in loss is one formula in the gold y and a rival z, for spaces of any size."""

from collections.abc import Iterator, Sequence
from enum import Enum
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from ..atoms import Atom
from ..base import Meter, Rational, at_most, limits, require
from ..distribution import Distribution
from ..forms import ONE, Form, linear
from ..risk import Block, Risk, Term, default_scores
from ..spaces import Structure
from ..targets import Target
from .expansion import Expansion, Gold
from .loss import Loss


class Option(NamedTuple):
    """rival · ⟨w, z⟩ + gold · ⟨w, y⟩ + cost · c(y, z) + constant."""

    rival: int = 0
    gold: int = 0
    cost: int = 0
    constant: int = 0


RIVAL = Option(rival=1)


class Shape(Enum):
    """What z ranges over, and where. F_z has the options for every z."""

    POOLED = "F_z(options) + gold · ⟨w, y⟩"
    SUMMED = "Σ_z F(options) + gold · ⟨w, y⟩"
    RIVALS = "Σ_{z ≠ y} (F(options) + gold · ⟨w, y⟩)"
    SLOTS = "Σ_i F_v(w_iv) + gold · ⟨w, y⟩"  # it takes no options


class Schema(NamedTuple):
    shape: Shape
    atom: Atom  # F
    options: Sequence[Option] = ()
    gold: int = -1
    own: Sequence[tuple[int, int]] = ()  # one more term, with the options a · ⟨w, y⟩ + b

    @property
    def mutual(self) -> bool:
        """Whether y and z have one term, whichever of them is the gold."""
        swapped = [Option(gold, rival, 0, constant) for rival, gold, _, constant in self.options]
        return self.shape is Shape.RIVALS and sorted(swapped) == sorted(self.options)

    def pairings(self, block: Block) -> Iterator[tuple[Rational, Structure, Sequence[Structure]]]:
        """Each term's weight, its y, and the z whose options it holds."""
        p, structures, mutual = block.p, block.structures, self.mutual
        golds: dict[Structure, Rational] = {y: p[y] for y in p.counts}
        if self.shape is not Shape.RIVALS and not any(x.gold or x.cost for x in self.options):
            golds = {structures[0]: 1}  # all golds have the same terms
        shared = len(golds) * (len(golds) - 1) // 2 if mutual else 0
        pairs = len(golds) * (len(structures) - mutual) - shared
        at_most(pairs * len(self.options), limits.MAX_OPTIONS, "options in the risk")
        for y, weight in golds.items():
            if self.shape is Shape.POOLED:
                yield weight, y, structures
                continue
            for z in structures:
                if mutual and z in golds:
                    if z > y:
                        yield weight + golds[z], y, [z]
                elif z != y or self.shape is Shape.SUMMED:
                    yield weight, y, [z]


class BuiltIn(Loss):
    """A subclass gives `formula`."""

    formula: Schema
    expands = True

    def __init__(self) -> None:
        self.atoms = {self.formula.atom}

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        formula, p = self.formula, block.p
        times = formula.gold * (len(block.structures) - 1 if formula.shape is Shape.RIVALS else 1)
        slots = zip(block.parts, p.part_counts, strict=True)
        counts: Form = {names[value]: n for names, seen in slots for value, n in seen.items()}
        rest = linear([(Fraction(times, p.total), counts)], meter)
        terms = list(self._terms(block, target, meter))
        sizes = {len(term.options) for term in terms}
        fit = sizes <= {1} if formula.atom.signed else 0 not in sizes
        require(fit, "a term needs an option, and a signed atom takes just one")
        return Risk(terms, rest, block.scores)

    def _terms(self, block: Block, target: Target, meter: Meter) -> Iterator[Term]:
        (shape, atom, options, _, own), scores = self.formula, block.scores

        @cache
        def costs(y: Structure) -> dict[Structure, Rational]:
            require(target.outputs is block.space, "the loss needs a cost for each structure")
            (row,) = target.costs([y], meter)
            return dict(zip(block.space.structures, row.values(), strict=True))

        @cache  # equal options are one object, so rules work on each once
        def form(option: Option, y: Structure, z: Structure, constant: Rational) -> Form:
            multiples = (option.rival, z), (option.gold, y)
            total = meter.combine([(x, scores[each].items()) for x, each in multiples if x])
            return {**total, ONE: constant} if constant else total

        def written(option: Option, y: Structure, z: Structure) -> Form:
            if option == RIVAL:
                return scores[z]
            rival, gold, cost, constant = option
            offset = constant + cost * costs(y)[z] if cost else constant
            return form(option, y if gold else (), z if rival else (), offset)

        if shape is Shape.SLOTS:  # a value that no structure has is dropped by every optimum
            yield from (Term(1, atom, [{x: 1} for x in names.values()]) for names in block.parts)
        else:
            for weight, y, rivals in self.formula.pairings(block):
                yield Term(weight, atom, [written(x, y, z) for z in rivals for x in options])
        for y in block.p.counts if own else ():
            yield Term(block.p[y], atom, [written(Option(0, a, 0, b), y, y) for a, b in own])

    def expansion(self, target: Target, meter: Meter) -> Expansion:
        """From the risk at each point mass. Terms that are written alike become one."""
        numbers: dict[object, int] = {}
        terms: list[Term] = []
        gold: dict[Structure, Gold] = {}
        for y in target.space.structures:
            risk = self.risk(Block.whole(target.space, Distribution({y: 1})), target, meter)
            weights: dict[int, Rational] = {}
            for weight, atom, options in risk.terms:
                k = numbers.setdefault(tuple([frozenset(x.items()) for x in options]), len(terms))
                if k == len(terms):
                    terms.append(Term(1, atom, options))
                weights[k] = weights.get(k, 0) + weight
            gold[y] = weights, risk.rest
        return Expansion(terms, [], gold, default_scores(target.space))
