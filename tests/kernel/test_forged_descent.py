"""Proofs for every distribution, written by hand. Each check has a forgery that it must catch.

Unless a case says otherwise, there are two classes: a has the score u, and b the score −u. The
one case is that b is predicted, so u ≤ 0, while a is likelier; a mirror covers the other.
"""

import random
from contextlib import suppress
from copy import deepcopy
from fractions import Fraction
from functools import cache
from itertools import product
from math import exp, log

import pytest

import exactsp
from exactsp.kernel.atoms import ATOMS, Atom
from exactsp.kernel.base import Meter, limits
from exactsp.kernel.claim import read_claim
from exactsp.kernel.decoders import DECODERS, Decoder
from exactsp.kernel.distribution import read_distribution
from exactsp.kernel.losses import LOSSES
from exactsp.kernel.losses.convex import RELATIONS
from exactsp.kernel.rules.descent.bounds import curvature, losses
from exactsp.kernel.rules.descent.cases import Cases
from exactsp.kernel.rules.descent.lemmas import read_lemma
from exactsp.kernel.rules.descent.problem import Problem
from exactsp.kernel.verify import Theorem
from exactsp.prove import instance
from support.convex_claims import form, gold, loss, margin, term
from support.forging import GONE, JUNK, places, put, rejection

MIRROR = {"unknowns": {"u": form(u=-1)}, "structures": ["b", "a"], "outputs": ["b", "a"]}


def products(*rows):
    return [[entry.strip() for entry in row.split(",")] for row in rows]


def leaf(*rows, u=-1, **lemmas):
    return {"direction": {"u": str(u)} if u else {}, "lemmas": lemmas, "products": products(*rows)}


def case(predicted, better, *proofs):
    return {"predicted": predicted, "better": better, "proofs": list(proofs)}


def split(name, on, where, positive, otherwise):
    return {"split": name, "on": on, "form": where, "positive": positive, "otherwise": otherwise}


def compare(a, b, *because, factor=1):
    return {"compare": [a, b], "factor": str(factor), "because": list(because)}


def in_p(constant=0, **weights):
    return {"weights": {y: str(x) for y, x in weights.items()}, "constant": str(constant)}


def conditions(example, *pairs):
    listed = [{"form": where, "relation": relation} for where, relation in pairs]
    return {"conditions": listed, "example": example}


def certificate(own, floors, *cases, mirror=True, **more):
    """A floor is a row of slopes for each term, with commas between the rows."""
    claim = {"kind": "all", "space": "multiclass", "size": 2, "labels": ["a", "b"], "loss": own}
    claim |= {"target": "zero-one", "decoder": "map", "verdict": "consistent"}
    rows = [[row.split() for row in floor.split(",") if row] for floor in floors]
    evidence = {"rule": "descent", "point": {}, "floors": rows, "cases": list(cases)}
    evidence["symmetries"] = [MIRROR] if mirror else []
    return {"format": 3, "claim": claim | {"distribution": "all"} | more, "evidence": evidence}


def mirrored(own, floor, proof, **more):
    return certificate(own, [floor, floor], case("b", "a", proof), **more)


def bounded(proved, constant, power, sharp=None):
    bound = {"constant": constant, "power": power, "sharp": sharp is not None}
    evidence = proved["evidence"] | {"rule": "linear-bound" if power == 1 else "quadratic-bound"}
    claim = proved["claim"] | {"kind": "bound", "bound": bound}
    return proved | {"claim": claim, "evidence": evidence | ({"sharp": sharp} if sharp else {})}


def at(claim, p):
    """The theorem on one distribution, by the rules for instances."""
    one = {key: x for key, x in claim.items() if key != "bound"}
    read = read_claim(one | {"kind": "instance", "distribution": p}, Meter())
    return instance.prove(read.setting, *read.distributions)


def tying(proved):
    tie = exactsp.Theorem(at(proved["claim"], LIKELY)).certificate["evidence"]
    evidence = proved["evidence"] | {"witness": LIKELY, "tie": tie}
    return proved | {"claim": proved["claim"] | {"verdict": "tie"}, "evidence": evidence}


def weighted(own, y, weight):
    own = deepcopy(own)
    own["gold"][y]["terms"][0][1] = str(weight)
    return own


LIKELY = {"a": "3/5", "b": "2/5"}
HALF = {"first a": "1/2"}  # −u ≥ 0
SQUARE_ROWS = "1, p a, term 0 sum", "-1, p b, term 1 sum", "2, regret, 1", "1, 1, first a"
SQUARE = leaf(*SQUARE_ROWS)
SQUARES = mirrored(margin("square", 1), "0", SQUARE)
LOGISTIC_ROWS = (
    *("1/2, regret, 1", "1/2, p a, x", "1/2, p a, term 0 sum"),
    *("1/2, p b, y", "-1/2, p b, term 1 sum"),
)
LOGISTIC = leaf(*LOGISTIC_ROWS, x=compare([0, 1], [0, 0], HALF), y=compare([1, 0], [1, 1], HALF))
LOGISTICS = mirrored(margin("log-sum-exp", 0, form()), "1 0", LOGISTIC)
EXP = leaf(
    *("1, regret, 1", "1, p a, x", "1, p b, y"),
    x=compare([0, 0], None, HALF),
    y=compare(None, [1, 0], HALF),
)
SQUARED_HINGE = leaf(
    *("2, regret, 1", "1, p a, x", "2, p b, y"),
    x=compare([0, 0], None, HALF | {"term 0 top 0": "1"}, factor=2),
    y=compare(None, [1, 0], {"first a": "1/4"}, factor="1/2"),
)
SQUARED_HINGES = mirrored(margin("squared-hinge", 1), "0", SQUARED_HINGE)
HINGES, PERCEPTRONS = margin("max", 1, form()), margin("max", 0, form())
HINGE_ROWS = (
    *("1, regret, 1", "1, p a, x", "1, p a, term 0 sum"),
    *("1, p b, term 1 slope 0", "-1, p b, term 1 sum"),
)
HINGE = leaf(*HINGE_ROWS, x={"behind": [0, 0], "because": [HALF | {"term 0 top 1": "1"}]})
AHEAD = leaf(*HINGE_ROWS, x={"behind": [0, 0], "because": [{"ahead": "1/2", "term 0 top 1": "1"}]})
BY_MARGINS = leaf(  # the slope for a is 1, and at least that for b
    *("1, regret, 1", "1, regret, x", "1, regret, term 0 sum", "1, p b, y"),
    x={"behind": [0, 0], "because": [{"ahead": "1/2", "term 0 top 1": "1"}]},
    y=compare([0, 1], [1, 1], {"ahead": "1"}),
)
TRIAL_ROWS = "1, regret, 1", "1, p a, term 0 top 1", "1, p b, term 1 top 1", "1/2, regret, first a"
TRIAL = {"trial": {"u": "1"}, "lemmas": {}, "products": products(*TRIAL_ROWS)}
SHARP = {"distribution": {"a": "1"}, "w": {}, "predicted": "b", "slopes": [["1", "0"]]}
BLIND = loss([], gold(), gold(), scores={"a": form(), "b": form()})
TIED = leaf("1, x, 1", u=0, x={"tied": "a", "because": [{}]})
BOX = [term("<=", form(-2, u=1)), term("<=", form(-2, u=-1))]
BOXED = leaf(  # u ≤ 2 is slack where u ≤ 0, and the step leads away from −2 ≤ u
    *SQUARE_ROWS, "1, 1, x", "1, 1, term 3 slope 0", x={"behind": [2, 0], "because": [HALF]}
)
HEAVY_B = certificate(  # its optimum has the sign of p(a) − 2 p(b)
    weighted(margin("square", 1), "b", 2),
    ["0", "0"],
    case(
        *"ba",
        leaf(
            *("1, p a, term 0 sum", "-2, p b, term 1 sum", "2, given 0, 1"),
            *("1, p a, first a", "2, p b, first a"),
        ),
    ),
    case(*"ab", leaf("1, given 0, 1", "1, regret, 1", "1, p b, 1", u=0)),
    mirror=False,
    given=conditions({"a": "1"}, (in_p(a=1, b=-2), ">")),
)
MAJORITY = certificate("separable", [], given="majority") | {"evidence": {"rule": "majority"}}

