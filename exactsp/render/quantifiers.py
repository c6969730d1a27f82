"""What a claim speaks of all at once: sizes, costs, and parameters in their ranges."""

from fractions import Fraction

from exactsp.families import family
from exactsp.kernel.claim import Claim, Setting
from exactsp.kernel.formulas.intervals import End, Interval
from exactsp.kernel.quantifiers import K, Sizes
from exactsp.kernel.spaces import Space
from exactsp.render.document import Inline, Math, Scalar, Typeset, fill, join, plural
from exactsp.render.letters import letters_in

EVERY_COST = "every finite set of outcomes and every cost in $[0, 1]$"


def _end(end: End) -> Inline:
    if end.infinite:
        return "+inf" if end.infinite > 0 else "-inf"
    x = Fraction(end.value)
    return Scalar(x) if x.denominator == 1 else [Scalar(x.numerator), "/", Scalar(x.denominator)]


def interval(side: Interval) -> Inline:
    low, high = side
    if low == high:
        return Typeset("{#1}", r"\{#1\}", [_end(low)])
    return ["(" if low.nudge else "[", _end(low), ", ", _end(high), ")" if high.nudge else "]"]


def within(symbol: Inline, side: Interval) -> Inline:
    """As a formula: γ ≥ 0, or ε ∈ [0, 1)."""
    low, high = side
    if low == high:
        return [symbol, " = ", _end(low)]
    if high.infinite and not low.infinite:
        return [symbol, " > " if low.nudge else " >= ", _end(low)]
    if low.infinite and not high.infinite:
        return [symbol, " < " if high.nudge else " <= ", _end(high)]
    return [symbol, Typeset(" in ", r" \in "), interval(side)]


def parameters(setting: Setting) -> list[Inline]:
    """A phrase for each, to follow "for"."""
    phrases: list[Inline] = []
    for name, side in setting.quantifiers.parameters.items() if setting.quantifiers else ():
        symbol = letters_in(setting).parameters[name]
        if side.low.infinite and side.high.infinite:
            phrases.append(["every real ", Math(symbol)])
        else:
            phrases.append(["every " * (side.low != side.high), Math(within(symbol, side))])
    return phrases


def units(space: Space) -> str:
    """What the size counts, in the plural."""
    return plural(2, family(space).unit(space)).removeprefix("2 ")


def counted(space: Space, sizes: Sizes) -> str:
    """As in "2 or more classes"."""
    least, most = sizes
    if most is None:
        return (
            f"any number of {units(space)}" if least == 1 else f"{least:,} or more {units(space)}"
        )
    last = plural(most, family(space).unit(space))
    return last if least == most else f"{least:,} to {last}"


def _sizes(claim: Claim, sizes: Sizes) -> Inline:
    space = claim.setting.space
    if family(space).unit(space) == "word":
        return "sentences of " + ("every length" if sizes == (1, None) else counted(space, sizes))
    if sizes.most is None:
        return fill(f"every number of {units(space)} ${K} >= {sizes.least}$")
    named = claim.formula_bound and K in claim.formula_bound.unknowns
    return [counted(space, sizes), fill(f" (${K}$ of them)") if named else ""]


def listed(phrases: list[Inline]) -> Inline:
    *first, last = phrases
    return [join(first), " and ", last] if first else last


def quantified(claim: Claim) -> Inline:
    """What opens a statement, after "For". It is empty without quantifiers."""
    setting = claim.setting
    phrases = [_sizes(claim, setting.sizes)] if setting.sizes else []
    phrases += parameters(setting)
    if setting.target.stands_for_all:
        return join([*phrases, fill(EVERY_COST)])
    return listed(phrases) if phrases else ""
