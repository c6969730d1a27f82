"""Older certificates keep their meaning, prove nothing false, and open again once saved."""

import json
import random
import subprocess
import sys
from copy import deepcopy
from fractions import Fraction
from pathlib import Path

import pytest

import exactsp
from exactsp import jsontext
from exactsp.kernel.base import Meter, TooLarge, limits
from exactsp.migrate.evidence import translate
from support.forging import GONE, JUNK, places, put, rejection

ROOT = Path(__file__).parents[1] / "samples"
OLD = sorted(ROOT.glob("format-[12]/*.cert.json"))
VERDICTS = ("consistent", "tie", "inconsistent")
LONG = 10**3900 + 1


def sample(name, edits=()):
    """A saved certificate with `edits`, which map dotted paths to new values."""
    (path,) = ROOT.glob(f"format-[12]/{name}.cert.json")
    found = json.loads(path.read_bytes())
    for dotted, value in dict(edits).items():
        put(found, [int(x[1:]) if x.startswith("#") else x for x in dotted.split(".")], value)
    return found


def certificate(loss, p, verdict, evidence, size=3):
    claim = {"kind": "instance", "space": "multiclass", "size": size, "loss": loss}
    claim |= {"target": "zero-one", "decoder": "map", "verdict": verdict, "distribution": p}
    return {"format": 2, "claim": claim, "evidence": evidence}


def table(form, terms, size=3, weights=None, **gold):
    """The same loss for every class."""
    pairs = [[k, weights[k] if weights else "1"] for k in range(len(terms))]
    entry = {"terms": pairs, "linear": {}, "constant": "0"} | gold
    golds = {str(y + 1): entry for y in range(size)}
    return {"name": "own", "form": form, "predicts": "highest-score", "terms": terms, "gold": golds}


def parts(*coefficients):
    return {f"1={y + 1}": str(x) for y, x in enumerate(coefficients) if x}


def term(*options):
    return [{"scores": parts(*option)} for option in options]


def reason(rivals, *steps):
    return {"rivals": rivals, "steps": [list(step) for step in steps]}


def piecewise(w, dual, losers):
    return {"rule": "piecewise", "w": w, "dual": [list(row) for row in dual], "losers": losers}


def ahead(y, z, margin):
    """max(0, margin + w_z − w_y), whose minimisers have w_y − w_z ≥ margin."""
    return [{"scores": {}}, {"scores": {f"1={z}": "1", f"1={y}": "-1"}, "offset": str(margin)}]


TWO, THREE = reason({"1": "1"}, (0, 0, 1, "1")), reason({"1": "1"}, (1, 0, 1, "1"))
TIED = {"w": {"1=3": "-1"}}


def gaps(margin, verdict, two=TWO, **changes):
    """Class 1 is the mode. It leads class 2 by at least `margin`, and class 3 by at least 1."""
    losers = {"3": THREE} | ({"2": two} if two else {})
    evidence = piecewise({"1=1": "5"}, ["10", "10"], losers) | changes
    return certificate(
        table("max", [ahead(1, 2, margin), ahead(1, 3, 1)]), {"1": "1"}, verdict, evidence
    )


def chain():
    """w_2 ≥ w_3 and w_1 ≥ w_2 are known, but the reason for class 3 names no Bayes rival."""
    losers = {"2": TWO, "3": reason({"2": "1"}, (1, 0, 1, "1"))}
    loss = table("max", [ahead(1, 2, 0), ahead(2, 3, 0)])
    return certificate(loss, {"1": "1"}, "tie", piecewise({}, ["10", "10"], losers))


def smooth(loss, verdict, size=3, **evidence):
    evidence = {"rule": "smooth", "u": {}, "d": {}, "losers": {}} | evidence
    return certificate(loss, {"1": "1"}, verdict, evidence, size)


def two_optima(verdict, *d):
    """softplus(w_3 − w_1) leaves w_2 free."""
    loss = table("log-sum-exp", [term((), (-1, 0, 1))])
    return smooth(loss, verdict, d=parts(*d), losers={"3": TWO})


