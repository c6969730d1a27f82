"""The cases of a proof. The kernel builds them, so none can be left out."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from ...atoms.atom import Lemma, Slopes
from ...base import InputError, Json, Rational, at_most, fields, limits, quote, require
from ...distribution import Distribution
from ...facts import ABOVE, Fact, named, read_implied, read_multiplier
from ...forms import minus, read_form, read_unknowns, unknowns
from ...given import read_form_in_p
from ...risk import Risk
from ...spaces import Structure
from ..convex.duality import Path, floor, read_slopes
from ..rule import Tie
from .lemmas import read_lemma
from .problem import Case, Pair, Problem
from .symmetry import orbits_of, read_symmetries

KEYS = ("point", "floors", "symmetries", "cases")
BITS = 64  # of any logarithm that is bounded


class Leaf(NamedTuple):
    case: Case  # with the conclusions of its lemmas
    lemmas: Mapping[str, tuple[Lemma, Sequence[Mapping[str, Fraction]]]]  # with their reasons
    products: Sequence[tuple[Fraction, str, str]]  # a multiplier, and facts about p and about w
    direction: Mapping[str, Rational]
    trial: Path | None  # in place of a direction


class Exps(NamedTuple):
    share: Fraction  # of their weight, without which each loss still has a floor
    floors: Mapping[Structure, Sequence[Slopes]]
    anchors: Mapping[Structure, Path]  # for some outputs, a point that predicts it
    most: Fraction


class Example(NamedTuple):
    """On it a bound is attained, or fails."""

    problem: Problem
    p: Distribution
    point: Path
    predicted: Structure
    regret: Fraction
    slopes: Sequence[Slopes]


class Cases:
    """Up to symmetry, every way to predict an output that is not in the Bayes set."""

    tie: Tie | None = None  # its rule sets this, and likewise `sharp` and `exps`
    sharp: Example | None = None
    exps: Exps | None = None

    def __init__(self, problem: Problem, evidence: Json) -> None:
        self.problem, meter = problem, problem.meter
        # The domain holds a point, and each structure's loss is bounded below on it.
        self.point = Path({"w": evidence["point"]}, meter)
        self.point.ceiling(Risk(problem.expansion.constraints, {}, {}), BITS)
        listed = fields.array(evidence["floors"], "floors", len(problem.risks))
        self.floors = {}
        for (y, risk), slopes in zip(problem.risks.items(), listed, strict=True):
            self.floors[y] = read_slopes(risk, slopes, meter)
            floor(risk, self.floors[y], meter)

        alternatives = problem.setting.given.alternatives()
        proofs: dict[Pair, list[object]] = {}
        for value in fields.array(evidence["cases"], "cases"):
            given = fields.record(value, "a case", ("predicted", "better", "proofs"))
            spelled = [fields.text(given[key], "an output") for key in ("predicted", "better")]
            z, y = problem.outputs.parse_all(spelled, meter)
            require((z, y) not in proofs, "a case is listed twice")
            proofs[z, y] = fields.array(given["proofs"], "the proofs of a case", len(alternatives))
        self.symmetries = read_symmetries(problem, evidence["symmetries"])
        covered = orbits_of(proofs, [symmetry.outputs for symmetry in self.symmetries])
        for z, y in permutations(problem.outputs.structures, 2):
            if (z, y) not in covered:
                predicted, better = (quote(problem.outputs.spell(x)) for x in (z, y))
                raise InputError(f"no case covers predicting {predicted} when {better} is better")
        self.leaves: list[Leaf] = []
        for pair, nodes in proofs.items():
            for facts, node in zip(alternatives, nodes, strict=True):
                case = problem.case(pair, facts, tie="witness" in evidence)
                self.leaves += _below(problem, case, node, 0)

    def most_of_exps(self, leaf: Leaf) -> Rational:
        """0, if no bound on their sum is known where this output is predicted."""
        return self.exps.most if self.exps and leaf.case.pair[0] in self.exps.anchors else 0


def _below(problem: Problem, case: Case, value: object, depth: int) -> Iterator[Leaf]:
    node = fields.table(value, "a proof")
    if "split" not in node:
        yield _leaf(problem, case, node)
        return
    at_most(depth + 1, limits.MAX_DEPTH, "nested splits")
    fields.record(node, "a split", ("split", "on", "form", "positive", "otherwise"))
    name = fields.text(node["split"], "the name of a split")
    on_p = fields.choice(node["on"], "side of a split", ("p", "w")) == "p"
    if on_p:
        form = read_form_in_p(problem.space, node["form"], problem.meter)
    else:
        form = read_form(node["form"], "a split")
        settled = all(x in problem.unknowns or x in problem.tops for x in unknowns(form))
        require(settled, "a split may speak of unknowns and of tops that exist, and not of slopes")
    sides = {"positive": Fact(form, ABOVE), "otherwise": Fact(minus({}, form, problem.meter))}
    for key, fact in sides.items():
        narrower = case.extended({name: fact}, {}) if on_p else case.extended({}, {name: fact})
        yield from _below(problem, narrower, node[key], depth + 1)


def _leaf(problem: Problem, case: Case, node: Json) -> Leaf:
    way = "trial" if "trial" in node else "direction"
    fields.record(node, "a leaf", (way, "lemmas", "products"))
    lemmas, about_p, about_w = {}, {}, {}
    for name, listed in fields.table(node["lemmas"], "lemmas").items():
        given = fields.table(listed, "a lemma")
        lemma = read_lemma(problem, case, given)
        because = fields.array(given["because"], "the reasons of a lemma", len(lemma.premises))
        pairs = zip(lemma.premises, because, strict=True)
        lemmas[name] = lemma, [read_implied(case.about_w, *pair, problem.meter) for pair in pairs]
        if lemma.kind == "tied":
            about_p[name] = lemma.conclusion
        else:
            about_w[name] = lemma.conclusion
    case, products = case.extended(about_p, about_w), []
    for value in fields.array(node["products"], "products"):
        multiplier, first, second = fields.array(value, "a product", 3)
        x = read_multiplier(multiplier, named(case.about_p, first), named(case.about_w, second))
        products.append((x, first, second))
    trial = Path({"w": node["trial"]}, problem.meter) if "trial" in node else None
    direction = read_unknowns(node.get("direction", {}), "a direction")
    return Leaf(case, lemmas, products, direction, trial)
