"""The structured hinge on multi-root trees, and a loss of one's own that needs the same reasons."""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from common import EXACTSP, OWN_NLL, Timing, header, in_turn, report
from scipy.optimize import linprog
from scipy.sparse import csr_array, eye_array, hstack, kron

import exactsp

FIVE_WORDS = {"0 1 1 3 3": 5, "0 1 2 3 3": 6, "0 1 2 3 4": 5}
SIX_WORDS = {"0 1 1 3 3 5": 5, "0 1 2 3 3 5": 6, "0 1 2 3 4 4": 5}


def float_risk(p: exactsp.Distribution, target: str) -> float:
    """One minimiser of Σ p(y) t_y − ⟨w, μ⟩, where t_y ≥ cost(y, z) + ⟨w, z⟩ for all z."""
    space = p.space
    parts, held = space.parts(), [set(space.parts(y)) for y in space.structures]
    trees = np.array([[part in y for part in parts] for y in held], dtype=float)
    mass = np.array([float(p[y]) for y in space.structures])
    golds, mass = trees[mass > 0], mass[mass > 0]
    scores = kron(np.ones((len(golds), 1)), csr_array(trees))
    rows = hstack([scores, -kron(eye_array(len(golds)), np.ones((len(trees), 1)))])
    costs = space.size - golds @ trees.T
    if target == "zero-one":
        costs = np.minimum(costs, 1)
    return linprog([*-mass @ golds, *mass], rows, -costs.ravel(), bounds=(None, None)).fun


def hinge(size: int, counts: dict[str, int], target: str, goal: str, repeats: int) -> None:
    trees = exactsp.space("multi-root", size)
    problem = {"space": "multi-root", "loss": "hinge", "target": target, "counts": counts}
    commands = [
        [EXACTSP, "check", "trees.json", "--out", "out"],
        [EXACTSP, "verify", "out/trees.cert.json"],
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trees.json").write_text(json.dumps(problem))
        prove, verify = in_turn(commands, folder, repeats)
        theorem = exactsp.verify(Path(folder, "out", "trees.cert.json"))
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        risk = float_risk(trees.counts(counts), target)
        seconds.append(time.perf_counter() - start)
        if abs(risk - theorem.risk) > 1e-6:
            raise SystemExit(f"SciPy finds the risk {risk}, but {theorem.risk} was proved")
    both = Timing(prove.seconds + verify.seconds, max(prove.megabytes, verify.megabytes))
    setting = f"hinge, {target}, {len(counts)} of {len(trees.structures):,} trees"
    task = f"`check --out` and `verify`, {setting} ({theorem.verdict})"
    peer = "SciPy's `linprog` for one minimiser, imports aside"
    report(task, both, goal, peer, Timing(median(seconds)))
    report("`verify` alone, on those trees", verify, "none", "`check --out`", prove)


def own_nll(repeats: int) -> None:
    commands = [[EXACTSP, "check", "trees.json", "--loss", x] for x in ("own.py:nll", "nll")]
    with tempfile.TemporaryDirectory() as folder:
        problem = {"space": "multi-root", "counts": FIVE_WORDS}
        Path(folder, "trees.json").write_text(json.dumps(problem))
        Path(folder, "own.py").write_text(OWN_NLL)
        own, built_in = in_turn(commands, folder, repeats)
    task = "`check`, the NLL as a loss of your own, 1,296 trees"
    report(task, own, "at most 5× as long", "the built-in `nll`", built_in)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each command")
    repeats = parser.parse_args().repeats
    rng = random.Random(0)
    every = {y: rng.randint(1, 1000) for y in exactsp.space("multi-root", 4).structures}
    header()
    hinge(4, every, "hamming", "10 s", repeats)
    for target in ("zero-one", "hamming"):
        hinge(6, SIX_WORDS, target, "30 s", repeats)
    own_nll(repeats)


if __name__ == "__main__":
    main()
