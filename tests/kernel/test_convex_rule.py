"""The rule convex, on certificates written by hand. Each check has a forgery that it must catch.

Unless a case says otherwise, there are two classes: a has the score u, and b the score −u.
"""

import random
from copy import deepcopy
from fractions import Fraction
from math import e, log, sqrt

import pytest

import exactsp
from exactsp.kernel.atoms import ATOMS
from exactsp.kernel.base import limits
from exactsp.kernel.rules import RULES
from exactsp.kernel.verify import Theorem
from support.convex_claims import form, gold, loss, margin, term
from support.forging import GONE, JUNK, places, put, rejection


def evidence(slopes, *reason, **more):
    """The reason, if any, is for b: the multiplier of its rival a, and then the steps."""
    losers = (
        {"b": {"rivals": {"a": reason[0]}, "steps": [*map(list, reason[1:])]}} if reason else {}
    )
    rows = [row.split() for row in slopes]
    return {"rule": "convex", "slopes": rows, "w": {}, "d": {}, "losers": losers} | more


def certificate(own, proof, verdict="consistent", p="4/5", **more):
    claim = {"kind": "instance", "space": "multiclass", "size": 2, "labels": ["a", "b"]}
    claim |= {"loss": own, "target": "zero-one", "decoder": "map", "verdict": verdict}
    claim["distribution"] = {"a": p, "b": str(1 - Fraction(p))}
    return {"format": 3, "claim": claim | more, "evidence": proof}


def even(own, proof, verdict="tie"):
    """The classes are equally likely, but the costs make a the only Bayes output."""
    return certificate(
        own, proof, verdict, "1/2", target="cost", cost={"a": {"b": "2"}, "b": {"a": "1"}}
    )


SQUARE = evidence(["4/5", "16/5"], "1", (0, 0, "5/2"), w={"u": "3/5"})
QUARTER = "1/10", (0, 0, "-1/4"), (0, 1, "1/4")
ROOT_3 = evidence(["577/1000", "1731/1000"], w={"u": "549/1000"}, bits=40)
TO_ZERO = evidence([], "1/4", (0, 0, "423/1000"), (1, 0, "-731/1000"))["losers"]
BACKWARDS = {"a": form(u=-1), "b": form(u=1)}
MIRROR = {"u": form(u=-1)}
SYMMETRIC = evidence(["27/10", "27/10"], "1", (0, 0, "4"), bits=40, symmetries=[MIRROR])
# Its last term is not symmetric, but vanishes as v falls.
LOPSIDED = margin("exp", 1, a=gold(0, 2))
LOPSIDED["terms"].append(term("exp", form(u=1, v=1)))
FAR = SYMMETRIC | {"slopes": [["27/10"], ["27/10"], ["0"]], "d": {"v": "-1"}, "far": True}
BOX = loss([], gold(u="1"), gold(u="-1"), constraints=[term("<=", form(-1, u=1), form(-1, u=-1))])
SUM_ZERO = loss(
    [term("square", form(1, u=-1)), term("square", form(1, v=-1))],
    scores={"a": form(u=1), "b": form(v=1)},
    constraints=[term("==", form(u=1, v=1))],
)
ON_THE_LINE = ["4/5", "16/5", "16/25"], "1", (0, 0, "5/2"), (2, 0, "1")
PARTS = loss([term("square", form(-1, **{f"1={y}": 1})) for y in "ab"])
del PARTS["scores"]
PRIOR = [term("log-sum-exp", form(), form(u=side) | {"factor": "3"}) for side in (-1, 1)]

