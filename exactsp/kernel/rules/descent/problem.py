"""A setting, stated as linear facts about p, and about w with its slopes."""

from collections import ChainMap
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from ...atoms import LOG_SUM_EXP
from ...atoms.atom import Site
from ...base import Meter, Rational, at_most, limits, quote, require
from ...claim import Setting
from ...distribution import Distribution
from ...facts import ABOVE, EQUAL, Fact, Facts
from ...forms import ONE, Form, linear, minus, substitute, unknowns
from ...link import Link
from ...spaces import Structure

Pair = tuple[Structure, Structure]  # a predicted output, and a better one in the Bayes set
Polynomial = Mapping[Structure, Form]  # it is affine in p, and this is its value at each point mass
UNIT, REGRET = "1", "regret"
POSITIVE = Fact({ONE: 1}, ABOVE)


class Case(NamedTuple):
    """What is assumed, to be refuted or bounded."""

    pair: Pair
    tie: bool  # whether it assumes that no predicted output is in the Bayes set
    about_p: ChainMap[str, Fact]
    about_w: ChainMap[str, Fact]

    def extended(self, about_p: dict[str, Fact], about_w: dict[str, Fact]) -> "Case":
        for name in (*about_p, *about_w):
            fresh = name not in self.about_p and name not in self.about_w
            require(fresh, f"two facts are named {quote(name)}")
        return self._replace(
            about_p=_with(self.about_p, about_p), about_w=_with(self.about_w, about_w)
        )


def _with(facts: ChainMap[str, Fact], more: Facts) -> ChainMap[str, Fact]:
    """The first level holds all that was added, so a look-up is short however deep the case."""
    added, *fixed = facts.maps
    return ChainMap({**added, **more}, *fixed)


