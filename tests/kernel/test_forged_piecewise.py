"""The rule piecewise accepts no false claim. Each check has a forgery that it must catch."""

import random
from copy import deepcopy
from fractions import Fraction

import pytest

import exactsp
from exactsp.kernel.losses import piecewise as losses

VERDICTS = ("consistent", "tie", "inconsistent")
LONG = 10**3900 + 1


def certificate(loss, p, verdict, evidence, **claim):
    stated = {"kind": "instance", "space": "multiclass", "size": 3, "loss": loss}
    stated |= {"target": "zero-one", "decoder": "map", "verdict": verdict, "distribution": p}
    return {"format": 1, "claim": stated | claim, "evidence": evidence}


def piecewise(w, dual, losers):
    rows = [list(row) if isinstance(row, str) else row for row in dual]
    return {"rule": "piecewise", "w": w, "dual": rows, "losers": losers}


def reason(rivals, *steps):
    return {"rivals": rivals, "steps": [list(step) for step in steps]}


def own(terms, size=3, **gold):
    """The same sum of maxima for every class."""
    entry = {"terms": [[k, "1"] for k in range(len(terms))], "linear": {}, "constant": "0"} | gold
    golds = {str(y + 1): entry for y in range(size)}
    return {
        "name": "own",
        "form": "max",
        "predicts": "highest-score",
        "terms": terms,
        "gold": golds,
    }


def ahead(y, z, margin):
    """max(0, margin + w_z − w_y), whose minimisers have w_y − w_z ≥ margin."""
    return [{"scores": {}}, {"scores": {f"1={z}": "1", f"1={y}": "-1"}, "offset": str(margin)}]


TWO, THREE = reason({"1": "1"}, (0, 0, 1, "1")), reason({"1": "1"}, (1, 0, 1, "1"))


def gaps(margin, verdict, w="5", dual=("10", "10"), **changes):
    """Class 1 is the mode. It leads class 2 by at least `margin`, and class 3 by at least 1."""
    evidence = piecewise({"1=1": w}, dual, {"2": TWO, "3": THREE}) | changes
    return certificate(own([ahead(1, 2, margin), ahead(1, 3, 1)]), {"1": "1"}, verdict, evidence)


def with_two(margin, entry, verdict="consistent", w="5"):
    return gaps(margin, verdict, w, losers={"2": entry, "3": THREE})


def chain():
    """w_2 ≥ w_3 and w_1 ≥ w_2 are known, but the reason for class 3 names no Bayes rival."""
    losers = {"2": TWO, "3": reason({"2": "1"}, (1, 0, 1, "1"))}
    loss = own([ahead(1, 2, 0), ahead(2, 3, 0)])
    return certificate(loss, {"1": "1"}, "tie", piecewise({}, ["10", "10"], losers))


def point_mass(loss, **claim):
    """Sound evidence for sparsemap with the decoder map."""
    losers = {"2": TWO, "3": reason({"1": "1"}, (0, 0, 2, "1"))}
    evidence = piecewise({"1=1": "1"}, ["100"], losers)
    return certificate(loss, {"1": "1"}, "consistent", evidence, **claim)


def smooth_own():
    loss = own([]) | {"form": "log-sum-exp"}
    return certificate(loss, {"1": "1"}, "inconsistent", piecewise({"1=2": "1"}, [], {}))


def every(loss, rule, **claim):
    return certificate(loss, "all", "consistent", {"rule": rule}, kind="all", **claim)


def test_the_certificates_that_the_forgeries_start_from_are_sound():
    assert exactsp.verify(gaps(1, "consistent")).risk == 0
    assert exactsp.verify(gaps(0, "tie") | {"evidence": TIED}).predicted == ["1", "2"]
    assert exactsp.verify(point_mass("sparsemap")).risk == 0
    assert exactsp.verify(point_mass("hinge")).risk == 0


