"""Scores that are probabilities: no rule takes them for affine ones, and forgeries are rejected."""

from contextlib import suppress
from copy import deepcopy
from fractions import Fraction
from functools import cache

import pytest

import exactsp
from exactsp.api.setting import make_setting
from exactsp.kernel.rules import RULES
from support.forging import GONE, JUNK, places, put, rejection
from support.links import CLASSES, LEAST_RISK, chow, cross_entropy
from support.links import rejection as rejecting

TAGS = exactsp.space("bio", 2)
LINK = ("claim", "loss", "link")


@cache
def honest(name):
    if name == "bound":
        return exactsp.decide(CLASSES, chow(Fraction(3, 4)), target=rejecting()).certificate
    if name == "descent":
        return exactsp.decide(CLASSES, cross_entropy).certificate
    if name == "hamming":
        return exactsp.decide(TAGS, "nll", target="hamming", **LEAST_RISK).certificate
    if name == "tags":
        return exactsp.bound(TAGS, "nll", target="hamming", **LEAST_RISK).certificate
    p = CLASSES.counts({"a": 3, "b": 2, "c": 1})
    return exactsp.check(p, chow(Fraction(1, 2)), target=rejecting()).certificate


def probability(name, offset="0"):
    return {"scores": {name: "1"}, "offset": offset}


SWAPPED = {
    "softmaxes": [[{"scores": {f"1={label}": "1"}} for label in "abc"]],
    "scores": {"a": probability("q0.1"), "b": probability("q0.0"), "c": probability("q0.2")},
}
FORGERIES = [
    ("bound", ("claim", "bound", "constant"), "8/7", "too much curvature"),
    ("bound", (*LINK, "scores", "reject", "offset"), "1/2", "the identity fails"),
    ("bound", (*LINK, "scores", "c"), probability("q0.2", "1/9"), "must carry the scores"),
    ("bound", (*LINK, "scores", "c"), probability("q0.1"), "must carry the scores"),
    ("bound", (*LINK, "softmaxes", 0, 2, "offset"), "1", "no log-sum-exp of the loss"),
    ("bound", (*LINK, "softmaxes", 0, 2, "scores", "1=c"), "2", "no log-sum-exp of the loss"),
    ("bound", ("claim", "loss", "terms", 0, "atom"), "max", "no log-sum-exp of the loss"),
    ("bound", (*LINK, "scores", "a"), probability("1=a"), "only probabilities"),
    ("bound", (*LINK, "scores", "a"), probability("g0.0"), "only probabilities"),
    ("bound", (*LINK, "scores", "a"), probability("q0.3"), "only probabilities"),
    ("bound", (*LINK, "scores", "reject", "factor"), "2", "only probabilities"),
    ("bound", (*LINK, "scores", "reject"), GONE, "an entry for each"),
    ("bound", (*LINK, "softmaxes", 0), [], "needs an option"),
    ("bound", ("claim", "decoder"), "minimum-risk", "probabilities already"),
    ("bound", ("claim", "loss", "predicts"), "least-loss", "the only prediction"),
    ("bound", ("evidence", "rule"), "linear-bound", "takes the highest score"),
    ("descent", LINK, SWAPPED, "takes the highest score"),
    ("hamming", ("claim", "loss"), "separable", "sums marginals"),
    ("hamming", ("claim", "loss"), "one-vs-all", "sums marginals"),
    ("tags", ("claim", "target"), "f1", "must carry the scores"),
    ("tags", ("claim", "loss"), "hinge", "no log-sum-exp of the loss"),
    ("tags", ("claim", "decoder"), "marginal", "takes the highest score"),
    ("tie", ("claim", "verdict"), "consistent", "proves tie"),
    ("tie", (*LINK, "scores", "reject", "offset"), "3/5", "proves consistent"),
    ("tie", (*LINK, "scores", "reject", "offset"), "2/5", "proves inconsistent"),
    ("tie", (*LINK, "softmaxes", 0, 0, "factor"), "2", "no log-sum-exp of the loss"),
    ("tie", ("claim", "distribution"), {"a": "1/2", "b": "1/4", "c": "1/4"}, "stationarity"),
    ("tie", ("evidence", "rule"), "exact", "softmaxes fix"),
    ("tie", ("evidence", "rule"), "convex", "takes the highest score"),
]


@pytest.mark.parametrize(("name", "path", "value", "reason"), FORGERIES)
def test_a_forgery_is_rejected(name, path, value, reason):
    certificate = deepcopy(honest(name))
    put(certificate, path, value)
    assert reason in rejection(certificate)


def test_a_tie_in_the_limit_is_no_tie():
    """With the threshold 1 the model always rejects, though at a point mass the limit ties."""
    certificate = deepcopy(honest("tie"))
    put(certificate, (*LINK, "scores", "reject", "offset"), "1")
    certificate["claim"]["distribution"] = {"a": "1"}
    certificate["evidence"] = {"rule": "link", "u": {}, "d": {"1=a": "1"}}
    assert "does not tell the Bayes set from its rivals" in rejection(certificate)


def test_an_enclosure_around_a_tie_proves_nothing():
    certificate = deepcopy(honest("tie"))
    certificate["evidence"] |= {"u": {"1=a": "301/100", "1=b": "2"}, "dual": [["3", "2", "1"]]}
    for verdict in ("consistent", "tie", "inconsistent"):
        certificate["claim"]["verdict"] = verdict
        assert "does not tell the Bayes set from its rivals" in rejection(certificate)


@pytest.mark.parametrize(
    ("loss", "decoder"), [(chow(Fraction(3, 4)), "map"), ("nll", "minimum-risk")]
)
def test_only_the_rules_for_links_admit_one(loss, decoder):
    setting = make_setting(CLASSES.kernel, loss, rejecting(), decoder)
    admitting = {name for name, rule in RULES.items() if rule.applies(setting)}
    assert admitting - {"no-bound", "below-bound", "exchange-bound"} == {
        "link",
        "quadratic-bound",
        "boxes",
        "exchange",
    }


@pytest.mark.slow
def test_junk_in_a_link_is_rejected_or_harmless():
    for path, _ in places(honest("tie")["claim"]["loss"]["link"]):
        for junk in JUNK:
            certificate = deepcopy(honest("tie"))
            put(certificate, (*LINK, *path), junk)
            with suppress(exactsp.Rejected):
                assert exactsp.verify(certificate).predicted == ["a", "reject"]
