"""No claim about every size, cost or value of a parameter is accepted if one of them fails."""

import random
from copy import deepcopy
from fractions import Fraction

import pytest

from exactsp.kernel.base import Rejected
from exactsp.kernel.rules import RULES
from exactsp.kernel.verify import Theorem
from support import convex_claims
from support.family_claims import (
    COST,
    ENTROPY,
    FOCAL,
    KEEP,
    SHARE,
    SMOOTHING,
    SMOOTHING_BOUND,
    A,
    K,
    a_in,
    by_curvature,
    by_logs,
    every_size,
    falling_as,
    family,
    over,
    raised,
    short,
)
from support.forging import JUNK, places, put
from support.formula_claims import (
    X,
    add,
    by_class,
    certificate,
    chart,
    claiming,
    each_class,
    exchange,
    exp,
    floor,
    gap,
    limit,
    log,
    loss,
    minus,
    names,
    power,
    scores,
    showing,
    softmax,
    split,
    square,
    times,
    top,
    unknown,
    weights,
)

HALF = Fraction(1, 2)
LEVEL, RISES, TOO_LARGE = "may be level", "h may rise", "constant may be too large"
ONE_SIZE, UNDEFINED = "takes one size", "divisor may be 0"
POSITIVE, FROM_ZERO = a_in(above=0), a_in(at_least=0)
US = scores(3)
QS = softmax(*US)


def with_loss(honest, **keys):
    return claiming(honest, loss=honest["claim"]["loss"] | keys)


def with_bound(honest, **keys):
    return claiming(honest, bound=honest["claim"]["bound"] | keys)


def sized(honest, least, most=None):
    return claiming(honest, size={"from": least} | ({"to": most} if most else {}))


def on_labels(honest):
    return claiming(honest, space="multilabel", size={"from": 1}, target="hamming")


# ---- Many sizes

NLL = every_size(family(ENTROPY))
ANY = claiming(every_size(family(each=times(minus(1, COST), ENTROPY))), target="any")
PAIRS = every_size(family(rival=exp(minus(X)), on="pairs"))
OTHER = minus(log(minus(1, X)))
LIMITS = {"f": limit(), "g": limit()}
SIGMOIDS = every_size(family(ENTROPY, OTHER, on="sigmoids"), limits=LIMITS)
WEIGHTED = every_size(family(times(A, ENTROPY)), POSITIVE)
# Its weight is 0 at the square root of 2, and nowhere else.
NOTCHED = every_size(family(times(square(minus(square(A), 2)), ENTROPY)), a_in(at_least="3/2"))
# Each rival weighs k/30 of the gold.
CROWDED = every_size(
    family(ENTROPY, times("1/30", K, ENTROPY)), **falling_as(over(minus(1, times("1/30", K)), X))
)
POLE = every_size(family(over(ENTROPY, minus(K, 2))))
CANCELLED_POLE = every_size(family(times(minus(K, 2), over(ENTROPY, minus(K, 2)))))
GUARDED = every_size(family(minus(log(top(X, "1/30")))))


def noisy(rate, parameters=None):
    fall = over(minus(minus(1, rate), over(rate, minus(K, 1))), X)
    floors = {"f": floor(0, {"as": times(minus(1, rate), ENTROPY)}), "g": floor()}
    return every_size(family(ENTROPY, noise=rate), parameters, floors=floors, **falling_as(fall))


def square_above_its_log(x):
    return limit(proof={"as": add(square(x), x, gap(x), 2)})


def one_vs_all(f, **signs):
    limits = {"f": square_above_its_log(minus(X)), "g": square_above_its_log(X)}
    return every_size(family(f(X), f(minus(X)), on="reals"), limits=limits, **signs)