PROOFS = {
    "square": SQUARES,
    "logistic": LOGISTICS,
    "exp": mirrored(margin("exp", 0), "0", EXP),
    "squared-hinge": SQUARED_HINGES,
    "hinge": mirrored(HINGES, "1 0", HINGE),
    "boxed": mirrored(margin("square", 1, constraints=BOX), "0, 0, 0", BOXED),
    "split-w": mirrored(
        margin("square", 1),
        "0",
        split("s", "w", form(u=1), leaf("2, 1, s", "1, 1, first a", u=0), SQUARE),
    ),
    "split-p": mirrored(
        margin("square", 1),
        "0",
        split("s", "p", in_p(a=1, b=-1), SQUARE, leaf("1, s, 1", "1, regret, 1", u=0)),
    ),
    "conditions": HEAVY_B,
    "two-majorities": certificate(
        margin("square", 1), ["0", "0"], case("b", "a", SQUARE, SQUARE), given="majority"
    ),
    "majority": MAJORITY,
    "square-bound": bounded(SQUARES, "1", 2),
    "logistic-bound": bounded(LOGISTICS, "1/2", 2),
    "squared-hinge-bound": bounded(SQUARED_HINGES, "1", 2),
    "hinge-bound": bounded(mirrored(HINGES, "1 0", TRIAL), "1", 1),
    "sharp": bounded(mirrored(HINGES, "1 0", TRIAL), "1", 1, SHARP),
}
TIES = {
    "perceptron": mirrored(PERCEPTRONS, "1 0", AHEAD),
    "margins": mirrored(PERCEPTRONS, "1 0", BY_MARGINS),
    "blind": mirrored(BLIND, "", TIED),
}
SHORT = {
    "loss": "claim.loss",
    "case": "evidence.cases.#0",
    "leaf": "evidence.cases.#0.proofs.#0",
    "x": "evidence.cases.#0.proofs.#0.lemmas.x",
    "y": "evidence.cases.#0.proofs.#0.lemmas.y",
    "mirror": "evidence.symmetries.#0",
    "bound": "claim.bound",
    "sharp": "evidence.sharp",
}


@cache
def honest(name):
    return PROOFS[name] if name in PROOFS else tying(TIES[name])


def apart(value):
    """A copy in which nothing is shared, so that an edit changes one place."""
    if isinstance(value, dict):
        return {key: apart(x) for key, x in value.items()}
    return [apart(x) for x in value] if isinstance(value, list) else value


def forge(name, edits):
    """`edits` map dotted paths to new values. A path may start with a key of `SHORT`."""
    forged = apart(honest(name))
    for path, value in edits.items():
        first, *rest = path.split(".")
        keys = [*SHORT.get(first, first).split("."), *rest]
        put(forged, [int(key[1:]) if key.startswith("#") else key for key in keys], value)
    return forged


@pytest.mark.parametrize("name", [*PROOFS, *TIES])
def test_the_honest_proofs_are_accepted(name):
    assert exactsp.verify(forge(name, {})).verdict == ("tie" if name in TIES else "consistent")


AS_CONSISTENT = {"claim.verdict": "consistent", "evidence.witness": GONE, "evidence.tie": GONE}
COSTLY = {"claim.target": "cost", "claim.cost": {"a": {"b": "2"}, "b": {"a": "1"}}}
UNLIKELY = {"a": "2/5", "b": "3/5"}
EVEN = {"a": "1/2", "b": "1/2"}
THIRDS = {"a": "2/3", "b": "1/3"}
BACKWARDS = {"loss.scores": {"a": form(u=-1), "b": form(u=1)}}
ONE_SIDED = {"loss.constraints": [term("<=", form(1, u=1))], "evidence.point": {"u": "-1"}}
ONE_SIDED |= {"evidence.floors": [[["0"], ["0"]]] * 2}
FLAT = {"loss.terms": [term("square", form())] * 2}
TO_BIO = {"claim.space": "bio", "claim.labels": GONE}
TO_MULTILABEL = {"claim.space": "multilabel", "claim.labels": GONE}
SPREAD = {"B I": "3/10", "B B": "1/5", "B O": "3/20", "O B": "1/5", "O O": "3/20"}


def unmirrored(proof):
    """Coverage is checked first, so a forgery that breaks the mirror lists both cases."""
    cases = [case("b", "a", proof), case("a", "b", proof)]
    return {"evidence.symmetries": [], "evidence.cases": cases}


