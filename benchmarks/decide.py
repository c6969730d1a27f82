"""`exactsp decide` as a command, and as a call beside z3's nonlinear arithmetic."""

import argparse
import json
import subprocess
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median

from common import EXACTSP, OWN_NLL, PYTHON, Timing, capped, header, in_turn, report, rounded

import exactsp
from exactsp.kernel.spaces import SPACES

LOSSES = ("separable", "nll")
QUESTIONS = [("bio", 2), ("multi-root", 2), ("bio", 3), ("multi-root", 3), ("single-root", 3)]


def ask_z3(pipe: Connection, name: str, size: int, loss: str) -> None:
    """Is there a distribution whose optimum ranks some other structure above every mode?"""
    import z3

    space = exactsp.space(name, size)
    parts = {y: space.parts(y) for y in space.structures}
    p = {y: z3.Real(f"p[{y}]") for y in parts}
    holders = {part: [y for y in parts if part in parts[y]] for part in space.parts()}
    marginals = {part: z3.Sum([p[y] for y in ys]) for part, ys in holders.items() if ys}
    solver = z3.SolverFor("QF_NRA")
    # Full support keeps the optimum finite.
    solver.add(z3.Sum(list(p.values())) == 1, *(x > 0 for x in p.values()))
    u = marginals if loss == "separable" else {part: z3.Real(f"u[{part}]") for part in marginals}
    score = {y: z3.Product([u[part] for part in parts[y]]) for y in parts}
    if loss == "nll":  # Z = 1 fixes part of the gauge
        solver.add(z3.Sum(list(score.values())) == 1, *(x > 0 for x in u.values()))
        solver.add(*(z3.Sum([score[y] for y in holders[x]]) == marginals[x] for x in marginals))
    mode = {y: z3.And([p[y] >= x for x in p.values()]) for y in parts}
    beats = (z3.And([z3.Implies(mode[y], score[z] > score[y]) for y in parts]) for z in parts)
    solver.add(z3.Or(list(beats)))
    pipe.send("ready")
    start = time.perf_counter()
    answer = str(solver.check())
    pipe.send((time.perf_counter() - start, answer))


def time_decide(name: str, size: int, loss: str, repeats: int) -> Timing:
    """The first call in a new process. Unlike z3's time, it includes imports and the encoding."""
    script = (
        "import time; start = time.perf_counter(); import exactsp; "
        f"exactsp.decide(exactsp.space({name!r}, {size}), {loss!r}); "
        "print(time.perf_counter() - start)"
    )
    runs = (subprocess.check_output([PYTHON, "-c", script]) for _ in range(repeats))
    return Timing(median(map(float, runs)))


def decide(name: str, size: int, loss: str = "separable", *flags: str) -> list[str]:
    return [EXACTSP, "decide", "--space", name, "--size", str(size), "--loss", loss, *flags]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each command")
    parser.add_argument("--cap", type=float, default=60, help="seconds for z3, on each question")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:

        def timed(command: list[str]) -> Timing:
            return in_turn([command], folder, arguments.repeats)[0]

        header()
        bare = "bare interpreter", timed([PYTHON, "-c", "pass"])
        # An undecided question exits with 3, which stops the benchmark.
        grid = {
            (name, size, loss): timed(decide(name, size, loss))
            for name in SPACES
            if name != "explicit"
            for size in range(1, 5)
            for loss in LOSSES
        }
        name, size, loss = slowest = max(grid, key=lambda question: grid[question].seconds)
        typical = Timing(median(timing.seconds for timing in grid.values()))
        report(f"median of {len(grid)} questions, sizes 1 to 4", typical, "2 s", *bare)
        report(f"their slowest: `{loss}` on `{name}` {size}", grid[slowest], "2 s", *bare)
        for loss, goal in zip(LOSSES, ("2 s", ""), strict=True):
            ours = timed(decide("single-root", 200, loss))
            report(f"`{loss}` on `single-root` 200", ours, goal, *bare)
        smallest = timed(decide("single-root", 4, "separable", "--smallest", "--unique-mode"))
        report("`--smallest --unique-mode` on `single-root` 4", smallest, "5 s", *bare)
        Path(folder, "own.py").write_text(OWN_NLL)
        for name, size in ("bio", 5), ("multiclass", 100):
            own, built_in = (timed(decide(name, size, loss)) for loss in ("own.py:nll", "nll"))
            task = f"the NLL as a loss of your own, on `{name}` {size}"
            report(task, own, "10 s", "the built-in `nll`", built_in)
    for name, size in QUESTIONS:
        for loss in LOSSES:
            printed = subprocess.check_output(decide(name, size, loss, "--json"))
            verdict = json.loads(printed)["verdict"]
            theirs, answer = capped(ask_z3, arguments.cap, name, size, loss)
            if answer == ("unsat" if verdict == "inconsistent" else "sat"):
                raise SystemExit(f"{loss} on {name} {size} is {verdict}, but z3 says {answer}")
            task, goal = f"`{loss}` on `{name}` {size}: {verdict}", "100× as fast" * (size == 3)
            task += f" (the command takes {rounded(grid[name, size, loss].seconds)} s)"
            ours = time_decide(name, size, loss, arguments.repeats)
            report(task, ours, goal, f"z3: {answer}", theirs)


if __name__ == "__main__":
    main()
