"""Atoms, each with its value in floats."""

import exactsp

ATOMS = {
    "log-sum-exp": exactsp.logsumexp,
    "max": exactsp.maximum,
    "exp": lambda t: exactsp.exp(t[0]),
    "exp of max": lambda t: exactsp.exp(exactsp.maximum(t)),
    "square": lambda t: t[0] ** 2,
    "squared hinge": lambda t: exactsp.square(exactsp.maximum(0, t)),
    "abs": lambda t: abs(t[0]),
}
