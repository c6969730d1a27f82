"""The rule `boxes`, its coordinates and the claims that it reads accept nothing false."""

import random
from copy import deepcopy
from fractions import Fraction

import pytest

from exactsp.kernel.base import Rejected, limits
from exactsp.kernel.rules import RULES
from exactsp.kernel.verify import Theorem
from support import convex_claims
from support.forging import JUNK, places, put, rejection
from support.formula_claims import (
    absolute,
    add,
    affine,
    boxes,
    certificate,
    chart,
    claiming,
    exchange,
    exp,
    focal,
    gap,
    halving,
    log,
    loss,
    minus,
    names,
    pool,
    power,
    proportions,
    showing,
    sigmoid,
    split,
    square,
    times,
    top,
    unknown,
)

U, V, R = map(unknown, ("u", "v", "r0"))
HALF, EMPTY = Fraction(1, 2), {"empty": "lead 1"}
NOT_HIGHER, UNBOUNDED = "not seen to be higher", "not seen to be bounded below"


def on_a_line(risk, at=1, proof=None, floor=None, more=None, **keys):
    """Class 1 is right, and is first where u ≥ 0. Both classes have this loss."""
    losers = {"2": (["1"], proof or split("r0", 0, {}, EMPTY))}
    evidence = boxes(chart(reals=["u"]), {"r0": at}, losers, floor) | (more or {})
    return certificate(loss([risk, risk], [U, 0], **keys), evidence, (2, 1))


def on_a_sigmoid(golds, at, proof, counts=(1, 2), loser="1", **keys):
    """Class 2 is first where q ≥ 1/2."""
    losers = {loser: (["2" if loser == "1" else "1"], proof)}
    evidence = boxes(chart([[None, "u"]]), {"q0.1": at}, losers)
    return certificate(loss(golds, [0, U], **keys), evidence, counts)


def changed(honest, path, value):
    forged = deepcopy(honest)
    put(forged, path, value)
    return forged


def at_most(**form):
    return [convex_claims.term("<=", convex_claims.form(**form))]


BOWL, P = square(minus(U, 1)), sigmoid(U)
LINE = on_a_line(BOWL)
LOW_HALF = split("q0.1", HALF, halving("q0.1", 3, high=HALF), {"empty": "odds 2"})
HIGH_HALF = split("q0.1", "49/100", {"empty": "odds 1"}, halving("q0.1", 3, Fraction(49, 100)))
FOCAL = on_a_sigmoid([focal(minus(1, P)), focal(P)], "2/3", LOW_HALF, (1, 9))
SWAPPED = {"1": proportions(1, 9), "2": proportions(9, 1)}
NOISY = on_a_sigmoid([P, minus(1, P)], "1/100", HIGH_HALF, (1, 9), "2", noise=SWAPPED)
NOISY = claiming(NOISY, verdict="inconsistent")

BY_CLASS = [[[f"q0.{j}"], halving(f"q0.{j}", 3)] for j in range(3)]
DUAL = {"less": {"under 0": "1", "odds 1": "9/10"}, "parts": BY_CLASS}
CORNER = {"q0.0": "9/10", "q0.1": "1/20", "q0.2": "1/20"}
SIMPLEX = boxes(chart([names(3)]), CORNER, {z: (["1"], DUAL) for z in "23"})
NLL = certificate("nll", SIMPLEX, (18, 1, 1), size=3)
TAGS = ["B B", "B I", "B O", "O B", "O O"]
TAG_SCORES = [{"scores": {f"1={y[0]}": "1", f"2={y[2]}": "1"}} for y in TAGS]
BIO = {"space": "bio", "size": 2, "distribution": dict.fromkeys(TAGS, "1/5")}

# Minimum risk predicts class 2 where q ≥ 1/4, and so is right although class 1 is likelier.
COSTS = {"target": "cost", "cost": {"1": {"2": "1"}, "2": {"1": "3"}}}
QUARTER = split("q0.1", "1/4", {}, {"empty": "lead 2"})
BY_RISK = on_a_sigmoid([square(minus(P, "2/5"))] * 2, "2/5", QUARTER, (3, 2))
BY_RISK = claiming(BY_RISK, decoder="minimum-risk", **COSTS)

