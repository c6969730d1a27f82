"""Questions about every size, with losses that are written as the kernel reads them."""

import pytest

from exactsp.kernel.base import Meter
from exactsp.kernel.claim import read_claim

X, K, A, COST = (["unknown", name] for name in ("x", "k", "a", "cost"))
NATURAL, POSITIVE = {"at-least": "0"}, {"above": "0"}
BELOW_ONE = {"at-least": "0", "below": "1"}
LABELS = {"space": "multilabel", "size": {"from": 1}, "target": "hamming"}


def times(*factors):
    return ["product", *factors]


def minus(a, b):
    return ["sum", a, times("-1", b)]


def ratio(a, b):
    return times(a, ["power", b, "-1"])


def surprise(x):
    return times("-1", ["log", x])


def to_the(base, exponent):
    return ["exp", times(exponent, ["log", base])]


def softplus(x):
    return ["log", ["sum", "1", ["exp", x]]]


def squared_hinge(x, margin="1"):
    return ["power", ["max", "0", minus(margin, x)], "2"]


def focal(x):
    return times(to_the(minus("1", x), A), surprise(x))


def read(**keys):
    claim = {"kind": "all", "space": "multiclass", "size": {"from": 2}, "target": "zero-one"}
    claim |= {"decoder": "map", "verdict": "consistent", "distribution": "all"}
    return read_claim(claim | keys, Meter()).setting


def family(over, gold="0", rival="0", each="0", a=None, noise=None, **keys):
    loss = {"name": "mine", "form": "family", "over": over, "scale": "1"}
    loss |= {"gold": gold, "rival": rival, "each": each} | ({"noise": noise} if noise else {})
    return read(loss=loss, **keys, **({"parameters": {"a": a}} if a else {}))


def smoothing(a, **keys):
    gold, each = times(minus("1", A), surprise(X)), ratio(times(A, surprise(X)), K)
    return family("softmax", gold, each=each, a=a, **keys)


def clamped(**keys):
    return family("softmax", surprise(["max", X, "1/10000000"]), **keys)


def poly(a):
    return family("softmax", ["sum", surprise(X), times(A, minus("1", X))], a=a)


NEGATED = times("-1", X)
FAMILIES = {
    "focal": lambda: family("softmax", focal(X), a=NATURAL),
    "generalised": lambda: family("softmax", ratio(minus("1", to_the(X, A)), A), a=POSITIVE),
    "smoothing": lambda: smoothing(BELOW_ONE),
    "poly-1": lambda: poly({"at-least": "-1"}),
    "clamped": lambda: clamped(size={"from": 2, "to": 1000000}),
    "noise": lambda: family("softmax", minus("1", X), a={"at-least": "0", "below": "1/2"}, noise=A),
    "noisy focal": lambda: family("softmax", focal(X), a=NATURAL, noise="1/5"),
    "Wang and Scott": lambda: family(
        "softmax", times("1/2", ["sum", surprise(X), ratio(minus("1", X), X)])
    ),
    "structured logistic": lambda: family(
        "softmax", each=times(minus("1", COST), surprise(X)), target="any"
    ),
    "pairs, sigmoid": lambda: family("pairs", rival=ratio("1", ["sum", "1", ["exp", X]])),
    "pairs, exp": lambda: family("pairs", rival=["exp", NEGATED]),
    "pairs, logistic": lambda: family("pairs", rival=softplus(NEGATED)),
    "pairs, squared hinge": lambda: family("pairs", rival=squared_hinge(X)),
    "sum-zero, exp": lambda: family("sum-zero", rival=["exp", X]),
    "sum-zero, logistic": lambda: family("sum-zero", rival=softplus(X)),
    "sum-zero, squared hinge": lambda: family("sum-zero", rival=squared_hinge(NEGATED)),
    "Lee-Lin-Wahba": lambda: family(
        "sum-zero", rival=squared_hinge(NEGATED, ratio("1", minus(K, "1")))
    ),
    "sum-zero, margin": lambda: family("sum-zero", rival=squared_hinge(NEGATED, A), a=POSITIVE),
    "one-vs-all, exp": lambda: family("reals", ["exp", NEGATED], ["exp", X]),
    "one-vs-all, logistic": lambda: family("reals", softplus(NEGATED), softplus(X)),
    "one-vs-all, sigmoids": lambda: family("sigmoids", surprise(X), surprise(minus("1", X))),
    "one-vs-all, weighted": lambda: family(
        "sigmoids", times(A, surprise(X)), surprise(minus("1", X)), a=POSITIVE
    ),
    "one-vs-all, mean": lambda: family(
        "reals", softplus(NEGATED), ratio(softplus(X), minus(K, "1"))
    ),
    "one-vs-all, squares": lambda: family(
        "reals", ["power", minus("1", X), "2"], ["power", X, "2"]
    ),
    "one-vs-all, squared hinge": lambda: family("reals", squared_hinge(X), squared_hinge(NEGATED)),
    "one-vs-all, margin": lambda: family(
        "reals", squared_hinge(X, A), squared_hinge(NEGATED, A), a=POSITIVE
    ),
    "one-vs-all, logistic margin": lambda: family(
        "reals", softplus(minus(A, X)), softplus(["sum", A, X]), a=NATURAL
    ),
    "one-vs-all, focal": lambda: family("sigmoids", focal(X), focal(minus("1", X)), a=NATURAL),
    "labels, focal": lambda: family("softmax", focal(X), a=NATURAL, **LABELS),
    "labels, squared hinge": lambda: family(
        "sum-zero", *(times("1/2", squared_hinge(times(n, X))) for n in ("2", "-2")), **LABELS
    ),
    "labels, logistic": lambda: family("softmax", surprise(X), **LABELS),
}


def slow_unless(names, *quick):
    return [pytest.param(name, marks=() if name in quick else pytest.mark.slow) for name in names]