TIED = piecewise({"1=3": "-1"}, ["10", "10"], {"2": TWO, "3": THREE})
BITS = {"space": "multilabel", "size": 2, "target": "hamming"}
FORGED = {
    "an extra key": (gaps(1, "consistent", risk="0"), "unknown key in the evidence"),
    "a smooth loss": (point_mass("nll"), "made of maxima"),
    "a smooth own loss": (smooth_own(), "made of maxima"),
    "another decoder": (point_mass("sparsemap", decoder="greedy"), "takes the highest score"),
    "marginals of the hinge": (point_mass("hinge", decoder="marginal"), "defines none"),
    "a short dual": (gaps(1, "consistent", dual=["10"]), "dual must have 2 entries"),
    "a short row": (gaps(1, "consistent", dual=["10", "1"]), "must have 2 entries"),
    "a row of zeros": (gaps(1, "consistent", dual=["10", "00"]), "not a distribution"),
    "a negative share": (gaps(1, "consistent", dual=["10", ["2", "-1"]]), "not a distribution"),
    "not stationary": (gaps(1, "inconsistent", "-1", ["01", "01"], losers={}), "stationarity"),
    "no minimiser": (gaps(1, "inconsistent", "-1"), "w is no minimiser: term 0"),
    "nearly one": (gaps(0, "consistent", f"{LONG - 1}/{LONG}"), "w is no minimiser: term 1"),
    "a float in w": (gaps(1, "consistent", 5.0), "an entry of w must be a rational"),
    "w is a list": (gaps(1, "consistent") | {"evidence": TIED | {"w": []}}, "w must be an object"),
    "a foreign part": (gaps(0, "tie") | {"evidence": TIED | {"w": {"1=4": "1"}}}, "not a part"),
    "the wrong verdict": (gaps(1, "tie"), "proves consistent, not tie"),
    "losers is a list": (gaps(1, "consistent", losers=[]), "losers must be an object"),
    "a loser left out": (gaps(-1, "consistent", losers={"3": THREE}), "may predict '2'"),
    "a loser left out of a tie": (
        gaps(-1, "tie") | {"evidence": TIED | {"losers": {"3": THREE}}},
        "may predict '2'",
    ),
    "escorted is not beaten": (gaps(0, "consistent"), "may predict '2'"),
    "a negative bound": (gaps(-1, "tie") | {"evidence": TIED}, "do not show that '2' loses"),
    "no Bayes escort": (chain(), "do not show that '3' loses"),
    "an empty reason": (with_two(0, reason({})), "do not show that '2' loses"),
    "its own rival": (with_two(0, reason({"2": "1"})), "do not show that '2' loses"),
    "another's steps": (with_two(0, THREE), "miss rivals"),
    "steps alone": (with_two(1, reason({}, (0, 0, 1, "1"))), "miss rivals"),
    "a repeated step": (with_two(1, reason({"1": "1"}, *TWO["steps"] * 2)), "miss rivals"),
    "a key in a reason": (with_two(1, TWO | {"bound": "1"}), "unknown key in the reason"),
    "a foreign loser": (gaps(1, "consistent", losers={"4": TWO}), "ill formed"),
    "a foreign rival": (with_two(1, reason({"4": "1"})), "ill formed"),
    "rivals is a list": (with_two(1, reason(["1"])), "rivals must be an object"),
    "steps is an object": (with_two(1, TWO | {"steps": {}}), "steps must be a list"),
    "negative multipliers": (
        with_two(-1, reason({"1": "-1"}, (0, 0, 1, "-1"))),
        "multiplier must be positive",
    ),
    "an escort of weight 0": (with_two(-1, reason({"1": "0"})), "multiplier must be positive"),
    "a step of weight 0": (
        with_two(1, reason({"1": "1"}, (0, 0, 1, "1"), (1, 0, 1, "0"))),
        "multiplier must be positive",
    ),
    "a short step": (with_two(1, reason({"1": "1"}, (0, 0, 1))), "must have 4 entries"),
    "a term from the end": (with_two(1, reason({"1": "1"}, (-2, 0, 1, "1"))), "term of a step"),
    "an option past the end": (with_two(1, reason({"1": "1"}, (0, 0, 2, "1"))), "option of a step"),
    "an option not kept": (
        with_two(1, reason({"1": "1"}, (0, 0, 1, "2"), (0, 1, 0, "1"))),
        "start from a kept option",
    ),
    "least loss": (point_mass(own([]) | {"predicts": "least-loss"}), "only a log-sum-exp loss"),
    "an unbounded risk": (
        certificate(own([], linear={"1=2": "1"}), {"1": "1"}, "tie", piecewise({}, [], {})),
        "stationarity fails",
    ),
    "the rule of a smooth own loss": (
        gaps(1, "tie") | {"evidence": {"rule": "own-loss", "u": {}, "d": {}, "losers": {}}},
        "made of log-sum-exps",
    ),
    "the hinge on three classes": (every("hinge", "disjoint-parts"), "learns classes"),
    "weston-watkins on three": (every("weston-watkins", "disjoint-parts"), "learns classes"),
    "an own loss on two": (every(own([], 2), "disjoint-parts", size=2), "learns classes"),
    "free slots for the hinge": (every("hinge", "free-slots", **BITS), "learns each slot"),
    "sparsemap on shared parts": (every("sparsemap", "disjoint-parts", **BITS), "some structures"),
}


