"""Intervals, derivatives, identities, lower bounds and coordinates, against FLINT's balls."""

import random
from fractions import Fraction
from functools import reduce
from itertools import product
from math import prod

import pytest
from flint import arb, ctx, fmpq

from exactsp.kernel.base import InputError, Meter
from exactsp.kernel.claim import read_claim
from exactsp.kernel.coordinates import Coordinates
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.derivative import derivative
from exactsp.kernel.formulas.expanding import expanded, vanishes
from exactsp.kernel.formulas.formula import Algebra, Undefined
from exactsp.kernel.formulas.intervals import BOTTOM, REALS, TOP, UNIT, End, Interval, hull
from exactsp.kernel.formulas.lower import lower
from support import formula_claims as claims
from support.formula_claims import (
    absolute,
    add,
    exp,
    gap,
    log,
    minus,
    pool,
    power,
    softmax,
    square,
    times,
    top,
    unknown,
)

TINY = Fraction(1, 2**300)
SHORT = sorted(map(Fraction, ("-3", "-1", "-1/3", "0", "1/2", "1", "2")))
EXTREME = sorted(
    [*SHORT, TINY, -TINY, 1 + TINY, Fraction(5, 7) ** 90, -171, 171, -(3**170), 3**170]
)
EXPONENTS = list(map(Fraction, ("2", "3", "-1", "-2", "1/2", "-1/2", "3/2", "33", "34", "-33")))
ROUNDS = [40, pytest.param(400, marks=pytest.mark.slow)]
U, V, Q = map(unknown, "uvq")  # q is a probability


@pytest.fixture(autouse=True)
def precise():
    with ctx.workprec(1500):
        yield


def ball(x):
    return x if isinstance(x, arb) else arb(fmpq(*Fraction(x).as_integer_ratio()))


def holds(interval, x):
    """For a ball, an open end must be certainly outside it."""
    if not isinstance(x, arb):
        return interval.low <= End(0, x) <= interval.high
    assert x.is_finite()
    for end, side in zip(interval, (1, -1), strict=True):
        room = side * (x - ball(end.value))
        if end.infinite == side or not (end.infinite or (room > 0 if end.nudge else not room < 0)):
            return False
    return True


def intervals(numbers):
    lows = [BOTTOM, *(End(0, x, nudge) for x in numbers for nudge in (0, 1))]
    highs = [TOP, *(End(0, x, nudge) for x in numbers for nudge in (0, -1))]
    return [Interval(low, high) for low in lows for high in highs if low <= high]


def members(interval):
    """Its closed ends, points next to the others, and the short numbers in it."""
    ends = [end.infinite * 3**200 or end.value + end.nudge * TINY**2 for end in interval]
    return [Fraction(x) for x in (*ends, *SHORT) if holds(interval, x)]


def raised(x, exponent):
    """None where it is undefined."""
    if (exponent < 0 and x == 0) or (exponent.denominator > 1 and x < 0):
        return None
    if exponent.denominator == 1:
        return x ** int(exponent)
    return ball(x) ** ball(exponent) if x != 0 else Fraction(0)


def logarithm(x):
    return ball(x).log() if x > 0 else None


UNARY = {
    "minus": (Interval.__neg__, lambda x: -x),
    "exp": (Interval.exp, lambda x: ball(x).exp()),
    "log": (Interval.log, logarithm),
    "reciprocal": (Interval.reciprocal, lambda x: 1 / x if x else None),
}
for e in EXPONENTS:
    UNARY[f"power {e}"] = (lambda side, e=e: side.power(e), lambda x, e=e: raised(x, e))
for c in (-2, TINY, -(3**170)):
    UNARY[f"times {float(c):.0e}"] = (lambda side, c=c: side.scaled(c), lambda x, c=c: c * x)


@pytest.mark.parametrize("name", UNARY)
@pytest.mark.parametrize("count", [12, pytest.param(None, marks=pytest.mark.slow)])
def test_an_operation_holds_every_value_and_refuses_just_what_is_undefined(name, count):
    operation, meaning = UNARY[name]
    sides = intervals(EXTREME)
    for side in random.Random(name).sample(sides, count or len(sides)):
        values = list(map(meaning, members(side)))
        if any(x is None for x in values):
            with pytest.raises(Undefined):
                operation(side)
        else:
            found = operation(side)
            assert all(holds(found, x) for x in values), side


