"""Signs and equalities of formulas: Coq accepts what is written, and refuses what is false."""

import json
import random
import re
from contextlib import suppress
from fractions import Fraction
from functools import cache

import pytest

from exactsp.coq import NotCovered, library
from exactsp.coq.scope import Scope
from exactsp.coq.signs import Lemmas
from exactsp.kernel.base import InputError, Meter
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.expanding import expanded, vanishes
from exactsp.kernel.formulas.formula import Algebra
from exactsp.kernel.formulas.intervals import REALS, TOP, UNIT, ZERO, End, Interval
from exactsp.kernel.formulas.lower import lower
from exactsp.prove.exchange import bound, evidence
from support.coq import changed, is_refusal
from support.family_settings import FAMILIES, NEGATED, X, family, read, squared_hinge
from support.formula_claims import absolute, add, exp, log, minus, power, split, times, top, unknown

U, Q = unknown("u"), unknown("q")
SIDES = {"u": REALS, "q": UNIT}


def with_coq(test):
    return pytest.mark.slow(pytest.mark.needs("coqc")(test))


def one_against_all(phi):
    return family("reals", phi(X), phi(NEGATED))


def huber(t):
    return minus(squared_hinge(t), squared_hinge(t, "-1"))


SETTINGS = FAMILIES | {
    "Huber": lambda: one_against_all(huber),
    "squared distance": lambda: one_against_all(lambda t: power(absolute(minus(1, t)), 2)),
    "hinge to 3/2": lambda: one_against_all(lambda t: power(top(0, minus(1, t)), "3/2")),
    "sum-zero, hinge": lambda: family("sum-zero", rival=top(0, add(1, X), "-3")),
    "long exponent": lambda: family(
        "softmax", times(power(minus(1, X), "1234567/1000000"), minus(log(X))), noise="1/10"
    ),
}


def file_of(text, binders=(), ranges=()):
    lines = ["From Coq Require Import List Reals.", "Import ListNotations."]
    lines += ["Local Open Scope R_scope.", "Section Signs."]
    lines += [f"Variables {binder}." for binder in binders]
    lines += [f"Hypothesis range{i} : {x}." for i, x in enumerate(ranges)]
    return library.self_contained("", "", "\n".join([*lines, text, "End Signs.", ""]))


@cache
def signs_of(name, bounded=False):
    theorem = (bound if bounded else evidence).prove(SETTINGS[name]())
    given, scope = json.loads(theorem.text)["evidence"], Scope(theorem.claim.setting, proof=True)
    signs = (theorem.parsed.exchange if bounded else theorem.parsed).signs
    lemmas = Lemmas(scope, signs.outer)
    text = lemmas.shape(signs, given.get("exchange", given)["signs"])
    if bounded:
        text += lemmas.rate(signs, theorem.parsed.numbers, given["signs"])
    return file_of(text, scope.binders, scope.ranges)


def without_parameters(sides=SIDES):
    box = Box(Algebra(Meter()), sides)
    box.algebra.unknown("q", positive=True)
    return Lemmas(Scope(read(loss="hinge", size=2), proof=True), box), box


def equality(left, right):
    lemmas, box = without_parameters()
    return lemmas.equal("it", box.read(left), box.read(right), SIDES)


def falsified(text, changes):
    """Its library stays as it is."""
    before, mark, proof = text.partition("Section Signs.")
    return before + mark + changed(re.sub(r"\n +", " ", proof), *changes)


def assert_accepted(compiler, texts):
    done = compiler.together(texts)
    assert (done.returncode, done.stderr) == (0, "")


SHAPES = [
    "focal",
    "generalised",
    "pairs, sigmoid",
    "pairs, squared hinge",
    "one-vs-all, exp",
    "one-vs-all, focal",
    "hinge to 3/2",
    "sum-zero, hinge",
    "long exponent",
]
BOUNDS = ["Lee-Lin-Wahba", "one-vs-all, weighted", "Huber", "squared distance", "labels, logistic"]