@pytest.mark.parametrize("name", FORGED)
def test_a_forgery_is_rejected(name):
    forged, why = FORGED[name]
    with pytest.raises(exactsp.Rejected, match=why):
        exactsp.verify(forged)


def test_the_risk_counts_weights_offsets_and_the_constant():
    """(2/3) max(w + 1/5, 1/7 − w) − w/3 + 1/11 is least where the two options meet."""
    term = [{"scores": {"1=2": s}, "offset": c} for s, c in (("1", "1/5"), ("-1", "1/7"))]
    loss = own([term], linear={"1=2": "1/3"}, constant="1/11")
    for gold in loss["gold"].values():
        gold["terms"] = [[0, "2/3"]]
    evidence = piecewise({"1=2": "-1/35", "1=3": "1/2"}, ["31"], {})
    theorem = exactsp.verify(certificate(loss, {"1": "1"}, "inconsistent", evidence))
    assert theorem.risk == Fraction(4, 35) + Fraction(1, 105) + Fraction(1, 11)


def test_steps_between_long_offsets_are_charged():
    term = [{"scores": {}, "offset": f"{i}/{LONG + i}"} for i in (3, 1)]
    losers = {"2": reason({}, *[(0, 0, 1, "1")] * 100_000)}
    forged = certificate(own([term]), {"1": "1"}, "tie", piecewise({}, ["10"], losers))
    with pytest.raises(exactsp.Rejected, match="past the limit"):
        exactsp.verify(forged)


@pytest.mark.parametrize(("loss", "size"), [("hinge", 501), ("weston-watkins", 354)])
def test_too_many_options_are_refused_before_they_are_built(loss, size, monkeypatch):
    monkeypatch.delattr(losses, "Term")
    p = {str(y + 1): f"1/{size}" for y in range(size)}
    with pytest.raises(exactsp.Rejected, match="too many options"):
        exactsp.verify(certificate(loss, p, "tie", piecewise({}, [], {}), size=size))


def test_long_offsets_are_charged_before_they_are_built(monkeypatch):
    monkeypatch.delattr(losses, "Term")
    bits = exactsp.space("multilabel", 15).structures
    p = {bits[0]: f"1/{LONG}", bits[1]: f"{LONG - 1}/{LONG}"}
    forged = certificate("sparsemap", p, "tie", piecewise({}, [], {}), space="multilabel", size=15)
    with pytest.raises(exactsp.Rejected, match="past the limit"):
        exactsp.verify(forged)


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def mutate(rng, evidence):
    found = list(places(evidence))
    holder, key = rng.choice(found)
    other, place = rng.choice(found)
    move = rng.random()
    if move < 0.2:
        del holder[key]
    elif move < 0.3 and isinstance(holder, list):
        holder.append(deepcopy(holder[key]))
    elif move < 0.5:
        holder[key] = deepcopy(other[place])
    elif isinstance(holder[key], str) and move < 0.9:
        holder[key] = rng.choice(["0", "1", "2", "-1", "1/2", "-3", "7"])
    else:
        holder[key] = rng.choice([0, 1, 2, -1, True, None, 0.5, "", [], {}, [[]]])


@pytest.mark.parametrize("loss", ["hinge", "weston-watkins", "sparsemap"])
def test_altered_evidence_proves_nothing_else(loss):
    rng, accepted, rejected = random.Random(loss), 0, 0
    for name, size in [("multiclass", 3), ("bio", 2), ("multi-root", 2)] * 3:
        space = exactsp.space(name, size)
        p = space.counts({y: rng.randint(1, 4) for y in rng.sample(space.structures, 3)})
        honest = exactsp.check(p, loss, target=rng.choice(["zero-one", "hamming"]))
        for _ in range(40):
            forged = honest.certificate
            for _ in range(rng.randint(1, 2)):
                mutate(rng, forged["evidence"])
            for forged["claim"]["verdict"] in VERDICTS:
                try:
                    theorem = exactsp.verify(forged)
                except exactsp.Rejected:
                    rejected += 1
                else:
                    accepted += 1
                    assert (theorem.verdict, theorem.risk) == (honest.verdict, honest.risk)
    assert 0 < accepted < rejected
