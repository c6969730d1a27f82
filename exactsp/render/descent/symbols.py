"""Short names for the slopes and tops that a proof uses, and what each stands for."""

from collections.abc import Iterator

from exactsp.kernel.atoms import ATOMS, LOG_SUM_EXP, MAXIMUM, Atom
from exactsp.kernel.atoms.domain import Constraint
from exactsp.kernel.forms import Form, minus
from exactsp.kernel.rules.descent.problem import slope_name, top_name
from exactsp.render.descent.outline import Argument, Outline
from exactsp.render.formulas import Formulas, options_shown

Place = tuple[int, int | None]  # a term, and the option of a slope or None for the top
DEFINED = 24  # terms in one case


def _forms(argument: Argument, products: int) -> Iterator[Form]:
    """Those about w that may be shown."""
    yield from argument.left.values()
    yield from (known.fact.form for known in argument.assumed if not known.about_p)
    for _, about_p, about_w in argument.products[:products]:
        yield about_w.fact.form
        for premise in (*about_p.premises, *about_w.premises):
            yield premise.fact.form
            yield from (known.fact.form for _, known in premise.reasons)


def _letter(atom: Atom) -> str:
    return "q" if atom is LOG_SUM_EXP else "μ" if isinstance(atom, Constraint) else "g"


class Symbols:
    """Called with the name of an unknown, a slope or a top, it writes it."""

    def __init__(self, outline: Outline, formulas: Formulas) -> None:
        self.outline, self.formulas, self.notation = outline, formulas, formulas.notation
        self.terms = outline.problem.terms
        self.places: dict[str, Place] = {top_name(k): (k, None) for k in range(len(self.terms))}
        for k, term in enumerate(self.terms):
            self.places |= {slope_name(k, j): (k, j) for j in range(len(term.options))}
        self.room = self.notation.room(DEFINED)
        products = outline.detail.products
        forms = [form for each in outline.arguments for form in _forms(each, products)]
        forms += [
            form for row in (*outline.gradient.values(), outline.risk) for form in row.values()
        ]
        names = {name for form in forms for name in form}
        used = sorted({k for name, (k, _) in self.places.items() if name in names})
        self.numbers = {k: [i] if len(used) > 1 else [] for i, k in enumerate(used, 1)}
        self.written: set[Place] = set()
        self.defined: set[Place] = set()

    def __call__(self, name: str) -> str:
        if name not in self.places:
            return self.formulas.unknown(name)
        self.written.add(self.places[name])
        return self._symbol(*self.places[name])

    def _named(self, k: int) -> list[int]:
        """The options whose slopes have names."""
        options = range(len(self.terms[k].options))
        return [j for j in options if slope_name(k, j) not in self.outline.solved]

    def _symbol(self, k: int, j: int | None) -> str:
        if j is None:
            return self.notation.numbered("m", *self.numbers[k])
        option = [j + 1] if len(self._named(k)) > 1 else []
        return self.notation.numbered(_letter(self.terms[k].atom), *self.numbers[k], *option)

    def definitions(self) -> list[str]:
        """Of what has been written since the last call, and is not yet defined."""
        new = self.written - self.defined
        terms, lines = sorted({k for k, _ in new}), []
        for k in terms[: self.room]:
            slopes = sorted(j for term, j in new if term == k and j is not None)
            lines += self._slopes(k, slopes)
            if (k, None) in self.written - self.defined:
                self.defined.add((k, None))
                lines.append(self._top(k))
        return lines + [self.notation.math(x) for x in self.formulas.more(len(terms) - self.room)]

    def _top(self, k: int) -> str:
        _, atom, options = self.terms[k]
        zero = ["0"] if atom is ATOMS["squared-hinge"] else []
        greatest = self.notation.apply("max", zero + self.formulas.options(options))
        return self.notation.math(f"{self._symbol(k, None)} = {greatest}")

    def _slopes(self, k: int, wanted: list[int]) -> list[str]:
        if not wanted:
            return []
        named, options, math = self._named(k), self.terms[k].options, self.notation.math
        listed = [(k, j) for j in named[: options_shown(options, self.notation)]]
        lines = []
        if not self.defined.issuperset(listed):
            lines.append(self._one(k, named[0]) if len(named) == 1 else self._several(k))
            self.defined.update(listed)
        # A long term is cut short, so the options past its end are given one by one.
        late = [j for j in wanted if (k, j) not in self.defined]
        for j in late[: self.room]:
            option = math(self.formulas.affine(options[j]))
            lines.append(f"{math(self._symbol(k, j))} belongs to the option {option}")
            self.defined.add((k, j))
        return lines

    def _one(self, k: int, j: int) -> str:
        term, symbol, notation = self.terms[k], self._symbol(k, j), self.notation
        math, affine = notation.math, self.formulas.affine
        if term.atom is LOG_SUM_EXP:
            margin = minus(term.options[j], term.options[1 - j], self.outline.meter)
            return math(f"{symbol} = {notation.apply('sigmoid', [affine(margin)])}")
        if term.atom is MAXIMUM:
            hinge = notation.apply("max", [affine(term.options[1 - j]), "t"])
            at = math(f"t = {affine(term.options[j])}")
            return f"{math(symbol)} is a slope of {math(hinge)} at {at}"
        whole = self.formulas.term(term)
        if term.atom is ATOMS["exp"]:
            return math(f"{symbol} = {whole}")
        if isinstance(term.atom, Constraint):
            return f"{math(symbol)} is the multiplier of {math(whole)}, counted in {math('∇R')}"
        return f"{math(symbol)} is a slope of {math(whole)}"

    def _several(self, k: int) -> str:
        term, notation = self.terms[k], self.notation
        symbols = [self._symbol(k, j) for j in range(len(term.options))]
        if len(symbols) > 3:
            symbols = [symbols[0], notation.dots, symbols[-1]]
        vector = notation.group(notation.comma.join(symbols))
        if term.atom is LOG_SUM_EXP:
            vector = vector if self.numbers[k] else _letter(term.atom)
            softmax = notation.apply("softmax", self.formulas.options(term.options))
            return notation.math(f"{vector} = {softmax}")
        role = "multipliers" if isinstance(term.atom, Constraint) else "slopes"
        whole = self.formulas.term(term)
        if term.atom is MAXIMUM and (k, None) in self.written:
            self.defined.add((k, None))
            whole = f"{self._symbol(k, None)} = {whole}"
        return f"{notation.math(vector)} are the {role} of {notation.math(whole)}"
