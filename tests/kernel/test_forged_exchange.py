"""The rule `exchange` proves no loss that is not consistent."""

import random
from copy import deepcopy
from fractions import Fraction
from itertools import product

import pytest

from exactsp.kernel.base import Rejected
from exactsp.kernel.verify import Theorem
from support import convex_claims
from support.forging import JUNK, places, put
from support.formula_claims import (
    X,
    absolute,
    add,
    certificate,
    chart,
    claiming,
    each_class,
    exchange,
    exp,
    floor,
    focal,
    gap,
    limit,
    log,
    loss,
    minus,
    names,
    power,
    proportions,
    scores,
    showing,
    sigmoid,
    softmax,
    split,
    square,
    times,
    top,
    unknown,
    weights,
)

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
US = scores(3)
QS, SIGMOIDS = softmax(*US), list(map(sigmoid, US))
Q = [unknown(f"q0.{j}") for j in range(3)]
SUM_IS_ZERO = [convex_claims.term("==", {"scores": dict.fromkeys(names(3), "1")})]
ABSOLUTE_ERROR = {str(t + 1): {str(j + 1): str(abs(t - j)) for j in range(3)} for t in range(3)}
BY_DISTANCE = {"target": "cost", "cost": ABSOLUTE_ERROR}
NOT_OF_THE_FORM, KINK, LEVEL = "not of this form", "may have a kink", "may be level"


def nothing(x):
    return "0"


def entropy(x):
    return minus(log(x))


def on_a_softmax(f, g=nothing, k=3, **signs):
    evidence = exchange(chart([names(k)]), "softmax", k, f(X), g(X), log(X), **signs)
    return certificate(loss(each_class(softmax(*scores(k)), f, g)), evidence)


def on_sigmoids(f, g, **signs):
    coordinates, link = chart([[None, name] for name in names(3)]), minus(log(X), log(minus(1, X)))
    signs = {"limits": {"f": limit(), "g": limit()}} | signs
    evidence = exchange(coordinates, "sigmoids", 3, f(X), g(X), link, **signs)
    return certificate(loss(each_class(SIGMOIDS, f, g)), evidence)


def on_reals(f, g, **signs):
    evidence = exchange(chart(reals=names(3)), "reals", 3, f(X), g(X), **signs)
    return certificate(loss(each_class(US, f, g)), evidence)


def with_sum_zero(f, g, **signs):
    evidence = exchange(chart(reals=names(3)[1:]), "sum-zero", 3, f(X), g(X), **signs)
    return certificate(loss(each_class(US, f, g), constraints=SUM_IS_ZERO), evidence)


def on_pairs(f, factor=lambda t, j: 1, **signs):
    centred = [{name: "2/3" if name == own else "-1/3" for name in names(3)} for own in names(3)]
    coordinates = chart(reals=[{"scores": form} for form in centred[1:]])
    golds = [
        add(*(times(factor(t, j), f(minus(US[t], US[j]))) for j in range(3) if j != t))
        for t in range(3)
    ]
    return certificate(loss(golds), exchange(coordinates, "pairs", 3, f(X), **signs))


def with_rest(rest, honest):
    golds = [add(x, rest(QS)) for x in honest["claim"]["loss"]["gold"].values()]
    return showing(claiming(honest, loss=loss(golds)), rests=[rest(Q)] * 3)


def by_slot(structures, values=("01", "01"), f=entropy, **keys):
    """The loss f(x_t) for each slot."""
    rows = [[f"{i + 1}={value}" for value in some] for i, some in enumerate(values)]
    qs = [
        dict(zip(some, softmax(*map(unknown, row)), strict=True))
        for some, row in zip(values, rows, strict=True)
    ]
    golds = {
        y: add(*(f(q[value]) for q, value in zip(qs, y.split(), strict=True))) for y in structures
    }
    evidence = exchange(chart(rows), "softmax", len(golds), f(X), 0, log(X))
    evidence |= {"by-slot": True, "weights": evidence["weights"] * 2}
    keys = {"space": "explicit", "size": 2, "structures": structures, "target": "hamming"} | keys
    return certificate(loss([]) | {"gold": golds}, evidence, **keys)


