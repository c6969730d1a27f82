"""The structured hinge with the Hamming target, on all 125 multi-root trees of four words."""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from common import EXACTSP, Timing, header, in_turn, report
from scipy.optimize import linprog
from scipy.sparse import csr_array, eye_array, hstack, kron

import exactsp


def float_risk(p: exactsp.Distribution) -> float:
    """One minimiser of Σ p(y) t_y − ⟨w, μ⟩, where t_y ≥ cost(y, z) + ⟨w, z⟩ for all z."""
    space = p.space
    parts, held = space.parts(), [set(space.parts(y)) for y in space.structures]
    trees = np.array([[part in y for part in parts] for y in held], dtype=float)
    mass = np.array([float(p[y]) for y in space.structures])
    ones = np.ones((len(trees), 1))
    rows = hstack([kron(ones, csr_array(trees)), -kron(eye_array(len(trees)), ones)])
    costs = space.size - trees @ trees.T
    return linprog([*-mass @ trees, *mass], rows, -costs.ravel(), bounds=(None, None)).fun


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each command")
    options = parser.parse_args()
    trees, rng = exactsp.space("multi-root", 4), random.Random(0)
    counts = {y: rng.randint(1, 1000) for y in trees.structures}
    problem = {"space": "multi-root", "loss": "hinge", "target": "hamming", "counts": counts}
    commands = [
        [EXACTSP, "check", "trees.json", "--out", "out"],
        [EXACTSP, "verify", "out/trees.cert.json"],
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trees.json").write_text(json.dumps(problem))
        prove, verify = in_turn(commands, folder, options.repeats)
        theorem = exactsp.verify(Path(folder, "out", "trees.cert.json"))
    seconds = []
    for _ in range(options.repeats):
        start = time.perf_counter()
        risk = float_risk(trees.counts(counts))
        seconds.append(time.perf_counter() - start)
        if abs(risk - theorem.risk) > 1e-6:
            raise SystemExit(f"SciPy finds the risk {risk}, but {theorem.risk} was proved")
    header()
    both = Timing(prove.seconds + verify.seconds, max(prove.megabytes, verify.megabytes))
    task = f"`check --out` and `verify`, hinge, Hamming, 125 trees ({theorem.verdict})"
    peer = "SciPy's `linprog` for one minimiser, imports aside"
    report(task, both, "10 s", peer, Timing(median(seconds)))
    report("`verify` alone, on those trees", verify, "none", "`check --out`", prove)


if __name__ == "__main__":
    main()
