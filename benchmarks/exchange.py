"""`exactsp decide` on the usual losses, beside SciPy's global optimiser on one distribution."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from common import EXACTSP, Timing, header, in_turn, report
from scipy.optimize import differential_evolution
from scipy.special import expit, softmax

# Each is one line, in the scores u, their softmax q and the truth t. Both sides run that line.
LOSSES = {
    "focal": "-((1 - q[t]) ** 2) * log(q[t])",
    "generalised cross-entropy": "(1 - q[t] ** 0.75) / 0.75",
    "Brier": "sum((q[j] - (j == t)) ** 2 for j in every)",
    "confidence penalty": "sum(x * log(x) for x in q) / 2 - log(q[t])",
    "cross-entropy with a margin": "log(1 + sum(exp(2 * (1 + u[j] - u[t])) for j in others))",
    "one-vs-all focal": (
        "-sum(sigmoid(-x) ** 2 * log(sigmoid(x)) for x in [u[t], *(-u[j] for j in others)])"
    ),
    "pairwise sigmoid": "sum(sigmoid(u[j] - u[t]) for j in others)",
}
FUNCTION = """
def of_scores(u, t):
    q, every = softmax(u), range(len(u))
    others = [j for j in every if j != t]
    return {}
"""
OWN = """from exactsp import exp, log, sigmoid, softmax
def loss(w, y):
    return of_scores([w.score(z) for z in w.structures], int(y[1]) - 1)
"""


def time_scipy(source: str, classes: int) -> Timing:
    """One global minimiser of the risk, for counts that fall from `classes` to 1."""
    names = {"exp": np.exp, "log": np.log, "sigmoid": expit, "softmax": softmax}
    exec(source, names)

    def risk(u: np.ndarray) -> float:
        return sum((classes - t) * names["of_scores"](u, t) for t in range(classes))

    start = time.perf_counter()
    differential_evolution(risk, [(-8, 8)] * classes, seed=0)
    return Timing(time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each command")
    repeats = parser.parse_args().repeats
    header()
    with tempfile.TemporaryDirectory() as folder:
        for name, classes in [*((name, 3) for name in LOSSES), ("focal", 10)]:
            source = FUNCTION.format(LOSSES[name])
            Path(folder, "own.py").write_text(OWN + source)
            space = ["--space", "multiclass", "--size", str(classes)]
            # An undecided question exits with 3, which stops the benchmark.
            (ours,) = in_turn(
                [[EXACTSP, "decide", *space, "--loss", "own.py:loss"]], folder, repeats
            )
            ours = Timing(ours.seconds)  # a child's peak memory would be this process's
            peer = "SciPy's `differential_evolution` on one distribution, imports aside"
            goal = "2 s" if classes == 3 else ""
            report(f"{name}, {classes} classes", ours, goal, peer, time_scipy(source, classes))


if __name__ == "__main__":
    main()