# The claim is false: it fails on this distribution.
FALSE = {
    "a missing case": (
        "conditions",
        {
            "claim.given": GONE,
            "evidence.cases": [
                case(
                    *"ab",
                    leaf(
                        "-1, p a, term 0 sum",
                        "2, p b, term 1 sum",
                        "2, regret, 1",
                        "2, p b, 1",
                        "1, p a, first b",
                        "2, p b, first b",
                        u=1,
                    ),
                )
            ],
        },
        LIKELY,
        "no case covers predicting 'b' when 'a' is better",
    ),
    "no cases": ("square", BACKWARDS | {"evidence.cases": []}, LIKELY, "no case covers"),
    "an output against itself": (
        "square",
        BACKWARDS | {"case": case(*"aa", leaf("1, regret, 1", u=0))},
        LIKELY,
        "no case covers",
    ),
    "a majority left out": (
        "two-majorities",
        BACKWARDS | {"case.proofs": []},
        LIKELY,
        "must have 2 entries",
    ),
    "a kink taken for a slope": ("hinge", {"loss": PERCEPTRONS}, LIKELY, "a strict comparison"),
    "two kinks compared": (
        "margins",
        AS_CONSISTENT | {"leaf.lemmas": {"y": compare([0, 1], [1, 1], {"first a": "1"})}},
        LIKELY,
        "a strict comparison",
    ),
    "an equation taken as strict": (
        "hinge",
        {
            "loss": PERCEPTRONS | {"constraints": [term("==", form())]},
            "evidence.floors": [[["1", "0"], ["0"]]] * 2,
            "x.because.#0.term 2 level": "1",
        },
        LIKELY,
        "a strict comparison",
    ),
    "a premise that is short by a number": (
        "hinge",
        {"loss": margin("max", -1, form())},
        LIKELY,
        "a negative number is left",
    ),
    "a premise without a reason": (
        "hinge",
        BACKWARDS | {"x.because": []},
        LIKELY,
        "must have 1 entries",
    ),
    "a premise with a wrong reason": ("hinge", BACKWARDS, LIKELY, "'u' is left with"),
    "a negative multiplier": (
        "square",
        BACKWARDS | {"leaf.products.#3.#0": "-1"},
        LIKELY,
        "must be positive",
    ),
    "a negative multiplier in a reason": (
        "hinge",
        BACKWARDS | {"x.because.#0.first a": "-1/2"},
        LIKELY,
        "must be positive",
    ),
    "a strict fact times zero": (
        "square",
        BACKWARDS | {"leaf": leaf("0, regret, 1", u=0)},
        LIKELY,
        "must be positive",
    ),
    "a strict reason times zero": (
        "hinge",
        {"loss": PERCEPTRONS, "x.because.#0.1": "0"},
        LIKELY,
        "must be positive",
    ),
    "no products": ("square", BACKWARDS | {"leaf": leaf(u=0)}, LIKELY, "no product of strict"),
    "a strict fact times an equation": (
        "square",
        FLAT | {"leaf": leaf("1, regret, term 0 sum", "-1, regret, term 0 sum", u=0)},
        LIKELY,
        "no product of strict",
    ),
    "a slope taken as a strict fact": (
        "exp",  # both classes have the loss exp u, so b is always predicted
        {
            "loss.gold.b": gold(0),
            "loss.terms": [term("exp", form(u=1))],
            **unmirrored(leaf("1, 1, term 0 slope 0", u=1)),
        },
        LIKELY,
        "no product of strict",
    ),
    "a slope made strict by a split": (
        "exp",
        {
            "loss.gold.b": gold(0),
            "loss.terms": [term("exp", form(u=1))],
            **unmirrored(split("s", "w", form(**{"g0.0": 1}), leaf("1, 1, s", u=1), leaf(u=0))),
        },
        LIKELY,
        "and not of slopes",
    ),
    "a probability taken as strict": (
        "square",
        {
            "loss": loss([], gold(), gold()),
            "evidence.floors": [[], []],
            "leaf": leaf("1, bayes a, 1", u=0),
        },
        LIKELY,
        "no product of strict",
    ),
    "the other side of a split taken as strict": (
        "square",
        BACKWARDS | {"leaf": split("s", "w", form(), *[leaf("1, 1, s", u=0)] * 2)},
        LIKELY,
        "no product of strict",
    ),
    "half a split": (
        "square",
        BACKWARDS
        | {"leaf": split("s", "w", form(), leaf("1, 1, s", u=0), None), "leaf.otherwise": GONE},
        LIKELY,
        "lacks the key 'otherwise'",
    ),
    "a direction that leaves the domain": (
        "square",
        ONE_SIDED | unmirrored(SQUARE),
        LIKELY,
        "times 'g2.0'",
    ),
    "a direction that breaks an equation": (
        "square",
        ONE_SIDED | unmirrored(SQUARE) | {"loss.constraints.#0.atom": "=="},
        LIKELY,
        "times 'g2.0'",
    ),
    "a multiplier of an equation taken as positive": (
        "square",
        ONE_SIDED
        | {
            "loss.constraints": [term("==", form(-1, u=-1))],
            **unmirrored(leaf(*SQUARE_ROWS, "1, 1, term 2 slope 0")),
        },
        LIKELY,
        "'term 2 slope 0' is not a fact",
    ),
    "an active constraint taken as slack": (
        "boxed",
        {"loss.constraints": [term("<=", form(u=1)), term("<=", form(u=-1))]},
        LIKELY,
        "a strict comparison",
    ),
    "a false symmetry of the loss": (
        "square",
        {
            "loss": weighted(margin("square", 1), "a", 2),
            "leaf": leaf(
                "2, p a, term 0 sum",
                "-1, p b, term 1 sum",
                "2, regret, 1",
                "2, p a, 1",
                "2, p a, first a",
                "1, p b, first a",
            ),
        },
        UNLIKELY,
        "the risk and the constraints unchanged",
    ),
    "a false symmetry of the scores": (
        "square",
        {
            "loss.scores.a": form(1, u=1),
            "loss.scores.b": form(u=-1),
            "leaf": leaf(*SQUARE_ROWS, "1, 1, 1"),
        },
        UNLIKELY,
        "must carry the scores",
    ),
    "a false symmetry of the costs": (
        "square",
        {
            "claim.target": "cost",
            "claim.cost": {"a": {"b": "1"}, "b": {"a": "2"}},
            "leaf": leaf(*SQUARE_ROWS, "2, p b, 1"),
        },
        LIKELY,
        "the costs unchanged",
    ),
    "a false symmetry of the constraints": (
        "square",
        ONE_SIDED
        | {"loss.constraints": [term("<=", form(1, u=-1))], "evidence.point": {"u": "1"}}
        | {"leaf": leaf(*SQUARE_ROWS, "1, 1, term 2 slope 0")},
        UNLIKELY,
        "the risk and the constraints unchanged",
    ),
    "a false symmetry of what is given": (
        "square",
        BACKWARDS
        | {"claim.given": conditions({"b": "1"}, (in_p(a=-1, b=1), ">="))}
        | {"leaf": leaf("1, given 0, 1", "1, regret, 1", u=0)},
        UNLIKELY,
        "what is given unchanged",
    ),
    "another loss": ("square", {"loss": margin("square", -1)}, LIKELY, "the identity fails at 'a'"),
    "another loss for the last class": (
        "square",
        {"loss.gold.b.terms.#0.#1": "2"} | unmirrored(SQUARE),
        LIKELY,
        "the identity fails at 'b'",
    ),
    "another atom": (
        "square",
        {"loss": margin("max", 0, form()), "evidence.floors": [[["1", "0"]]] * 2},
        LIKELY,
        "the identity fails",
    ),
    "another cost": ("square", COSTLY | unmirrored(SQUARE), UNLIKELY, "the identity fails at 'a'"),
    "nothing given": ("conditions", {"claim.given": GONE}, LIKELY, "'given 0' is not a fact"),
    "a weaker condition": (
        "conditions",
        {"claim.given.conditions.#0.form": in_p(a=1, b=-1)},
        LIKELY,
        "the identity fails",
    ),
    "the boundary of a condition": (
        "conditions",
        {"claim.given.conditions.#0.relation": ">="},
        THIRDS,
        "no product of strict",
    ),
    "a split that hides a fact": (
        "square",
        BACKWARDS | {"leaf": split("regret", "p", in_p(), *[leaf("1, regret, 1", u=0)] * 2)},
        LIKELY,
        "two facts are named 'regret'",
    ),
    "a tie passed off as consistent": (
        "perceptron",
        AS_CONSISTENT,
        LIKELY,
        "'ahead' is not a fact",
    ),
    "a tie stated as consistent": (
        "perceptron",
        {"claim.verdict": "consistent"},
        LIKELY,
        "proves tie, not consistent",
    ),
    "the tie lemma without a tie": ("blind", AS_CONSISTENT, LIKELY, "only a proof of a tie"),
    "the tie lemma for an output that is behind": (
        "blind",
        {"loss.scores.b": form(1)} | unmirrored(TIED),
        LIKELY,
        "a negative number is left",
    ),
    "a majority that is not given": (
        "majority",
        TO_BIO | {"claim.given": GONE},
        SPREAD,
        "it needs a majority",
    ),
    "full support for a majority": (
        "majority",
        TO_BIO | {"claim.given": "full-support"},
        SPREAD,
        "it needs a majority",
    ),
    "a majority for F1": (
        "majority",
        TO_MULTILABEL | {"claim.target": "f1"},
        {"1 0": "3/5", "0 1": "2/5"},
        "exact match or wrong slots",
    ),
    "a majority for costs": ("majority", COSTLY, UNLIKELY, "exact match or wrong slots"),
    "a majority for any loss": (
        "majority",
        {"loss": PERCEPTRONS},
        LIKELY,
        "a loss that ranks by marginals",
    ),
}


