"""The two numbers: stationary slopes bound inf R from below, and a ray bounds it from above."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from ...atoms.atom import Slopes
from ...base import InputError, Json, Meter, Rational, fields, require
from ...forms import (
    ONE,
    Form,
    enclose,
    linear,
    log_of,
    read_unknowns,
    require_number,
    sign,
    substitute,
    unknowns,
)
from ...losses.expansion import Program, Term


def read_slopes(program: Program, value: object, meter: Meter) -> list[Slopes]:
    slopes: list[Slopes] = []
    rows = fields.array(value, "slopes", len(program.terms))
    for term, row in zip(program.terms, rows, strict=True):
        listed = fields.array(row, "a row of slopes", len(term.options))
        slopes.append([fields.rational(x, "a slope") for x in listed])
        admit(term, slopes[-1], meter)
    return slopes


def admit(term: Term, r: Slopes, meter: Meter) -> None:
    meter.additions(r)  # atoms add their slopes
    term.atom.admit(r)


def floor(program: Program, slopes: Sequence[Slopes], meter: Meter) -> Form:
    """Σ α_k (⟨r_k, t_k⟩ − F_k*(r_k)) + rest. It is at most R, and must hold no unknown."""
    summands: list[tuple[Rational, Form]] = [(1, program.rest)]
    for (alpha, atom, options), r in zip(program.terms, slopes, strict=True):
        summands.append((alpha, linear(list(zip(r, options, strict=True)), meter)))
        summands.append((-alpha, atom.conjugate(r, meter)))
    total = linear(summands, meter)
    require_number(total, "the slopes are not stationary")
    return total


class Path:
    """The ray w + t·d. The entries of w may hold logarithms."""

    def __init__(self, evidence: Json, meter: Meter) -> None:
        self.meter = meter
        summands: dict[str, list[tuple[Rational, Form]]] = {}
        for name, x in read_unknowns(evidence["w"], "w").items():
            summands[name] = [(x, {ONE: 1})]
        for base, column in fields.table(evidence.get("logs", {}), "logs").items():
            log = log_of(fields.positive(base, "the argument of a logarithm"))
            for name, x in read_unknowns(column, "logs").items():
                summands.setdefault(name, []).append((x, log))
        self.w = {name: linear(some, meter) for name, some in summands.items()}
        self.d = read_unknowns(evidence["d"], "d")

    def value(self, form: Form) -> Form:
        return substitute(form, self.w, self.meter)

    def rate(self, form: Form) -> Fraction:
        """How fast the form grows with t."""
        moving = [name for name in unknowns(form) if name in self.d]
        return self.meter.total([form[name] * self.d[name] for name in moving])

    def limits(self, program: Program) -> list[Mapping[int, Form]]:
        """For each term the options that keep up, at w. R must level off along the ray."""
        rows: list[Mapping[int, Form]] = []
        growth: list[Rational] = [self.rate(program.rest)]
        rate_of: dict[int, Fraction] = {}  # by the option's id, since many terms share one
        values: dict[int, Form] = {}
        for alpha, atom, options in program.terms:
            for option in options:
                if id(option) not in rate_of:
                    rate_of[id(option)] = self.rate(option)
            rates = [rate_of[id(option)] for option in options]
            top = max(rates) if atom.shifts else 0
            level = all(x == top or (x < top and not atom.signed) for x in rates)
            require(level, f"a term {atom.name} is infinite far along d")
            growth.append(alpha * top)
            kept = {j: options[j] for j, x in enumerate(rates) if x == top}
            for option in kept.values():
                if id(option) not in values:
                    values[id(option)] = self.value(option)
            rows.append({j: values[id(option)] for j, option in kept.items()})
        require(self.meter.total(growth) == 0, "the risk does not level off along d")
        return rows

    def ceiling(self, program: Program, bits: int) -> Fraction:
        """An upper bound on the limit of R along the ray, and so on inf R."""
        meter = self.meter
        bounds = [enclose(self.value(program.rest), bits, meter)[1]]
        for (alpha, atom, _), kept in zip(program.terms, self.limits(program), strict=True):
            intervals = [enclose(t, bits, meter) for t in kept.values()]
            bounds.append(alpha * atom.above(intervals, bits, meter))
        return meter.total(bounds)

    def require_tangent(self, program: Program, slopes: Sequence[Slopes]) -> None:
        """Each term has its slopes in the limit. So R tends to the floor: the ray is an optimum."""
        rows = zip(program.terms, slopes, self.limits(program), strict=True)
        for k, ((_, atom, _), r, kept) in enumerate(rows):
            failure = f"term {k} does not have its slopes at the point"
            tangent = atom.tangent(r)
            gaps = {}  # t − T
            for j, t in kept.items():
                limit = tangent[j]
                if limit is None:
                    raise InputError(failure)
                gaps[j] = linear([(1, t), (-1, limit)], self.meter)
            touching = [j for j, x in enumerate(r) if x or atom.signed]
            require(all(j in gaps for j in touching), failure)
            shift = gaps[touching[0]] if atom.shifts else {}
            for j, gap in gaps.items():
                side = sign(linear([(1, gap), (-1, shift)], self.meter), self.meter)
                require(side == 0 or (side < 0 and not (r[j] or atom.signed)), failure)