# A true theorem, and what makes it false. The box is changed to match the range.
CLOSED_AT_0 = [
    ("0 < parameter1", "0 <= parameter1"),
    ("1 (From (0 # 1) true", "1 (From (0 # 1) false"),
]
FALSE = {
    "a closed end": (
        ("smoothing", True),
        [
            ("parameter1 < 1", "parameter1 <= 1"),
            ("false, From (-1 # 1) true", "false, From (-1 # 1) false"),
        ],
    ),
    "a range that is wider than its box": (
        ("poly-1",),
        [("- 1 <= parameter1", "- 2 <= parameter1")],
    ),
    "a wider range": (
        ("poly-1",),
        [
            ("- 1 <= parameter1", "- 2 <= parameter1"),
            ("From (-1 # 1) false", "From (-2 # 1) false"),
        ],
    ),
    "a kink at the end of the ties": (
        ("clamped",),
        [("1 / 1000000 <=", "1 / 10000000 <="), ("From (1 # 1000000)", "From (1 # 10000000)")],
    ),
    "a kink that no power hides": (("pairs, squared hinge",), [("^ 2", "^ 1"), ("Pow 2", "Pow 1")]),
    "a flat tie": (("sum-zero, margin",), CLOSED_AT_0),
    "a divisor that is 0 at an end": (("generalised",), CLOSED_AT_0),
    "no limit at an end": (("one-vs-all, weighted", True), CLOSED_AT_0),
    "another logarithm": (("labels, logistic", True), [("alpha : R := 1", "alpha : R := 2")]),
    "less curvature": (
        ("Huber", True),
        [("curvature : R := 2", "curvature : R := 1"), ("(Num 2) Plain [", "(Num 1) Plain [")],
    ),
}


@with_coq
def test_each_arrangement_has_its_shape_and_its_rate(compiler):
    texts = [*map(signs_of, SHAPES), *(signs_of(name, True) for name in BOUNDS)]
    assert_accepted(compiler, texts + [signs_of(*true) for true, _ in FALSE.values()])


@with_coq
@pytest.mark.parametrize("name", FALSE)
def test_a_false_sign_is_refused(compiler, name):
    true, changes = FALSE[name]
    (done,) = compiler.apart([falsified(signs_of(*true), changes)])
    assert is_refusal(done), done.stderr


EQUAL = [
    (exp(add(U, times(2, Q))), times(exp(U), power(exp(Q), 2))),
    (exp(times(minus(U, 1), log(Q))), times(exp(times(U, log(Q))), power(Q, -1))),
    (times(exp(times("1/2", U)), exp(times("1/3", U))), exp(times("5/6", U))),
    (log(times(12, Q, exp(U))), add(log(3), times(2, log(2)), log(Q), U)),
    (log(add(1, exp(U))), add(U, log(add(1, exp(minus(U)))))),
    (log(minus(1, power(Q, 2))), add(log(minus(1, Q)), log(add(1, Q)))),
    (add(power(Q, -1), power(minus(1, Q), -1)), power(times(Q, minus(1, Q)), -1)),
    (power(power(Q, 2), "1/2"), Q),
    (power(top(0, U), "3/2"), times(top(U, 0), power(top(U, 0), "1/2"))),
    (top(Q, 1), "1"),
    (top(log(exp(U)), U), U),
    (log(exp(power(Q, "1/2"))), power(Q, "1/2")),
]


@with_coq
def test_equal_forms(compiler):
    assert_accepted(compiler, [file_of(equality(*pair)) for pair in EQUAL])


@with_coq
@pytest.mark.parametrize("pair", [EQUAL[6], EQUAL[7], EQUAL[9]])
def test_forms_that_are_equal_only_on_a_smaller_box_are_refused(compiler, pair):
    wider = [("0 < q -> q < 1", "-1 < q -> q < 2"), ("(From (0 # 1) true", "(From (-1 # 1) true")]
    wider.append(("From (-1 # 1) true))", "From (-2 # 1) true))"))
    (done,) = compiler.apart([falsified(file_of(equality(*pair)), wider)])
    assert is_refusal(done), done.stderr