class Problem:
    def __init__(self, setting: Setting, meter: Meter) -> None:
        self.setting, self.meter = setting, meter
        self.space, self.outputs = space, outputs = setting.space, setting.target.outputs
        at_most(len(space.structures), limits.MAX_DESCENT, "structures for a proof by descent")
        at_most(len(outputs.structures), limits.MAX_DESCENT, "outputs for a proof by descent")
        self.expansion = loss = setting.loss.expansion(setting.target, meter)
        self.terms, self.scores = [*loss.terms, *loss.constraints], loss.scores
        everywhere = dict.fromkeys(range(len(loss.terms), len(self.terms)), 1)
        self.weights = {y: {**weights, **everywhere} for y, (weights, _) in loss.gold.items()}
        self.rests = {y: rest for y, (_, rest) in loss.gold.items()}
        self.risks = {y: loss.risk(Distribution({y: 1}), meter) for y in space.structures}
        self.spelled = {y: space.spell(y) for y in space.structures}
        costs = setting.target.costs(space.structures, meter)
        rows = list(zip(self.spelled.values(), costs, strict=True))
        self.costs: dict[Structure, Form] = {
            z: {y: row[i] for y, row in rows} for i, z in enumerate(outputs.structures)
        }
        options = [option for term in self.terms for option in term.options]
        self.link = setting.link(loss.scores, meter) if setting.reads_probabilities else None
        forms = [*options, *self.rests.values(), *([] if self.link else loss.scores.values())]
        self.unknowns = {name for form in forms for name in unknowns(form)}
        if self.link:
            self.scores = self.in_slopes(self.link)
        self.sites = [self._site(k) for k in range(len(self.terms))]
        # Of the other terms, the top is a known form, or there is none.
        self.tops = {top_name(k) for k, x in enumerate(self.sites) if x.top == {top_name(k): 1}}
        self.always = {UNIT: POSITIVE}
        for k, (term, site) in enumerate(zip(self.terms, self.sites, strict=True)):
            for name, fact in term.atom.facts(site, meter).items():
                self.always[f"term {k} {name}"] = fact
            if self.link and term.atom is LOG_SUM_EXP:
                self._identify(k)
        for name in loss.inner:
            self.always[f"least in {name}"] = Fact(self.gradients[space.structures[0]][name], EQUAL)

    def _site(self, k: int) -> Site:
        _, atom, options = self.terms[k]
        slopes = [slope_name(k, j) for j in range(len(options))]
        fresh = self.unknowns.isdisjoint([*slopes, top_name(k)])
        require(fresh, "an unknown of the loss has the name of a slope or of a top")
        return Site(options, [{name: 1} for name in slopes], atom.top(options, {top_name(k): 1}))

    def _identify(self, k: int) -> None:
        """Terms that differ by a shift have one softmax, and the scores read only the first."""
        places = Link([self.terms[k].options], {}).places(self.terms, self.meter)
        for j, place in enumerate(places.values()):
            if place != (k, j):
                gap: Form = {slope_name(k, j): 1, slope_name(*place): -1}
                self.always[f"term {k} same {j}"] = Fact(gap, EQUAL)

    def in_slopes(self, link: Link) -> dict[Structure, Form]:
        """Its scores, as forms in the slopes."""
        places = link.places(self.terms, self.meter)
        slopes: dict[str, Form] = {q: {slope_name(*place): 1} for q, place in places.items()}
        return {z: substitute(score, slopes, self.meter) for z, score in link.scores.items()}

    def excess_cost(self, z: Structure, y: Structure) -> Form:
        return minus(self.costs[z], self.costs[y], self.meter)

    def lead(self, z: Structure, y: Structure) -> Form:
        return minus(self.scores[z], self.scores[y], self.meter)

    def case(self, pair: Pair, given: dict[str, Fact], tie: bool) -> Case:
        """z is predicted, and y is in the Bayes set and better."""
        z, y = pair
        about_p = {UNIT: POSITIVE, REGRET: Fact(self.excess_cost(z, y), ABOVE)}
        about_p |= {f"p {spelled}": Fact({spelled: 1}) for spelled in self.spelled.values()}
        about_w = {}
        for x in self.outputs.structures:
            about_p[f"bayes {self.outputs.spell(x)}"] = Fact(self.excess_cost(x, y))
            about_w[f"first {self.outputs.spell(x)}"] = Fact(self.lead(z, x))
        if tie:
            about_w["ahead"] = Fact(self.lead(z, y), ABOVE)
        return Case(pair, tie, ChainMap({}, about_p, given), ChainMap({}, about_w, self.always))

    def at(self, form: Form, y: Structure) -> Rational:
        """A form in p, at a point mass."""
        return form.get(self.spelled[y], 0) + form.get(ONE, 0)

    @cached_property
    def gradients(self) -> dict[Structure, dict[str, Form]]:
        """The derivative of each structure's loss in each unknown, as a form in the slopes."""
        gradients = {}
        for y, weights in self.weights.items():
            summands: dict[str, list[tuple[Rational, Form]]] = {name: [] for name in self.unknowns}
            for name in unknowns(self.rests[y]):
                summands[name].append((self.rests[y][name], {ONE: 1}))
            for k, alpha in weights.items():
                for option, slope in zip(self.sites[k].options, self.sites[k].slopes, strict=True):
                    weighted = linear([(alpha, option)], self.meter)
                    for name in unknowns(weighted):
                        summands[name].append((weighted[name], slope))
            gradients[y] = {name: linear(some, self.meter) for name, some in summands.items()}
        return gradients

    def derivative(self, direction: Mapping[str, Rational]) -> Polynomial:
        """⟨λ, ∇R⟩."""
        require(direction.keys() <= self.unknowns, "a direction moves what is no unknown")
        return {
            y: linear([(x, gradient[name]) for name, x in direction.items()], self.meter)
            for y, gradient in self.gradients.items()
        }


def slope_name(term: int, option: int) -> str:
    return f"g{term}.{option}"


def top_name(term: int) -> str:
    return f"top{term}"
