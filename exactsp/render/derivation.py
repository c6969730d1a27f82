"""SymPy's derivations, as the formulas of a paper."""

import re
from collections.abc import Mapping
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter

from exactsp.kernel.claim import Setting
from exactsp.kernel.decoders import DECODERS
from exactsp.kernel.targets import ZeroOne
from exactsp.notation import parts_of
from exactsp.records import Derivation, Posed
from exactsp.render import losses, statement
from exactsp.render.definitions import scores_of
from exactsp.render.document import Display, Inline, Paragraph, Passage, Typeset, fill, join
from exactsp.render.formats.latex import Setter
from exactsp.render.formats.plain import plain
from exactsp.render.formula import Formulas

MAX_WEIGHTS = 32
MAX_FORMULA = 1200  # characters; longer equations would not be read
MAX_SURD = 80  # characters; a longer one would not fit a column


class _Printer(LatexPrinter):  # type: ignore[misc]
    """A line may break inside a logarithm, and a sum starts with its positive terms."""

    def _print_log(self, x: Any, exp: object = None) -> str:
        inner = self._print(x.args[0])
        return rf"\log\bigl({inner}\bigr)" if x.args[0].is_Add else rf"\log {inner}"

    def _print_exp(self, x: Any, exp: object = None) -> str:
        return rf"\exp({self._print(x.args[0])})"

    def _as_ordered_terms(self, x: Any, order: object = None) -> list[Any]:
        return sorted(x.args, key=lambda term: (term.could_extract_minus_sign(), str(term)))


def _typeset(expression: Any, symbols: Mapping[Any, Inline]) -> Inline:
    used = sorted(expression.free_symbols, key=str)
    places = {symbol: f"#{i}" for i, symbol in enumerate(used, 1)}
    pattern = _Printer({"symbol_names": places}).doprint(expression)
    # A fraction cannot break over lines, so a very long number shows only its ends.
    pattern = re.sub(r"(\d{8})\d{9,}(\d{8})", r"\1{\\ldots}\2", pattern)
    return Typeset(str(expression), pattern, [symbols[symbol] for symbol in used])


def closed_form(formulas: Formulas, derivation: Derivation) -> list[Passage]:
    """SymPy's solution for an optimum that the kernel only encloses, if it fits a column."""

    def show(x: Any) -> Inline:
        return _typeset(x, {u: formulas.unknown(u.name[2:-1], u.name[0]) for u in x.free_symbols})

    def length(formula: Inline) -> int:
        return len(Setter().math(formula))

    weights = {name: show(x) for name, x in derivation.weights.items()}
    if len(weights) > MAX_WEIGHTS or any(length(x) > MAX_SURD for x in weights.values()):
        return []
    passages: list[Passage] = [Paragraph(fill("Let $u = exp w$."), "closed form")]
    if derivation.gauge:
        passages.append(Paragraph(fill("Shifts of $w$ that leave the risk unchanged let us fix")))
        passages.append(Display([show(x) for x in derivation.gauge]))
    equations: list[Inline] = [[show(x), " = 0"] for x in derivation.equations]
    if 0 < length(equations) <= MAX_FORMULA:
        passages += [Paragraph("The gradient vanishes where"), Display(equations)]
    return [
        *passages,
        Paragraph("SymPy's solver gives"),
        Display([[formulas.unknown(name, "u"), " = ", x] for name, x in weights.items()]),
        Paragraph(
            "The kernel did not check this step, and the proof does not need it. "
            "SymPy confirms that it lies within the enclosure."
        ),
    ]


def _counts(posed: Posed) -> dict[Any, Any] | None:
    """The symbol c of each structure, if p = c / Σc, which is any distribution without a zero."""
    counts = {y: sp.numer(x) for y, x in posed.p.items()}
    total = sp.Add(*counts.values())
    free = len(total.free_symbols) == len(posed.space.structures) > 1
    plain = all(c.is_Symbol and posed.p[y] == c / total for y, c in counts.items())
    return counts if free and plain else None


def worked(derivation: Derivation) -> list[Passage]:
    """The derivation at c = p, where Σc is 1. Nothing unless it is for every p without a zero."""
    posed = derivation.posed
    counts = _counts(posed) if posed else None
    if not posed or not counts or derivation.direction:
        return []
    space = posed.space
    formulas = Formulas(Setting(space, posed.loss, ZeroOne(space), DECODERS["map"]))
    symbols: dict[Any, Inline] = {}

    def symbol(written: Inline) -> Any:
        symbols[new := sp.Symbol(ascii(plain(written, whole=True)))] = written  # μ sorts before w
        return new

    p = {c: symbol(formulas.probability(space.spell(y))) for y, c in counts.items()}
    renaming = p | {sp.Add(*p): sp.Integer(1)}
    marginals = []
    for part in parts_of(space) if space.slots > 1 else ():
        held = [c for y, c in counts.items() if y[part[0]] == part[1]]
        renaming[sp.Add(*held)] = symbol(mu := formulas.part(part, "μ"))
        marginals.append([mu, " = ", join((symbols[p[c]] for c in held), " + ")])

    def show(expression: Any, letter: str = "w") -> Inline:
        scores = {}
        for old in expression.free_symbols - set(p):  # w[part], or u[part] = exp w[part]
            w = symbol(formulas.unknown(old.name[2:-1], letter))
            scores[old] = w if old.name[0] == "w" else sp.exp(w)
        return _typeset(expression.xreplace(renaming | scores), symbols)

    def stationary(name: str, derivative: Any) -> Inline:
        pattern = r"\displaystyle\frac{\partial R}{\partial #1} = #2 = 0"
        return Typeset("dR/d#1 = #2 = 0", pattern, [formulas.unknown(name), show(derivative, "ŵ")])

    opening = fill(
        "For {problem}, let $p$ be any distribution without a zero on the structures {all}. ",
        problem=statement.problem(space),
        all=join(formulas.name(space.spell(y)) for y in counts),
    )
    passages: list[Passage] = [Paragraph([opening, scores_of(space)], "derivation")]
    if marginals:
        text = "The marginal $μ$ of a part is the probability that the structure holds it:"
        passages += [Paragraph(fill(text)), Display(marginals)]
    tilde = Typeset("r", r"$\tilde r$")
    text = "The pointwise risk, {r} in the paper, is the expectation under $p$ of the loss."
    passages.append(Paragraph(fill(text, r=tilde), "risk"))
    loss = [["ℓ(w, y) = ", formula]] if (formula := losses.built_in(formulas)) else []
    text = "At an optimum $ŵ$, each derivative of $R$ vanishes. SymPy differentiates:"
    passages += [
        Display([*loss, ["R(w) = ", show(derivation.risk)]], stacked=True),
        Paragraph(fill(text), "stationarity"),
        Display([stationary(name, x) for name, x in derivation.gradient.items()], stacked=True),
        Paragraph("", "solution"),
    ]
    if derivation.gauge:
        text = "These conditions leave the scores free to shift. To choose one optimum, add"
        passages += [Paragraph(text), Display([show(x, "ŵ") for x in derivation.gauge])]
    text = "SymPy solves the system, and confirms by substitution that each derivative is $0$ at"
    solution = [
        [formulas.unknown(name, "ŵ"), " = ", show(x)] for name, x in derivation.scores.items()
    ]
    return [*passages, Paragraph(fill(text)), Display(solution)]
