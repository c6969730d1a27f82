"""Questions about every size, cost or value, as a user asks them. Each has a proof."""

from fractions import Fraction
from functools import cache

import exactsp
from exactsp import log, parameter, sigmoid, softplus, space
from support import usual_losses as usual

CLASSES = space("multiclass", "any")
FEW, LABELS = space("multiclass", range(2, 6)), space("multilabel", range(1, 4))  # quick to compare


@cache
def focal():
    gamma = parameter("gamma", at_least=0)
    return exactsp.decide(CLASSES, exactsp.loss(usual.on_softmax(usual.focal(gamma)), name="focal"))


@cache
def generalised():
    a = parameter("a", above=0)
    return exactsp.decide(FEW, usual.on_softmax(lambda q: (1 - q**a) / a))


@cache
def smoothing():
    eps = parameter("eps", at_least=0, below=1)

    def smoothed(w, y):
        q = w.softmax(1)
        return -(1 - eps) * log(q[y[1]]) - eps / len(q) * sum(map(log, q.values()))

    return exactsp.bound(FEW, smoothed)


@cache
def rejection(name="c", ask=exactsp.bound):
    loss, keys = usual.rejection(lambda q: -log(q), 3, parameter(name, above=0, below=1))
    return ask(space("multiclass", 3), loss, **keys)


@cache
def structured_logistic():
    def loss(w, y):
        return -sum((1 - w.cost(y, z)) * log(w.softmax(1)[z[1]]) for z in w.structures)

    return exactsp.bound(FEW, loss, target="any")


@cache
def pairwise_sigmoid():
    return exactsp.decide(FEW, usual.pairwise(lambda t: sigmoid(-t)))


@cache
def sigmoid_focal():
    focal = usual.focal(parameter("gamma", at_least=0))
    return exactsp.decide(LABELS, usual.by_margin(lambda t: focal(sigmoid(t))), target="hamming")


@cache
def majority():
    return exactsp.decide(space("bio", "any", labels=["PER", "LOC"]), "separable", given="majority")


@cache
def one_vs_all():
    loss = usual.on_scores(lambda u: softplus(-u), softplus)
    return exactsp.bound(FEW, loss)


@cache
def noisy(name="eta"):
    rate = parameter(name, at_least=0, below=Fraction(2, 3))
    return exactsp.decide(
        space("multiclass", 3), usual.noisy(usual.on_softmax(lambda q: 1 - q), rate)
    )


ALL = (
    *(focal, generalised, smoothing, rejection, structured_logistic),
    *(pairwise_sigmoid, sigmoid_focal, majority, one_vs_all, noisy),
)
