"""Losses that are not convex, on one distribution, beside SciPy's global optimiser."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from common import EXACTSP, Timing, header, in_turn, report
from scipy.optimize import differential_evolution

import exactsp

LOSSES = """from exactsp import log
def focal(w, y):
    golds = [w.softmax(slot)[y[slot]] for slot in w.slots]
    return sum(-((1 - q) ** 2) * log(q) for q in golds)
def dice(w, y):
    on = {slot: w.softmax(slot)[1] for slot in w.slots}
    true = [slot for slot in w.slots if y[slot]]
    return 1 - (2 * sum(on[slot] for slot in true) + 1) / (sum(on.values()) + len(true) + 1)
"""
FIGURE_1 = {"B I": 6, "B B": 4, "B O": 3, "O B": 4, "O O": 3}
PIXELS = {"1 0 0": 4, "0 1 1": 3, "1 1 0": 2, "0 0 1": 1}
Slots = list[dict[str, float]]  # the probability of each value of each slot


def focal(q: Slots, y: list[str]) -> float:
    golds = np.array([row[value] for row, value in zip(q, y, strict=True)])
    return -((1 - golds) ** 2 * np.log(golds)).sum()


def dice(q: Slots, y: list[str]) -> float:
    on, true = np.array([row["1"] for row in q]), np.array(y) == "1"
    return 1 - (2 * on[true].sum() + 1) / (on.sum() + true.sum() + 1)


def float_prediction(loss: Callable[[Slots, list[str]], float], counts: dict[str, int]) -> str:
    """At one minimiser, over logits between −10 and 10."""
    values = [sorted(set(column)) for column in zip(*map(str.split, counts), strict=True)]
    starts = np.cumsum([len(row) for row in values])

    def softmaxes(logits: np.ndarray) -> Slots:
        rows = zip(values, np.split(np.exp(logits), starts[:-1]), strict=True)
        return [dict(zip(names, row / row.sum(), strict=True)) for names, row in rows]

    def risk(logits: np.ndarray) -> float:
        q = softmaxes(logits)
        return sum(n * loss(q, y.split()) for y, n in counts.items())

    best = differential_evolution(risk, [(-10, 10)] * starts[-1], seed=0).x
    return " ".join(max(row, key=row.get) for row in softmaxes(best))


def measure(task: str, problem: dict, loss: Callable, goal: str, repeats: int) -> None:
    command = [EXACTSP, "check", "p.json", "--loss", f"losses.py:{loss.__name__}"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "p.json").write_text(json.dumps(problem))
        Path(folder, "losses.py").write_text(LOSSES)
        (ours,) = in_turn([command], folder, repeats)
        in_turn([[*command, "--out", "out"]], folder, 1)
        theorem = exactsp.verify(Path(folder, "out", "p.cert.json"))
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        predicted = float_prediction(loss, problem["counts"])
        seconds.append(time.perf_counter() - start)
        if [predicted] != theorem.predicted:
            raise SystemExit(f"SciPy predicts {predicted}, but {theorem.predicted} was proved")
    peer = "SciPy's `differential_evolution`, imports aside"
    report(f"`check`, {task} ({theorem.verdict})", ours, goal, peer, Timing(median(seconds)))


def classes(*counts: int) -> dict:
    return {"space": "multiclass", "counts": {str(i): n for i, n in enumerate(counts, 1)}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each command")
    repeats = parser.parse_args().repeats
    header()
    measure("focal, (5, 3, 2)", classes(5, 3, 2), focal, "2 s", repeats)
    measure("focal, (34, 33, 33)", classes(34, 33, 33), focal, "2 s", repeats)
    measure("focal, (14, 13, …, 5)", classes(*range(14, 4, -1)), focal, "10 s", repeats)
    tags = {"space": "bio", "counts": FIGURE_1}
    measure("token-wise focal, Figure 1", tags, focal, "10 s", repeats)
    pixels = {"space": "multilabel", "target": "f1", "counts": PIXELS}
    measure("soft Dice, three pixels, F1", pixels, dice, "10 s", repeats)


if __name__ == "__main__":
    main()
