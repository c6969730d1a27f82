"""A convex loss and the evidence of the rule `convex`, as LaTeX formulas."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from exactsp.kernel.atoms import LOG_SUM_EXP, MAXIMUM
from exactsp.kernel.base import InputError, Json, Meter
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import ONE, Form
from exactsp.kernel.losses.convex import ConvexLoss
from exactsp.kernel.losses.expansion import Term
from exactsp.kernel.rules.convex.duality import Path
from exactsp.kernel.spaces import Space, Structure
from exactsp.render import summary, tex

SHOWN = 12  # terms in a loss, options in a term, or lines in a list


class Formulas:
    def __init__(self, space: Space, loss: ConvexLoss) -> None:
        self.space, self.loss = space, loss
        self._free: dict[str, int] = {}

    def index(self, name: str) -> str:
        """The subscript of an unknown."""
        try:
            return tex.subscript(self.space, self.space.part(name))
        except InputError:
            return tex.narrow(name, self._free.setdefault(name, len(self._free)))

    def _summands(self, form: Form) -> list[tuple[Fraction | int, str]]:
        unknowns = [(x, key) for key, x in form.items() if isinstance(key, str) and x]
        summands = [(x, f"w_{{{self.index(key)}}}") for x, key in unknowns[: 2 * SHOWN]]
        if len(unknowns) > 2 * SHOWN:
            summands.append((1, r"\cdots"))
        logs = [(x, n) for n, x in form.items() if isinstance(n, int) and n != ONE]
        summands += [(x, _log(n)) for x, n in sorted(logs, reverse=True)]
        return [*summands, (form.get(ONE, 0), "")]

    def affine(self, form: Form) -> str:
        return tex.signed_sum(self._summands(form))

    def term(self, term: Term) -> str:
        options = [self.affine(option) for option in term.options[:SHOWN]]
        more = len(term.options) > SHOWN
        if term.atom is LOG_SUM_EXP:
            return tex.log_sum_exp(options, more)
        alone = len(options) == 1 and term.atom is not MAXIMUM
        return term.atom.latex % (options[0] if alone else tex.maximum(options, more))

    def gold(self, y: Structure) -> str:
        weights, rest = self.loss.gold[y]
        shown = list(weights.items())[:SHOWN]
        summands = [(x, self.term(self.loss.terms[k])) for k, x in shown]
        if len(weights) > SHOWN:
            summands.append((Fraction(1), r"\cdots"))
        return tex.signed_sum([*summands, *self._summands(rest)])

    def entries(self, letter: str, values: Iterable[tuple[str, Form]]) -> list[str]:
        entries = []
        for name, form in [pair for pair in values if any(pair[1].values())][: 2 * SHOWN + 1]:
            rational = set(form) == {ONE}
            value = tex.number(Fraction(form[ONE])) if rational else self.affine(form)
            relation = "" if value.startswith(r"\approx") else "= "
            entries.append(f"{letter}_{{{self.index(name)}}} {relation}{value}")
        return entries


def _log(n: int) -> str:
    number = tex.number(Fraction(n))
    return rf"\log {number}" if number.isdecimal() else rf"\log({number})"


def _slopes(row: Sequence[str]) -> str:
    shown = [tex.rounded(summary.number(Fraction(x), 12)) for x in row[:SHOWN]]
    return "(" + r",\allowbreak ".join(shown + [r"\ldots"] * (len(row) > SHOWN)) + ")"


def problem(formulas: Formulas) -> dict[str, Any]:
    """What the loss says beside its values: the scores of the outputs, and the constraints."""
    loss = formulas.loss
    scores = list(loss.scores.items()) if "scores" in loss.source else []
    return {
        "scores": [(z, formulas.affine(score)) for z, score in scores[:SHOWN]],
        "more_scores": len(scores[SHOWN:]),
        "constraints": [formulas.term(term) for term in loss.constraints[: SHOWN + 1]],
    }


def solution(formulas: Formulas, p: Distribution, evidence: Json) -> dict[str, Any]:
    """The terms of the risk with their slopes, and the ray."""
    meter = Meter()
    program, path = formulas.loss.program(p, meter), Path(evidence, meter)
    pairs = list(zip(program.terms, evidence["slopes"], strict=True))
    return {
        "terms": [
            (tex.signed_sum([(term.weight, formulas.term(term))]), _slopes(row))
            for term, row in pairs[:SHOWN]
        ],
        "more_terms": len(pairs[SHOWN:]),
        "rest": formulas.affine(program.rest),
        "w": formulas.entries("w", path.w.items()),
        "d": formulas.entries("d", ((name, {ONE: x}) for name, x in path.d.items())),
    }
