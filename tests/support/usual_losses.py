"""Losses that people train with, each with the question that it is meant for."""

from fractions import Fraction

import exactsp
from exactsp import exp, log, logsumexp, maximum, sigmoid, softplus

HALF, TENTH = Fraction(1, 2), Fraction(1, 10)


def on_softmax(f, g=lambda x: 0):
    def loss(w, y):
        return sum(f(q) if value == y[1] else g(q) for value, q in w.softmax(1).items())

    return loss


def on_scores(f, g):
    def loss(w, y):
        return sum(f(w.score(z)) if z == y else g(w.score(z)) for z in w.structures)

    return loss


def sum_zero(f, g):
    def level(w):
        return [sum(w.score(z) for z in w.structures) == 0]

    return exactsp.loss(on_scores(f, g), subject_to=level)


def pairwise(phi):
    return lambda w, y: sum(phi(w.score(y) - w.score(z)) for z in w.structures if z != y)


def by_margin(phi):
    """One logit for each label."""
    return lambda w, y: sum(phi(w[i, 1] if int(bit) else -w[i, 1]) for i, bit in y.items())


def noisy(loss, rate, classes=3):
    return exactsp.loss(loss, noise=lambda y, seen: 1 - rate if y == seen else rate / (classes - 1))


def focal(gamma):
    return lambda q: -((1 - q) ** gamma) * log(q)


def weight(y):
    return int(y[1])


def weighted_cost(y, z):
    return weight(y) * (y != z)


def distance(y, z):
    return abs(int(y[1]) - int(z[1]))


def structured(phi, cost):
    return lambda w, y: sum((1 - cost(y, z)) * phi(w.softmax(1)[z[1]]) for z in w.structures)


def rejection(phi, classes=3, cost=Fraction(1, 4)):
    """A loss and its target. Beside the classes, the output `reject` has a score of its own."""
    outputs = [*map(str, range(1, classes + 1)), "reject"]

    def score(w, z):
        return w.free(z)

    def loss(w, y):
        q = dict(zip(outputs, exactsp.softmax(score(w, z) for z in outputs), strict=True))
        return phi(q[str(y[1])]) + (1 - cost) * phi(q["reject"])

    target = exactsp.target(lambda y, z: cost if z == "reject" else z != str(y[1]), outputs)
    return exactsp.loss(loss, score=score), {"target": target}


def cross_entropy(w, y):
    return logsumexp(w.score(z) for z in w.structures) - w.score(y)


def with_margin(w, y):
    return logsumexp(0, *(2 * (1 + w.score(z) - w.score(y)) for z in w.structures if z != y))


def wang_scott(w, y):
    return (cross_entropy(w, y) + pairwise(lambda t: exp(-t))(w, y)) / 2


def focal_on_structures(w, y):
    q = exactsp.softmax(w.score(z) / 2 for z in w.structures)
    return focal(2)(q[list(w.structures).index(y)])


def token_focal(w, y):
    return sum(focal(2)(w.softmax(slot)[value]) for slot, value in y.items())


def generalised(q):
    return (1 - q ** Fraction(7, 10)) / Fraction(7, 10)


def squared_hinge(t):
    return maximum(0, 1 - t) ** 2


def on_classes(k):
    """Each is consistent on k classes: the loss, and the keywords of `decide`."""
    smoothed = on_softmax(
        lambda q: (1 - TENTH + TENTH / k) * focal(2)(q), lambda q: TENTH / k * focal(2)(q)
    )
    plain = {
        **{f"focal {gamma}": on_softmax(focal(gamma)) for gamma in (HALF, 1, 2, 5)},
        "generalised cross-entropy": on_softmax(generalised),
        "mean absolute error": on_softmax(lambda q: 1 - q),
        "the same under noise": noisy(on_softmax(lambda q: 1 - q), Fraction(3, 5), k),
        "focal under noise": noisy(on_softmax(focal(2)), Fraction(1, 5), k),
        "Brier": on_softmax(lambda q: (1 - q) ** 2, lambda q: q**2),
        "L1": on_softmax(lambda q: abs(q - 1), abs),
        "poly-1": on_softmax(lambda q: -log(q) + 2 * (1 - q)),
        "poly-1 at -1": on_softmax(lambda q: -log(q) - (1 - q)),
        "symmetric cross-entropy": on_softmax(lambda q: -log(q) / 10, lambda q: 4 * q),
        "reverse cross-entropy": on_softmax(lambda q: 0, lambda q: -q * log(TENTH**4)),
        "clamped": on_softmax(lambda q: -log(maximum(q, TENTH**7))),
        "confidence penalty": on_softmax(lambda q: (q / 2 - 1) * log(q), lambda q: q * log(q) / 2),
        "label-smoothed focal": smoothed,
        "focal with a temperature": focal_on_structures,
        "cross-entropy with a margin": with_margin,
        "Wang and Scott": wang_scott,
        "one-vs-all logistic": on_scores(lambda u: softplus(-u), softplus),
        "one-vs-all exp": on_scores(lambda u: exp(-u), exp),
        "one-vs-all square": on_scores(lambda u: (1 - u) ** 2, lambda u: u**2),
        "one-vs-all squared hinge": on_scores(squared_hinge, lambda u: squared_hinge(-u)),
        "one-vs-all focal": on_scores(
            lambda u: focal(2)(sigmoid(u)), lambda u: focal(2)(sigmoid(-u))
        ),
        "Lee-Lin-Wahba exp": sum_zero(lambda u: 0, exp),
        "Lee-Lin-Wahba logistic": sum_zero(lambda u: 0, softplus),
        "Lee-Lin-Wahba squared hinge": sum_zero(lambda u: 0, lambda u: squared_hinge(-u)),
        "pairwise sigmoid": pairwise(lambda t: sigmoid(-t)),
        "pairwise exp": pairwise(lambda t: exp(-t)),
        "pairwise logistic": pairwise(lambda t: softplus(-t)),
        "pairwise squared hinge": pairwise(squared_hinge),
    }

    def weighted(loss):
        return (lambda w, y: weight(y) * loss(w, y)), {"target": weighted_cost}

    def scaled(y, z):
        return Fraction(distance(y, z), k)

    return {name: (loss, {}) for name, loss in plain.items()} | {
        "weighted focal": weighted(plain["focal 2"]),
        "weighted Brier": weighted(plain["Brier"]),
        "weighted pairs": weighted(plain["pairwise sigmoid"]),
        "structured logistic": (structured(lambda q: -log(q), scaled), {"target": distance}),
        "expected cost": (structured(lambda q: 1 - q, scaled), {"target": distance}),
        "rejection, log": rejection(lambda q: -log(q), k),
        "rejection, generalised": rejection(generalised, k),
        "focal with minimum risk": (plain["focal 2"], {"decoder": "minimum-risk"}),
    }


# Each is consistent on `multilabel` under Hamming.
ON_LABELS = {
    "sigmoid focal": by_margin(lambda t: focal(2)(sigmoid(t))),
    "two logits": token_focal,
    "sigmoid": by_margin(lambda t: sigmoid(-t)),
    "squared hinge": by_margin(squared_hinge),
    "square": by_margin(lambda t: (1 - t) ** 2),
    "ramp": by_margin(lambda t: exactsp.minimum(2, maximum(0, 1 - t))),
    "savage": by_margin(lambda t: sigmoid(-2 * t) ** 2),
}