# Each certificate, with its prediction, its regret and its least risk.
HONEST = {
    "square": (certificate(margin("square", 1), SQUARE), "a", "0", "16/25"),
    "squared-hinge": (certificate(margin("squared-hinge", 1), SQUARE), "a", "0", "16/25"),
    "max": (
        certificate(margin("max", 1, form()), evidence(["3/4 1/4", "0 1"], *QUARTER, w={"u": "1"})),
        *("a", "0", "2/5"),
    ),
    "exp": (
        certificate(
            margin("exp", 0), evidence(["1/2", "2"], "1", (0, 0, "5/2"), logs={"2": {"u": "1"}})
        ),
        *("a", "0", "4/5"),
    ),
    "log-sum-exp": (
        certificate(
            margin("log-sum-exp", 0, form()),
            evidence(["4/5 1/5", "1/5 4/5"], *QUARTER, logs={"1/2": {"u": "-2"}}),
        ),
        *("a", "0", None),
    ),
    "infinity": (
        certificate(margin("exp", 0), evidence(["0"], "1", (0, 0, "2"), d={"u": "1"}), p="1"),
        *("a", "0", "0"),
    ),
    "box": (
        certificate(BOX, evidence(["3/5 0"], "1/10", (0, 0, "-1/5"), w={"u": "1"})),
        *("a", "0", "-3/5"),
    ),
    "sum-zero": (
        certificate(SUM_ZERO, evidence(*ON_THE_LINE, w={"u": "3/5", "v": "-3/5"})),
        *("a", "0", "16/25"),
    ),
    "parts": (  # nothing holds the score of b down
        certificate(PARTS, evidence(["0"], w={"1=a": "1", "1=b": "2"}), "inconsistent", "1"),
        *("b", "1", "0"),
    ),
    "escort": (
        even(margin("square", 1), evidence(["2", "2"], "1", (0, 0, "4"))),
        *("a b", "1/2", "1"),
    ),
    "factor": (
        even(loss(PRIOR), evidence(["1/4 3/4"] * 2, "1/16", *QUARTER[1:])),
        *("a b", "1/2", None),
    ),
    "abstain": (
        certificate(
            margin("square", 1, scores={"a": form(u=1), "b": form(u=-1), "?": form("7/10")}),
            SQUARE,
            "inconsistent",
            target="cost",
            outputs=["?", "b", "a"],
            cost={"a": {"a": "-1", "b": "1", "?": "0"}, "b": {"a": "1", "b": "-1", "?": "0"}},
        ),
        *("?", "3/5", "16/25"),
    ),
    "enclosed": (
        certificate(margin("exp", 0), ROOT_3 | {"losers": TO_ZERO}, p="3/4"),
        *("a", "0", sqrt(3) / 2),
    ),
    "enclosed-backwards": (
        certificate(
            margin("exp", 0, scores=BACKWARDS),
            ROOT_3 | {"losers": {"a": TO_ZERO["b"] | {"rivals": {"b": "1/4"}}}},
            "inconsistent",
            "3/4",
        ),
        *("b", "1/2", sqrt(3) / 2),
    ),
    "enclosed-logistic": (
        certificate(
            margin("log-sum-exp", 0, form()),
            evidence(
                ["4/5 1/5", "1/5 4/5"],
                *("3/20", (0, 0, "-3/10"), (0, 1, "3/10"), (1, 0, "3/10"), (1, 1, "-3/10")),
                w={"u": "7/5"},
                bits=40,
            ),
        ),
        *("a", "0", log(5) - 0.8 * log(4)),
    ),
    "enclosed-box": (
        certificate(BOX, evidence(["3/5 0"], "1/10", (0, 0, "-1/5"), w={"u": "999/1000"}, bits=9)),
        *("a", "0", -0.6),
    ),
    "enclosed-infinity": (  # d alone leaves b behind
        certificate(
            margin("exp", 0, scores=BACKWARDS),
            evidence(["0"], d={"u": "1"}, bits=1),
            "inconsistent",
            "1",
        ),
        *("b", "1", 0.0),
    ),
    "symmetry": (even(margin("exp", 1), SYMMETRIC), "a b", "1/2", e),
    "far": (even(LOPSIDED, FAR), "a b", "1/2", e),
}


