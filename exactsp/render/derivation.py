"""SymPy's derivation for a distribution of symbols, as the formulas of a paper."""

from typing import Any, NamedTuple

import sympy as sp
from sympy.printing.latex import LatexPrinter

from exactsp.kernel.spaces import Space
from exactsp.notation import parts_of
from exactsp.records import Derivation, Posed
from exactsp.render import definitions, tex
from exactsp.render.names import Names


class Worked(NamedTuple):
    """Each formula is LaTeX."""

    space: Space
    structures: list[str]
    notation: str
    loss: str
    marginals: list[str]
    risk: str
    conditions: list[str]
    gauge: list[str]
    solution: list[str]


class _Printer(LatexPrinter):  # type: ignore[misc]
    """A line may break inside a logarithm, and a sum starts with its positive terms."""

    def _print_log(self, x: Any, exp: object = None) -> str:
        inner = self._print(x.args[0])
        return rf"\log\bigl({inner}\bigr)" if x.args[0].is_Add else rf"\log {inner}"

    def _print_exp(self, x: Any, exp: object = None) -> str:
        return rf"\exp({self._print(x.args[0])})"

    def _as_ordered_terms(self, x: Any, order: object = None) -> list[Any]:
        return sorted(x.args, key=lambda term: (term.could_extract_minus_sign(), str(term)))


def _counts(posed: Posed) -> dict[Any, Any] | None:
    """The symbol c of each structure, if p = c / Σc, which is any distribution without a zero."""
    counts = {y: sp.numer(x) for y, x in posed.p.items()}
    total = sp.Add(*counts.values())
    free = len(total.free_symbols) == len(posed.space.structures) > 1
    plain = all(c.is_Symbol and posed.p[y] == c / total for y, c in counts.items())
    return counts if free and plain else None


def worked(derivation: Derivation) -> Worked | None:
    """The derivation at c = p, where Σc is 1. None unless it is for every p without a zero."""
    posed = derivation.posed
    counts = _counts(posed) if posed else None
    if not posed or not counts or derivation.direction:
        return None
    space, shown = posed.space, Names(posed.space)
    # Each of our symbols is named by its LaTeX.
    spelled = {y: tex.structure(shown.show(space.spell(y))) for y in counts}
    p = {c: sp.Symbol(f"p({spelled[y]})") for y, c in counts.items()}
    renaming = p | {sp.Add(*p): sp.Integer(1)}
    index = {space.part_name(part): tex.subscript(shown, part) for part in parts_of(space)}
    marginals = []
    for part in parts_of(space) if space.slots > 1 else ():
        at = index[space.part_name(part)]
        held = [c for y, c in counts.items() if y[part[0]] == part[1]]
        renaming[sp.Add(*held)] = sp.Symbol(rf"\mu_{{{at}}}")
        marginals.append(rf"\mu_{{{at}}} = " + " + ".join(p[c].name for c in held))

    def show(expression: Any, letter: str = "w") -> str:
        scores = {}
        for symbol in expression.free_symbols - set(p):  # w[part], or u[part] = exp w[part]
            w = sp.Symbol(f"{letter}_{{{index[symbol.name[2:-1]]}}}")
            scores[symbol] = w if symbol.name[0] == "w" else sp.exp(w)
        renamed = expression.xreplace(renaming | scores)
        names = {symbol: symbol.name for symbol in renamed.free_symbols}
        return str(_Printer({"symbol_names": names}).doprint(renamed))

    hat = r"\hat w"
    return Worked(
        space=space,
        structures=list(spelled.values()),
        notation=definitions.SPACES.get(space.name, definitions.ANY_SPACE),
        loss=definitions.LOSSES.get(posed.loss.name, ""),
        marginals=marginals,
        risk=show(derivation.risk),
        conditions=[
            rf"\frac{{\partial R}}{{\partial w_{{{index[name]}}}}} = {show(x, hat)} = 0"
            for name, x in derivation.gradient.items()
        ],
        gauge=[show(x, hat) for x in derivation.gauge],
        solution=[f"{hat}_{{{index[name]}}} = {show(x)}" for name, x in derivation.scores.items()],
    )