SWAP = [{"1=1": {"1=2": "1"}, "1=2": {"1=1": "1"}}]


def of_the_sum(losers):
    """softplus(s) − s/3 is symmetric, and yet some optimum puts class 2 first."""
    loss = table("log-sum-exp", [term((), (1, 1))], 2, linear=parts("1/3", "1/3"))
    u = parts("7/10", "7/10")
    return smooth(loss, "tie", 2, u=u, dual=[["2", "1"]], symmetries=SWAP, losers=losers)


def lopsided(dual, terms, **more):
    loss = table("log-sum-exp", terms, 2, **more)
    return smooth(loss, "tie", 2, dual=list(map(list, dual)), symmetries=SWAP, losers={"2": TWO})


def test_the_certificates_that_the_forgeries_start_from_are_sound():
    assert exactsp.verify(gaps(1, "consistent")).risk == 0
    assert exactsp.verify(gaps(0, "tie", **TIED)).predicted == ["1", "2"]
    assert exactsp.verify(two_optima("inconsistent", 1, 2)).predicted == ["2"]


UNBOUNDED = table("max", [], linear={"1=2": "1"})
FORGED = {
    "not stationary": (gaps(1, "inconsistent", dual=[["0", "1"]] * 2, losers={}), "not stationary"),
    "no minimiser": (gaps(1, "inconsistent", w={"1=1": "-1"}), "term 0 does not have its slopes"),
    "nearly one": (gaps(0, "consistent", w={"1=1": f"{LONG - 1}/{LONG}"}), "term 1 does not"),
    "a negative share": (gaps(1, "tie", dual=[["1", "0"], ["2", "-1"]]), "not a distribution"),
    "the wrong verdict": (gaps(1, "tie"), "proves consistent, not tie"),
    "a loser left out": (gaps(-1, "consistent", None), "may predict '2'"),
    "a loser left out of a tie": (gaps(-1, "tie", None, **TIED), "may predict '2'"),
    "escorted is not beaten": (gaps(0, "consistent"), "may predict '2'"),
    "a negative bound": (gaps(-1, "tie", **TIED), "do not show that '2' loses"),
    "no Bayes escort": (chain(), "do not show that '3' loses"),
    "an empty reason": (gaps(0, "consistent", reason({})), "do not show that '2' loses"),
    "its own rival": (gaps(0, "consistent", reason({"2": "1"})), "do not show that '2' loses"),
    "another's steps": (gaps(0, "consistent", THREE), "miss its rivals"),
    "negative multipliers": (
        gaps(-1, "consistent", reason({"1": "-1"}, (0, 0, 1, "-1"))),
        "must be positive",
    ),
    "an escort of weight 0": (gaps(-1, "tie", reason({"1": "0"}), **TIED), "must be positive"),
    "an option not kept": (
        gaps(-1, "consistent", reason({"1": "1"}, (0, 1, 0, "1"))),
        "start from a kept option",
    ),
    "an unbounded risk": (
        certificate(UNBOUNDED, {"1": "1"}, "tie", piecewise({}, [], {})),
        "not stationary",
    ),
    "an unbounded risk on one structure": (
        sample("single-structure-table", {"claim.loss.gold.1.linear": {"1=1": "1"}}),
        "unbounded below",
    ),
    "more than one structure": (
        sample("single-structure-table", {"claim.size": 2}),
        "more than one structure",
    ),
    "one good optimum": (two_optima("consistent", 2, 1), "may predict '2'"),
    "one tied optimum": (two_optima("tie", 1, 1), "may predict '2'"),
    "a symmetry alone": (of_the_sum({}), "may predict '2'"),
    "a symmetry and no steps": (of_the_sum({"2": reason({"1": "1"})}), "miss its rivals"),
    "a symmetry and a wrong step": (of_the_sum({"2": TWO}), "miss its rivals"),
    "a repeated option": (
        lopsided(["112"], [term((1,), (1,), (0, 1))], linear=parts("1/2", "1/2")),
        "risk unchanged",
    ),
    "unequal weights": (
        lopsided(["21", "12"], [term((), (1, -1)), term((), (-1, 1))], weights="21"),
        "risk unchanged",
    ),
    "a shift": (
        lopsided(["21"], [term((), (1, -1))], linear=parts("1/3", "-1/3")),
        "risk unchanged",
    ),
    "the reverse of a lead": (
        sample(
            "own-loss-enclosed",
            {"claim.verdict": "inconsistent", "evidence.losers": {"2": TWO}},
        ),
        "do not show that '2' loses",
    ),
}