def forge(name, edits):
    """An honest certificate with `edits`, which map dotted paths to new values."""
    forged = exactsp.verify(HONEST[name][0]).certificate
    for path, value in edits.items():
        put(forged, [int(key) if key.isdigit() else key for key in path.split(".")], value)
    return forged


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_certificate_gives_the_known_values(name):
    given, predicted, regret, risk = HONEST[name]
    theorem = Theorem(given)
    outcome, spell = theorem.outcome, theorem.claim.setting.target.outputs.spell
    assert [spell(z) for z in outcome.bayes.members] == ["a"]
    assert [spell(z) for z in outcome.predicted.members] == predicted.split()
    assert outcome.regret == Fraction(regret)
    if isinstance(risk, float):
        low, high = outcome.risk_bounds
        assert risk - 0.001 < low <= risk + 1e-15 and risk - 1e-15 <= high < risk + 0.001
        assert outcome.risk is None
    else:
        assert (outcome.risk, outcome.risk_bounds) == (risk and Fraction(risk), None)


def test_each_atom_has_an_honest_certificate():
    assert set(ATOMS) <= set(HONEST)


LOSS, W, D, SLOPES = "claim.loss.", "evidence.w.u", "evidence.d.u", "evidence.slopes"
OPTION, REASON, MAP = LOSS + "terms.0.options.0.", "evidence.losers.b.", "evidence.symmetries.0."
NO_TANGENT, NOT_SHOWN = "does not have its slopes", "do not show that 'b' loses"
FORGERIES = [
    # The claim.
    ("square", {"claim.loss": "nll"}, "slopes must have 1 entries"),
    ("square", {"claim.loss": "nll", "claim.decoder": "marginal"}, "takes the highest score"),
    ("square", {"claim.decoder": "marginal"}, "defines none"),
    ("square", {LOSS + "predicts": "least-loss"}, "least-loss has no scores"),
    ("parts", {LOSS + "predicts": "least-loss"}, "takes the highest score"),
    ("parts", {LOSS + "predicts": "well"}, "unknown predicts"),
    ("square", {LOSS + "terms.0.atom": "<="}, "unknown atom"),
    ("square", {LOSS + "terms.0.options": [form(), form()]}, "must have 1 entries"),
    ("max", {LOSS + "terms.0.options": []}, "needs an option"),
    ("square", {OPTION + "power": "2"}, "unknown key in an option"),
    ("square", {OPTION + "offset": {1}}, "an option is not JSON"),
    ("square", {OPTION + "root": "0"}, "a root must be positive"),
    ("exp", {OPTION + "factor": "0"}, "a factor must be positive"),
    ("square", {OPTION + "scores": {"u" * 5001: "1"}}, "characters in the name of an unknown"),
    ("square", {LOSS + "gold.a.terms.0.1": "-1"}, "weight of a term must be positive"),
    ("square", {LOSS + "gold.a.terms.0.0": 2}, "the number of a term"),
    ("square", {LOSS + "gold.b": GONE}, "gold must have an entry for each"),
    ("square", {LOSS + "scores.b": GONE}, "scores must have an entry for each"),
    ("square", {LOSS + "scores.a.power": "2"}, "unknown key in a score"),
    ("box", {LOSS + "constraints.0.atom": "max"}, "unknown atom"),
    ("square", {"claim.outputs": ["a"]}, "only the target cost takes 'outputs'"),
    ("square", {"claim.slots": ["x"]}, "takes no slots"),
    ("square", {"claim.target": "f1"}, "multiclass has none"),
    ("abstain", {LOSS + "scores": GONE}, "outputs of the target need scores"),
    ("abstain", {"claim.loss": "hinge"}, "outputs of its own"),
    ("abstain", {"claim.cost.a.a": GONE}, "lacks the key 'a'"),
    ("abstain", {"claim.outputs": ["a", "a", "?"]}, "given twice"),
    ("escort", {"claim.outputs": None}, "must not be null"),
    # The floor.
    ("square", {SLOPES + ".1": GONE}, "slopes must have 2 entries"),
    ("square", {SLOPES + ".0": []}, "a row of slopes must have 1"),
    ("square", {SLOPES + ".0": ["1"]}, "not stationary: 'u' is left with -4/25"),
    ("exp", {SLOPES: [["-1/2"], ["-2"]]}, "a slope of exp is negative"),
    ("squared-hinge", {SLOPES: [["-1"], ["-4"]]}, "a slope of squared-hinge is negative"),
    ("max", {SLOPES: [["1/2", "1/2"], ["-1", "2"]]}, "a slope of max is negative"),
    ("max", {SLOPES + ".0.0": "1"}, "slopes of max do not sum to 1"),
    ("log-sum-exp", {SLOPES + ".0.0": "0"}, "slopes of log-sum-exp do not sum to 1"),
    ("box", {SLOPES: [["0", "-3/5"]]}, "a slope of <= is negative"),
    ("enclosed-box", {LOSS + "constraints": [], SLOPES: []}, "not stationary"),  # R has no floor
    # The ray, and the ceiling.
    ("square", {D: "1"}, "a term square is infinite"),
    ("parts", {"evidence.d": {"1=a": "-1"}}, "a term square is infinite"),
    ("infinity", {D: "-1"}, "a term exp is infinite"),
    ("box", {D: "1"}, "a term <= is infinite"),
    ("max", {D: "1"}, "does not level off"),
    ("enclosed-logistic", {D: "-1"}, "does not level off"),
    ("enclosed-box", {W: "1001/1000"}, "breaks a constraint"),
    ("enclosed-box", {LOSS + "constraints.0.options.1.offset": "2"}, "breaks a"),  # none is left
    ("sum-zero", {"evidence.bits": 9, W: "1/2"}, "breaks a constraint"),
    ("sum-zero", {"evidence.bits": 9, W: "1"}, "breaks a constraint"),
    ("enclosed", {W: "10001"}, "powers of e"),
    *(
        ("enclosed", {"evidence.bits": x}, "bits must be an integer")
        for x in (0, 16_385, "9", None)
    ),
    ("enclosed", {"evidence.logs": {}}, "unknown key in the evidence"),
    # An exact optimum.
    *(("square", {W: x}, NO_TANGENT) for x in ("1/2", "1")),
    *(("max", {W: x}, NO_TANGENT) for x in ("1/2", "2")),
    ("max", {SLOPES: [["1", "0"], ["1", "0"]]}, NO_TANGENT),  # an option of slope 0 is ahead
    ("squared-hinge", {SLOPES: [["0"], ["0"]]}, NO_TANGENT),
    ("exp", {"evidence.logs": {}, W: "6931471805599453/10000000000000000"}, NO_TANGENT),
    ("exp", {"evidence.logs": {"0": {"u": "1"}}}, "logarithm must be positive"),
    ("log-sum-exp", {SLOPES: [["1", "0"], ["1", "0"]]}, NO_TANGENT),
    ("infinity", {D: "0", W: "1000"}, NO_TANGENT),
    ("box", {W: "0"}, NO_TANGENT),
    ("box", {LOSS + "constraints.0.options.1.offset": "2"}, NO_TANGENT),
    ("escort", {"evidence.symmetries": []}, "unknown key in the evidence"),
    ("escort", {"evidence.far": True}, "unknown key in the evidence"),
    # The losers.
    ("square", {"evidence.losers": {}}, "another optimum may predict 'b'"),
    ("escort", {"evidence.losers": {}}, "another optimum may predict 'b'"),
    ("parts", {"evidence.w.1=b": "0"}, "another optimum may predict 'b'"),
    ("square", {REASON + "rivals.a": "2"}, "miss its rivals"),
    ("square", {REASON + "rivals.a": "0"}, "multiplier must be positive"),
    ("square", {REASON + "rivals": {"c": "1"}}, "is ill formed"),
    ("square", {REASON + "steps.0.0": 2}, "the term of a step"),
    ("square", {REASON + "steps.0.1": -1}, "the option of a step"),
    ("square", {REASON + "steps": [[0, 0, "5/4"]] * 2}, "two steps change one slope"),
    ("max", {REASON + "steps.0": GONE}, "do not sum to 1"),
    ("max", {REASON + "steps": [[1, 0, "-1"], [1, 1, "1"]]}, "a slope of max is negative"),
    (
        "enclosed-logistic",
        {REASON + "rivals.a": "12/5", REASON + "steps": [[0, 0, "-6"], [0, 1, "6"]]},
        "a slope of log-sum-exp is negative",
    ),
    ("square", {REASON + "rivals": {}, REASON + "steps": []}, NOT_SHOWN),
    ("escort", {REASON + "rivals": {"b": "1"}, REASON + "steps": []}, NOT_SHOWN),
    ("square", {LOSS + "scores.b.offset": "2"}, NOT_SHOWN),
    ("enclosed", {W: "0"}, NOT_SHOWN),
    ("infinity", {REASON + "rivals": {}, REASON + "steps": [[0, 0, "0"]]}, NOT_SHOWN),
    ("enclosed-box", {W: "2/3"}, NOT_SHOWN),  # the bound only equals the ceiling
    ("enclosed", {"evidence.losers": {}}, "does not tell the Bayes set"),
    ("escort", {"claim.verdict": "consistent"}, "proves tie, not consistent"),
    # Symmetries.
    ("symmetry", {"evidence.symmetries": []}, NOT_SHOWN),
    ("symmetry", {"evidence.losers": {}}, "another optimum may predict 'b'"),
    ("symmetry", {MAP + "u": form(u=1)}, NOT_SHOWN),
    ("symmetry", {MAP + "u": GONE}, "must leave the risk"),
    ("symmetry", {MAP + "u.power": "2"}, "unknown key in an image"),
    ("symmetry", {LOSS + "scores.b.offset": "1"}, "must permute the scores"),
    ("symmetry", {"evidence.symmetries": [MIRROR] * 60_001}, "too many symmetries"),
    ("symmetry", {"evidence.symmetries": [None]}, "a symmetry must be an object"),
    ("symmetry", {"evidence.far": 1}, "true or false"),
    ("far", {"evidence.far": False}, "must leave the risk"),
    ("far", {"evidence.d": {}}, "must leave the risk"),
    ("far", {LOSS + "scores.b.offset": "1"}, "must permute the scores"),
    ("symmetry", {OPTION + "offset": "2"}, "must leave the risk"),
    ("symmetry", {LOSS + "terms.0.atom": "square"}, "must leave the risk"),
    (
        "symmetry",
        {LOSS + "gold.a.terms.0.1": "2", SLOPES: [["1"], ["2"]], "evidence.losers": {}},
        "must leave the risk",
    ),
    ("symmetry", {LOSS + "gold.a.linear.u": "1", SLOPES: [["1"], ["2"]]}, "must leave the risk"),
    (
        "symmetry",
        {LOSS + "constraints": [term("<=", form(u=1))], SLOPES: [["1"], ["1"], ["0"]]},
        "must leave the risk",
    ),
]