@pytest.mark.parametrize("label", FALSE)
def test_a_false_claim_is_refused(label):
    name, edits, p, message = FALSE[label]
    forged = forge(name, edits)
    assert message in rejection(forged)
    assert at(forged["claim"], p).verdict not in ("consistent", forged["claim"]["verdict"])


MORE = "1000001/1000000"
BOTH = {"evidence.symmetries": []}
SLOPE_NAMED = {"loss.gold.a.linear": {"g0.0": "0"}}
ON_THE_EDGE = {"claim.given": conditions(EVEN, (in_p(a=1), ">"), (in_p(b=1), ">"))}
NEAR_EVEN = conditions(EVEN, (in_p("-1/4", a=1), ">="), (in_p("-1/4", b=1), ">="))
AS_BOUND = {"claim.kind": "bound", "evidence.rule": "quadratic-bound"}
AS_BOUND |= {"claim.bound": {"constant": "1/1000", "power": 2, "sharp": False}}
LEAST = {
    "name": "own",
    "form": "convex",
    "predicts": "least-loss",
    "terms": [],
    "gold": {"a": gold(), "b": gold()},
}

REFUSED = [
    # There must be optima.
    (
        "square",
        {
            "loss": loss([], gold(u="1"), gold(u="-1")),
            "evidence.floors": [[], []],
            "leaf": leaf("1, regret, 1"),
        },
        "not stationary",
    ),
    ("square", {"loss.gold.b.linear": {"v": "1"}}, "not stationary"),
    ("square", {"evidence.floors": [[["0"]]]}, "floors must have 2 entries"),
    ("hinge", {"evidence.floors.#1": [["0", "0"]]}, "do not sum to 1"),
    (
        "boxed",
        {
            "loss.constraints": [term("<=", form(2, u=x)) for x in (1, -1)],
            "leaf": leaf("4, 1, 1", "1, 1, term 2 top 0", "1, 1, term 3 top 0", u=0),
        },
        "breaks a constraint",
    ),
    ("boxed", {"evidence.point": {"u": "3"}}, "breaks a constraint"),
    # Where the rules apply.
    ("square", {"loss": "nll", "claim.decoder": "marginal"}, "takes the highest score"),
    ("square", {"loss": LEAST}, "takes the highest score"),
    ("majority", {"loss": "nll"}, "ranks by marginals"),
    ("square", {"evidence.rule": "quadratic-bound"}, "unknown rule 'quadratic-bound'"),
    ("square-bound", {"evidence.rule": "descent"}, "unknown rule 'descent'"),
    ("square-bound", {"evidence": {"rule": "majority"}}, "unknown rule 'majority'"),
    ("square-bound", {"claim.kind": "all"}, "just a claim of the kind bound"),
    ("square-bound", {"bound": GONE}, "just a claim of the kind bound"),
    ("square-bound", {"claim.distribution": LIKELY}, 'must be "all"'),
    ("square-bound", {"claim.verdict": "tie"}, "unknown verdict 'tie'"),
    ("square", {"claim.verdict": "tie"}, "proves consistent, not tie"),
    ("square", {"loss": "nll", "claim.size": 129, "claim.labels": GONE}, "too many structures"),
    ("square", {"evidence.symmetries": [MIRROR] * 129}, "too many symmetries"),
    # Names.
    ("square", SLOPE_NAMED, "the name of a slope or of a top"),
    ("square", {"loss.scores.a.scores.top1": "1"}, "the name of a slope or of a top"),
    ("square", {"loss.terms.#1.options.#0.scores.top0": "1"}, "the name of a slope or of a top"),
    ("square", {"leaf.direction": {"top0": "1"}}, "moves what is no unknown"),
    ("split-w", {"leaf.form": form(v=1)}, "may speak of unknowns and of tops"),
    ("split-w", {"leaf.split": "first a"}, "two facts are named 'first a'"),
    ("split-w", {"leaf.split": "p a"}, "two facts are named 'p a'"),
    ("split-w", {"leaf.on": "g"}, "unknown side of a split"),
    ("split-w", {"leaf.otherwise": leaf("2, 1, s", "1, 1, first a", u=0)}, "the identity fails"),
    ("split-p", {"leaf.form": in_p(c=1)}, "'c' is ill formed"),
    ("split-p", {"leaf.otherwise": leaf("1, 1, s", u=0)}, "'s' is not a fact"),
    ("hinge", {"leaf.lemmas.term 0 sum": HINGE["lemmas"]["x"]}, "two facts are named"),
    ("square", {"leaf.products.#2": ["2", "1", "regret"]}, "'regret' is not a fact"),
    ("square", {"leaf.products.#2": ["2", "regret"]}, "must have 3 entries"),
    ("square", {"leaf.products.#2.#2": 1}, "must be a string"),
    ("square", {"evidence.cases": [case("b", "a", SQUARE)] * 2}, "listed twice"),
    ("square", {"case.better": "c"}, "'c' is ill formed"),
    # Lemmas.
    ("logistic", {"y.because": [{"x": "1"}]}, "'x' is not a fact"),
    ("hinge", {"x.because": [{"x": "1"}]}, "'x' is not a fact"),
    ("hinge", {"x.because": [{"regret": "1"}]}, "'regret' is not a fact"),
    ("hinge", {"x.tied": "a"}, "unknown key in a lemma: 'tied'"),
    ("logistic", {"x.tied": "a"}, "unknown key in a lemma: 'compare'"),
    ("logistic", {"x.more": "a"}, "unknown key in a lemma: 'more'"),
    ("hinge", {"x.behind": [False, 0]}, "the term of a slope must be an integer from 0 to 1"),
    ("hinge", {"x.behind": [-2, 0]}, "the term of a slope"),
    ("hinge", {"x.behind": [2, 0]}, "the term of a slope"),
    ("hinge", {"x.behind": [0, -2]}, "the option of a slope"),
    ("hinge", {"x.behind": [0, 2]}, "the option of a slope"),
    ("logistic", {"x": {"behind": [0, 0], "because": [HALF]}}, "the term has no top"),
    ("square", {"leaf.lemmas.x": {"behind": [0, 0], "because": [HALF]}}, "the term has no top"),
    ("square", {"leaf.lemmas.x": compare([0, 0], [1, 0], {})}, "square cannot be compared"),
    ("boxed", {"x": compare([2, 0], [3, 0], {})}, "<= cannot be compared"),
    ("boxed", {"x": compare([0, 0], [3, 0], {})}, "between terms of one atom"),
    ("exp", {"x.compare": [None, None]}, "between terms of one atom"),
    ("logistic", {"x.compare": [[0, 1], None]}, "cannot be compared with a number"),
    ("exp", {"x.factor": "0"}, "a factor must be positive"),
    ("exp", {"x.factor": MORE}, "a negative number is left"),
    ("logistic", {"x.factor": MORE}, "a negative number is left"),
    ("squared-hinge", {"x.factor": "2000001/1000000"}, "a negative number is left"),
    ("logistic", {"x": compare([0, 1], [1, 1], {"first a": "1"}, factor=2)}, "without a factor"),
    ("logistic", {"x": compare([1, 1], [0, 1], {"first a": "1"})}, "'u' is left with 4"),
    (
        "logistic",
        {
            "loss.terms": [
                *LOGISTICS["claim"]["loss"]["terms"],
                term("log-sum-exp", *[form()] * 3),
            ],
            "x": compare([2, 0], [0, 0], {}),
        },
        "only terms of two options",
    ),
    (
        "exp",
        {
            "loss.terms": [*margin("exp", 0)["terms"], term("exp", form(u=1), form(1))],
            "y.compare": [None, [2, 0]],
        },
        "must have 2 entries",
    ),
    (
        "exp",
        {
            "loss.terms": [*margin("exp", 0)["terms"], term("exp", form(u=1), form(1))],
            "y": {"behind": [2, 1], "because": [{}]},
        },
        "'top2' is left",
    ),
    # Symmetries.
    ("square", BOTH, "no case covers predicting 'a' when 'b' is better"),
    ("square", {"leaf.direction": GONE, "leaf.trial": {}}, "a leaf needs a direction"),
    ("square", {"mirror.unknowns": None}, "unknowns must be an object"),
    ("square", {"mirror.unknowns": {}}, "must leave the risk"),
    ("square", {"mirror.structures": ["a", "b"]}, "the risk and the constraints unchanged"),
    ("square", {"mirror.structures": ["a", "a"]}, "must permute the structures"),
    ("square", {"mirror.outputs": ["a", "a"]}, "must permute the outputs"),
    ("square", {"loss.gold.a.constant": "1"}, "the risk and the constraints unchanged"),
    (
        "square",
        {"claim.given": conditions(EVEN, (in_p(a=1), ">"), (in_p(b=1), ">="))},
        "what is given unchanged",
    ),
    # Witnesses, and conditions that nothing meets.
    ("perceptron", {"evidence.witness": EVEN}, "rule convex"),
    ("perceptron", {"evidence.tie": GONE}, "the evidence must be an object"),
    ("perceptron", {"evidence.witness": GONE}, "'ahead' is not a fact"),
    ("perceptron", {"evidence.tie": SQUARES["evidence"]}, "unknown rule 'descent'"),
    (
        "perceptron",
        {"claim.given": conditions(EVEN, (in_p(a=1, b=-1), "=="), (in_p(a=-1, b=1), "=="))},
        "does not meet what is given",
    ),
    ("conditions", {"claim.given.example": THIRDS}, "the example does not meet"),
    ("conditions", {"claim.given.example": EVEN}, "the example does not meet"),
    ("conditions", {"claim.given.conditions.#0.relation": "=="}, "the example does not meet"),
    ("conditions", {"claim.given.conditions.#0.relation": "<"}, "unknown relation"),
    ("conditions", {"claim.given": "low-noise"}, "unknown given"),
    # Bounds. The honest constants are the best, so a larger one is false.
    ("square-bound", {"bound.constant": MORE}, "too much curvature"),
    ("squared-hinge-bound", {"bound.constant": MORE}, "too much curvature"),
    ("logistic-bound", {"bound.constant": "500001/1000000"}, "too much curvature"),
    ("hinge-bound", {"bound.constant": MORE}, "a case proves only the constant 1"),
    ("square-bound", {"bound.constant": "0"}, "must be positive"),
    ("square-bound", {"bound.power": 1}, "a bound of the power 2"),
    ("hinge-bound", {"bound.power": True}, "from 1 to 2"),
    ("hinge-bound", {"bound.sharp": 0}, "true or false"),
    ("square-bound", {"bound.sharp": True}, "does not show that a bound is sharp"),
    (
        "square-bound",
        {"bound.power": 1, "evidence.rule": "linear-bound"},
        "a piecewise-linear loss",
    ),
    (
        "logistic-bound",
        {"bound.power": 1, "evidence.rule": "linear-bound"},
        "a piecewise-linear loss",
    ),
    ("hinge-bound", {"loss.terms": [*HINGES["terms"], term("exp", form())]}, "piecewise-linear"),
    ("hinge", AS_BOUND, "term 0 has no bounded curvature"),
    ("exp", AS_BOUND, "term 0 has no bounded curvature"),
    ("boxed", AS_BOUND, "term 2 has no bounded curvature"),
    ("conditions", AS_BOUND, "too much curvature"),
    ("perceptron", AS_BOUND | {"claim.verdict": "consistent"}, "unknown key in the evidence"),
    ("perceptron", AS_BOUND | AS_CONSISTENT, "'ahead' is not a fact"),
    (
        "perceptron",
        AS_BOUND | AS_CONSISTENT | {"bound.power": 1, "evidence.rule": "linear-bound"},
        "'ahead' is not a fact",
    ),
    (
        "hinge-bound",
        {"leaf": HINGE, "bound.constant": "100"},
        "without a trial point must be empty",
    ),
    ("hinge-bound", {"leaf": leaf(u=0)}, "no product of strict"),
    ("hinge-bound", {"leaf.trial": {"u": "2"}}, "the identity fails at 'b'"),
    (
        "hinge-bound",
        {
            "loss.constraints": [term("<=", form("-1/2", u=x)) for x in (1, -1)],
            "evidence.floors": [[["1", "0"], ["0"], ["0"]]] * 2,
        },
        "breaks a constraint",
    ),
    ("hinge-bound", {"bound.sharp": True}, "just a sharp bound"),
    ("sharp", {"bound.sharp": False}, "just a sharp bound"),
    ("sharp", {"bound.constant": "999/1000"}, "allows a larger constant"),
    ("sharp", {"bound.constant": "1/2", "sharp.w": {"u": "1"}}, "does not predict the output"),
    (
        "sharp",
        {"bound.constant": "1/2", "sharp.w": {"u": "1"}, "sharp.predicted": "a"},
        "has no regret",
    ),
    ("sharp", {"bound.constant": "1/2", "sharp.slopes": [["0", "1"]]}, "not stationary"),
    ("sharp", {"claim.given": NEAR_EVEN}, "not a limit of those that are given"),
    (
        "sharp",
        {"claim.given": conditions(EVEN, (in_p("-1/4", a=1), ">"), (in_p("-1/4", b=1), ">"))},
        "not a limit of those that are given",
    ),
]


