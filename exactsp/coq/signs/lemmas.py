"""Lemmas on signs and equalities, for a Section that has a scope's variables and ranges."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from exactsp.coq import NotCovered
from exactsp.coq.formulas import Tree
from exactsp.coq.scope import Scope, ends
from exactsp.coq.signs.derivatives import UNKNOWN, derive, require_tame
from exactsp.coq.signs.expressions import Expr, Region, add, apply, multiply, subtract, whole
from exactsp.coq.signs.identities import steps_between
from exactsp.coq.signs.kinks import cases_between, without_slopes
from exactsp.coq.signs.lower import Bounded, Goal, least, lower, plain, smooth_cover
from exactsp.coq.signs.work import Work
from exactsp.coq.text import filled, folded, listed, rational
from exactsp.kernel.base import Json
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.derivative import derivative
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.formulas.intervals import ABOVE_ZERO, REALS, UNIT, ZERO, End, Interval
from exactsp.kernel.quantifiers import X
from exactsp.kernel.rules.exchange import bound
from exactsp.kernel.rules.exchange.signs import PAIRS, SIGMOIDS, SOFTMAX, SUM_ZERO, Signs, tail_of

Sides = Mapping[str, Interval]
ONE = whole(1)


@contextmanager
def _step(what: str) -> Iterator[None]:
    try:
        yield
    except NotCovered as error:
        raise NotCovered(f"Coq cannot follow the proof {what}: {error}") from None


def _enough(found: Bounded, needed: End) -> str:
    if found.low < needed:
        raise NotCovered("its intervals do not show the sign")
    return found.evidence


def _interval(side: Interval) -> str:
    def written(end: End) -> str:
        is_open = "true" if end.nudge else "false"
        return "Unbounded" if end.infinite else f"From {rational(end.value)} {is_open}"

    return f"({written(side.low)}, {written(-side.high)})"


def _ties(signs: Signs) -> str:
    if signs.over is SOFTMAX:
        return f"{next(ends('x', signs.ties))} <= 1 / 2"
    if signs.over is SUM_ZERO:
        return "0 <= x"
    return "unit_interval x" if signs.over is SIGMOIDS else "any_real x"


class Lemmas:
    """Each method gives Coq text, or raises `NotCovered`. `outer` has k and the parameters."""

    def __init__(self, scope: Scope, outer: Box) -> None:
        self.scope, self.work = scope, Work()
        self.sides = {leaf: outer.sides[name] for name, leaf in scope.names.items()}
        self.region = self._region({})

    def _region(self, sides: Sides) -> Region:
        names = {X: X, **self.scope.names} | {name: name for name in sides}
        return Region({X: REALS, **self.sides, **sides}, names, self.work)

    def _text(self, template: str, name: str, sides: Sides, **values: object) -> str:
        box, point = "no_box", "origin"
        for i, (leaf, side) in enumerate(self._region(sides).sides.items()):
            if leaf in self.sides or leaf in sides:
                box, point = f"(update {box} {i} {_interval(side)})", f"(update {point} {i} {leaf})"
        ranges = [end for x, side in sides.items() for end in ends(x, side)]
        context = {"box": box, "point": point, "unknowns": list(sides), "ranges": ranges}
        return folded(
            filled(f"signs/{template}.v", name=name, sizes=self.scope.sizes, **context, **values)
        )

    def sign(
        self,
        name: str,
        formula: Formula | Tree,
        strict: bool = False,
        proof: Json | None = None,
        sides: Sides | None = None,
    ) -> str:
        """That the formula is at least 0, or above it: by the kernel's `least`, or by its proof."""
        region, needed = self._region(sides or {}), ABOVE_ZERO if strict else ZERO
        e = region.embed(formula)
        with _step(f"of {name}"):
            if isinstance(formula, Tree):
                found = plain(e, region)
            elif proof is None:
                found = least(formula, region, needed)
            else:
                found = lower(lambda _: e, formula, region, proof, needed)
            evidence = _enough(found, needed)
        values = {"formula": region.tree(formula), "e": e, "evidence": evidence}
        return self._text("sign", name, sides or {}, strict=strict, **values)

    def equal(
        self, name: str, left: Formula | Tree, right: Formula | Tree, sides: Sides | None = None
    ) -> str:
        region = self._region(sides or {})
        a, b = region.embed(left), region.embed(right)
        with _step(f"of {name}"):
            steps = steps_between(a, b, region)
        trees = {"left": region.tree(left), "right": region.tree(right)}
        return self._text("equal", name, sides or {}, a=a, b=b, steps=steps, **trees)

    def _signed(
        self, what: str, goal: Goal, formula: Formula, side: Interval, proof: Json, needed: End
    ) -> str:
        with _step(f"that {what}"):
            return _enough(lower(goal, formula, self.region.within(X, side), proof, needed), needed)

    def _floor(self, what: str, e: Expr, formula: Formula, side: Interval, proof: Json) -> str:
        return self._signed(what, lambda _: e, formula, side, proof, ZERO)

    def _rises(
        self,
        what: str,
        e: Expr,
        rate: Formula,
        side: Interval,
        proof: Json,
        needed: End = ZERO,
        weight: Expr = ONE,
    ) -> str:
        """For `rises` of Signs.v. The rate is the derivative, times the weight."""
        with _step(f"that {what}"):
            require_tame(e, self.region.within(X, side))
        return self._signed(
            what, lambda piece: multiply(weight, derive(e, piece)), rate, side, proof, needed
        )

    def _smooth(self, functions: list[Expr], side: Interval, proof: Json) -> str:
        region = self.region.within(X, side)
        with _step("that f and g have derivatives"):
            for e in functions:
                require_tame(e, region)
            return smooth_cover(functions, region, proof)

    def shape(self, signs: Signs, evidence: Json) -> str:
        """It defines f, g, link and ties, and proves has_shape, link_rises, f_grows and g_grows."""
        embed, over = self.region.embed, signs.over
        formulas = {**signs.functions, "link": signs.link}
        f, g, link = map(embed, formulas.values())
        floors, limits = {}, {}
        for name, formula in signs.functions.items():
            given = evidence["floors"][name]
            offset = signs.outer.read(given["offset"])
            above, what = subtract(embed(formula), embed(offset)), f"{name} is bounded below"
            proof = self._floor(what, above, formula - offset, over.each, given["proof"])
            floors[name] = f"{embed(offset)} {proof}"
            if name in over.limits:
                limits[name] = self._limit(signs, name, evidence["limits"][name])

        def steeper(piece: Region) -> Expr:
            return subtract(derive(g, piece), derive(f, piece))

        what, side, fall = "f - g never rises", over.each, signs.fall
        if over is PAIRS:
            falls = self._signed(what, steeper, fall, side, evidence["falls"], ZERO)
        else:
            falls = self._rises(what, subtract(g, f), fall, side, evidence["falls"])
        what, rise = "f - g falls where outputs tie", derivative(signs.link, X)
        strictly = self._signed(what, steeper, fall, signs.ties, evidence["strictly"], ABOVE_ZERO)
        return self._text(
            "shape",
            "shape",
            {},
            over=over.name,
            unit=over.each is UNIT,
            trees={name: self.region.tree(x) for name, x in formulas.items()},
            expressions={"f": f, "g": g, "link": link},
            ties=_ties(signs),
            tied=_interval(signs.ties),
            floors=floors,
            limits=limits,
            falls=falls,
            smooth=self._smooth([f, g], side if over is PAIRS else signs.ties, evidence["smooth"]),
            strictly=strictly,
            rises=self._rises("the link rises", link, rise, side, evidence["link"], ABOVE_ZERO),
        )

    def _limit(self, signs: Signs, name: str, given: Json) -> str:
        embed, formula = self.region.embed, signs.functions[name]
        offset, slope = (signs.outer.read(given[key]) for key in ("offset", "slope"))
        tail, growth = tail_of(signs.x, signs.over.each, upper=name == "g")
        e = subtract(subtract(embed(formula), multiply(embed(slope), embed(growth))), embed(offset))
        above = formula - offset - slope * growth
        what = f"{name} tends to infinity"
        with _step(f"that {what}"):
            _enough(plain(embed(slope), self.region), ABOVE_ZERO)
        proof = self._floor(what, e, above, tail, given["proof"])
        return f"{embed(offset)} {embed(slope)} {proof}"

    def rate(self, signs: Signs, numbers: Mapping[str, Formula], evidence: Json) -> str:
        """After `shape`. It defines the numbers of a bound, and proves what they say of f and g."""
        trees = {name: self.region.tree(x) for name, x in numbers.items()}
        if signs.over is SOFTMAX:
            weights = {"f": numbers["alpha"], "g": numbers["beta"]}
            proofs = {name: self._logarithmic(signs, name, x) for name, x in weights.items()}
            return self._text("logarithmic", "rate", {}, numbers=trees, proofs=proofs)
        embed, fall = self.region.embed, numbers["fall"]
        rates = {name: without_slopes(bound.rate(signs, x)) for name, x in signs.functions.items()}
        proofs = {
            name: self._curved(signs, name, rates[name], numbers["curvature"], evidence)
            for name in rates
        }
        e = subtract(subtract(embed(rates["g"]), embed(rates["f"])), embed(fall))
        above, what = rates["g"] - rates["f"] - fall, "f - g falls fast enough"
        with _step("that the fall is positive"):
            positive = _enough(least(fall, self.region, ABOVE_ZERO), ABOVE_ZERO)
        return self._text(
            "curved",
            "rate",
            {},
            over=signs.over.name,
            numbers=trees,
            rates={name: embed(x) for name, x in rates.items()},
            proofs=proofs,
            fall=embed(fall),
            positive=positive,
            tied=_interval(signs.ties),
            steep=self._floor(what, e, above, signs.ties, evidence["fall"]),
        )

    def _logarithmic(self, signs: Signs, name: str, weight: Formula) -> str:
        f, factor = self.region.embed(signs.functions[name]), self.region.embed(weight)
        level, zero = add(f, multiply(factor, apply("Ln", UNKNOWN))), weight.algebra.zero
        up, down = (
            self._rises(f"{name} is a logarithm", e, zero, UNIT, {})
            for e in (level, apply("Neg", level))
        )
        return f"{f} {factor} {up} {down}"

    def _curved(
        self, signs: Signs, name: str, rate: Formula, curvature: Formula, evidence: Json
    ) -> str:
        side = signs.over.each
        region = self.region.within(X, side)
        f, slope, most = map(region.embed, (signs.functions[name], rate, curvature))
        speed, score = ONE, UNKNOWN
        if signs.over is SIGMOIDS:
            rest = subtract(ONE, UNKNOWN)
            speed = multiply(UNKNOWN, rest)
            score = subtract(apply("Ln", UNKNOWN), apply("Ln", rest))
        smooth = self._smooth([f], side, evidence["smooth"])
        with _step(f"that {name} has this derivative"):
            kinks = cases_between(multiply(derive(f, region), speed), slope, region)
        second, (convex, flat) = bound.rate(signs, rate), evidence[name]
        convex = self._rises(f"{name} is convex", slope, second, side, convex, weight=speed)
        what, slack = f"{name} has a bounded curvature", subtract(multiply(most, score), slope)
        flat = self._rises(what, slack, curvature - second, side, flat, weight=speed)
        return f"{f} {most} {smooth} {listed(kinks)} {convex} {flat}"
