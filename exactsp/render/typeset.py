"""The pieces that formulas are made of, each in plain text and in LaTeX."""

from collections.abc import Iterable, Sequence

from exactsp.kernel.atoms import Atom
from exactsp.kernel.base import Rational
from exactsp.notation import decimal, write
from exactsp.render.document import Inline, Scalar, Typeset, join
from exactsp.render.formats.plain import plain

Addend = tuple[Rational, Inline]  # a coefficient, and its factor if it has one
COMMA = Typeset(", ", r",\penalty900\ ")  # a line may break here, though after a sum is better
BREAK = Typeset("", r"\allowbreak ")
TIMES = Typeset(" ", r"\,")
EXPONENT = 16  # characters; a longer one is not raised, since it could not break
ATOMS = {  # of a sum of powers for log-sum-exp, and otherwise of the greatest option
    "log-sum-exp": ("log(#1)", r"\log\bigl(#1\bigr)"),
    "max": ("#1", "#1"),
    "exp": ("exp(#1)", r"\exp\bigl(#1\bigr)"),
    "square": ("(#1)^2", r"\bigl(#1\bigr)^2"),
    "squared-hinge": ("max(0, #1)^2", r"\bigl(#1\bigr)_+^2"),
    "<=": ("#1 <= 0", r"#1 \leq 0"),
    "==": ("#1 = 0", "#1 = 0"),
}


def magnitude(x: Rational) -> Rational:
    """`abs`, with a type that is known."""
    return -x if x < 0 else x


def total(summands: Iterable[Addend]) -> Inline:
    pieces: list[Inline] = []
    for x, factor in summands:
        if not x:
            continue
        if pieces:
            pieces.append(" - " if x < 0 else " + ")
        elif x < 0:
            pieces.append("-")
        if not factor:
            pieces.append(Scalar(magnitude(x)))
        else:
            pieces.append(factor if abs(x) == 1 else [Scalar(magnitude(x)), TIMES, factor])
    return pieces or "0"


def rounded(x: Rational, width: int = 24) -> Inline:
    """Exact if it is short, and otherwise marked as rounded."""
    return Scalar(x) if len(write(x)) <= width else f"≈{decimal(x)}"


def either(typed: Inline, printed: Inline) -> Inline:
    """One wording for plain text, and another for LaTeX."""
    return Typeset("#1", "#2", [typed, printed])


def words(text: str) -> Inline:
    """Our own words, inside a formula."""
    return Typeset(text, rf"\allowbreak\text{{{text}}}")


def indexed(letter: Inline, index: Inline) -> Inline:
    return Typeset("#1[#2]", "#1_{#2}", [letter, index])


def numbered(letter: str, *numbers: int | str) -> Inline:
    if not numbers:
        return letter
    index = [str(number) for number in numbers]
    return Typeset("#1#2", "#1_{#3}", [letter, ".".join(index), ",".join(index)])


def group(formula: Inline) -> Inline:
    return Typeset("(#1)", r"\bigl(#1\bigr)", [formula])


def apply(function: str, arguments: Sequence[Inline]) -> Inline:
    return [function, group(join(arguments, COMMA))]


def over(operator: str, index: Inline, body: Inline) -> Inline:
    """`operator` is `sum`, `prod`, `max` or `min`."""
    return Typeset(f"{operator}[#1] #2", rf"\{operator}_{{#1}} #2", [index, body])


def partial(function: Inline, unknown: Inline) -> Inline:
    return Typeset("d#1/d#2", r"\partial #1 / \partial #2", [function, unknown])


def power(exponent: Inline) -> Inline:
    """e to this power."""
    text = plain(exponent)
    if text == "0":
        return "1"
    long = len(text) > EXPONENT or any(sign in text for sign in (" + ", " - ", "log"))
    return Typeset("exp(#1)", r"\exp(#1)" if long else "e^{#1}", [exponent])


def atom(function: Atom, argument: Inline) -> Inline:
    if function.name not in ATOMS:
        return apply(function.name, [argument])
    return Typeset(*ATOMS[function.name], [argument])


def more(count: int) -> Inline:
    """What stands for the rest of a sum or of a list."""
    return Typeset(f"... ({count:,} more)", rf"\ensuremath{{\cdots}}\text{{({count:,} more)}}")