@pytest.mark.parametrize(("name", "edits", "message"), FORGERIES, ids=[m for *_, m in FORGERIES])
def test_each_check_rejects_its_forgery(name, edits, message):
    assert message in rejection(forge(name, edits))


@pytest.mark.parametrize("atom", ["max", "exp", "squared-hinge", "<="])
def test_a_symmetry_escorts_nothing_across_a_flat_bottom(atom):
    """Every u from −1 to 1 is an optimum, so one of them predicts b alone."""
    flat = [term(atom, form(), form(-1, u=1), form(-1, u=-1))]
    own = loss([], gold(), gold(), constraints=flat) if atom == "<=" else loss(flat, b=gold(0))
    steps = (0, 0, "-1/4"), (0, 2, "1/4")
    proof = evidence(["1/2 1/4 1/4"], "1/8", *steps, bits=40, symmetries=[MIRROR])
    assert NOT_SHOWN in rejection(even(own, proof))
    slopes = ["1 0 0" if atom in ("max", "exp") else "0 0 0"]
    assert Theorem(even(own, evidence(slopes, w={"u": "-1"}), "inconsistent"))


def test_a_symmetry_escorts_nothing_through_a_slope_of_zero():
    proof = evidence(["1 0"] * 2, "1/16", *QUARTER[1:], bits=40, symmetries=[MIRROR])
    assert NOT_SHOWN in rejection(even(loss(PRIOR), proof))