@pytest.mark.parametrize("rounds", ROUNDS)
def test_sums_products_and_hulls_hold_every_value(rounds):
    rng, kinds = random.Random(0), [intervals(EXTREME), intervals([-1, 0, 2])]
    for _ in range(2 * rounds):
        a, b = rng.choices(rng.choice(kinds), k=2)
        total, times_, both = a.plus(b), a.times(b), hull(a, b)
        for x, y in product(members(a), members(b)):
            assert holds(total, x + y) and holds(times_, x * y), (a, b)
            assert holds(both, x) and holds(both, y)


@pytest.mark.parametrize("x", EXTREME)
def test_a_rounded_point_keeps_its_value_and_its_sign(x):
    found = Interval.point(x)
    assert holds(found, x) and found.holds(0) == (x == 0)


def value(formula, point):
    """Of a formula in JSON, exactly if it can. None where it is undefined."""
    if isinstance(formula, str):
        return Fraction(formula)
    name, *listed = formula
    if name == "unknown":
        return point[listed[0]]
    xs = [value(x, point) for x in listed]
    if any(x is None for x in xs):
        return None
    if name == "power":
        return raised(*xs)
    if name == "log":
        return logarithm(xs[0])
    if name in ("sum", "product", "max") and not any(isinstance(x, arb) for x in xs):
        return {"sum": sum, "product": prod, "max": max}[name](xs)
    xs = list(map(ball, xs))
    meanings = {
        "sum": lambda: sum(xs),
        "product": lambda: prod(xs),
        "max": lambda: reduce(arb.max, xs),
        "exp": lambda: xs[0].exp(),
        "gap": lambda: xs[0] - 1 - xs[0].log() if xs[0] > 0 else None,
        "log-sum-exp": lambda: sum(x.exp() for x in xs).log(),
        "softmax": lambda: (xs[0] - xs[1]).exp(),
    }
    return meanings[name]()


def random_formula(rng, leaves, depth=3, more=()):
    if not depth or rng.random() < 0.15:
        return rng.choice(leaves) if rng.random() < 0.8 else str(rng.choice(SHORT))
    a, b = (random_formula(rng, leaves, depth - 1, more) for _ in range(2))
    some = [add(a, b), minus(a, b), times(a, b), top(a, b), exp(a), log(a), absolute(a)]
    powers = [power(a, e) for e in rng.sample(EXPONENTS[:7], 2)]
    return rng.choice([*some, *powers, *(wrap(a) for wrap in more)])


def box_of(u=REALS, v=REALS):
    algebra = Algebra(Meter())
    algebra.unknown("q", positive=True)
    return Box(algebra, {"u": u, "v": v, "q": UNIT})


def cases(rounds, more=()):
    """A formula that is seen to be defined on a box, with short points where it is as written."""
    rng, sides, made = random.Random(1), intervals(SHORT), 0
    while made < rounds:
        box, written = box_of(*rng.choices(sides, k=2)), random_formula(rng, [U, V, Q], more=more)
        try:
            box.enclose(formula := box.read(written))
        except Undefined:
            continue
        grid = [Fraction(n, 6) for n in range(-24, 19)]
        inside = {name: [x for x in grid if holds(side, x)] for name, side in box.sides.items()}
        points = [{name: rng.choice(xs) for name, xs in inside.items()} for _ in range(6)]
        values = [(point, value(written, point)) for point in points]
        known = [(point, x) for point, x in values if x is not None and abs(ball(x)) < 2**200]
        if known:
            made += 1
            yield rng, box, written, formula, known


def near(interval, x, slack=Fraction(1, 2**100)):
    """For values whose balls cannot tell an open end from a closed one."""
    low, high = interval
    wider = Interval(End(low.infinite, low.value - slack), End(high.infinite, high.value + slack))
    return holds(wider, ball(x))


