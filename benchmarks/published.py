"""The instances of proofs/published/, and softmax-margin on all trees of four words."""

import argparse
import json
import math
import random
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from common import EXACTSP, Timing, header, in_turn, report
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

import exactsp
from exactsp.kernel.base import Meter
from exactsp.kernel.forms import ONE
from exactsp.kernel.risk import Block
from exactsp.scripts.paper import proofs

SOFTMAX_MARGIN = """from exactsp import logsumexp
def softmax_margin(w, y):
    augmented = (sum(z[i] != y[i] for i in y) + w.score(z) for z in w.structures)
    return logsumexp(augmented) - w.score(y)
"""
SMOOTH = {  # the value and gradient of an atom, from its options
    "log-sum-exp": lambda t: (logsumexp(t), softmax(t)),
    "square": lambda t: (t @ t, 2 * t),
}
OF_MAXIMUM = {  # the value and slope of an atom, from its largest option
    "max": lambda t: (t, 1),
    "exp": lambda t: (np.exp(t), np.exp(t)),
    "squared-hinge": lambda t: (max(t, 0) ** 2, 2 * max(t, 0)),
}
WITHOUT_TERMS = ("sparsemax", "uniform-noise")
PEER = "SciPy's `minimize` for one minimiser"


class Row(NamedTuple):
    name: str
    ours: float
    theirs: float


def risk_of(theorem: exactsp.Theorem) -> tuple[list, dict]:
    """The terms (weight, atom, options) of the claim's risk and the rest, as the kernel's forms."""
    claim = theorem.kernel.claim
    loss, (p,) = claim.setting.loss, claim.distributions
    risk = loss.risk(Block.whole(claim.setting.space, p), claim.setting.target, Meter())
    return [(weight, atom.name, options) for weight, atom, options in risk.terms], risk.rest


def float_risk(terms: list, rest: dict) -> tuple[float, float]:
    """The least risk by SLSQP, and its seconds. Each maximum is a variable above its options."""
    forms = [rest, *(option for _, _, options in terms for option in options)]
    names = list(dict.fromkeys(key for form in forms for key in form if not isinstance(key, int)))
    tops = [k for k, (_, atom, _) in enumerate(terms) if atom in OF_MAXIMUM]
    unit = np.eye(len(names) + len(tops))

    def arrays(options):
        a = [[form.get(name, 0) for name in names] + [0] * len(tops) for form in options]
        logs = [[(n, x) for n, x in form.items() if isinstance(n, int)] for form in options]
        c = [sum(x if n == ONE else x * math.log(n) for n, x in pairs) for pairs in logs]
        return np.array(a, dtype=float), np.array(c, dtype=float)

    def constraint(kind, a, c):
        return {"type": kind, "fun": lambda x: a @ x + c, "jac": lambda x: a}

    smooth, pooled, constraints = [], [], []
    for k, (weight, atom, options) in enumerate(terms):
        a, c = arrays(options)
        if atom in SMOOTH:
            smooth.append((float(weight), SMOOTH[atom], a, c))
        elif atom in OF_MAXIMUM:
            top = unit[len(names) + tops.index(k)]
            pooled.append((float(weight), OF_MAXIMUM[atom], top))
            constraints.append(constraint("ineq", top - a, -c))
        else:
            constraints.append(constraint("eq" if atom == "==" else "ineq", -a, -c))
    (linear,), (constant,) = arrays([rest])

    def objective(x):
        parts = [(weight, f(a @ x + c), a) for weight, f, a, c in smooth]
        parts += [(weight, f(top @ x), top) for weight, f, top in pooled]
        value = sum(weight * value for weight, (value, _), _ in parts)
        gradient = sum(weight * np.dot(slope, a) for weight, (_, slope), a in parts)
        return value + linear @ x + constant, gradient + linear

    start = time.perf_counter()
    options = {"jac": True, "method": "SLSQP", "tol": 1e-10, "constraints": constraints}
    found = minimize(objective, np.zeros(len(unit)), **options)
    if not found.success:
        raise SystemExit(f"SciPy fails: {found.message}")
    return found.fun, time.perf_counter() - start


def peer(theorem: exactsp.Theorem) -> float:
    risk, seconds = float_risk(*risk_of(theorem))
    if theorem.risk is not None and abs(risk - theorem.risk) > 1e-6:
        raise SystemExit(f"SciPy finds the risk {risk}, but {theorem.risk} was proved")
    return seconds


def instances(repeats: int) -> None:
    """Every call of `check` in the scripts, but for the losses that have no such terms."""
    rows = []
    for test in proofs("published"):
        with patch("exactsp.check", wraps=exactsp.check) as spy:
            test()  # which also pays for the imports
        name = test.__name__.removeprefix("test_").replace("_", "-")
        for call in spy.call_args_list if name not in WITHOUT_TERMS else ():
            ours, theirs = [], []
            for _ in range(repeats):
                start = time.perf_counter()
                theorem = exactsp.check(*call.args, **call.kwargs)
                ours.append(time.perf_counter() - start)
                theirs.append(peer(theorem))
            rows.append(Row(name, median(ours), median(theirs)))
    slowest = max(rows, key=lambda row: row.ours)
    task = f"`exactsp.check`, the slowest of {len(rows)} published instances (`{slowest.name}`)"
    report(task, Timing(slowest.ours), "2 s", PEER, Timing(slowest.theirs))
    ours, theirs = median(row.ours for row in rows), median(row.theirs for row in rows)
    report("`exactsp.check`, their median", Timing(ours), "2 s", PEER, Timing(theirs))


def softmax_margin(repeats: int) -> None:
    rng = random.Random(0)
    counts = {y: rng.randint(1, 1000) for y in exactsp.space("multi-root", 4).structures}
    problem = {"space": "multi-root", "target": "hamming", "counts": counts}
    commands = [
        [EXACTSP, "check", "trees.json", "--loss", "own.py:softmax_margin", "--out", "out"],
        [EXACTSP, "verify", "out/trees.cert.json"],
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trees.json").write_text(json.dumps(problem))
        Path(folder, "own.py").write_text(SOFTMAX_MARGIN)
        prove, verify = in_turn(commands, folder, repeats)
        theorem = exactsp.verify(Path(folder, "out", "trees.cert.json"))
    theirs = Timing(median(peer(theorem) for _ in range(repeats)))
    both = Timing(prove.seconds + verify.seconds, max(prove.megabytes, verify.megabytes))
    setting = f"softmax-margin, hamming, all {len(counts)} trees"
    task = f"`check --out` and `verify`, {setting} ({theorem.verdict})"
    report(task, both, "10 s", f"{PEER}, imports aside", theirs)
    report("`verify` alone, on those trees", verify, "none", "`check --out`", prove)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each task")
    repeats = parser.parse_args().repeats
    header()
    instances(repeats)
    softmax_margin(repeats)


if __name__ == "__main__":
    main()