ABOVE_ONE = split("r0", HALF, {"empty": "constraint 0.0"})
GUARDED = on_a_line(
    square(log(U)),
    proof=split("r0", HALF, {"empty": "constraint 0.0"}, EMPTY),
    floor=ABOVE_ONE,
    more={"defined": ABOVE_ONE},
    constraints=at_most(offset=1, u=-1),
)
TIED = [convex_claims.term("==", convex_claims.form(u=1, v=-1))]
OPENED = add(square(U), times(-2, U), 1)
AS_A_SQUARE = {"as": square(minus(R, 1))}
REWRITTEN = on_a_line(OPENED, floor=AS_A_SQUARE)

HONEST = {
    "line": LINE,
    "focal": FOCAL,
    "noise": NOISY,
    "by class": NLL,
    "minimum-risk": BY_RISK,
    "an inequality": GUARDED,
    "an equation": on_a_line(square(minus(V, 1)), constraints=TIED),
    "another form": REWRITTEN,
    "an empty part": on_a_line(BOWL, proof=split("r0", 0, {}, {"parts": [[["r0"], EMPTY]]})),
    "shared": changed(on_a_line("0", shared=[BOWL]), ["claim", "loss", "gold"], {"1": 0, "2": 0}),
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_certificate_proves_its_verdict_and_no_other(name):
    honest = HONEST[name]
    verdict = honest["claim"]["verdict"]
    assert Theorem(honest).verdict == verdict
    for other in {"consistent", "tie", "inconsistent"} - {verdict}:
        assert f"proves {verdict}" in rejection(claiming(honest, verdict=other))


def undefined(part):
    """The part cancels, or has no weight."""
    return on_a_line(add(BOWL, times(0, part)))


def leaf(**keys):
    return on_a_line(BOWL, proof=split("r0", 0, keys, EMPTY))


def nested(wrap, inner, depth):
    for i in range(depth):
        inner = wrap(inner, i)
    return inner


# Its infimum, 0, is attained at 3/4, and approached where the wrong class is first.
REACHES_ZERO = times(P, square(minus(P, "3/4")))
PLAIN_HALF = split("q0.1", HALF, {}, {"empty": "odds 2"})
# Wrong optima at u = −1: in a kink, and in a cusp.
KINK, CUSP = absolute(add(U, 1)), power(square(add(U, 1)), "1/4")
AROUND = split("r0", -2, {}, split("r0", 0, {"centre": {"r0": "0"}}, EMPTY))
WELL = add(square(minus(square(U), 1)), times("1/10", top(-1, minus(top(-1, minus(U))))))
NO_LOSS = boxes(chart(), {}, {})
OUTPUTS = {"outputs": ["a", "b", "c"], "cost": {y: dict.fromkeys("abc", "1") for y in "12"}}
FORGERIES = {
    "an open end at the infimum": (on_a_sigmoid([REACHES_ZERO] * 2, "3/4", PLAIN_HALF), NOT_HIGHER),
    "a closed end at the infimum": (on_a_line(square(U), at=0), NOT_HIGHER),
    "no infimum": (on_a_line(minus(1, U)), UNBOUNDED),
    "a deeper well": (on_a_line(WELL), NOT_HIGHER),
    "a kink": (on_a_line(KINK, "-1/2", AROUND, split("r0", -1)), NOT_HIGHER),
    "a cusp": (on_a_line(CUSP, at="-1/2", proof=AROUND), "root may be taken of 0"),
    "a poor point": (on_a_line(BOWL, at=2), NOT_HIGHER),
    "no point": (showing(LINE, point={}), "no upper bound"),
    "a point on a face": (showing(FOCAL, point={"q0.1": "1"}), "outside its box"),
    "a point above the simplex": (showing(NLL, point=dict.fromkeys(CORNER, "9/10")), "under 0"),
    "a point below the simplex": (showing(NLL, point=dict.fromkeys(CORNER, "1/10")), "over 0"),
    "a part of a point": (showing(NLL, point={"q0.0": "9/10"}), "breaks the fact"),
    "a point off the domain": (showing(GUARDED, point={"r0": "9/10"}), "constraint 0.0"),
    "a point in an old unknown": (showing(LINE, point={"u": "1"}), "no unknown"),
    "the first of two probabilities": (showing(FOCAL, point={"q0.0": "1/3"}), "no unknown"),
    "a long coordinate": (on_a_line(BOWL, at=Fraction(1, 2**300)), "bits in a coordinate"),
    "no loser": (showing(LINE, losers={}), "does not tell"),
    "a loser too few": (showing(NLL, losers={"2": SIMPLEX["losers"]["2"]}), "does not tell"),
    "another truth": (claiming(LINE, distribution=proportions(1, 2)), "proves inconsistent"),
    "another distribution": (claiming(FOCAL, distribution=proportions(9, 1)), NOT_HIGHER),
    "without its noise": (claiming(NOISY, loss=loss([P, minus(1, P)], [0, U])), NOT_HIGHER),
    "another decoder": (claiming(BY_RISK, decoder="map"), "not seen to be empty"),
    "marginals": (claiming(NLL, decoder="marginal"), "needs a formula"),
    "inner unknowns": (claiming(NLL, loss="sparsemap"), "inner unknowns"),
    "a hinge without its costs": (
        certificate(
            "hinge", NO_LOSS, (2, 1), size=2, decoder="minimum-risk", target="cost", **OUTPUTS
        ),
        "a cost for each structure",
    ),
    # The steps of a lower bound.
    "a tie is not empty": (on_a_line(square(U), 0, split("r0", 0, EMPTY, EMPTY)), "be empty"),
    "a tie at a closed end": (
        on_a_sigmoid(
            [square(minus(P, HALF))] * 2,
            HALF,
            split("q0.1", HALF, {"empty": "odds 1"}),
            (2, 1),
            "2",
        ),
        "be empty",
    ),
    "a lead in the floor": (on_a_line(BOWL, floor=split("r0", 0, {}, EMPTY)), "unknown fact"),
    "another loser's lead": (
        changed(NLL, ["evidence", "losers", "3", "rivals"], []),
        "unknown fact",
    ),
    "a negative multiplier": (leaf(less={"lead 1": "-1"}), "must be positive"),
    "a multiplier is paid for": (leaf(less={"lead 1": "5"}), NOT_HIGHER),
    "a split outside": (on_a_line(BOWL, floor=split("r0", 0, split("r0", 1))), "outside its box"),
    "a split at the top": (on_a_line(BOWL, floor=split("r0", 0, split("r0", 0))), "above it"),
    "half a split": (
        on_a_line(BOWL, floor={"split": "r0", "at": "0", "below": {}}),
        "lacks the key",
    ),
    "a centre outside": (leaf(centre={"r0": "1"}), "outside its box"),
    "a centre and parts": (leaf(centre={}, parts=[]), "unknown key"),
    "a term left out": (
        on_a_line(add(BOWL, minus(exp(U))), floor={"parts": [[[], {}]]}),
        "leave out",
    ),
    "a term taken twice": (
        on_a_line(add(1, square(U)), 0, {"parts": [[["r0"], {}], [["r0"], {}]]}),
        NOT_HIGHER,
    ),
    "an unequal form": (on_a_line(minus(OPENED, U), floor=AS_A_SQUARE), "not seen to be equal"),
    "an undefined form": (leaf(**{"as": square(minus(exp(log(R)), 1))}), "logarithm"),
    "a gap of what is negative": (leaf(**{"as": gap(R)}), "logarithm"),
    "a softmax in the evidence": (leaf(**{"as": pool(R)}), "unknown operation"),
    "deep splits": (
        on_a_line(BOWL, floor=nested(lambda x, i: split("r0", i, x), {}, limits.MAX_SPLITS + 1)),
        "nested splits",
    ),
    "deep parts": (
        on_a_line(BOWL, floor=nested(lambda x, _: {"parts": [[["r0"], x]]}, {}, 5)),
        "nested splits",
    ),
    # What is undefined.
    "a log": (undefined(log(U)), "logarithm"),
    "a log of a square": (undefined(log(square(U))), "logarithm"),
    "a log of a negative exp": (undefined(log(minus(exp(U)))), "logarithm"),
    "a divisor": (undefined(times(U, power(U, -1))), "divisor may be 0"),
    "a root": (undefined(square(power(U, HALF))), "fractional power"),
    "a root of a negative exp": (undefined(power(minus(exp(U)), HALF)), "fractional power"),
    "a division by 0": (undefined(power(minus(U, U), -1)), "divides by 0"),
    "an undefined score": (claiming(LINE, loss=loss([BOWL] * 2, [exp(log(U)), 0])), "logarithm"),
    "exps that cancel": (on_a_line(pool(log(U), log(minus(U)))), "undefined"),
    "defined on too little": (showing(GUARDED, defined={}), "logarithm"),
    "a step in what is defined": (showing(LINE, defined={"centre": {}}), "unknown key"),
    # The coordinates.
    "a softmax that is not free": (
        claiming(showing(NLL, softmaxes=[TAG_SCORES]), **BIO),
        "not free and independent",
    ),
    "one softmax twice": (showing(NLL, **chart([names(3)] * 2)), "not free"),
    "an option twice": (showing(FOCAL, **chart([["u", "u"]])), "not free"),
    "a softmax of one": (showing(FOCAL, **chart([["u"]])), "two options"),
    "a real twice": (showing(LINE, **chart(reals=["u", "u"])), "not free"),
    "a real in a softmax": (showing(FOCAL, **chart([[None, "u"]], ["u"])), "not free"),
    "a constant real": (showing(LINE, reals=[affine()]), "not free"),
    "reals that are tied": (showing(HONEST["an equation"], **chart(reals=["u", "v"])), "not free"),
    "no point meets the equations": (
        on_a_line(BOWL, constraints=[convex_claims.term("==", convex_claims.form(1))]),
        "not free",
    ),
    "an unknown named as a coordinate": (on_a_line(square(minus(R, 1))), "no upper bound"),
    "a softmax of other scores": (showing(FOCAL, **chart([[None, "v"]])), "logarithm|upper bound"),
    # The claim.
    "an option outside its softmax": (on_a_line(["softmax", U, pool(V, 0)]), "that has it"),
    "a softmax of a maximum": (on_a_line(["softmax", U, top(U, 0)]), "that has it"),
    "an unknown exponent": (on_a_line(power(2, U)), "must be a rational"),
    "a gap in the claim": (on_a_line(gap(exp(U))), "unknown operation"),
    "no argument": (on_a_line(["max"]), "needs an argument"),
    "two arguments": (on_a_line(["exp", U, U]), "1 entries"),
    "a formula that shares itself": (on_a_line(BOWL, shared=[["exp", 0]]), "shared formula"),
    "a deep formula": (on_a_line(nested(lambda x, _: add(x), U, 100)), "levels"),
    "deep by sharing": (on_a_line(BOWL, shared=[U, *(["exp", i] for i in range(100))]), "levels"),
    "a long name": (on_a_line(unknown("u" * 5001)), "characters"),
    "noise for some": (on_a_line(BOWL, noise={"1": proportions(1, 1)}), "an entry for each"),
    "negative noise": (on_a_line(BOWL, noise=SWAPPED | {"1": proportions(2, -1)}), "negative"),
    "outputs without scores": (
        claiming(NLL, size=2, loss=loss([0, 0]), target="cost", **OUTPUTS),
        "need scores",
    ),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_rejected(name):
    forged, reason = FORGERIES[name]
    with pytest.raises(Rejected, match=reason):
        Theorem(forged)


def test_one_output_left_is_the_prediction_and_two_are_not():
    assert list(Theorem(NLL).outcome.predicted.members) == [(0,)]
    some = claiming(showing(NLL, losers={"3": SIMPLEX["losers"]["3"]}), target="cost")
    free = {"1": {"2": "0", "3": "1"}, "2": {"1": "0", "3": "1"}, "3": {"1": "1", "2": "1"}}
    assert Theorem(claiming(some, cost=free)).outcome.predicted is None


@pytest.mark.parametrize("kind", ["instance", "all"])
def test_no_older_rule_takes_a_formula(kind):
    claim = certificate(loss([minus(U)]), {}, (1,) if kind == "instance" else None)
    for name in RULES.keys() - {"boxes", "exchange"}:
        keys = dict.fromkeys(RULES[name].keys, "0")
        with pytest.raises(Rejected, match=r"it needs|unknown rule"):
            Theorem(claim | {"evidence": {"rule": name, **keys}})


def convex(noise=None, **keys):
    """(u − 1)² for class 1 and (u + 1)² for class 2."""
    terms = [convex_claims.term("square", convex_claims.form(x, u=1)) for x in (-1, 1)]
    written = convex_claims.loss(terms, **keys) | ({"noise": noise} if noise else {})
    return claiming(LINE, loss=written, labels=["a", "b"], distribution={"a": "1"})


def test_noise_averages_a_convex_loss():
    losers = {"b": {"rivals": ["a"], "proof": split("r0", 0, {}, {"empty": "lead a"})}}
    assert Theorem(showing(convex(), losers=losers)).verdict == "consistent"
    flipped = convex({"a": {"b": "1"}, "b": {"b": "1"}})
    assert NOT_HIGHER in rejection(showing(flipped, losers=losers))
    negative = convex_claims.gold(0) | {"terms": [[0, "1"], [1, "-1"]]}
    assert "must be positive" in rejection(convex({y: {"a": "1"} for y in "ab"}, a=negative))
    least = convex({y: {"a": "1"} for y in "ab"}, predicts="least-loss")
    assert "no noise" in rejection(least)


def leaves(n, proof, low=0):
    if n == 1:
        return proof
    middle = low + n // 2
    return split("r0", middle, leaves(n // 2, proof, low), leaves(n - n // 2, proof, middle))


def wide(n):
    return add(*(unknown(f"a{i}") for i in range(n)))


def many_values(n):
    ys = [f"v{i}" for i in range(n)]
    written = loss([]) | {"gold": dict.fromkeys(ys, "0")}
    evidence = exchange(chart(), "reals", 1, 0) | {"by-slot": True}
    return certificate(written, evidence, space="explicit", size=1, structures=ys, target="hamming")


def test_the_costs_of_a_slot_are_not_listed_past_the_limit():
    with pytest.raises(Rejected, match="too many structures times parts"):
        Theorem(many_values(2001))


COSTLY = {
    "unknowns": lambda: on_a_line(
        BOWL, shared=[exp(wide(500)), *(["max", 0, str(i)] for i in range(250))]
    ),
    "sides": lambda: on_a_line(BOWL, floor=leaves(60, {}), shared=[log(exp(wide(400)))]),
    "options": lambda: on_a_line(times(BOWL, top(0, *[1] * 300)), floor=leaves(50, AS_A_SQUARE)),
    "long sums": lambda: on_a_line(BOWL, shared=[power(3, 4000), ["sum", *[0] * 4000]]),
    "exponents": lambda: on_a_line(
        BOWL, shared=[times(*(power(U, f"1/{2**900 + i}") for i in range(99)))]
    ),
    "softmaxes": lambda: on_a_line(
        BOWL, shared=[pool(*[0] * 900, 1), *[["softmax", "1", 0]] * 900]
    ),
}


@pytest.mark.parametrize("name", COSTLY)
def test_the_meter_counts_what_grows_faster_than_the_certificate(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORK", 150_000)
    with pytest.raises(Rejected, match="past the limit"):
        Theorem(COSTLY[name]())


@pytest.mark.slow
@pytest.mark.parametrize("name", HONEST)
def test_junk_is_rejected_or_changes_no_verdict(name):
    honest, rng = HONEST[name], random.Random(name)
    found = list(places(honest))
    for _ in range(100):
        forged, (path, _) = deepcopy(honest), rng.choice(found)
        put(forged, path, rng.choice([*JUNK, "0", "-1", *(x for _, x in rng.sample(found, 12))]))
        try:
            theorem = Theorem(forged, fill=True)
        except Rejected:
            continue
        assert path[0] == "claim" or theorem.verdict == honest["claim"]["verdict"]