SQUARES = one_vs_all(lambda x: square(minus(1, x)))
AT_THE_KINKS = split("x", -1, {}, split("x", 0))
SQUARED_HINGE = one_vs_all(lambda x: square(top(0, minus(1, x))), strictly=AT_THE_KINKS)
SUM_ZERO = every_size(
    family(rival=square(add(1, X)), each=times(minus(1, COST), square(minus(1, X))), on="sum-zero"),
    limits={"g": square_above_its_log(X)},
)


def rising_by(g, proof, **signs):
    """A loss for rivals alone, on scores whose sum is 0."""
    return every_size(family(rival=g, on="sum-zero"), limits={"g": limit(proof=proof)}, **signs)


RAMP = square(top(0, add(1, X)))
RAMP_LIMIT = add(square(X), X, gap(X), 2)
RAMPED = rising_by(RAMP, {"as": RAMP_LIMIT})
# Its slope jumps at −2, which is outside T.
KINKED = rising_by(add(RAMP, top(0, add(2, X))), {"as": add(RAMP_LIMIT, 2, X)})
MAJORITY = short("majority", "bio", "separable", given="majority")
FREE_SLOTS = short("free-slots", "multilabel", "nll", target="hamming")
CLASSES = short("disjoint-parts", "multiclass", "one-vs-each")

# ---- One size


def at_three(f, g=lambda x: 0, parameters=POSITIVE, **signs):
    evidence = exchange(chart([names(3)]), "softmax", 3, f(X), g(X), log(X), **signs)
    return certificate(loss(each_class(QS, f, g)), evidence, parameters=parameters)


def entropy(x):
    return minus(log(x))


def with_weights(honest, scale, mass, offset):
    return showing(honest, weights=[{"scale": scale, "rows": [[mass, offset]] * 3}])


THREE = at_three(entropy)
THREE_FOCAL = at_three(lambda x: times(raised(minus(1, x), A), entropy(x)), parameters=FROM_ZERO)
SCALED = with_weights(with_loss(THREE, gold=by_class(times(A, entropy(q)) for q in QS)), A, A, "0")


def flipping(stays, **ends):
    """Each wrong class is seen at the rate a."""
    rows = {str(t + 1): by_class(stays if j == t else A for j in range(3)) for t in range(3)}
    proved = at_three(
        lambda x: times(stays, entropy(x)),
        lambda x: times(A, entropy(x)),
        a_in(**ends),
        **falling_as(over(minus(stays, A), X)),
    )
    return claiming(proved, loss=THREE["claim"]["loss"] | {"noise": rows})


STAYS = minus(1, times(2, A))


def rejecting(**ends):
    """Two classes, and a third output at the cost a."""
    costs = {"1": {"1": "0", "2": "1", "3": A}, "2": {"1": "1", "2": "0", "3": A}}
    golds = [add(entropy(QS[t]), times(KEEP, entropy(QS[2]))) for t in range(2)]
    evidence = exchange(chart([names(3)]), "softmax", 2, ENTROPY, 0, log(X))
    more = {"target": "cost", "cost": costs, "outputs": ["1", "2", "3"]}
    return certificate(loss(golds, US), evidence, parameters=a_in(**ends), **more)


REJECTION = rejecting(at_least=0, at_most=1)
ROWS = [[f"{i}={bit}" for bit in "01"] for i in (1, 2)]
BIT_LOSSES = [list(map(entropy, softmax(*map(unknown, row)))) for row in ROWS]
TWO_BITS = certificate(
    loss([])
    | {
        "gold": {
            f"{s} {t}": add(BIT_LOSSES[0][s], BIT_LOSSES[1][t]) for s in (0, 1) for t in (0, 1)
        }
    },
    exchange(chart(ROWS), "softmax", 4, ENTROPY, 0, log(X))
    | {"by-slot": True, "weights": [weights([(1, 0)] * 4)] * 2},
    space="multilabel",
    size=2,
    target="hamming",
)
PLAIN = certificate(THREE["claim"]["loss"], THREE["evidence"])
# The third truth weighs twice: it has the cost twice, and the loss too.
UNEVEN = showing(
    claiming(
        with_loss(PLAIN, gold=by_class([*map(entropy, QS[:2]), times(2, entropy(QS[2]))])),
        target="cost",
        cost={t: {z: "2" if t == "3" else "1" for z in "123" if z != t} for t in "123"},
    ),
    weights=[weights([(1, 0), (1, 0), (2, 0)])],
)