@pytest.mark.parametrize("rounds", ROUNDS)
def test_a_box_holds_every_value_and_expanding_changes_none(rounds):
    for _, box, written, formula, known in cases(rounds, more=[gap]):
        other = expanded(formula, box)
        for point, x in known:
            assert holds(box.enclose(formula), x), (written, point)
            try:
                there = box.at(point).enclose(other)
            except Undefined:  # rounding may hide that a base is 0
                continue
            assert near(there, x), (written, point)


@pytest.mark.parametrize("rounds", ROUNDS)
def test_a_derivative_holds_the_slopes_on_both_sides(rounds):
    compared = 0
    for _, box, written, formula, known in cases(rounds):
        try:
            box.require_lipschitz(formula)
        except Undefined:
            continue
        for (point, x), name, step in product(known[:3], "uq", (TINY**2, -(TINY**2))):
            moved = point | {name: point[name] + step}
            if holds(box.sides[name], moved[name]) and (y := value(written, moved)) is not None:
                slope, rate = (ball(y) - ball(x)) / ball(step), derivative(formula, name)
                assert near(box.enclose(rate), slope), (written, point)
                close = box.at(point).within({name: Interval(*ends_of(point[name], moved[name]))})
                try:
                    assert near(close.enclose(rate), slope), (written, point)
                except Undefined:
                    continue
                compared += 1
    assert compared > 4 * rounds


def ends_of(*numbers):
    return [End(0, x) for x in sorted(numbers)]


def random_proof(rng, box, depth=3):
    inside = {name: [x for x in SHORT if holds(side, x)] for name, side in box.sides.items()}
    name = rng.choice("uvq")
    cuts = [x for x in inside[name] if End(0, x) < box.sides[name].high]
    if depth and cuts and rng.random() < 0.6:
        at = str(rng.choice(cuts))
        return claims.split(
            name, at, *(random_proof(rng, x, depth - 1) for x in box.halves(name, at))
        )
    leaf = {"less": {"fact": rng.choice(["1/2", "3"])}} if rng.random() < 0.5 else {}
    if depth and rng.random() < 0.3:
        return leaf | {"parts": [[list(x), random_proof(rng, box, 0)] for x in ("u", "q", "uvq")]}
    return leaf | {"centre": {name: str(rng.choice(xs)) for name, xs in inside.items() if xs}}


@pytest.mark.parametrize("rounds", ROUNDS)
def test_any_proof_of_a_lower_bound_gives_a_true_one(rounds):
    finite = 0
    for rng, box, written, formula, known in cases(rounds):
        try:
            low = lower(formula, box, {"fact": box.read(minus(U, Q))}, random_proof(rng, box)).low
        except Undefined:
            continue
        finite += low != BOTTOM
        for point, x in known:
            assert point["u"] < point["q"] or near(Interval(low, TOP), x), (written, point)
    assert finite > rounds // 4


ROOT = Fraction(1, 2)
EQUAL = [
    (exp(add(U, times(2, V))), times(exp(U), square(exp(V)))),
    (exp(times(ROOT, log(Q))), power(Q, ROOT)),
    (log(times(3, Q, exp(U))), add(log(3), log(Q), U)),
    (log(add(1, exp(U))), add(U, log(add(1, exp(minus(U)))))),
    (add(power(Q, -1), power(minus(1, Q), -1)), power(times(Q, minus(1, Q)), -1)),
    (power(minus(1, Q), "3/2"), times(minus(1, Q), power(minus(1, Q), ROOT))),
    (power(square(Q), ROOT), Q),
    (gap(Q), minus(Q, add(1, log(Q)))),
    (top(Q, 1), "1"),
]
UNEQUAL = [
    (power(square(U), ROOT), U),
    (power(square(minus(Q, ROOT)), ROOT), minus(Q, ROOT)),
    (power(times(square(U), square(V)), ROOT), times(U, V)),
    (power(square(add(1, U)), "3/2"), power(add(1, U), 3)),
    (power(square(minus(Q)), ROOT), minus(Q)),
    (exp(times(ROOT, log(square(minus(Q, 2))))), minus(Q, 2)),
    (power(power(add(Q, U), -2), ROOT), power(add(Q, U), -1)),
    (power(square(times(Q, U)), ROOT), times(Q, U)),
    (log(add(Q, Q)), times(2, log(Q))),
    (log(times(ROOT, Q)), log(Q)),
    (exp(times(U, V)), times(exp(U), exp(V))),
    (top(Q, ROOT), Q),
    (top(U, V), V),
    (gap(Q), "0"),
    (power(add(1, Q), -1), power(add(2, Q), -1)),
]