def test_at_an_attained_optimum_a_reason_may_have_any_length():
    steps = [[0, 0, "-25"], [0, 1, "25"]]
    assert Theorem(forge("max", {REASON + "rivals.a": "10", REASON + "steps": steps}))


def test_an_output_that_falls_behind_shares_no_orbit_of_the_limit():
    scores = {"a": form(u=1), "b": form(u=-1), "c": form(v=1)}
    cost = {"a": {"a": "0", "b": "2", "c": "0"}, "b": {"a": "1", "b": "0", "c": "1"}}
    edits = {LOSS + "scores": scores, "claim.outputs": list(scores), "claim.cost": cost}
    orbits = Theorem(forge("far", edits)).parsed.orbits
    assert orbits.join([(0,), (1,)]) and not orbits.join([(0,), (2,)])


def test_the_slopes_that_do_not_change_count_in_a_conjugate():
    """exp max(t, t) is exp t, so halving a slope between two copies changes no bound."""
    twice = {LOSS + "terms.0.options": [form(u=-1)] * 2, SLOPES + ".0": ["577/2000"] * 2}
    assert Theorem(forge("enclosed", twice))
    assert NOT_SHOWN in rejection(forge("enclosed", twice | {W: "0"}))


def test_one_beaten_bayes_output_of_two_does_not_make_every_optimum_fail():
    scores = BACKWARDS | {"c": form(v=1)}
    cost = {"a": {"a": "0", "b": "1", "c": "0"}, "b": {"a": "1", "b": "0", "c": "1"}}
    edits = {LOSS + "scores": scores, "claim.outputs": list(scores), "claim.cost": cost}
    edits |= {"claim.target": "cost", "evidence.d": {"v": "-1"}}
    assert not Theorem(forge("enclosed-backwards", edits)).outcome.every_optimum_fails