def with_rest(rest):
    golds = [add(entropy(q), rest(QS)) for q in QS]
    rests = [rest([unknown(f"q0.{j}") for j in range(3)])] * 3
    return showing(with_loss(THREE, gold=by_class(golds)), rests=rests)


def ignoring(formula):
    """A formula that the loss holds, and does not use."""
    return with_loss(THREE, shared=[formula])


# ---- Bounds

EXACTLY = [{"as": "0"}]
NLL_BOUND = by_logs(NLL, HALF)
SQUARES_BOUND = by_curvature(SQUARES, 2, 4, 2)
LOGISTIC_CURVE = {"as": times(X, minus(1, X))}
LOGISTIC_SIGNS = [LOGISTIC_CURVE, {"as": square(minus(X, HALF))}]
LOGISTIC = {"proof": {"as": "0"}, "f": LOGISTIC_SIGNS, "g": LOGISTIC_SIGNS}
ANY_BOUND = by_logs(ANY, over(HALF, K))
RAMP_SIGNS = {"g": [split("x", -1), split("x", -1)]}
REJECTION_BOUND = by_logs(REJECTION, over(HALF, minus(2, A)), enough=EXACTLY)


def at_half_weight():
    """One-vs-all squares on three classes, written with the scale 2 and the mass 2."""
    f, g = (times(HALF, square(add(1, x))) for x in (minus(X), X))
    tails = {"f": minus(X), "g": X}
    forms = {name: times(HALF, add(square(x), x, gap(x), 2)) for name, x in tails.items()}
    limits = {name: limit(0, HALF, {"as": form}) for name, form in forms.items()}
    golds = each_class(US, lambda x: square(minus(1, x)), lambda x: square(add(1, x)))
    evidence = exchange(chart(reals=names(3)), "reals", 3, f, g, limits=limits)
    return with_weights(certificate(loss(golds), evidence), "2", "2", "0")