@pytest.mark.parametrize("name", FORGED)
def test_a_forgery_is_rejected(name):
    forged, why = FORGED[name]
    assert why in rejection(forged)


OPTION = "claim.loss.terms.#0.#0."


@pytest.mark.parametrize(
    ("name", "edits", "why"),
    [
        ("own-loss-losers", {OPTION + "scores.1=9": "0"}, "'1=9' is not a part"),
        ("own-loss-losers", {"claim.loss.gold.0 0.linear.x": "0"}, "'x' is not a part"),
        ("own-loss-losers", {OPTION + "offset": "0"}, "unknown key in an option"),
        ("piecewise-table", {OPTION + "factor": "1"}, "unknown key in an option"),
        ("own-loss-losers", {OPTION + "scores.1=0": "1/2"}, "must be an integer"),
        ("own-loss-losers", {OPTION + "scores.1=0": "1001"}, "times a score"),
        ("own-loss-losers", {"claim.loss.constraints": []}, "unknown key in the loss"),
        ("own-loss-losers", {"claim.loss.predicts": GONE}, "lacks the key 'predicts'"),
        ("own-loss-losers", {"claim.loss.form": "exp"}, "predicts"),
        ("own-loss-losers", {"claim.loss.terms": []}, "no terms"),
        ("piecewise-table", {"claim.loss.predicts": "least-loss"}, "only a log-sum-exp loss"),
        ("convex-infinity", {"claim.loss.predicts": "highest-score"}, "no key 'predicts'"),
    ],
)
def test_a_claim_that_had_no_meaning_gains_none(name, edits, why):
    assert why in rejection(sample(name, edits))


@pytest.mark.parametrize("path", OLD, ids=lambda path: path.name)
def test_altered_evidence_proves_nothing_else_and_junk_is_rejected_in_one_line(path):
    rng, honest = random.Random(path.name), json.loads(path.read_bytes())
    spots = list(places(honest))
    for _ in range(12):
        forged, (place, value) = deepcopy(honest), rng.choice(spots)
        near = type(value) is str and rng.random() < 0.5
        put(forged, place, rng.choice(["0", "1", "2", "-1", "1/2"] if near else JUNK))
        try:
            exactsp.verify(forged)
        except exactsp.Rejected:
            rejection(forged)
        if place[0] == "evidence" and len(place) > 1:
            for verdict in set(VERDICTS) - {honest["claim"]["verdict"]}:
                rejection(forged | {"claim": honest["claim"] | {"verdict": verdict}})


def test_the_risk_counts_weights_offsets_and_the_constant():
    """(2/3) max(w + 1/5, 1/7 − w) − w/3 + 1/11 is least where the two options meet."""
    options = [{"scores": {"1=2": s}, "offset": c} for s, c in (("1", "1/5"), ("-1", "1/7"))]
    loss = table("max", [options], weights=["2/3"], linear={"1=2": "1/3"}, constant="1/11")
    evidence = piecewise({"1=2": "-1/35", "1=3": "1/2"}, ["31"], {})
    theorem = exactsp.verify(certificate(loss, {"1": "1"}, "inconsistent", evidence))
    assert theorem.risk == Fraction(4, 35) + Fraction(1, 105) + Fraction(1, 11)