def test_the_bounds_on_the_stand_in_for_sparsemap_are_not_reported():
    given = exactsp.check({"a": "3/4", "b": "1/4"}, "sparsemap", space="multiclass").certificate
    given["evidence"]["bits"] = 9
    outcome = Theorem(given).outcome
    assert (outcome.risk, outcome.risk_bounds) == (Fraction(3, 16), None)


def test_a_symmetry_need_not_be_invertible():
    """It may send v to 0, unless something depends on v."""
    own = loss([term("exp", form(1, u=side, v=0)) for side in (-1, 1)])
    assert Theorem(even(own, SYMMETRIC | {"w": {"v": "7"}}))
    own["scores"]["b"] = form(u=-1, v=1)
    assert "must permute the scores" in rejection(even(own, SYMMETRIC | {"losers": {}}))


def test_an_escort_at_the_edge_of_the_optima_is_not_beaten():
    """Every u ≥ 0 is an optimum of max(0, −u), so that is a tie."""
    own, reason = margin("max", 0, form()), ("1/8", *QUARTER[1:])
    assert Theorem(certificate(own, evidence(["1 0"], *reason), "tie", "1"))
    ahead = certificate(own, evidence(["1 0"], *reason, w={"u": "1"}), "consistent", "1")
    assert "another optimum may predict 'b'" in rejection(ahead)