@pytest.mark.parametrize(
    "left, right",
    [
        (power(power(U, 2), "1/2"), U),
        (exp(times(U, Q)), times(exp(U), exp(Q))),
        (log(add(Q, Q)), times(2, log(Q))),
        (top(Q, "1/2"), Q),
        (times(add(times(2, U), 2), power(add(U, 1), -1)), "2"),
    ],
)
def test_unequal_forms_are_not_written(left, right):
    with pytest.raises(NotCovered, match="the proof of it: two forms are not seen to be equal"):
        equality(left, right)


@pytest.mark.parametrize(
    "formula, message",
    [
        (power(U, 2), "do not show the sign"),
        (log(add(1, Fraction(1, 10**20))), "do not show the sign"),  # past Coq's bits
        (power(Q, 257), "a power above 256"),
        (add(*(power(Q, n) for n in range(1, 200))), "nests more than 150"),
        (add(*(power(exp(add(Q, n)), 200) for n in range(20))), "too long"),
    ],
)
def test_a_sign_that_coq_would_not_see_is_not_written(formula, message):
    lemmas, box = without_parameters()
    with pytest.raises(NotCovered, match=message):
        lemmas.sign("it", box.read(formula), strict=True, proof={}, sides=SIDES)


@with_coq
def test_a_sum_is_bounded_part_by_part(compiler):
    lemmas, box = without_parameters()
    formula = box.read(add(minus(exp(U), U), minus(power(Q, 2), Q), "-1/4"))
    parts = [[["u"], {"as": add("3/4", ["gap", exp(U)])}], [["q"], {"centre": {"q": "1/2"}}]]
    text = file_of(lemmas.sign("it", formula, proof={"parts": parts}, sides=SIDES))
    assert_accepted(compiler, [text])
    (done,) = compiler.apart(
        [
            falsified(
                text,
                [
                    ("1 / 4", "4 / 5"),
                    ("(Num 1) (Apply Inv (Num 4))", "(Num 4) (Apply Inv (Num 5))"),
                ],
            )
        ]
    )
    assert is_refusal(done), done.stderr


def random_formula(rng, depth=3):
    if not depth:
        return rng.choice([U, U, Q, Q, "2", "-1/3"])
    a, b = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    powers = [power(a, n) for n in rng.sample([-2, -1, 2, 3, "1/2", "3/2"], 2)]
    return rng.choice([add(a, b), minus(a, b), times(a, b), top(a, b), exp(a), log(a), *powers])


def random_leaf(rng, centre):
    return rng.choice([{}, {"centre": {"q": centre}}, {"centre": {"u": "1/2", "q": centre}}])


def random_lemmas(rng):
    """A formula's other form, and the kernel's bound on it, rounded down if it is long."""
    low = rng.choice([End(0, -1), ZERO, End(0, 0, 1)])
    sides = {"u": Interval(low, rng.choice([End(0, 2), End(0, 1, -1), TOP])), "q": UNIT}
    lemmas, box = without_parameters(sides)
    proof = split("q", "1/2", random_leaf(rng, "1/4"), random_leaf(rng, "1/2"))
    try:
        formula = box.read(random_formula(rng))
        box.enclose(other := expanded(formula, box))
        least = Fraction(lower(formula, box, {}, proof).low.value)
        if least.denominator > 1000:
            least = Fraction((least - abs(least) / 1000) * 1000 // 1, 1000)
        above = formula - box.algebra.constant(least)
        found = lower(above, box, {}, proof).low
    except InputError:
        return
    if other is not formula and vanishes(formula - other, box):
        with suppress(NotCovered):  # as it is for a few exps of exps
            yield lemmas.equal("it", formula, other, sides)
    if found >= ZERO:
        yield lemmas.sign("it", above, found > ZERO, proof, sides)


@with_coq
def test_what_the_kernel_sees_of_random_formulas(compiler):
    rng = random.Random(0)
    texts = [text for _ in range(100) for text in random_lemmas(rng)]
    assert all(step in "".join(texts) for step in ("(Centre", "Factors", "Unfold"))
    assert_accepted(compiler, list(map(file_of, texts)))