@pytest.mark.parametrize(("left", "right"), EQUAL + UNEQUAL)
def test_just_what_is_equal_vanishes(left, right):
    box, difference = box_of(), minus(left, right)
    points = [{"u": Fraction(-2), "v": Fraction(v), "q": Fraction(1, 3)} for v in (-3, 5)]
    equal = all(ball(value(difference, point)).contains(0) for point in points)
    assert vanishes(box.read(difference), box) == equal == ((left, right) in EQUAL)


A, B, C = map(unknown, "abc")
CHARTS = [
    ([["a", "b", "c"]], []),
    ([[None, "a"], ["b", "c"]], []),
    ([["a", "b"], ["b", "c"]], []),
    ([["a", "b"]], ["a"]),
    ([[None, "c", "a"]], [{"scores": {"b": "2", "a": "-1"}, "offset": "1", "factor": "3"}]),
]


def affine_value(form, w):
    total = sum(ball(x) * w[name] for name, x in form["scores"].items())
    return total + ball(form.get("offset", 0)) + ball(form.get("factor", 1)).log()


def around(x):
    middle = Fraction(int((x * 2**120).mid().floor().unique_fmpz()), 2**120)
    return Interval(*ends_of(middle - Fraction(1, 2**110), middle + Fraction(1, 2**110)))


@pytest.mark.parametrize("rounds", ROUNDS)
def test_the_coordinates_change_no_value(rounds):
    rng, compared = random.Random(2), 0
    leaves = [A, B, pool(A, B, C), pool(A, A, C), *softmax(A, B, C), *softmax(0, A), *softmax(B, C)]
    leaves += [softmax(times(2, A), B)[0], softmax(square(A), B, 1)[1], softmax(0, C, A)[2]]
    for _ in range(rounds):
        written, evidence = random_formula(rng, leaves, 2), claims.chart(*rng.choice(CHARTS))
        claim = claims.certificate(claims.loss([written, 0], [A, B]), {})["claim"]
        try:
            chart = Coordinates(read_claim(claim, Meter()).setting, evidence, Meter())
        except InputError:
            continue
        w = {name: ball(Fraction(rng.randint(-20, 20), 17)) + arb(1) / 99 for name in "abc"}
        new = {f"w {name}": x for name, x in w.items()}
        new |= {f"r{i}": affine_value(form, w) for i, form in enumerate(evidence["reals"])}
        for i, row in enumerate(evidence["softmaxes"]):
            exps = [affine_value(form, w).exp() for form in row]
            new |= {f"q{i}.{j}": x / sum(exps) for j, x in enumerate(exps)}
            new[f"shift {i}"] = sum(exps).log()
        there = chart.box.within({name: around(new[name]) for name in chart.box.sides})
        x = value(written, w)
        assert x is not None, written
        found = there.enclose(chart.gold[0,])
        assert near(found, x), written
        compared += found.high.value - found.low.value < Fraction(1, 10**9)
    assert compared > rounds // 2


def about_its_end(formula, at):
    """The bound on 0 < x < 1 by the mean-value form."""
    box = Box(Algebra(Meter()), {"x": UNIT})
    return lower(box.read(formula), box, {}, {"centre": {"x": at}}).low


def test_a_centre_on_an_open_low_end_gives_the_infimum():
    assert about_its_end(minus(exp(claims.X), claims.X), "0") == End(0, 1)


@pytest.mark.parametrize(
    ("formula", "at", "reason"),
    [
        (times(claims.X, log(claims.X)), "0", "logarithm"),
        (power(claims.X, "1/2"), "0", "root may be taken of 0"),
        (absolute(claims.X), "-1/100", "outside its box"),  # the slope 1 does not hold there
        (claims.X, "1", "outside its box"),
    ],
)
def test_a_centre_closes_only_the_end_that_it_lies_on(formula, at, reason):
    with pytest.raises(InputError, match=reason):
        about_its_end(formula, at)
