"""A formula that is typeset, and read back by the usual rules of precedence, has its value."""

import math
import random
import re
from fractions import Fraction

import pytest

import exactsp
from exactsp.api.setting import make_setting
from exactsp.kernel.base import Meter
from exactsp.kernel.formulas.derivative import derivative
from exactsp.kernel.formulas.formula import GAP, Algebra
from exactsp.kernel.formulas.reading import IN_CLAIMS, Parser
from exactsp.render.document import Detail, Display
from exactsp.render.expression import Expressions, away_from_kinks
from exactsp.render.formats.latex import Setter
from exactsp.render.formats.plain import lines, plain
from exactsp.render.formula import Formulas
from exactsp.render.page import document
from support.typesetting import compile_cleanly, host, needs_tex

SETTING = make_setting(exactsp.space("multiclass", 2).kernel, "nll", None, "map")
X, Y = ["unknown", "x"], ["unknown", "y"]
FUNCTIONS = {"exp": math.exp, "log": math.log, "sqrt": math.sqrt, "max": max, "min": min}
FUNCTIONS["abs"] = abs
FUNCTIONS["σ"] = lambda t: 1 / (1 + math.exp(-t))
FUNCTIONS["softmax"] = lambda *ts: [math.exp(t) / sum(map(math.exp, ts)) for t in ts]


def parsed(tree, shared=()):
    algebra = Algebra(Meter())
    read = Parser(algebra, (*IN_CLAIMS, GAP), algebra.unknown)
    for part in shared:
        read.shared.append(read(part))
    return read(tree)


def typeset(formula, symbol=str, detail=Detail.WHOLE):
    written = Expressions(Formulas(SETTING, detail), [formula], symbol)
    return written(formula), list(written.legend())


class Reading:
    """Juxtaposition and / go from left to right. A bare log takes all the factors after it."""

    def __init__(self, text, values):
        self.tokens, self.values = re.findall(r"[A-Za-zσ]+[\d.]*|\d+|\S", text), values
        self.bars = 0

    def take(self, *tokens):
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in tokens else None

    def sum(self):
        total = -self.product() if self.take("-") else self.product()
        while sign := self.take("+", "-"):
            total += self.product() * (1 if sign == "+" else -1)
        return total

    def product(self):
        value = self.power()
        while self.tokens and self.tokens[0] not in "+-),]>" + "|" * (self.bars > 0):
            self.take("·")
            value = value / self.power() if self.take("/") else value * self.power()
        return value

    def power(self):
        value = self.atom()
        return value ** self.atom() if self.take("^") else value

    def listed(self, end, between=","):
        outer, self.bars = self.bars, int(end == "|")
        values = [self.sum()]
        while self.take(between):
            values.append(self.sum())
        assert self.take(end)
        self.bars = outer
        return values

    def atom(self):
        token = self.tokens.pop(0)
        if token in ("(", "|"):
            return self.listed(")")[0] if token == "(" else abs(self.listed("|")[0])
        if token == "[":
            ahead, behind = self.listed("]", ">")
            return int(ahead > behind)
        if token in FUNCTIONS:
            return FUNCTIONS[token](*self.listed(")") if self.take("(") else [self.product()])
        return int(token) if token.isdigit() else self.values[token]


def read_back(formula, point):
    inline, legend = typeset(formula)
    values = dict(point)
    for definition in [x for part in legend if isinstance(part, Display) for x in part.formulas]:
        name, text = plain(definition, whole=True).split(" = ")
        values[name] = value = Reading(text, values).sum()
        for j, q in enumerate(value if isinstance(value, list) else (), 1):
            values[f"{name}{'.' * (name != 'q')}{j}"] = q
    reading = Reading(plain(inline, whole=True), values)
    value = reading.sum()
    assert not reading.tokens
    return value


def value_of(tree, point):
    if isinstance(tree, str):
        return float(Fraction(tree))
    if tree[0] == "unknown":
        return point[tree[1]]
    a = [value_of(x, point) for x in tree[1:]]
    return {
        "sum": lambda: sum(a),
        "product": lambda: math.prod(a),
        "power": lambda: math.pow(*a),
        "gap": lambda: a[0] - 1 - math.log(a[0]),
        "log-sum-exp": lambda: math.log(sum(map(math.exp, a))),
        "softmax": lambda: math.exp(a[0] - a[1]),
    }.get(tree[0], lambda: FUNCTIONS[tree[0]](*a))()


