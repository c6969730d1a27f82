"""The cases of a proof. The kernel builds them, so none can be left out."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from ...base import InputError, Json, at_most, fields, limits, quote, require
from ...facts import ABOVE, Fact, minus, require_implied
from ...forms import read_form, unknowns
from ...given import read_form_in_p
from ...losses.expansion import Program
from ..convex.duality import Path, floor, read_slopes
from .lemmas import read_lemma
from .problem import Case, Pair, Problem
from .symmetry import orbits_of, read_symmetries

KEYS = ("rule", "point", "floors", "symmetries", "cases")
BITS = 64  # of any logarithm that is bounded


class Leaf(NamedTuple):
    case: Case  # with the conclusions of its lemmas
    evidence: Json


def leaves(problem: Problem, evidence: Json, tie: bool) -> Iterator[Leaf]:
    """Up to symmetry, every way to predict an output that is not in the Bayes set.

    This is no generator, so that the call itself checks the optima and the coverage.
    """
    _require_optima(problem, evidence)
    alternatives = problem.setting.given.alternatives()
    proofs: dict[Pair, list[object]] = {}
    for value in fields.array(evidence["cases"], "cases"):
        given = fields.record(value, "a case", ("predicted", "better", "proofs"))
        spelled = [fields.text(given[key], "an output") for key in ("predicted", "better")]
        z, y = problem.outputs.parse_all(spelled, problem.meter)
        require((z, y) not in proofs, "a case is listed twice")
        proofs[z, y] = fields.array(given["proofs"], "the proofs of a case", len(alternatives))
    covered = orbits_of(proofs, read_symmetries(problem, evidence["symmetries"]))
    for z, y in permutations(problem.outputs.structures, 2):
        if (z, y) not in covered:
            predicted, better = (quote(problem.outputs.spell(x)) for x in (z, y))
            raise InputError(f"no case covers predicting {predicted} when {better} is better")
    return (
        leaf
        for pair, nodes in proofs.items()
        for facts, node in zip(alternatives, nodes, strict=True)
        for leaf in _below(problem, problem.case(pair, facts, tie), node, 0)
    )


def _require_optima(problem: Problem, evidence: Json) -> None:
    """The domain holds a point, and each structure's loss is bounded below on it."""
    meter = problem.meter
    point = Path({"w": evidence["point"], "d": {}}, meter)
    point.ceiling(Program(problem.expansion.constraints, {}, {}), BITS)
    floors = fields.array(evidence["floors"], "floors", len(problem.programs))
    for program, slopes in zip(problem.programs.values(), floors, strict=True):
        floor(program, read_slopes(program, slopes, meter), meter)


def _below(problem: Problem, case: Case, value: object, depth: int) -> Iterator[Leaf]:
    node = fields.table(value, "a proof")
    if "split" not in node:
        yield Leaf(_with_lemmas(problem, case, node.get("lemmas")), node)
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


def _with_lemmas(problem: Problem, case: Case, value: object) -> Case:
    about_p, about_w = {}, {}
    for name, listed in fields.table(value, "lemmas").items():
        given = fields.table(listed, "a lemma")
        premises, conclusion = read_lemma(problem, case, given)
        reasons = fields.array(given["because"], "the reasons of a lemma", len(premises))
        for premise, reason in zip(premises, reasons, strict=True):
            require_implied(case.about_w, premise, reason, problem.meter)
        if "tied" in given:
            about_p[name] = conclusion
        else:
            about_w[name] = conclusion
    return case.extended(about_p, about_w)