def duel(odds, u, **evidence):
    """Its optima have exp(w_2 − w_1) = odds."""
    linear = parts(1 / (1 + odds), odds / (1 + odds))
    loss = table("log-sum-exp", [term((1,), (0, 1))], 2, linear=linear)
    return smooth(loss, "inconsistent", 2, u=parts(1, u), **evidence)


@pytest.mark.parametrize("digits", [1, 40, 700])
@pytest.mark.parametrize("error", [0, Fraction(1, 100)])
def test_a_fine_lead_is_kept(digits, error):
    lead = Fraction(1, 10**digits)
    dual = [[str(10**digits), str(10**digits + 1)]]
    losers = {"1": reason({"2": "1"}, (0, 1, 0, "1"))}
    theorem = exactsp.verify(duel(1 + lead, 1 + lead * (1 + error), dual=dual, losers=losers))
    assert theorem.predicted == ["2"]
    assert theorem.kernel.outcome.every_optimum_fails


def test_a_dropped_option_loses_however_coarse_the_ray():
    """Classes 1 and 2 are the modes, and no optimum predicts class 3."""
    loss = table("log-sum-exp", [term((1,), (0, 1), (0, 0, 1))], linear=parts("1/2", "1/2"))
    evidence = {"rule": "own-loss", "u": parts(10**9), "d": parts(0, 0, -1)}
    evidence |= {"dual": [["1", "1", "0"]], "losers": {"3": reason({"1": "1"}, (0, 0, 2, "1"))}}
    p = {"1": "1/2", "2": "1/2"}
    assert exactsp.verify(certificate(loss, p, "consistent", evidence)).regret == 0
    assert "proves consistent" in rejection(certificate(loss, p, "inconsistent", evidence))


@pytest.mark.parametrize("limit", ["work", "size"])
def test_a_translation_past_the_limits_is_saved_as_it_came(limit, monkeypatch, tmp_path):
    old = sample("piecewise-table")
    new = exactsp.verify(old)
    if limit == "work":
        monkeypatch.setattr(limits, "MAX_WORK", new.kernel.work - 1)
    else:
        monkeypatch.setattr(jsontext, "MAX_DENSE", len(jsontext.dump(old)))
    assert "limit" in rejection(json.loads(new.kernel.text))
    theorem = exactsp.verify(old).export(tmp_path / "saved.json")
    assert theorem.certificate == old
    assert exactsp.verify(tmp_path / "saved.json").verdict == new.verdict


def test_a_short_dual_cannot_swell_without_limit(monkeypatch):
    monkeypatch.setattr(jsontext, "MAX_BYTES", 100_000)
    evidence = piecewise({}, [[str(LONG), *"1" * 99]], {})
    forged = certificate(table("max", [term(*[()] * 100)]), {"1": "1"}, "tie", evidence)
    assert "bytes in the translation" in rejection(forged)


def test_the_search_for_a_scale_is_charged(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORK", 10_000)
    losers, dual = {"1": reason({"2": "1"}, (0, 1, 0, "1"))}, [[str(10**700), str(10**700 + 1)]]
    coarse = duel(1 + Fraction(1, 10**700), 3, dual=dual, losers=losers)
    with pytest.raises(TooLarge):
        translate(coarse["claim"], coarse["evidence"], Meter())


def test_only_evidence_that_lacks_something_loads_the_prover():
    lacking = ("single-structure-table.cert.json", "descent-repeated-terms.cert.json")
    paths = [str(path) for path in ROOT.glob("format-*/*.cert.json") if path.name not in lacking]
    code = "import sys, exactsp; list(map(exactsp.verify, sys.argv[1:])); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, *paths], capture_output=True, check=True)
    loaded = set(done.stdout.decode().split())
    assert "exactsp.migrate.retired" in loaded
    assert loaded.isdisjoint({"exactsp.prove", "sympy", "flint", "numpy", "highspy"})


def test_broken_cases_are_rejected_before_their_tie_is_proved_anew(monkeypatch):
    monkeypatch.delattr("exactsp.prove.instance.prove")
    assert "no case covers" in rejection(sample("descent-repeated-terms", {"evidence.cases": []}))