@pytest.mark.parametrize(("name", "edits", "message"), REFUSED, ids=[row[2] for row in REFUSED])
def test_a_flawed_proof_is_refused(name, edits, message):
    assert message in rejection(forge(name, edits))


RECORDS = {
    "square": ["evidence", "case", "leaf", "mirror"],
    "split-p": ["leaf", "leaf.form"],
    "conditions": ["claim.given", "claim.given.conditions.#0"],
    "majority": ["evidence"],
    "square-bound": ["evidence", "bound"],
    "sharp": ["evidence", "leaf", "sharp"],
}


@pytest.mark.parametrize(("name", "path"), [(x, path) for x in RECORDS for path in RECORDS[x]])
def test_no_record_takes_a_stray_key(name, path):
    assert "'stray'" in rejection(forge(name, {f"{path}.stray": "1"}))


@pytest.mark.parametrize(
    "edits",
    [
        ON_THE_EDGE,
        {"claim.given": conditions(EVEN, (in_p(a=1), ">="), (in_p(b=1), ">="))},
        {"claim.given": "majority", "case.proofs": [TRIAL, TRIAL]},
    ],
)
def test_a_bound_may_be_sharp_on_the_edge_of_what_is_given(edits):
    assert Theorem(forge("sharp", edits)).claim.bound == (1, 1, True)


