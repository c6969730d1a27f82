"""The piecewise-linear questions of every.py, stated for z3 without any of exactsp's code.

The loss of a class y is a sum of maxima of affine options. Scores minimise the risk exactly when
each maximum can share its weight among its largest options, so that their slopes cancel.
"""

import time
from collections.abc import Callable
from functools import partial
from itertools import combinations
from multiprocessing.connection import Connection
from typing import NamedTuple

import z3

Term = z3.ArithRef
Maxima = list[list[Term]]
CODES = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
ZERO, ONE = z3.RealVal(0), z3.RealVal(1)


class Output(NamedTuple):
    score: Term
    costs: list  # one for each gold class


class Problem(NamedTuple):
    unknowns: list[Term]
    losses: list[Maxima]  # one for each gold class
    outputs: list[Output]
    sum_zero: bool = False
    majority: bool = False


def zero_one(y: int, z: int) -> int:
    return int(y != z)


def distance(y: int, z: int) -> int:
    return abs(y - z)


def argmax(u: list[Term], cost: Callable[[int, int], int] = zero_one) -> list[Output]:
    classes = range(len(u))
    return [Output(u[z], [cost(y, z) for y in classes]) for z in classes]


def binary_hinge() -> Problem:
    a = z3.Real("a")
    return Problem([a], [[[ZERO, 1 - a]], [[ZERO, 1 + a]]], argmax([a, -a]))


def hinge(cost: Callable[[int, int], int] = zero_one, majority: bool = False) -> Problem:
    u = z3.RealVector("u", 3)
    losses = [[[cost(y, z) + u[z] - u[y] for z in range(3)]] for y in range(3)]
    return Problem(u, losses, argmax(u, cost), majority=majority)


def weston_watkins() -> Problem:
    u = z3.RealVector("u", 3)
    losses = [[[ZERO, 1 + u[z] - u[y]] for z in range(3) if z != y] for y in range(3)]
    return Problem(u, losses, argmax(u))


def sum_zero_hinge(k: int) -> Problem:
    u = z3.RealVector("u", k)
    losses = [[[ZERO, 1 + u[z]] for z in range(k) if z != y] for y in range(k)]
    return Problem(u, losses, argmax(u), sum_zero=True)


def subset_means(u: list[Term], top: int) -> list[Term]:
    """For each set of m > top classes, their mean score plus 1 - top/m."""
    subsets = [s for m in range(top + 1, len(u) + 1) for s in combinations(u, m)]
    return [(z3.Sum(s) + len(s) - top) / len(s) for s in subsets]


def top_k(k: int, top: int) -> Problem:
    """With top = 1, this is the adversarial zero-one loss."""
    u = z3.RealVector("u", k)
    options = u + subset_means(u, top)
    losses = [[[option - u[y] for option in options]] for y in range(k)]
    outputs = [
        Output(z3.Sum([u[z] for z in chosen]), [int(y not in chosen) for y in range(k)])
        for chosen in combinations(range(k), top)
    ]
    return Problem(u, losses, outputs)


def abstain() -> Problem:
    u, v = z3.Reals("u v")
    losses = [[[ZERO, 1 - a * u, 1 - b * v]] for a, b in CODES]
    answers = argmax([a * u + b * v for a, b in CODES])
    return Problem([u, v], losses, [*answers, Output(ONE, [z3.Q(1, 2)] * 4)])


def absolute_deviation() -> Problem:
    u = z3.Real("u")
    losses = [[[u - y, y - u]] for y in (1, 2, 3)]
    return Problem([u], losses, argmax([z * u - z3.Q(z * z, 2) for z in (1, 2, 3)], distance))


def false_case() -> Problem:
    """The loss finds the mode, but the distance asks for the median."""
    problem = sum_zero_hinge(3)
    return problem._replace(outputs=argmax(problem.unknowns, distance))