def test_an_enclosure_that_leaves_two_losers_fixes_no_prediction():
    scores = {"a": form(u=-1), "b": form(u=1), "c": form(u=1, v=1)}
    cost = {y: {z: str(int(y != z)) for z in scores} for y in "ab"}
    edits = {LOSS + "scores": scores, "claim.outputs": list(scores), "claim.cost": cost}
    outcome = Theorem(forge("enclosed-backwards", edits | {"claim.target": "cost"})).outcome
    assert (outcome.verdict, outcome.predicted, outcome.regret) == ("inconsistent", None, None)


@pytest.mark.parametrize("name", ["square", "max", "log-sum-exp", "abstain"])
def test_only_the_general_rules_take_a_convex_loss(name):
    setting = Theorem(HONEST[name][0]).claim.setting
    others = {x.name for x in RULES.values() if x.kind == "instance" and x.applies(setting)}
    assert others == {"convex", "boxes"}


def test_a_reason_costs_its_own_length_and_not_that_of_its_term():
    def spent(size):
        p = exactsp.space("multiclass", size).counts({str(y): y for y in range(1, size + 1)})
        slopes = [str(Fraction(y, size * (size + 1) // 2)) for y in range(1, size + 1)]
        tiny, last = Fraction(1, 10**9), size - 1
        losers = {
            str(j + 1): {
                "rivals": {str(size): str(tiny)},
                "steps": [[0, j, str(tiny)], [0, last, str(-tiny)]],
            }
            for j in range(last)
        }
        logs = {str(y): {f"1={y}": "1"} for y in range(1, size + 1)}
        proof = {"rule": "convex", "slopes": [slopes], "w": {}, "d": {}, "logs": logs}
        given = exactsp.check(p, "nll").certificate | {"evidence": proof | {"losers": losers}}
        return Theorem(given).parsed.meter.spent

    assert spent(200) < 2.2 * spent(100)


def test_every_optimum_fails_only_if_each_bayes_output_is_beaten():
    honest = forge("enclosed-backwards", {})
    assert Theorem(honest).outcome.every_optimum_fails
    assert not Theorem(forge("parts", {})).outcome.every_optimum_fails


def test_empty_forms_are_not_free_of_charge(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORK", 50_000)
    own = loss([term("max", *[form()] * 200)], b=gold(0), scores={"a": form(), "b": form()})
    proof = evidence(["1" + " 0" * 199], bits=1, symmetries=[MIRROR] * 200)
    assert "past the limit" in rejection(even(own, proof))


def test_comparing_long_rates_is_not_free_of_charge(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORK", 100_000)
    own = loss([term("max", form(), *[form(u=1)] * 2000)], b=gold(0))
    proof = evidence(["1" + " 0" * 2000], bits=1)
    assert Theorem(even(own, proof | {"d": {"u": "-1"}}, "inconsistent"))
    long = {"u": f"-{3**8000}/{2**13000}"}
    assert "past the limit" in rejection(even(own, proof | {"d": long}, "inconsistent"))


def test_long_coefficients_are_not_free_of_charge(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORK", 50_000)
    score = form(**{f"u{i}": 10**3999 for i in range(200)})
    own = loss([], gold(), gold(), scores={"a": score, "b": score})
    assert "past the limit" in rejection(even(own, evidence([], str(10**3999))))


@pytest.mark.parametrize("name", HONEST)
@pytest.mark.slow
def test_no_change_of_the_evidence_proves_another_verdict(name):
    rng, honest = random.Random(name), forge(name, {})
    for _ in range(150):
        forged = deepcopy(honest)
        for _ in range(rng.randint(1, 2)):
            path, old = rng.choice([*places(forged["evidence"])])
            new = [GONE, {"u": str(rng.randint(-2, 2))}, *JUNK[: 1 if rng.random() < 0.9 else None]]
            if isinstance(old, str) and old[-1:].isdigit() and len(old) < 99:
                new = [str(Fraction(old) * x) for x in (0, -1, 2, Fraction(1001, 1000))]
            put(forged["evidence"], path, rng.choice(new))
        try:
            verdict = Theorem(forged, fill=True).verdict
        except exactsp.Rejected:
            continue
        assert verdict == honest["claim"]["verdict"]