def bits_on_reals(first, second):
    """Each bit has an unknown for each of its values, and the exponential loss."""
    rows = [list(map(unknown, row)) for row in (first, second)]
    pairs = {y: list(zip(rows, map(int, y.split()), strict=True)) for y in BITS}
    golds = {y: add(*(each_class(us, falling, exp)[t] for us, t in pairs[y])) for y in BITS}
    own_scores = {y: add(*(us[t] for us, t in pairs[y])) for y in BITS}
    coordinates = chart(reals=dict.fromkeys(first + second))
    evidence = exchange(coordinates, "reals", 4, falling(X), exp(X), limits=EXP_LIMITS)
    evidence |= {"by-slot": True, "weights": evidence["weights"] * 2}
    written = loss([]) | {"gold": golds, "scores": own_scores}
    return certificate(written, evidence, space="multilabel", size=2, target="hamming")


def falling(x):
    return exp(minus(x))


def hinge(x):
    return top(0, minus(1, x))


def squared_hinge(x):
    return square(hinge(x))


def mirrored(f):
    return lambda x: f(minus(x))


def above_its_log(x):
    """exp x − log x, as a sum of what is not negative for x ≥ 1."""
    return limit(proof={"as": add(gap(exp(x)), gap(x), 2)})


def squared_error(x):
    return square(minus(1, x))


def square_above_its_log(x):
    return limit(proof={"as": add(square(x), x, gap(x), 2)})


EXP_LIMITS = {"f": above_its_log(minus(X)), "g": above_its_log(X)}
SQUARE_LIMITS = {"f": square_above_its_log(minus(X)), "g": square_above_its_log(X)}
AT_THE_KINKS = split("x", -1, {}, split("x", 1))
FOCAL, ENTROPY = on_a_softmax(focal), on_a_softmax(entropy)
LINEAR = on_a_softmax(lambda x: minus(1, x))
BITS = ["0 0", "0 1", "1 0", "1 1"]
EXPONENTIAL = on_reals(falling, exp, limits=EXP_LIMITS)
SUM_ZERO = with_sum_zero(nothing, exp, limits={"g": EXP_LIMITS["g"]})
PAIRS = on_pairs(falling)
BY_COST = [add(*(times(abs(t - j), QS[j]) for j in range(3))) for t in range(3)]
EXPECTED_COST = showing(
    claiming(on_a_softmax(nothing, lambda x: x), loss=loss(BY_COST), **BY_DISTANCE),
    weights=[weights([(2, 0)] * 3)],
)


def flipping(rate):
    """Cross-entropy, when each wrong class is seen at this rate."""
    rows = [[rate if j != t else 1 - 2 * rate for j in range(3)] for t in range(3)]
    noise = {str(t + 1): proportions(*row) for t, row in enumerate(rows)}
    noisy = on_a_softmax(
        lambda x: times(1 - 2 * rate, entropy(x)), lambda x: times(rate, entropy(x))
    )
    return claiming(noisy, loss=ENTROPY["claim"]["loss"] | {"noise": noise})


def smoothed(share):
    return on_a_softmax(
        lambda x: times(1 - 2 * share / 3, entropy(x)), lambda x: times(share / 3, entropy(x))
    )


def guarded(at):
    """It is level below the guard."""
    pieces = split("x", THIRD, {}, {})
    return on_a_softmax(lambda x: entropy(top(x, at)), strictly=pieces, smooth=pieces)


def squares(qs):
    return add(*map(square, qs))


