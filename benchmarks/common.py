"""Timing for the benchmarks. Each figure is reported beside a peer from the same run."""

import multiprocessing
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from math import floor, log10
from pathlib import Path
from statistics import median
from typing import NamedTuple

PYTHON = sys.executable
EXACTSP = str(Path(PYTHON).with_name("exactsp"))
OWN_NLL = """from exactsp import logsumexp
def nll(w, y):
    return logsumexp(w.score(z) for z in w.structures) - w.score(y)
"""


def rounded(x: float) -> str:
    """Two significant digits, which is all that a shared machine gives."""
    near = float(f"{x:.2g}")
    return f"{near:,.{max(0, 1 - floor(log10(near)))}f}" if near else "0"


class Timing(NamedTuple):
    seconds: float
    megabytes: float | None = None
    capped: bool = False  # stopped early, so `seconds` is a lower bound

    def __str__(self) -> str:
        # A child starts with its parent's peak memory, so small figures mean nothing.
        memory = "" if (self.megabytes or 0) < 50 else f", {rounded(self.megabytes)} MB"
        return f"{'over ' * self.capped}{rounded(self.seconds)} s{memory}"


def process(command: list[str], cwd: str) -> Timing:
    """Wall time and peak memory of a process, which must succeed."""
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    errors = child.stderr.read().decode(errors="replace")
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"{' '.join(command)} exited with {child.returncode}:\n{errors}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Timing(seconds, usage.ru_maxrss * unit / 1e6)


def in_turn(commands: list[list[str]], cwd: str, repeats: int) -> list[Timing]:
    """Median times. The commands take turns, so that a change in load falls on all alike."""
    rounds = [[process(command, cwd) for command in commands] for _ in range(repeats)]
    return [
        Timing(median(run.seconds for run in runs), max(run.megabytes for run in runs))
        for runs in zip(*rounds, strict=True)
    ]


def capped(peer: Callable[..., None], cap: float, *arguments: object) -> tuple[Timing, str]:
    """Run `peer(pipe, *arguments)` in a process of its own, so that the cap is firm.

    It sends one message when it is ready, and then its seconds with its answer.
    """
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("spawn").Process(target=peer, args=(theirs, *arguments))
    child.start()
    theirs.close()
    try:
        ours.recv()
        if not ours.poll(cap):
            return Timing(cap, capped=True), "no answer"
        seconds, answer = ours.recv()
        return Timing(seconds), answer
    finally:
        child.kill()
        child.join()


def header() -> None:
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} CPUs\n")
    print("| task | measured | goal | peer | peer measured | ratio |\n|---|---|---|---|---|---|")


def report(task: str, ours: Timing, goal: str, peer: str, theirs: Timing) -> None:
    ratio = ours.seconds / theirs.seconds
    words = f"{rounded(ratio)}× as long" if ratio >= 1 else f"{rounded(1 / ratio)}× as fast"
    bound = ("under " if ratio >= 1 else "over ") * theirs.capped
    print(f"| {task} | {ours} | {goal} | {peer} | {theirs} | {bound}{words} |", flush=True)
