"""The cases of a regret bound, for `Cases.v`. A fact is known there by its place in a list."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from exactsp.coq.convex import Convex, write_form
from exactsp.coq.duality import write_point
from exactsp.coq.text import listed, rational
from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.base import Json, Rational, fields
from exactsp.kernel.forms import Form, read_form, unknowns
from exactsp.kernel.given import read_form_in_p
from exactsp.kernel.link import Place
from exactsp.kernel.rules.descent.cases import Cases, Leaf
from exactsp.kernel.rules.descent.problem import REGRET, UNIT, Pair, Problem, slope_name, top_name

UNITS = {"exp": "(Unit Exp)", "squared-hinge": "(Unit SquaredHinge)"}


def write_row(problem: Problem, form: Form) -> str:
    """A form in p, by its values at the point masses."""
    return listed(rational(problem.at(form, y)) for y in problem.spelled)


def write_choice(place: Sequence[int]) -> str:
    return f"(Option {place[0]} {place[1]})"


def _same_slopes(problem: Problem) -> dict[str, list[Place]]:
    """The kernel's equations between slopes, which are lemmas in Coq."""
    places = [(k, j) for k, term in enumerate(problem.terms) for j in range(len(term.options))]
    by_name = {slope_name(*place): place for place in places}
    names = [name for k, j in places if (name := f"term {k} same {j}") in problem.always]
    return {name: [by_name[g] for g in unknowns(problem.always[name].form)] for name in names}


def _write_lemma(problem: Problem, given: Json) -> str:
    if "behind" in given:
        return f"Behind {write_choice(given['behind'])}"
    sides, factor = given["compare"], rational(fields.rational(given["factor"], "a factor"))
    atom = problem.terms[(sides[0] or sides[1])[0]].atom
    if atom is LOG_SUM_EXP and sides[0][0] == sides[1][0]:
        return f"Ratio {sides[0][0]} {sides[0][1]} {sides[1][1]} {factor}"
    chosen = " ".join(write_choice(side) if side else UNITS[atom.name] for side in sides)
    return f"Totals {chosen} {factor}" if atom.unit else f"Margins {chosen}"


def _place(names: Sequence[str], name: str) -> str:
    return f"{names.index(name)}%N"


class Trees:
    """To be written in the order of the certificate, which is that of the kernel's leaves."""

    def __init__(self, convex: Convex, cases: Cases) -> None:
        self.convex, self.problem, self.leaves = convex, cases.problem, iter(cases.leaves)
        self.same = _same_slopes(self.problem)
        *tops, size = accumulate((1 + len(term.options) for term in convex.terms), initial=0)
        self.numbers = {top_name(k): i for k, i in enumerate(tops)}
        self.numbers |= {name: size + i for name, i in convex.numbers.items()}

    def of_pair(self, pair: Pair, nodes: Sequence[Json]) -> Iterator[str]:
        problem, case = self.problem, self.problem.case(pair, {}, tie=False)
        about_w = [name for name in case.about_w if name not in self.same]
        for given, node in zip(problem.setting.given.alternatives(), nodes, strict=True):
            yield self._node(node, [*case.about_p, *given], about_w)

    def _node(self, node: Json, about_p: list[str], about_w: list[str]) -> str:
        if "split" not in node:
            return self._leaf(node, about_p, [*about_w])
        if node["on"] == "p":
            form = read_form_in_p(self.problem.space, node["form"], self.problem.meter)
            split, about_p = f"SplitP {write_row(self.problem, form)}", [*about_p, node["split"]]
        else:
            form = read_form(node["form"], "a split")
            split, about_w = f"SplitW {write_form(form, self.numbers)}", [*about_w, node["split"]]
        sides = (self._node(node[side], about_p, about_w) for side in ("positive", "otherwise"))
        return "\n  ".join([f"({split}", *sides]) + ")"

    def _leaf(self, node: Json, about_p: list[str], about_w: list[str]) -> str:
        leaf, steps = next(self.leaves), []
        used = {name for _, _, name in leaf.products}
        used |= {name for _, reasons in leaf.lemmas.values() for x in reasons for name in x}
        for name, places in self.same.items():
            if name in used:
                steps.append(f"(By (Same {' '.join(map(write_choice, places))}) []")
                about_w.append(name)

        def reason(multipliers: Mapping[str, Rational]) -> str:
            return listed(f"({rational(x)}, {_place(about_w, n)})" for n, x in multipliers.items())

        for name, (_, reasons) in leaf.lemmas.items():
            lemma = _write_lemma(self.problem, node["lemmas"][name])
            steps.append(f"(By ({lemma}) {listed(map(reason, reasons))}")
            about_w.append(name)
        gain = sum(x for x, *names in leaf.products if names == [REGRET, UNIT])
        products = listed(
            f"({rational(x)}, {_place(about_p, first)}, {_place(about_w, second)})"
            for x, first, second in leaf.products
            if (first, second) != (REGRET, UNIT)
        )
        steps.append(f"(Leaf ({self._move(leaf)}) {rational(gain)}\n    {products}")
        return "\n  ".join(steps) + ")" * len(steps)

    def _move(self, leaf: Leaf) -> str:
        if leaf.trial:
            return f"Trial {write_point(self.convex, leaf.trial.w)}"
        steps = (rational(leaf.direction.get(name, 0)) for name in self.convex.numbers)
        return f"Direction {listed(steps)}"
