"""Refutations, and bounds with exps, each with one flaw."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import exactsp
from exactsp.kernel.base import Meter
from exactsp.kernel.claim import read_claim
from exactsp.kernel.rules.descent.bounds import curvature
from exactsp.kernel.rules.descent.problem import Problem
from support.forging import GONE, put, rejection
from support.proved import cross_entropy

SAMPLES = Path(__file__).parents[1] / "samples/format-3"
BELOW, NONE, EXPS = "below-bound", "no-bound", "quadratic-bound-exps"
REJECTOR = '["r"]'


def edited(certificate, edits):
    for path, value in edits.items():
        put(certificate, path.split("."), value)
    return certificate


def sample(name):
    return json.loads((SAMPLES / f"{name}.cert.json").read_text())


@pytest.mark.parametrize(
    ("name", "edits", "message"),
    [
        (BELOW, {"claim.bound.constant": "100/289"}, "not seen to be below"),  # it is just met
        (BELOW, {"claim.bound.constant": "1/20", "claim.bound.power": 1}, "not seen to be below"),
        (BELOW, {"evidence.w": {REJECTOR: "1/100"}}, "does not predict"),
        (BELOW, {"evidence.w": {REJECTOR: "-1"}}, "not seen to be below"),
        (BELOW, {"evidence.predicted": "accept"}, "no regret"),
        (BELOW, {"evidence.slopes": [["1"], ["1"]]}, "not stationary"),
        (BELOW, {"evidence.slopes": [["0"], ["0"]]}, "not seen to be below"),
        (BELOW, {"claim.distribution": {"right": "1"}}, "does not meet what is given"),
        (BELOW, {"claim.distribution": "all"}, "distribution"),
        (
            BELOW,
            {
                "claim.given.conditions": [
                    {"form": {"weights": {"wrong": "1"}, "constant": "-16/25"}, "relation": ">"}
                ],
                "claim.given.example": {"wrong": "1"},
            },
            "does not meet what is given",
        ),
        (
            BELOW,
            {
                "claim.loss.constraints": [
                    {"atom": "<=", "options": [{"scores": {}, "offset": "1"}]}
                ],
                "evidence.slopes": [["8/9"], ["9/8"], ["0"]],
            },
            "breaks a constraint",
        ),
        (BELOW, {"claim.verdict": "inconsistent"}, "verdict"),
        (BELOW, {"claim.bound.sharp": True}, "not sharp"),
        (BELOW, {"claim.bound": GONE}, "has a bound"),
        (BELOW, {"claim.kind": "bound", "claim.distribution": "all"}, "rule"),
        (NONE, {"claim.given": "majority"}, "does not meet what is given"),
        (NONE, {"evidence.optimum": {"rule": "no-bound"}}, "rule"),
        (NONE, {"claim.loss": "nll"}, "rule convex"),
        (EXPS, {"evidence.exps": GONE}, "no bounded curvature"),
        (EXPS, {"evidence.exps.anchors": {"2": {"1=1": "-1", "1=2": "-1"}}}, "no bounded"),
        (EXPS, {"evidence.exps.anchors": {"1": {"1=1": "-1"}}}, "does not predict"),
        (EXPS, {"evidence.exps.anchors": {"1": {}}}, "may sum to more"),
        (EXPS, {"evidence.exps.most": "14/5"}, "may sum to more"),
        (EXPS, {"evidence.exps.most": "3"}, "too much curvature"),
        (EXPS, {"evidence.exps.most": "0"}, "positive"),
        (EXPS, {"evidence.exps.share": "0"}, "positive"),
        (EXPS, {"evidence.exps.share": "1"}, "not stationary"),
        (EXPS, {"evidence.exps.share": "2"}, "above 1"),
        (EXPS, {"claim.bound.constant": "16/86"}, "too much curvature"),
    ],
)
def test_a_flaw_is_refused(name, edits, message):
    assert message in rejection(edited(sample(name), edits))


def refutation(theorem):
    """Of a bound, by a theorem on one distribution."""
    certificate, bound = theorem.certificate, {"constant": "1", "power": 1, "sharp": False}
    certificate["claim"] |= {"kind": "refutation", "verdict": "refuted", "bound": bound}
    return certificate | {"evidence": {"rule": NONE, "optimum": certificate["evidence"]}}


def test_only_a_wrong_prediction_near_the_optimum_refutes_every_bound():
    tags = exactsp.space("bio", 2)
    right = exactsp.check(tags.counts({"B I": 1}), "nll")
    assert "no wrong prediction" in rejection(refutation(right))
    even = tags.counts({"B I": 2, "O B": 1, "B B": 1})
    tied = exactsp.check(even, "separable", decoder="marginal").expect("tie")
    assert "no wrong prediction" in rejection(refutation(tied))
    trees = exactsp.space("single-root", 3).counts({"0 1 1": 2, "2 0 1": 2, "2 3 0": 1, "3 1 0": 1})
    cycle = exactsp.check(trees, "separable", decoder="greedy").expect("inconsistent")
    assert "ill-formed" in rejection(refutation(cycle))


def test_a_linear_bound_pays_the_greatest_regret_for_the_power_2():
    target = exactsp.target(lambda y, z: 3 * (y != z))
    found = exactsp.bound(exactsp.space("multiclass", 2), "hinge", target=target)
    certificate = edited(found.certificate, {"evidence.sharp": GONE})

    def squared(constant):
        bound = {"constant": str(constant), "power": 2, "sharp": False}
        return edited(certificate, {"claim.bound": bound})

    assert exactsp.verify(squared(found.constant / 3)).holds
    assert "only the constant" in rejection(squared(found.constant * Fraction(34, 100)))


def test_an_exp_of_a_maximum_may_not_move_across_its_kink():
    certificate = sample(EXPS)
    certificate["claim"]["loss"]["terms"].append(
        {"atom": "exp", "options": [{"scores": {"1=1": "1"}}, {"scores": {"1=2": "1"}}]}
    )
    for gold in certificate["claim"]["loss"]["gold"].values():
        gold["terms"].append([2, "1"])
    problem = Problem(read_claim(certificate["claim"], Meter()).setting, Meter())
    assert curvature(problem, {"1=1": 2, "1=2": 2}, most=3) == 12
    with pytest.raises(exactsp.InputError, match="no bounded curvature"):
        curvature(problem, {"1=1": 1, "1=2": -1}, most=3)


def test_a_point_cannot_choose_its_probabilities():
    def chow(w, z):
        return Fraction(3, 4) if z == "r" else w.softmax(1)[z]

    target = exactsp.target(
        lambda y, z: Fraction(1, 4) if z == "r" else int(y[1] != z), outputs=["1", "2", "r"]
    )
    loss, two = exactsp.loss(cross_entropy, score=chow), exactsp.space("multiclass", 2)
    certificate = exactsp.bound(two, loss, target=target, at_least=(100, 2), budget=1).certificate
    edits = {"claim.distribution": {"2": "1"}, "evidence.predicted": "1"}
    edits["evidence.slopes"] = [["0", "1"]]

    def at(w):
        return edited(certificate, edits | {"evidence.w": w})

    assert exactsp.verify(at({"1=1": "10987/10000"})).holds is False  # log 3 is 1.09861
    for w in ({"1=1": "10986/10000"}, {"g0.0": "1"}, {"g0.1": "1"}):
        assert "does not predict" in rejection(at(w))