def drawn(rng, depth, smooth=False):
    if not depth or rng.random() < 0.1:
        return rng.choice([X, Y, X, Y, "2", "-1", "1/3", "-3/2", "1"])
    a, b, c = (drawn(rng, depth - 1, smooth) for _ in range(3))
    minus = ["product", "-1", a]
    choices = [["sum", a, b], ["sum", minus, b, c], ["product", a, b], ["product", a, b, c]]
    choices += [["power", a, rng.choice(["2", "-1", "-2", "1/2", "-1/2", "7/10"])]] * 2
    choices += [["exp", a], ["log", a], ["exp", ["product", b, ["log", a]]], ["max", a, b, c]]
    choices += [["max", a, minus], ["product", "-1", ["max", minus, ["product", "-2", b]]]]
    if not smooth:
        choices += [["gap", a], ["log-sum-exp", a, b]]
        choices += [["softmax", b, ["log-sum-exp", a, b, *[c] * rng.randrange(2)]]]
    return rng.choice(choices)


def cases(count, smooth=False):
    """Each is defined at its point."""
    rng, point = random.Random(count), {"x": 0.37, "y": 1.61}
    while count:
        tree = drawn(rng, rng.randint(1, 4), smooth)
        try:
            value, formula = value_of(tree, point), parsed(tree)
        except (ValueError, ArithmeticError):
            continue
        if abs(value) < 1e6:
            count -= 1
            yield tree, formula, point, value


@pytest.mark.parametrize("count", [60, pytest.param(2000, marks=pytest.mark.slow)])
def test_what_is_printed_has_the_value_of_the_formula(count):
    for tree, formula, point, value in cases(count):
        assert read_back(formula, point) == pytest.approx(value, rel=1e-7, abs=1e-7), tree


def test_the_derivative_of_a_maximum_is_that_of_its_leader():
    tree = ["power", ["max", ["product", X, X], ["sum", "1", ["product", "-2", X]], "1/5"], "2"]
    rate = away_from_kinks(derivative(parsed(tree), "x"))
    for x, expected in ((0.1, -3.2), (0.42, 0), (2, 32)):
        assert read_back(rate, {"x": x}) == pytest.approx(expected)


def test_the_caller_names_the_unknowns():
    gamma, rest = ["unknown", "gamma"], ["sum", "1", ["product", "-1", X]]
    focal = ["product", "-1", ["exp", ["product", gamma, ["log", rest]]], ["log", X]]
    inline, _ = typeset(parsed(focal), {"gamma": "γ", "x": "x"}.get)
    assert plain(inline) == "-(1 - x)^γ log x"
    assert r"(1 - x)^{\gamma }" in Setter().math(inline)


@pytest.mark.parametrize("detail", [Detail.SCREEN, Detail.WHOLE])
@pytest.mark.parametrize(
    "step",
    [
        lambda k: ["max", k, ["exp", k]],
        lambda k: ["gap", ["gap", k]],
        lambda k: ["softmax", k, ["log-sum-exp", k, X, Y]],
        lambda k: ["softmax", k, ["log-sum-exp", k, X]],
    ],
)
def test_a_graph_of_the_greatest_depth_stays_short(step, detail):
    inline, legend = typeset(parsed(49, [X, *map(step, range(49))]), detail=detail)
    text = "\n".join([plain(inline), *lines(legend)])
    assert len(text) < 10_000 and "Here" in text
    assert ("more)" in text) == (detail is Detail.SCREEN and len(legend[-1].formulas) > 12)


@pytest.mark.slow
@needs_tex
def test_any_formula_fits_a_column(tmp_path):
    passages = []
    for _, formula, _, _ in cases(300):
        inline, legend = typeset(formula)
        passages += [Display([inline]), *legend]
    (tmp_path / "all.tex").write_text(document([Setter().passages(passages)]))
    compile_cleanly(host(tmp_path, ["all"], "twocolumn"))