DOUBLED = at_half_weight()
HONEST = {
    "focal": FOCAL,
    "smoothing": SMOOTHING,
    "a positive weight": WEIGHTED,
    "a single value": claiming(WEIGHTED, parameters=a_in(at_least=1, at_most=1)),
    "past the irrational": NOTCHED,
    "up to 29 classes": sized(CROWDED, 2, 29),
    "a guard, up to 29 classes": sized(GUARDED, 2, 29),
    "a guard, on any number of labels": on_labels(GUARDED),
    "a pole below the sizes": sized(POLE, 3),
    "a cancelled pole below the sizes": sized(CANCELLED_POLE, 3),
    "every cost": ANY,
    "pairs": PAIRS,
    "sigmoids": SIGMOIDS,
    "squared hinge": SQUARED_HINGE,
    "sum-zero": SUM_ZERO,
    "a kink outside T": KINKED,
    "a temperature": claiming(with_loss(NLL, scale=power(A, -1)), parameters=POSITIVE),
    "a scale that is multiplied out": with_loss(NLL, scale=minus(times(K, add(K, 1)), square(K))),
    "a scale that is not": with_loss(NLL, scale=power(add(1, square(minus(K, 3))), -1)),
    "noise": noisy(A, a_in(at_least=0, below=HALF)),
    "more noise on more classes": sized(noisy(HALF), 3),
    "hamming on classes": claiming(NLL, target="hamming"),
    "minimum-risk": claiming(NLL, decoder="minimum-risk"),
    "a majority": MAJORITY,
    "free slots": FREE_SLOTS,
    "classes": CLASSES,
    "marginals": short(
        "hamming-marginal", "single-root", "nll", target="hamming", decoder="marginal"
    ),
    "focal at one size": THREE_FOCAL,
    "weights that are formulas": SCALED,
    "noise at one size": flipping(STAYS, at_least=0, below="1/3"),
    "rejection": REJECTION,
    "a rest with a parameter": with_rest(lambda qs: times(A, add(*map(square, qs)))),
    "an unused logarithm": ignoring(log(A)),
    "Pinsker": NLL_BOUND,
    "the bound for smoothing": SMOOTHING_BOUND,
    "the bound for every cost": ANY_BOUND,
    "the bound for labels": by_logs(on_labels(NLL), over(HALF, K)),
    "the bound for squares": SQUARES_BOUND,
    "the bound for sigmoids": by_curvature(SIGMOIDS, 1, 1, "1/4", **LOGISTIC),
    "a bound through a kink": by_curvature(RAMPED, HALF, 2, 2, **RAMP_SIGNS),
    "the bound for rejection": REJECTION_BOUND,
    "a bound without quantifiers": by_logs(PLAIN, HALF),
    "the bound for two bits": by_logs(TWO_BITS, "1/4"),
    "a bound with uneven truths": by_logs(UNEVEN, "1/4", enough=[{}, {}]),
    "a bound with a mass": by_curvature(DOUBLED, 2, 2, 1),
    "a bound with a scale": by_logs(SCALED, times(HALF, A), enough=EXACTLY),
    "a bound with a constant rest": by_logs(with_rest(lambda _: A), HALF),
}

