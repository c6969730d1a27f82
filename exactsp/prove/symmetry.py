"""Linear maps of the unknowns that keep a risk, and so tie some of its outputs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np
from flint import fmpz_mat, nmod_mat

from exactsp.kernel.base import Json, Meter, limits
from exactsp.kernel.forms import Form, frozen, unknowns
from exactsp.kernel.risk import Risk, Term
from exactsp.kernel.rules.convex.duality import Path
from exactsp.kernel.spaces import Structure
from exactsp.kernel.symmetry import Substitution, orbits
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.solvers.algebra import primitive, to_fraction
from exactsp.prove.solvers.automorphisms import Graph
from exactsp.prove.solvers.face import dense

MAX_MAPS = 40
PRIME = 2**31 - 19  # the product of two residues fits a word


def _times(matrix: Any, vector: Any) -> Any:
    return (matrix * vector % PRIME).sum(axis=1) % PRIME


class RiskGraph(Graph):
    """The unknowns have no nodes, since a map may mix them. Instead each form is a point v.

    A permutation of the points is linear just if it keeps the products vᵀ (Σ v vᵀ)⁻¹ v′.
    """

    def __init__(self, risk: Risk) -> None:
        super().__init__([])
        terms, rest = _merged(risk)
        held = [[self.form("option", option) for option in term.options] for term in terms]
        scores = {frozen(score): score for score in risk.scores.values()}
        self.score_nodes = {key: self.form("score", score) for key, score in scores.items()}
        self.form("rest", rest)
        self.tracked, self.moves_much = len(self.labels), True
        for term, nodes in zip(terms, held, strict=True):
            node = self.node((term.weight, term.atom.name))
            for option in nodes:
                self.join(node, option, "holds")

        names, points = _points(terms, scores.values(), rest)
        self.points = fmpz_mat(points.tolist())
        # Some coordinates determine the others, and on those Σ v vᵀ has an inverse.
        gram = np.array((self.points.transpose() * self.points).tolist(), dtype=object)
        echelon, rank = nmod_mat(gram.tolist(), PRIME).rref()
        self.pivots = [next(j for j, x in enumerate(r) if x) for r in echelon.tolist()[:rank]]
        self.names, self.gram = names, gram[np.ix_(self.pivots, self.pivots)].tolist()
        inverse = nmod_mat(self.gram, PRIME).inv().entries()
        self.inverse = np.array([*map(int, inverse)], dtype=np.uint64).reshape(rank, rank)
        self.residues = (points[:, self.pivots] % PRIME).astype(np.uint64)

    def surroundings(self, colours: Any) -> Any:
        """Each point also sees a sum of all points, with their colours as weights."""
        sums = super().surroundings(colours)
        mixture = _times(self.residues.T, colours[: self.tracked] % PRIME)
        sums[: self.tracked] += _times(self.residues, _times(self.inverse, mixture))
        return sums

    def unknowns(self, images: Sequence[int]) -> Json:
        """By least squares, which leave no error."""
        rows = self.points.tolist()
        products = (self.points.transpose() * fmpz_mat([rows[n] for n in images])).tolist()
        solution = fmpz_mat(self.gram).solve(fmpz_mat([products[j] for j in self.pivots]))
        moves = {}
        for j, row in zip(self.pivots, solution.tolist(), strict=True):
            image = {
                name: write(to_fraction(x)) for name, x in zip(self.names, row, strict=True) if x
            }
            moves[self.names[j]] = {"scores": image}
        return moves


def _merged(risk: Risk) -> tuple[list[Term], Form]:
    """The terms and the rest as the kernel compares them, in an order that every run shares."""
    standard: Any = Substitution(None, Meter()).standard(risk)
    terms = []
    for (atom, repeats), weight in standard[0].items():
        options = [dict(form) for form, n in repeats for _ in range(n)]
        terms.append(Term(weight, atom, sorted(options, key=lambda t: sorted(map(str, t.items())))))
    return terms, standard[1]


def _points(terms: Sequence[Term], scores: Iterable[Form], rest: Form) -> tuple[list[str], Any]:
    """The options, scores and rest in integers. A term that shifts has its mean moved out."""
    forms = [*(option for term in terms for option in term.options), *scores]
    names = sorted({name for form in (*forms, rest) for name in unknowns(form)})
    scale = lcm(*{x.denominator for form in forms for x in form.values()})
    scaled: list[Form] = [{name: int(scale * t[name]) for name in unknowns(t)} for t in forms]
    matrix, start = dense(scaled, names, object), 0
    linear = np.array([scale * rest.get(name, 0) for name in names], dtype=object)
    for weight, atom, options in terms:
        rows = matrix[start : start + len(options)]
        start += len(options)
        if atom.shifts:
            total = rows.sum(axis=0)
            rows[:] = len(rows) * rows - total
            linear += total * Fraction(weight, len(rows))
    return names, np.vstack([matrix, np.array(primitive(linear), dtype=object)])


def joining(risk: Risk, alike: Sequence[Structure], most: int = MAX_MAPS) -> list[Json] | None:
    """At most so many symmetries under which these outputs lie in one orbit."""
    scores = dict.fromkeys(frozen(risk.scores[z]) for z in alike)
    if len(scores) < 2 or not most:
        return [] if len(scores) < 2 else None
    with suppress(Undecided):  # the search is past its limits
        graph, found = RiskGraph(risk), list[list[int]]()
        first, *others = map(graph.score_nodes.__getitem__, scores)
        orbit = {first: first}
        for node in reversed(others):  # a long cycle may reach them all
            if node not in orbit:
                if len(found) == most or not (images := graph.automorphism([(first, node)])):
                    return None
                found.append(images)
                orbit = orbits([first], [each.__getitem__ for each in found])
        return [graph.unknowns(images) for images in found]
    return None


def joining_along(risk: Risk, d: Json, alike: Sequence[Structure], effort: int) -> Json:
    """The same as evidence for `convex`: from the whole risk, or else from its limit along d.

    `effort` bounds their number times that of the options, which the kernel must go through.
    """
    if len(alike) < 2:
        return {}
    most = min(limits.MAX_SYMMETRIES, effort // (1 + sum(len(x.options) for x in risk.terms)))
    if (maps := joining(risk, alike, most)) is not None:
        return {"symmetries": maps}
    maps = joining(Path({"w": {}, "d": d}, Meter()).limit(risk), alike, most) if d else None
    return {"symmetries": maps, "far": True} if maps else {}
