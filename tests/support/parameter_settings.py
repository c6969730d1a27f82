"""Questions at one size, with parameters in the loss, the noise and the costs."""

from fractions import Fraction

import exactsp
from exactsp import log, logsumexp, maximum, parameter, sigmoid, softplus
from exactsp.api.setting import make_setting
from support import usual_losses as usual
from support.usual_losses import focal, noisy, on_scores, on_softmax, pairwise, rejection

GAMMA, A = parameter("gamma", at_least=0), parameter("a", above=0)
C, EPSILON = parameter("c", above=0, below=1), parameter("epsilon", at_least=0, below=1)
WEIGHTS = {str(i): parameter(f"w{i}", above=0) for i in (1, 2, 3)}
FLIPS = [parameter(f"rho{i}", at_least=0, below=Fraction(1, 2)) for i in (1, 2)]


def posed(loss, target=None, space="multiclass", size=3):
    return make_setting(exactsp.space(space, size).kernel, loss, target, "map", None, None)


def surprise(q):
    return -log(q)


def generalised(q):
    return (1 - q**A) / A


def absolute_error(**ends):
    return posed(noisy(on_softmax(lambda q: 1 - q), parameter("eta", at_least=0, **ends)))


def rejecting(phi, cost=C):
    loss, keywords = rejection(phi, cost=cost)
    return posed(loss, **keywords)


def smoothing(size, epsilon=EPSILON):
    share = epsilon / size
    loss = on_softmax(lambda q: -(1 - epsilon + share) * log(q), lambda q: -share * log(q))
    return posed(loss, size=size)


def weighted_cost(y, z):
    return WEIGHTS[str(y[1])] * (y != z)


def weighted(loss):
    return posed(lambda w, y: WEIGHTS[str(y[1])] * loss(w, y), weighted_cost)


def with_margin(w, y):
    return logsumexp(0, *(GAMMA + w.score(z) - w.score(y) for z in w.structures if z != y))


def corrected():
    """The logistic loss, made unbiased for these rates of flips."""

    def rate(y):
        return FLIPS[int(y[1]) - 1]

    def loss(w, y):
        (other,) = (z for z in w.structures if z != y)
        own, flipped = (usual.cross_entropy(w, z) for z in (y, other))
        return ((1 - rate(other)) * own - rate(y) * flipped) / (1 - sum(FLIPS))

    noise = exactsp.loss(loss, noise=lambda y, seen: 1 - rate(y) if y == seen else rate(y))
    return posed(noise, size=2)


def on_labels(phi):
    return posed(usual.by_margin(phi), "hamming", "multilabel")


def by_costs(w, y):
    return sum(weighted_cost(z, y) * softplus(w.score(z)) for z in w.structures)


def level(loss):
    return exactsp.loss(loss, subject_to=lambda w: [sum(map(w.score, w.structures)) == 0])


SETTINGS = {
    "focal": lambda: posed(on_softmax(focal(GAMMA))),
    "focal on two": lambda: posed(on_softmax(focal(GAMMA)), size=2),
    "focal on labels": lambda: on_labels(lambda t: focal(GAMMA)(sigmoid(t))),
    "one-vs-all focal": lambda: posed(
        on_scores(lambda u: focal(GAMMA)(sigmoid(u)), lambda u: focal(GAMMA)(sigmoid(-u)))
    ),
    "generalised": lambda: posed(on_softmax(generalised)),
    "noise": lambda: absolute_error(below=Fraction(2, 3)),
    "rejection": lambda: rejecting(surprise),
    "rejection, generalised": lambda: rejecting(generalised),
    "smoothing": lambda: smoothing(3),
    "smoothing on two": lambda: smoothing(2),
    "weights": lambda: weighted(usual.cross_entropy),
    "weights, focal": lambda: weighted(on_softmax(focal(GAMMA))),
    "weights, Brier": lambda: weighted(on_softmax(lambda q: (1 - q) ** 2, lambda q: q**2)),
    "weights, one-vs-all": lambda: weighted(on_scores(lambda u: softplus(-u), softplus)),
    "weights, pairs": lambda: weighted(pairwise(lambda t: sigmoid(-t))),
    "costs of outputs": lambda: posed(level(by_costs), lambda y, z: weighted_cost(z, y)),
    "scaled cost": lambda: posed(usual.cross_entropy, lambda y, z: A * (y != z)),
    "margin": lambda: posed(with_margin),
    "margin, pairs": lambda: posed(pairwise(lambda t: maximum(0, A - t) ** 2)),
    "margin, sum-zero": lambda: posed(
        usual.sum_zero(lambda u: 0, lambda u: maximum(0, A + u) ** 2)
    ),
    "margin on labels": lambda: on_labels(lambda t: softplus(GAMMA - t)),
    "slope, pairs": lambda: posed(pairwise(lambda t: sigmoid(-A * t))),
    "correction": corrected,
}