# Each of these fails for some size, cost or value.
FALSE = {
    "smoothing, with its end": (claiming(SMOOTHING, parameters=a_in(at_least=0, at_most=1)), LEVEL),
    "a weight, with its end": (claiming(WEIGHTED, parameters=FROM_ZERO), LEVEL),
    "a weight of any sign": (claiming(WEIGHTED, parameters=a_in()), "bounded below"),
    "one irrational value": (claiming(NOTCHED, parameters=a_in(at_least=1, at_most=2)), LEVEL),
    "from 30 classes on": (CROWDED, RISES),
    "at 30 classes": (sized(CROWDED, 2, 30), LEVEL),
    "undefined at k = 2": (POLE, UNDEFINED),
    "undefined at k = 2, though it cancels": (CANCELLED_POLE, UNDEFINED),
    "undefined at one label": (
        on_labels(every_size(family(over(ENTROPY, minus(K, 1))))),
        UNDEFINED,
    ),
    "undefined at the cost 1": (
        with_loss(ANY, each=add(ANY["claim"]["loss"]["each"], times(0, log(minus(1, COST))))),
        "logarithm",
    ),
    "undefined at the cost 0": (
        with_loss(ANY, each=add(ANY["claim"]["loss"]["each"], times(0, log(COST)))),
        "logarithm",
    ),
    "undefined for a negative score": (
        with_loss(PAIRS, rival=exp(minus(exp(log(X))))),
        "logarithm",
    ),
    "a negative parameter, taken to be positive": (
        every_size(family(times(A, ENTROPY)), a_in(at_least=-2, at_most=-1))
        | {
            "evidence": every_size(
                NLL["claim"]["loss"],
                floors={
                    "f": floor(0, {"as": times(power(square(A), HALF), ENTROPY)}),
                    "g": floor(),
                },
            )["evidence"]
        },
        "not seen to be equal",
    ),
    "a score, taken to be positive": (
        every_size(
            family(rival=X, on="pairs"),
            floors={"f": floor(0, {"as": power(square(X), HALF)}), "g": floor()},
        ),
        "not seen to be equal",
    ),
    **{
        f"undefined for a negative x, over {on}": (
            with_loss(SQUARES, over=on, each=times(0, log(X))),
            "logarithm",
        )
        for on in ("reals", "sum-zero")
    },
    "a limit that a parameter takes away": (
        every_size(
            family(ENTROPY, times(A, OTHER), on="sigmoids"),
            FROM_ZERO,
            limits=LIMITS | {"g": limit(slope=A)},
        ),
        "slope of a limit",
    ),
    "a scale of 0": (claiming(with_loss(NLL, scale=A), parameters=FROM_ZERO), "must be positive"),
    "noise, with its end": (noisy(A, a_in(at_least=0, at_most=HALF)), LEVEL),
    "half noise on two classes": (noisy(HALF), LEVEL),
    "half noise on three labels": (
        sized(on_labels(every_size(family(ENTROPY, noise=HALF))), 3),
        LEVEL,
    ),
    "the square of the cost": (
        with_loss(ANY, each=times(minus(1, square(COST)), ENTROPY)),
        "affine in the cost",
    ),
    "every cost, for a gold class": (claiming(NLL, target="any"), "no class is the gold"),
    "every cost, for rivals": (with_loss(ANY, rival=X), "no class is the gold"),
    "pairs, for every cost": (claiming(PAIRS, target="any"), "pairs take only"),
    "pairs, with noise": (with_loss(PAIRS, noise="1"), "pairs take only"),
    "pairs, and each": (with_loss(PAIRS, each=times(9, COST, exp(X))), "pairs take only"),
    "labels, for exact match": (claiming(on_labels(NLL), target="zero-one"), "needs classes"),
    "labels, for F1": (claiming(on_labels(NLL), target="f1"), "needs classes"),
    "tags": (claiming(on_labels(NLL), space="bio"), "needs classes"),
    "sigmoids without limits": (with_loss(SIGMOIDS, gold=minus(1, X), rival=X), "level off"),
    "free slots, as on one word": (claiming(FREE_SLOTS, space="multi-root"), "at every size"),
    "classes, as on one label": (claiming(CLASSES, space="multilabel"), "at every size"),
    "the hinge, as on two classes": (sized(claiming(CLASSES, loss="hinge"), 2), "learns classes"),
    "one structure, as on one word": (
        short("single-structure", "multi-root", "separable"),
        ONE_SIZE,
    ),
    "a majority, for every cost": (claiming(MAJORITY, target="any"), "exact match or wrong slots"),
    "every cost, at one size": (claiming(THREE, target="any"), "not numbers"),
    "a scale, with its end": (claiming(SCALED, parameters=FROM_ZERO), "must be positive"),
    "noise at one size, with its end": (flipping(STAYS, at_least=0, at_most="1/3"), LEVEL),
    "an unused logarithm, with its end": (
        claiming(ignoring(log(A)), parameters=FROM_ZERO),
        "logarithm",
    ),
    "a cost above 1": (rejecting(at_least=0, at_most=2), "may be negative"),
    "an undefined cost": (
        claiming(
            REJECTION,
            cost={
                t: row | {"3": over(square(A), A)} for t, row in REJECTION["claim"]["cost"].items()
            },
        ),
        UNDEFINED,
    ),
    "scores that a parameter turns round": (
        showing(
            claiming(with_loss(THREE, scores=by_class(times(A, u) for u in US)), parameters=a_in()),
            link=times(A, log(X)),
        ),
        "link may not rise",
    ),
    "past Pinsker": (by_logs(NLL, "501/1000"), TOO_LARGE),
    "smoothing, as if there were none": (
        with_bound(SMOOTHING_BOUND, constant="1/2"),
        "not seen to be equal",
    ),
    "rivals left out of the weight": (
        by_logs(every_size(family(times(2, ENTROPY), ENTROPY)), "1/4", 2, 1),
        TOO_LARGE,
    ),
    "every cost, without k": (by_logs(ANY, "1/4"), TOO_LARGE),
    "labels, without k": (by_logs(on_labels(NLL), HALF), TOO_LARGE),
    "two bits, as one": (by_logs(TWO_BITS, HALF), TOO_LARGE),
    "the lighter truths alone": (by_logs(UNEVEN, HALF, enough=[{}, {}]), TOO_LARGE),
    "rejection, as if it cost 1": (by_logs(REJECTION, HALF), TOO_LARGE),
    "an alpha too large": (by_logs(NLL, 1, alpha=2), "multiples of log"),
    "a beta too small": (by_logs(NLL, 9, beta="-1/2"), "multiples of log"),
    "past the squares": (by_curvature(SQUARES, "201/100", 4, 2), TOO_LARGE),
    "past the squares, with a mass": (by_curvature(DOUBLED, 3, 2, 1), TOO_LARGE),
    "a fall too steep": (by_curvature(SQUARES, 3, 5, 2), "fall more slowly"),
    "a negative fall": (by_curvature(SQUARES, 3, -5, 2), "fall must be positive"),
    "a curvature too small": (by_curvature(SQUARES, 4, 4, 1), "f may curve more"),
    "a curvature too small for g": (
        by_curvature(RAMPED, 1, 2, 1, **RAMP_SIGNS),
        "g may curve more",
    ),
    "the power 1": (with_bound(NLL_BOUND, power=1), "has the power 2"),
    "the power 1, at one size": (with_bound(by_logs(PLAIN, HALF), power=1), "power"),
}

