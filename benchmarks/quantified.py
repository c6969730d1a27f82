"""Proof scripts about every size, cost or value, beside SciPy's optimiser on one case of each."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from common import PYTHON, Timing, header, in_turn, report
from exchange import FUNCTION, LOSSES, time_scipy

SCRIPTS = Path(__file__).parents[1] / "proofs" / "published"
PAIRWISE = "sum(exp(u[j] - u[t]) for j in others)"
# A loss of each script at one value of its parameters, in the names of exchange.py, and a size.
CASES = {
    "charoenphakdee_2021": (LOSSES["focal"], 3),
    "zhang_2018": (LOSSES["generalised cross-entropy"], 3),
    "ghosh_2017": ("0.6 * (1 - q[t]) + sum(0.2 * (1 - q[j]) for j in others)", 3),
    "natarajan_2018": ("-log(q[t])", 2),  # which is the corrected loss's mean over the noise
    "wang_2023": (LOSSES["pairwise sigmoid"], 3),
    "wang_2024": (f"({PAIRWISE} - log(q[t])) / 2", 3),
    "zhang_2004": (PAIRWISE, 3),
    "liu_2007": ("sum(max(0, 1 + u[j] - u.mean()) for j in others)", 3),
    "mao_2023": ("-sum((1 - abs(j - t) / 2) * log(q[j]) for j in every)", 3),
    "cao_2022": ("1.75 * log(1 + exp(u).sum()) - u[t]", 3),  # to reject has the score 0
    "ni_2019": ("-log(q[t])", 3),
    "szegedy_2016": ("-0.9 * log(q[t]) - 0.1 * log(q).mean()", 3),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each script and its peer")
    repeats = parser.parse_args().repeats
    header()
    with tempfile.TemporaryDirectory() as folder:
        for name, (loss, classes) in CASES.items():
            # A script whose claim is not proved exits with an error, which stops the benchmark.
            (ours,) = in_turn([[PYTHON, str(SCRIPTS / f"{name}.py")]], folder, repeats)
            runs = [time_scipy(FUNCTION.format(loss), classes) for _ in range(repeats)]
            theirs = Timing(median(run.seconds for run in runs))
            ours = Timing(ours.seconds)  # a child's peak memory would be this process's
            report(f"`{name}.py`", ours, "3 s", f"SciPy, {classes} classes", theirs)


if __name__ == "__main__":
    main()