def test_a_true_claim_of_consistency_is_no_tie():
    consistent = exactsp.Theorem(at(SQUARES["claim"], LIKELY)).certificate["evidence"]
    edits = {"claim.verdict": "tie", "evidence.witness": LIKELY, "evidence.tie": consistent}
    assert "the witness does not give a tie" in rejection(forge("square", edits))


def test_a_structure_spelled_1_is_not_the_constant():
    """p(1) > 0 leaves both cases possible, though 1 > 0 would say nothing and −1 ≥ 0 too much."""
    given = conditions({"2": "1"}, (in_p(**{"1": -1}), ">="))
    own = BLIND | {"gold": {"1": gold(), "2": gold()}, "scores": {"1": form(1), "2": form()}}
    empty = leaf("1, given 0, 1", "1, 1, 1", u=0)
    cases = case("1", "2", empty), case("2", "1", empty)
    forged = certificate(own, ["", ""], *cases, mirror=False, labels=["1", "2"], given=given)
    assert "the identity fails at '2'" in rejection(forged)
    assert at(forged["claim"], {"2": "1"}).verdict == "inconsistent"


def test_splits_nest_only_so_deep():
    def nested(depth):
        node = SQUARE
        for i in range(depth):
            node = split(f"s{i}", "w", form(), leaf(f"1, 1, s{i}", u=0), node)
        return mirrored(margin("square", 1), "0", node)

    assert Theorem(nested(limits.MAX_DEPTH)).verdict == "consistent"
    for depth in (limits.MAX_DEPTH + 1, 2000):
        with pytest.raises(exactsp.Rejected, match="too many nested splits"):
            Theorem(nested(depth))


