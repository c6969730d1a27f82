"""The exact simplex agrees with an enumeration of vertices, whatever basis it starts from."""

import random
from fractions import Fraction
from itertools import combinations

import pytest

from exactsp import Undecided
from exactsp.prove.solvers import lp

TINY = Fraction(1, 10**50)


def solve_on(columns, rhs):
    """The one x with Σ x_j · column j = rhs; None if there is none, or more than one."""
    rows = [[Fraction(c.get(i, 0)) for c in columns] + [Fraction(b)] for i, b in enumerate(rhs)]
    for j in range(len(columns)):
        i = next((i for i in range(j, len(rows)) if rows[i][j]), None)
        if i is None:
            return None
        rows[i], rows[j] = rows[j], [x / rows[i][j] for x in rows[i]]
        rows[j] = [x / rows[j][j] for x in rows[j]]
        for k, row in enumerate(rows):
            if k != j:
                rows[k] = [x - row[j] * y for x, y in zip(row, rows[j], strict=True)]
    if any(row[-1] for row in rows[len(columns) :]):
        return None
    return [row[-1] for row in rows[: len(columns)]]


def best_vertex(columns, cost, rhs):
    values = []
    for size in range(len(rhs) + 1):
        for chosen in combinations(range(len(columns)), size):
            x = solve_on([columns[j] for j in chosen], rhs)
            if x is not None and min(x, default=0) >= 0:
                values.append(sum(cost[j] * v for j, v in zip(chosen, x, strict=True)))
    return max(values, default=None)


def draw(rng):
    """Row 0 bounds the variables. Small entries make ties; some are beyond any float."""
    entries = [-1, 0, 0, 1, 1, 2, *rng.choice([[], [], [1 + TINY, TINY], [10**400]])]
    rows, n = rng.randint(1, 3), rng.randint(1, 6)
    columns = [{0: 1} | {i: rng.choice(entries) for i in range(1, rows)} for _ in range(n)]
    rhs = [rng.choice([0, 1, 1, 2]), *(rng.choice(entries) for _ in range(1, rows))]
    if rng.random() < 0.3:  # a redundant row
        columns, rhs = [c | {rows: c[rows - 1]} for c in columns], [*rhs, rhs[-1]]
    return columns, [rng.choice(entries) for _ in range(n)], rhs


def require_feasible(solution, columns, cost, rhs):
    assert all(x > 0 for x in solution.x.values())
    for i, b in enumerate(rhs):
        assert sum(columns[j].get(i, 0) * x for j, x in solution.x.items()) == b
    assert sum(cost[j] * x for j, x in solution.x.items()) == solution.value


def require_optimal(solution, columns, cost, rhs):
    require_feasible(solution, columns, cost, rhs)
    assert sum(y * b for y, b in zip(solution.dual, rhs, strict=True)) == solution.value
    for column, c in zip(columns, cost, strict=True):
        assert sum(solution.dual[i] * x for i, x in column.items()) >= c


@pytest.mark.parametrize("start", ["proposed", "random"])
def test_the_optimum_is_the_best_vertex(start):
    rng, feasible = random.Random(start), []
    for _ in range(300):
        columns, cost, rhs = draw(rng)
        program = lp.Program(len(rhs), columns)
        if start == "random":  # often infeasible, or singular
            basis = rng.sample(range(len(columns) + len(rhs)), len(rhs))
            program._proposal = lambda *_, basis=basis: list(basis)
        best, solution = best_vertex(columns, cost, rhs), program.maximise(cost, rhs)
        feasible.append(best is not None)
        if best is None:
            assert solution is None
            continue
        assert solution.value == best
        require_optimal(solution, columns, cost, rhs)
    assert 50 < sum(feasible) < 250


def test_one_program_serves_many_costs_and_right_sides():
    rng = random.Random(0)
    columns = [{0: 1, 1: a, 2: b} for a in (-1, 0, 2) for b in (-1, 1)]
    program = lp.Program(3, columns)
    for _ in range(30):
        cost, rhs = [rng.randint(-2, 2) for _ in columns], [2, rng.randint(-3, 5), 1]
        solution = program.maximise(cost, rhs)
        assert (solution and solution.value) == best_vertex(columns, cost, rhs)


def beale():
    """From its slack basis, the rule of the largest gain cycles."""
    quarter, half = Fraction(1, 4), Fraction(1, 2)
    columns = [{0: 1}, {1: 1}, {2: 1}, {0: quarter, 1: half}, {0: -8, 1: -12}]
    columns += [{0: -1, 1: -half, 2: 1}, {0: 9, 1: 3}]
    program = lp.Program(3, columns)
    program._proposal = lambda *_: [0, 1, 2]
    return program.maximise([0, 0, 0, 3 * quarter, -20, half, -6], [0, 0, 1])


def test_it_does_not_cycle():
    assert beale().value == Fraction(5, 4)


def test_a_program_without_columns():
    assert lp.Program(1, []).maximise([], [0]) == (0, {}, [0])
    assert lp.Program(1, []).maximise([], [1]) is None
    assert lp.Program(0, []).maximise([], []) == (0, {}, [])


def test_an_unbounded_program_is_undecided():
    with pytest.raises(Undecided, match="unbounded"):
        lp.Program(1, [{0: 1}, {0: -1}]).maximise([1, 0], [1])


def test_the_limits_are_named(monkeypatch):
    with pytest.raises(Undecided, match="1,201 rows; the limit is 1,200"):
        lp.Program(lp.MAX_ROWS + 1, [{0: 1}])
    monkeypatch.setattr(lp, "MAX_PIVOTS", 2)
    with pytest.raises(Undecided, match="more than 2 exact pivots"):
        beale()