FORGERIES = FALSE | {
    "a guard, on any number of classes": (GUARDED, LEVEL),
    "a guard, on 31 classes": (sized(GUARDED, 2, 31), LEVEL),
    "exchange, as on three classes": (sized(claiming(PLAIN, loss="nll"), 3), ONE_SIZE),
    "an empty range": (claiming(WEIGHTED, parameters=a_in(above=1, at_most=1)), "is empty"),
    "a long end": (claiming(WEIGHTED, parameters=a_in(above=2**256)), "bits in a range"),
    "many parameters": (claiming(NLL, parameters={f"a{i}": {} for i in range(21)}), "parameters"),
    **{
        f"a parameter named {name[:5]!r}": (claiming(THREE, parameters={name: {}}), "be named")
        for name in ("k", "x", "cost", "r0", "q0.0", "1=1", "w a", "", "a" * 9999)
    },
    "no sizes": (sized(NLL, 3, 2), "the last size"),
    "one class": (sized(NLL, 1), "two classes or more"),
    "named classes": (claiming(NLL, labels=["a", "b"]), "names one size"),
    "listed costs": (
        claiming(NLL, target="cost", cost={"1": {"2": "1"}, "2": {"1": "1"}}),
        "names one",
    ),
    "listed structures": (claiming(MAJORITY, space="explicit", structures=["a"]), "names one size"),
    "listed conditions": (
        claiming(NLL, given={"conditions": [], "example": {"1": "1"}}),
        "names one size",
    ),
    "a formula of one size": (sized(THREE, 3), "no such quantifier"),
    "a family at one size": (claiming(FOCAL, size=3), "no such quantifier"),
    "a built-in loss as a family": (claiming(NLL, loss="nll"), "one formula for every size"),
    "a family, by least risk": (claiming(ANY, decoder="minimum-risk"), "highest score"),
    "every cost, for labels": (claiming(on_labels(ANY), target="any"), "needs classes"),
    "every cost, with noise": (with_loss(ANY, noise="1/9"), "no class is the gold"),
    "every cost, without quantifiers": (claiming(PLAIN, target="any"), "unknown target"),
    "pairs, with a gold": (with_loss(PAIRS, gold=X), "pairs take only"),
    "a cost in the gold": (with_loss(NLL, gold=add(ENTROPY, COST)), "no unknown"),
    "a scale that holds x": (with_loss(NLL, scale=X), "no unknown"),
    "a negative rate": (noisy(A, a_in(at_least=-1, at_most=0)), "rate of noise"),
    "a rate above 1": (every_size(family(rival=ENTROPY, noise=2)), "rate of noise"),
    "a negative chance": (flipping(STAYS, at_least=-1, at_most=0), "may be negative"),
    "chances without their sum": (flipping("1", at_least=0, at_most="1/4"), "do not sum to 1"),
    "a parameter in a constraint": (
        with_loss(THREE, constraints=[convex_claims.term("==", {"scores": {"a": "1"}})]),
        "cannot hold a parameter",
    ),
    "a weight that holds x": (with_weights(SCALED, A, X, "0"), "no unknown"),
    "a negative weight of g": (with_weights(THREE, "1", "1", minus(A)), "may be negative"),
    "an instance": (claiming(NLL, kind="instance", distribution={"1": "1"}), "unknown rule"),
    "a bound that is not claimed": (claiming(NLL_BOUND, kind="all"), "just a claim of the kind"),
    "a constant of 0": (with_bound(SMOOTHING_BOUND, constant=SHARE), "not seen to be positive"),
    "an undefined constant": (by_logs(NLL, over(minus(K, 2), times(2, minus(K, 2)))), UNDEFINED),
    "a sharp formula": (with_bound(NLL_BOUND, sharp=True), "is not sharp"),
    "a sharp number": (with_bound(by_logs(PLAIN, "1/9"), sharp=True), "is sharp"),
    "a bound with a rest": (
        by_logs(HONEST["a rest with a parameter"], HALF, enough=[]),
        "constants",
    ),
    "a bound for pairs": (by_curvature(PAIRS, "1/9", 1, 1), "pairs have no such bound"),
    "a bound over a jump": (
        by_curvature(KINKED, HALF, 2, 2, smooth=split("x", -2), **RAMP_SIGNS),
        "may have a kink",
    ),
    "a bound without convexity": (
        by_curvature(with_loss(SIGMOIDS, each=times(9, X)), "1/99", 1, 99, {"as": "0"}),
        "may not be convex",
    ),
    "a centre across a jump": (
        by_curvature(RAMPED, HALF, 2, 2, g=[{}, {"centre": {"x": "-2"}}]),
        "may jump",
    ),
    "an undefined offset": (
        every_size(SIGMOIDS["claim"]["loss"], limits=LIMITS | {"g": limit(over(1, minus(K, 2)))}),
        UNDEFINED,
    ),
    "signs for logarithms": (showing(NLL_BOUND, signs={"f": {}}), "unknown key"),
    "a slack left out": (by_logs(UNEVEN, HALF), "must have 2 entries"),
    "a bound on a short rule": (by_logs(CLASSES, HALF), "needs a proof by exchange"),
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_certificate_is_accepted(name):
    assert Theorem(HONEST[name]).verdict == "consistent"


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_rejected(name):
    forged, reason = FORGERIES[name]
    with pytest.raises(Rejected, match=reason):
        Theorem(forged)


def test_only_these_rules_admit_a_quantifier():
    settings = [Theorem(honest).claim.setting for honest in (NLL, THREE, MAJORITY, CLASSES)]
    admitting = [{name for name, rule in RULES.items() if rule.applies(x)} for x in settings]
    assert admitting == [
        {"family", "exchange-bound"},
        {"exchange", "exchange-bound"},
        {"majority"},
        {"disjoint-parts"},
    ]


@pytest.mark.slow
def test_no_change_to_the_evidence_proves_what_is_false():
    rng = random.Random(0)
    spare = [x for honest in HONEST.values() for _, x in places(honest["evidence"])]
    for false, _ in FALSE.values():
        found = list(places(false["evidence"], ("evidence",)))
        for _ in range(8):
            forged, (path, _) = deepcopy(false), rng.choice(found)
            put(forged, path, rng.choice([*JUNK, *rng.sample(spare, 30)]))
            with pytest.raises(Rejected):
                Theorem(forged)