def test_outputs_are_limited_too():
    outputs = [str(z) for z in range(limits.MAX_DESCENT + 1)]
    edits = {"claim.target": "cost", "claim.outputs": outputs}
    edits["claim.cost"] = {y: dict.fromkeys(outputs, "0") for y in "ab"}
    edits["loss.scores"] = dict.fromkeys(outputs, form())
    assert "too many outputs" in rejection(forge("square", edits))


def test_a_loss_that_declares_nothing_gets_no_theorem(monkeypatch):
    monkeypatch.setattr(LOSSES["nll"], "expands", False)
    assert "written out in atoms" in rejection(forge("square", {"loss": "nll"}))


class Silent(Atom):
    name = "square"
    signed = True

    def conjugate(self, r, meter):
        return {}


@pytest.mark.parametrize(
    ("name", "edits", "message"),
    [
        ("square", {}, "'term 0 sum' is not a fact"),
        ("square", {"leaf.lemmas.x": {"behind": [0, 0], "because": [{}]}}, "has no top"),
        ("square", {"leaf.lemmas.x": compare([0, 0], None, {})}, "compared with a number"),
        ("square-bound", {"bound.power": 1, "evidence.rule": "linear-bound"}, "piecewise-linear"),
    ],
)
def test_an_atom_that_declares_nothing_gives_no_facts(name, edits, message, monkeypatch):
    monkeypatch.setitem(ATOMS, "square", Silent())
    assert message in rejection(forge(name, edits))


def problem_of(claim):
    return Problem(read_claim(claim, Meter()).setting, Meter())


def holds(fact, point):
    value = sum(
        x * (point[key] if isinstance(key, str) else 1 if key == 1 else log(key))
        for key, x in fact.form.items()
    )
    return {">=": value > -1e-9, ">": value > 1e-9, "==": abs(value) < 1e-9}[fact.relation]


def states(atom, size):
    """Options on a grid, with their top and each extreme choice of slopes."""
    for t in product([-1, 0, 1 / 2, log(2), 1][:: 1 if size < 3 else 2], repeat=size):
        top = max(*t, 0) if atom == "squared-hinge" else max(t)
        if atom == "log-sum-exp":
            yield t, None, [exp(x) / sum(map(exp, t)) for x in t]
        elif atom in RELATIONS:
            for slope in (0, 3, -3) if atom == "==" else (0, 3):
                if top == 0 or (top < 0 and atom == "<="):
                    yield t, None, [slope * (x == 0) for x in t]
        else:
            total = {"max": 1, "exp": exp(top)}.get(atom, 2 * top)
            for j in range(size):
                if t[j] == max(t):
                    yield t, top, [total * (i == j) for i in range(size)]


@pytest.mark.parametrize(
    ("atom", "sizes", "concludes"),
    [
        ("log-sum-exp", (2, 2), True),
        ("log-sum-exp", (3,), True),
        ("max", (2, 2), True),
        ("max", (3,), True),
        ("exp", (1, 2), True),
        ("squared-hinge", (1, 2), True),
        ("square", (1,), False),
        ("<=", (2,), True),
        ("==", (1,), False),
    ],
    ids=str,
)
def test_facts_and_lemmas_are_true_of_the_real_slopes(atom, sizes, concludes):
    places = [[k, j] for k, size in enumerate(sizes) for j in range(size)]
    terms = [term(atom, *(form(**{f"t{k}.{j}": 1}) for j in range(n))) for k, n in enumerate(sizes)]
    own = BLIND | {"constraints" if atom in RELATIONS else "terms": terms}
    problem, lemmas, used = problem_of(certificate(own, [])["claim"]), [], 0
    asked = [{"behind": place, "because": []} for place in places]
    asked += [compare(a, b, factor=x) for a, b, x in product(*[[*places, None]] * 2, (1, 2, "1/2"))]
    for given in asked:
        with suppress(exactsp.InputError):
            lemmas.append(read_lemma(problem, None, given))
    for chosen in list(product(*(states(atom, size) for size in sizes)))[:: 2 * len(sizes) - 1]:
        point = {f"top{k}": top for k, (_, top, _) in enumerate(chosen)}
        for k, j in places:
            point[f"t{k}.{j}"], point[f"g{k}.{j}"] = chosen[k][0][j], chosen[k][2][j]
        assert all(holds(fact, point) for fact in problem.always.values()), point
        for premises, conclusion, *_ in lemmas:
            if all(holds(premise, point) for premise in premises):
                assert holds(conclusion, point), (point, conclusion)
                used += 1
    assert bool(used) == concludes


@pytest.mark.parametrize(
    ("name", "edits", "strict", "equations"),
    [
        ("split-w", {}, {"s"}, {"term 0 sum", "term 1 sum"}),
        (
            "squared-hinge",
            {"loss.constraints": [term("==", form())], "evidence.floors": [[["0"], ["0"]]] * 2},
            set(),
            {"term 0 sum", "term 1 sum", "term 2 level"},
        ),
        ("blind", {}, {"ahead", "x"}, set()),
        ("two-majorities", {}, {"given"}, {"term 0 sum", "term 1 sum"}),
        (
            "square",
            {"claim.given": "full-support"},
            {"given a", "given b"},
            {"term 0 sum", "term 1 sum"},
        ),
    ],
)
def test_just_these_facts_are_strict_or_equations(name, edits, strict, equations):
    proof = forge(name, edits)
    found = Cases(problem_of(proof["claim"]), proof["evidence"]).leaves
    facts = [pair for x, *_ in found for pair in (*x.about_p.items(), *x.about_w.items())]
    assert {key for key, fact in facts if fact.relation == ">"} == {"1", "regret", *strict}
    assert {key for key, fact in facts if fact.relation == "=="} == equations


