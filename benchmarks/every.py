"""Proofs for every distribution: those of proofs/published/, and larger ones, beside z3."""

import argparse
import os
import platform
import tempfile
import time
from statistics import median
from typing import NamedTuple

from common import PYTHON, Timing, capped, in_turn, rounded
from every_peer import PROBLEMS, ask_z3

import exactsp

CROSS_ENTROPY = """
def cross_entropy(w, y):
    return exactsp.logsumexp(map(w.score, w.structures)) - w.score(y)
"""
THREE, TEN = "exactsp.space('multiclass', 3)", "exactsp.space('multiclass', 10)"


class Question(NamedTuple):
    """A call as a user would write it, in the names of one script of proofs/published/."""

    name: str
    script: str | None  # None for the cross-entropy above
    function: str
    arguments: str
    verdict: str = "consistent"
    goal: int = 3  # seconds

    @property
    def setup(self) -> str:
        if self.script is None:
            return f"import exactsp\n{CROSS_ENTROPY}"
        return f"import exactsp\nfrom exactsp.proofs.published.{self.script} import *"

    @property
    def call(self) -> str:
        return f"exactsp.{self.function}({self.arguments}).expect({self.verdict!r})"


QUESTIONS = [
    Question("binary hinge", "bartlett_2006", "bound", "SIGNS, hinge"),
    Question("binary exponential", "bartlett_2006", "decide", "SIGNS, exponential"),
    Question("binary squared", "bartlett_2006", "bound", "SIGNS, squared"),
    Question("binary squared hinge", "bartlett_2006", "bound", "SIGNS, squared_hinge"),
    Question("binary logistic", "bartlett_2006", "bound", "SIGNS, logistic"),
    Question("Crammer-Singer", "liu_2007", "decide", "CLASSES, 'hinge'", "tie"),
    Question(
        "Crammer-Singer, given a majority",
        "liu_2007",
        "decide",
        "CLASSES, 'hinge', given='majority'",
    ),
    Question("Weston-Watkins", "liu_2007", "decide", "CLASSES, 'weston-watkins'", "tie"),
    Question("pairwise exponential", "zhang_2004", "decide", "CLASSES, pairwise('exponential')"),
    Question(
        "pairwise squared hinge", "zhang_2004", "decide", "CLASSES, pairwise('squared_hinge')"
    ),
    Question("sum-zero hinge", "liu_2007", "bound", "CLASSES, lee_lin_wahba"),
    Question("sum-zero exponential", "zhang_2004", "decide", "CLASSES, constrained('exponential')"),
    Question(
        "sum-zero squared hinge", "zhang_2004", "decide", "CLASSES, constrained('squared_hinge')"
    ),
    Question("adversarial", "fathony_2016", "bound", "CLASSES, adversarial"),
    Question("abstain", "finocchiaro_2024", "bound", "CLASSES, encoded, target=abstain"),
    Question(
        "absolute deviation",
        "pedregosa_2017",
        "bound",
        "CLASSES, absolute_deviation, target=absolute_error",
    ),
    Question(
        "top-2 polyhedral", "finocchiaro_2022_top_k", "bound", "CLASSES, polyhedral, target=top_2"
    ),
    Question("ordinal hinge", "nowak_2022", "bound", "CLASSES, 'hinge', target=absolute_error"),
    Question("quadratic surrogate", "osokin_2017", "bound", "CLASSES, quadratic"),
    Question(
        "univariate ranking", "dembczynski_2012", "decide", "LABELS, univariate, target=misordered"
    ),
    Question(
        "structured logistic", "mao_2023", "decide", "CLASSES, structured_logistic, target=target"
    ),
    Question(
        "learning to defer", "mozannar_2020", "decide", "CASES, deferral, target=system_error"
    ),
    Question("top-2 cross-entropy", "yang_2020", "decide", "CLASSES, cross_entropy, target=top_2"),
    Question(
        "logit adjustment", "menon_2021", "decide", "CLASSES, logit_adjusted, target=balanced_error"
    ),
    Question("cross-entropy, 3 classes", None, "decide", f"{THREE}, cross_entropy", goal=1),
    Question("cross-entropy, 10 classes", None, "decide", f"{TEN}, cross_entropy", goal=30),
    Question("sum-zero hinge, 10 classes", "liu_2007", "decide", f"{TEN}, lee_lin_wahba", goal=30),
    Question(
        "pairwise exponential, 10 classes",
        "zhang_2004",
        "decide",
        f"{TEN}, pairwise('exponential')",
        goal=30,
    ),
]
FALSE_CASE = Question(
    "false case",
    "liu_2007",
    "decide",
    "CLASSES, lee_lin_wahba, target=exactsp.target(lambda y, z: abs(int(y[1]) - int(z[1])))",
    "inconsistent",
)


def seconds(timing: Timing) -> str:
    figure = f"{rounded(timing.seconds)} s"
    return f"over {figure}" if timing.capped else figure


def ratio(ours: Timing, theirs: Timing) -> str:
    if ours.seconds < theirs.seconds:
        bound, words = "over", f"{rounded(theirs.seconds / ours.seconds)}× as fast"
    else:
        bound, words = "under", f"{rounded(ours.seconds / theirs.seconds)}× as long"
    return f"{bound} {words}" if theirs.capped else words


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def in_new_process(question: Question, repeats: int) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        return in_turn([[PYTHON, "-c", f"{question.setup}\n{question.call}"]], folder, repeats)[0]


def in_this_process(question: Question, repeats: int) -> tuple[Timing, exactsp.Theorem]:
    names = {}
    exec(question.setup, names)
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        theorem = eval(question.call, names)
        runs.append(time.perf_counter() - start)
    return Timing(median(runs)), theorem


def proved(theorem: exactsp.Theorem) -> str:
    if theorem.verdict != "consistent" or theorem.constant is None:
        return theorem.verdict
    size = {1: "regret", 2: "regret²"}[theorem.power]
    return f"≥ {size}" if theorem.constant == 1 else f"≥ {theorem.constant} · {size}"


def against_goals(repeats: int) -> None:
    heading("loss", "call", "proved", "new process", "goal", "in process")
    for question in QUESTIONS:
        cold = in_new_process(question, repeats)
        warm, theorem = in_this_process(question, repeats)
        goal = f"{question.goal} s" + (", missed" if cold.seconds > question.goal else "")
        call = f"`{question.function}`"
        row(question.name, call, proved(theorem), seconds(cold), goal, seconds(warm))


def against_z3(repeats: int, cap: float) -> None:
    heading("loss", "verdict", "`decide`", "z3, nonlinear", "ratio", "z3, linear", "ratio")
    for question in [*QUESTIONS, FALSE_CASE]:
        if question.name not in PROBLEMS:
            continue
        ours, _ = in_this_process(question._replace(function="decide"), repeats)
        cells = [question.name, question.verdict, seconds(ours)]
        for linear in (False, True):
            theirs, answer = capped(ask_z3, cap, question.name, linear)
            if not theirs.capped and answer != question.verdict:
                raise SystemExit(f"{question.name} is {question.verdict}, but z3 says: {answer}")
            cells += [seconds(theirs), ratio(ours, theirs)]
        row(*cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each of our calls")
    parser.add_argument("--cap", type=float, default=20, help="seconds for z3, on each encoding")
    arguments = parser.parse_args()
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} CPUs")
    in_this_process(QUESTIONS[0], 1)  # which pays for the imports
    against_goals(arguments.repeats)
    against_z3(arguments.repeats, arguments.cap)


if __name__ == "__main__":
    main()