PROBLEMS = {
    "binary hinge": binary_hinge,
    "Crammer-Singer": hinge,
    "Crammer-Singer, given a majority": partial(hinge, majority=True),
    "Weston-Watkins": weston_watkins,
    "sum-zero hinge": partial(sum_zero_hinge, 3),
    "adversarial": partial(top_k, 3, 1),
    "abstain": abstain,
    "absolute deviation": absolute_deviation,
    "top-2 polyhedral": partial(top_k, 4, 2),
    "ordinal hinge": partial(hinge, distance),
    "sum-zero hinge, 10 classes": partial(sum_zero_hinge, 10),
    "false case": false_case,
}


def slope(option: Term, x: Term) -> Term:
    rise = z3.substitute(option, (x, x + 1)) - option
    return z3.simplify(rise, som=True)


def risk(problem: Problem, p: list[Term]) -> dict[tuple[Term, ...], Term]:
    """The weight of each maximum. One that several classes have is stated only once."""
    weights = {}
    for weight, maxima in zip(p, problem.losses, strict=True):
        for options in map(tuple, maxima):
            weights[options] = weights.get(options, 0) + weight
    return weights


def optimality(problem: Problem, p: list[Term], linear: bool) -> list[z3.BoolRef]:
    """Only the largest options have a share: as a disjunction if `linear`, or else as a product."""
    conditions, shared = [], []
    for options, weight in risk(problem, p).items():
        top = z3.FreshReal("top")
        shares = [z3.FreshReal("share") for _ in options]
        conditions.append(z3.Sum(shares) == weight)
        for share, option in zip(shares, options, strict=True):
            tight = z3.Or(share == 0, top == option) if linear else share * (top - option) == 0
            conditions += [share >= 0, top >= option, tight]
            shared.append((share, option))
    multiplier = ZERO
    if problem.sum_zero:
        multiplier = z3.Real("multiplier")
        conditions.append(z3.Sum(problem.unknowns) == 0)
    for x in problem.unknowns:
        gradient = z3.Sum([slope(option, x) * share for share, option in shared])
        conditions.append(gradient == multiplier)
    return conditions


def questions(problem: Problem, linear: bool) -> tuple[z3.Solver, z3.Solver]:
    """Is there a p and a minimiser that predicts a wrong output? And one that predicts no other?"""
    p = z3.RealVector("p", len(problem.losses))
    conditions = [z3.Sum(p) == 1, *(x >= 0 for x in p), *optimality(problem, p, linear)]
    if problem.majority:
        conditions.append(z3.Or([2 * x > 1 for x in p]))
    scores = [z.score for z in problem.outputs]
    costs = [z3.Sum([x * c for x, c in zip(p, z.costs, strict=True)]) for z in problem.outputs]
    predicted = [z3.And([score >= other for other in scores]) for score in scores]
    wrong = [z3.Or([cost > other for other in costs]) for cost in costs]
    logic = "QF_LRA" if linear else "QF_NRA"
    some_wrong, all_wrong = z3.SolverFor(logic), z3.SolverFor(logic)
    some_wrong.add(*conditions, z3.Or(list(map(z3.And, predicted, wrong))))
    all_wrong.add(*conditions, *map(z3.Implies, predicted, wrong))
    return some_wrong, all_wrong


def verdict(some_wrong: z3.Solver, all_wrong: z3.Solver) -> str:
    first = str(some_wrong.check())
    if first != "sat":
        return "consistent" if first == "unsat" else "no answer"
    return {"unsat": "tie", "sat": "inconsistent", "unknown": "no answer"}[str(all_wrong.check())]


def ask_z3(pipe: Connection, name: str, linear: bool) -> None:
    """Time the solver alone, after a first call that starts it up."""
    verdict(*questions(binary_hinge(), linear))
    solvers = questions(PROBLEMS[name](), linear)
    pipe.send("ready")
    start = time.perf_counter()
    answer = verdict(*solvers)
    pipe.send((time.perf_counter() - start, answer))