@pytest.mark.parametrize(
    ("given", "allowed"),
    [
        ("majority", [0, 1, 2, 4, 5, 6]),
        ("full-support", [1, 2, 3, 4, 5]),
        (conditions(EVEN, (in_p("-1/3", a=1), ">="), (in_p("-1/6", b=1), ">")), [2, 3, 4]),
        (conditions(EVEN, (in_p(a=1, b=-1), "==")), [3]),
    ],
)
def test_the_cases_of_a_condition_hold_just_its_distributions(given, allowed):
    setting = problem_of(SQUARES["claim"] | {"given": given}).setting
    for count in range(7):
        p = {"a": Fraction(count, 6), "b": 1 - Fraction(count, 6)}
        cases = setting.given.alternatives()
        assert any(all(holds(x, p) for x in facts.values()) for facts in cases) == (
            count in allowed
        )
        read = read_distribution(setting.space, {y: str(x) for y, x in p.items()}, Meter())
        assert setting.given.holds(read, Meter()) == (count in allowed)


@pytest.mark.parametrize(
    ("atom", "rates", "expected"),
    [
        ("log-sum-exp", [1, -2, 0], Fraction(9, 4)),
        ("max", [3, 3], 0),
        ("max", [3, 0], None),
        ("exp", [0, 0], 0),
        ("exp", [0, 1], None),
        ("square", [-3], 18),
        ("squared-hinge", [3, 3], 18),
        ("squared-hinge", [3, 0], None),
        ("squared-hinge", [0, 3], None),
        ("<=", [0, 0], 0),
        ("<=", [0, 1], None),
        ("==", [-1], None),
    ],
)
def test_the_curvature_of_an_atom(atom, rates, expected):
    assert (ATOMS | RELATIONS)[atom].curvature(rates) == expected


def test_the_curvature_is_that_of_the_most_curved_structure():
    assert curvature(problem_of(HEAVY_B["claim"]), {"u": Fraction(1, 3)}) == Fraction(4, 9)
    assert curvature(problem_of(HEAVY_B["claim"]), {}) == 0


def test_the_inner_unknowns_of_sparsemap_are_stationary():
    problem = problem_of(SQUARES["claim"] | {"loss": "sparsemap"})
    assert problem.always["least in v0"] == ({"g0.0": -1, "g1.0": Fraction(1, 2)}, "==")


def test_a_linear_part_counts_once_in_the_loss():
    own = weighted(loss(HINGES["terms"], gold(0, u="2")), "a", 3)
    values = losses(problem_of(certificate(own, [])["claim"]))
    assert list(values.values()) == [{"u": -2, "top0": 3}, {"top1": 1}]


def test_a_linear_part_and_a_constraint_count_once_in_the_derivative():
    own = loss([], gold(u="2"), gold(), constraints=[term("<=", form(u=3))])
    derivative = problem_of(certificate(own, [])["claim"]).derivative({"u": 1})
    assert list(derivative.values()) == [{1: -2, "g0.0": 3}, {"g0.0": 3}]


@pytest.mark.parametrize(
    "edits", [{}, {"claim.target": "hamming"}, {"loss": "nll", "claim.decoder": "greedy"}]
)
def test_a_majority_wins_on_a_space_of_any_size(edits):
    assert Theorem(forge("majority", TO_BIO | {"claim.size": 500} | edits)).verdict == "consistent"


@pytest.mark.parametrize("name", ["majority", "square"])
def test_a_decoder_that_declares_nothing_gets_no_theorem(name, monkeypatch):
    monkeypatch.setitem(DECODERS, "map", Decoder("map"))
    assert "it needs a" in rejection(forge(name, {}))


def split_on(name, top):
    proof = honest(name)["evidence"]["cases"][0]["proofs"][0]
    return forge(name, {"leaf": split("s", "w", form(**{top: 1}), proof, proof)})


@pytest.mark.parametrize("name", ["hinge", "squared-hinge"])
def test_a_split_may_speak_of_a_top(name):
    assert Theorem(split_on(name, "top0")).verdict == "consistent"


@pytest.mark.parametrize(
    ("name", "top"),
    [
        *((name, "top0") for name in ("logistic", "logistic-bound", "square", "exp")),
        ("boxed", "top2"),  # of a constraint
        ("hinge", "top2"),  # there is no such term
    ],
)
def test_a_split_may_not_speak_of_a_top_that_is_no_unknown(name, top):
    assert "tops that exist" in rejection(split_on(name, top))


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"evidence.symmetries": []}, "no case covers"),
        ({"evidence.cases": []}, "no case covers"),
        ({"mirror.unknowns.u": form(u=1)}, "a symmetry must"),
        ({"evidence.floors.#1": [["1"]]}, "not stationary"),
    ],
)
def test_the_cases_are_checked_before_any_leaf_is_asked_for(edits, message):
    forged = forge("square", edits)
    with pytest.raises(exactsp.InputError, match=message):
        Cases(problem_of(forged["claim"]), forged["evidence"])


def test_margins_of_log_sum_exp_need_no_strict_comparison():
    edits = {"leaf.lemmas.z": compare([0, 1], [1, 1], {"first a": "1"})}
    assert Theorem(forge("logistic", edits)).verdict == "consistent"


@pytest.mark.slow
@pytest.mark.parametrize("name", [*PROOFS, *TIES])
def test_junk_is_refused_in_words_or_changes_no_verdict(name):
    rng, verdicts = random.Random(name), []
    for _ in range(100):
        forged = forge(name, {})
        new = {key: forged["claim"][key] for key in ("given", "bound") if key in forged["claim"]}
        paths = [*places(forged["evidence"], ("evidence",)), *places(new, ("claim",))]
        put(forged, rng.choice(paths)[0], rng.choice(JUNK))
        try:
            verdicts.append(Theorem(forged, fill=True).verdict)
        except exactsp.Rejected:
            verdicts.append(None)
    assert set(verdicts) - {honest(name)["claim"]["verdict"]} == {None}