OWN_MASS = claiming(LINEAR, loss=loss([add(*(x for x in QS if x is not q)) for q in QS]))
HONEST = {
    "focal": FOCAL,
    "two classes": on_a_softmax(focal, k=2),
    "built in": claiming(ENTROPY, loss="nll"),
    "smoothing": smoothed(Fraction(99, 100)),
    "noise": flipping(Fraction(3, 10)),
    "a guard": guarded("3/10"),
    "a rest": with_rest(squares, LINEAR),
    "a constant": with_rest(lambda _: log(2), LINEAR),
    "by the sum of a softmax": showing(OWN_MASS, without=[["q0.0"]] * 3),
    "a cost": EXPECTED_COST,
    "sigmoids": on_sigmoids(entropy, lambda x: entropy(minus(1, x))),
    "reals": EXPONENTIAL,
    "squared hinge": on_reals(
        squared_hinge,
        mirrored(squared_hinge),
        limits=SQUARE_LIMITS,
        strictly=split("x", -1, {}, split("x", 0)),
    ),
    "sum-zero": SUM_ZERO,
    "pairs": PAIRS,
    "by slot": by_slot(BITS),
    "bits on reals": bits_on_reals("ab", "cd"),
    "minimum-risk": showing(claiming(FOCAL, decoder="minimum-risk", target="hamming"), link=X),
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_certificate_is_accepted(name):
    assert Theorem(HONEST[name]).verdict == "consistent"


def sigmoid_loss(x):
    return power(add(1, exp(x)), -1)


def distances(qs):
    return add(*(absolute(minus(q, HALF)) for q in qs))


def distance(x):
    return absolute(minus(x, HALF))


NORMALISED = [times(log(q), power(add(*map(log, QS)), -1)) for q in QS]
LOW_FLOORS = {"f": floor(-3), "g": floor(-3)}
ZERO_LIMITS = {"f": limit(), "g": limit()}
# None of these is consistent. Each has the evidence that comes nearest to a proof.
FALSE = {
    "sigmoid loss": (on_sigmoids(lambda x: minus(1, x), lambda x: x), "level off"),
    "sigmoid loss, on reals": (
        on_reals(sigmoid_loss, mirrored(sigmoid_loss), limits=ZERO_LIMITS),
        "level off",
    ),
    "only f has its limit": (on_sigmoids(entropy, lambda x: x), "g may level off"),
    "only g has its limit": (
        on_sigmoids(lambda x: minus(1, x), lambda x: entropy(minus(1, x))),
        "f may level off",
    ),
    "exp alone": (on_reals(falling, nothing, limits=EXP_LIMITS | {"g": limit()}), "g may level"),
    "exp alone, with sum 0": (
        with_sum_zero(falling, nothing, limits={"g": limit()}),
        "g may level",
    ),
    "one-vs-all hinge": (
        on_reals(
            hinge,
            mirrored(hinge),
            limits={
                "f": limit(proof={"as": add(gap(minus(X)), 2)}),
                "g": limit(proof={"as": add(gap(X), 2)}),
            },
            strictly=AT_THE_KINKS,
            smooth=AT_THE_KINKS,
        ),
        KINK,
    ),
    "a kink that h lacks": (
        on_a_softmax(lambda x: add(minus(1, x), distance(x)), distance, floors=LOW_FLOORS),
        KINK,
    ),
    "a kink in the rest": (with_rest(distances, LINEAR), "rest may have a kink"),
    "a kink as a root": (
        with_rest(lambda qs: add(*(power(square(minus(q, HALF)), HALF) for q in qs)), LINEAR),
        "root may be taken of 0",
    ),
    "normalised cross-entropy": (claiming(ENTROPY, loss=loss(NORMALISED)), NOT_OF_THE_FORM),
    "h rises": (
        on_a_softmax(
            lambda x: minus(entropy(x), times(3, minus(1, x))),
            floors=LOW_FLOORS,
        ),
        "h may rise",
    ),
    "smoothing at its closed end": (smoothed(Fraction(1)), LEVEL),
    "noise at its closed end": (flipping(THIRD), LEVEL),
    "noise past it": (flipping(Fraction(2, 5)), "h may rise"),
    "a guard above 1/k": (guarded("2/5"), LEVEL),
    "pairs, by distance": (
        claiming(on_pairs(falling, lambda t, j: abs(t - j)), **BY_DISTANCE),
        "negative",
    ),
    "pairs of hinges": (on_pairs(hinge), KINK),
    "1 − y·u": (on_pairs(lambda x: minus(1, x)), "f is not seen to be bounded below"),
    "an unbounded g": (on_a_softmax(entropy, log), "g is not seen to be bounded below"),
    "pairs, level at 0": (on_pairs(lambda x: square(top(0, minus(x)))), LEVEL),
    "a lopsided rest": (with_rest(lambda qs: qs[2], LINEAR), "not symmetric"),
    "a rest that only turns": (
        with_rest(lambda qs: add(*(times(9, square(qs[j - 1]), qs[j]) for j in range(3))), LINEAR),
        "not symmetric",
    ),
    "another cost": (claiming(FOCAL, **BY_DISTANCE), "negative"),
    "scores in reverse": (
        claiming(FOCAL, loss=loss(map(focal, QS), list(map(minus, US)))),
        "not those of the link",
    ),
    "slots that share their reals": (bits_on_reals("ab", "ab"), "too few coordinates"),
    "ill-formed assignments": (by_slot(BITS[:3]), "ill formed"),
    "slots, for exact match": (by_slot(BITS, target="zero-one"), "counts wrong slots"),
    "an inequality": (
        claiming(
            FOCAL,
            loss=loss(
                map(focal, QS),
                constraints=[convex_claims.term("<=", {"scores": {"1=1": "1", "1=2": "-1"}})],
            ),
        ),
        "without inequalities",
    ),
    "a softmax with an equation": (
        claiming(
            FOCAL,
            loss=loss(
                map(focal, QS),
                constraints=[convex_claims.term("==", {"scores": {"1=1": "1", "1=2": "-1"}})],
            ),
        ),
        "not free",
    ),
}
REVERSED, EXP_ALONE = FALSE["scores in reverse"][0], FALSE["exp alone"][0]
UPSIDE_DOWN = claiming(LINEAR, loss=loss(QS))
TAGS = ["B B", "B I", "B O", "O B", "O O"]
TAG_SCORES = [{"scores": {f"1={y[0]}": "1", f"2={y[2]}": "1"}} for y in TAGS]
FIVE = on_a_softmax(entropy, k=5)


def arch(x):
    return minus(square(minus(x, "3/4")))


def signing(honest, **keys):
    return showing(honest, signs=honest["evidence"]["signs"] | keys)


FORGERIES = FALSE | {
    "nll on bio 2": (
        showing(claiming(FIVE, loss="nll", space="bio", size=2), softmaxes=[TAG_SCORES]),
        "not free",
    ),
    "pairs, by distance, with room": (
        showing(FALSE["pairs, by distance"][0], weights=[weights([(2, 0)] * 3)]),
        NOT_OF_THE_FORM,
    ),
    "pairs with a g": (showing(PAIRS, g=exp(X)), "pairs have no g"),
    "a falling link": (showing(REVERSED, link=entropy(X)), "link may not rise"),
    "a level link": (
        showing(claiming(FOCAL, loss=loss(map(focal, QS), [0, 0, 0])), link="0"),
        "link may not rise",
    ),
    "a limit without slope": (
        signing(EXP_ALONE, limits=EXP_LIMITS | {"g": limit(slope=0)}),
        "must be positive",
    ),
    "a limit left out": (signing(EXP_ALONE, limits={"f": EXP_LIMITS["f"]}), "lacks the key"),
    "a floor that moves": (
        signing(FALSE["1 − y·u"][0], floors={"f": floor(minus(1, X)), "g": floor()}),
        "no unknown",
    ),
    "an undefined floor": (signing(FOCAL, floors={"f": floor(log(0)), "g": floor()}), "logarithm"),
    "an undefined f": (showing(PAIRS, f=exp(log(X))), "logarithm"),
    "a kink at 1/k": (guarded(THIRD), f"{LEVEL}|{KINK}"),
    "a kink at 0, with sum 0": (
        with_sum_zero(
            nothing,
            lambda x: add(exp(x), top(0, x)),
            limits={"g": limit(proof={"as": add(gap(exp(X)), gap(X), 2, X)})},
        ),
        f"g {KINK}",
    ),
    "a kink under a square": (
        on_a_softmax(lambda x: add(minus(1, x), square(top("3/5", minus(1, x))))),
        KINK,
    ),
    "a kink of three under a square": (
        on_a_softmax(
            lambda x: add(minus(1, x), square(top(0, minus("3/5", x), minus(1, times(2, x)))))
        ),
        KINK,
    ),
    "a far kink, with sum 0": (
        with_sum_zero(
            nothing,
            lambda x: add(exp(x), top(2, x)),
            limits={"g": limit(proof={"as": add(gap(exp(X)), gap(X), 2, top(2, X))})},
        ),
        KINK,
    ),
    "a kink above 1/2, on sigmoids": (
        on_sigmoids(entropy, lambda x: add(entropy(minus(1, x)), top("3/4", x))),
        KINK,
    ),
    "a guard in the wider slot": (
        by_slot([*BITS, "0 2", "1 2"], ("01", "012"), lambda x: entropy(top(x, "2/5"))),
        LEVEL,
    ),
    "h rises outside T": (on_a_softmax(lambda x: square(minus(x, "3/4"))), "h may rise"),
    "a link that falls outside T": (
        showing(claiming(FOCAL, loss=loss(map(focal, QS), list(map(arch, QS)))), link=arch(X)),
        "link may not rise",
    ),
    "a real taken to be positive": (
        on_pairs(lambda x: x, floors={"f": floor(0, {"as": power(square(X), HALF)}), "g": floor()}),
        "not seen to be equal",
    ),
    "a cusp in g": (showing(FOCAL, g=power(square(minus(X, HALF)), "1/4")), "root may be taken"),
    "a cusp in the link": (showing(PAIRS, link=power(square(X), "1/4")), "root may be taken"),
    "a rest that is unbounded at 1": (
        with_rest(lambda qs: add(*(log(minus(1, q)) for q in qs)), LINEAR),
        "logarithm",
    ),
    "a cusp": (on_a_softmax(lambda x: power(square(minus(x, HALF)), "1/4")), "root may be taken"),
    "a step in smooth": (signing(FOCAL, smooth={"centre": {}}), "unknown key"),
    "a scale of 0": (
        showing(claiming(LINEAR, loss=loss([0] * 3)), weights=[weights([(0, 0)] * 3, 0)]),
        "must be positive",
    ),
    "a negative scale": (
        showing(UPSIDE_DOWN, weights=[weights([(1, 1)] * 3, -1)]),
        "must be positive",
    ),
    "a negative weight of g": (showing(FOCAL, weights=[weights([(1, -1)] * 3)]), "negative"),
    "a negative weight of f": (showing(FOCAL, weights=[weights([(0, 0)] * 3)]), "negative"),
    "a rest that is unbounded": (with_rest(lambda qs: add(*map(log, qs)), LINEAR), "logarithm"),
    "a rest on reals": (showing(EXPONENTIAL, rests=[unknown("r0")] * 3), "no unknown"),
    "a rest on sigmoids": (showing(HONEST["sigmoids"], rests=[Q[1]] * 3), "no unknown"),
    "without a sum": (OWN_MASS, NOT_OF_THE_FORM),
    "without two": (showing(OWN_MASS, without=[["q0.0", "q0.1"]] * 3), "one probability at most"),
    "a softmax too long": (showing(FOCAL, **chart([[*names(3), None]])), "its own softmax"),
    "too few reals": (showing(EXPONENTIAL, **chart(reals=names(2))), "too few coordinates"),
    "a softmax as sigmoids": (
        showing(HONEST["sigmoids"], **chart([[None, name, f"v{name}"] for name in names(3)])),
        "too few coordinates",
    ),
    "free reals as a sum of 0": (
        claiming(SUM_ZERO, loss=loss(each_class(US, nothing, exp))),
        "link",
    ),
    "by-slot as a number": (showing(FOCAL, **{"by-slot": 0}), "true or false"),
    "marginals": (claiming(ENTROPY, loss="nll", decoder="marginal"), "needs a formula"),
    "a tie": (claiming(FOCAL, verdict="tie"), "proves consistent"),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_rejected(name):
    forged, reason = FORGERIES[name]
    with pytest.raises(Rejected, match=reason):
        Theorem(forged)


@pytest.mark.slow
def test_no_true_neighbour_lends_its_evidence():
    for (forged, _), honest in product(FALSE.values(), HONEST.values()):
        ours, theirs = forged["evidence"], honest["evidence"]
        functions = {key: ours[key] for key in ("f", "g")}
        for evidence in (theirs, theirs | functions):
            with pytest.raises(Rejected):
                Theorem(forged | {"evidence": evidence})


@pytest.mark.slow
@pytest.mark.parametrize("name", FALSE)
def test_no_change_to_the_evidence_proves_what_is_false(name):
    (false, _), rng = FALSE[name], random.Random(name)
    found = list(places(false["evidence"], ("evidence",)))
    spare = [x for _, x in places(rng.choice(list(HONEST.values()))["evidence"])]
    for _ in range(20):
        forged, (path, _) = deepcopy(false), rng.choice(found)
        put(forged, path, rng.choice([*JUNK, "0", "-1", *rng.sample(spare, 20)]))
        with pytest.raises(Rejected):
            Theorem(forged)
