"""Rejection on three classes, and Chow's rule for it."""

from fractions import Fraction

import exactsp

CLASSES = exactsp.space("multiclass", labels=["a", "b", "c"])
LEAST_RISK = {"decoder": "minimum-risk"}


def rejection(cost=Fraction(1, 4)):
    return exactsp.target(
        lambda y, z: cost if z == "reject" else int(y[1] != z), outputs=["a", "b", "c", "reject"]
    )


def cross_entropy(w, y):
    return -exactsp.log(w.softmax(1)[y[1]])


def chow(threshold, loss=cross_entropy):
    return exactsp.loss(loss, score=lambda w, z: threshold if z == "reject" else w.softmax(1)[z])
