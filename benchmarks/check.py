"""`exactsp check`: a small problem, an irrational optimum, and a large space."""

import argparse
import json
import random
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

from common import EXACTSP, PYTHON, Timing, capped, header, in_turn, report

import exactsp


def full_support(name: str, size: int) -> dict[str, int]:
    rng = random.Random(0)
    return {y: rng.randint(1, 1000) for y in exactsp.space(name, size).structures}


def figure_3() -> exactsp.Distribution:
    """The reconstruction of Figure 3 of Corro (2023)."""
    trees = exactsp.space("single-root", 3)
    return trees.counts(dict.fromkeys(trees.structures, 1) | {"0 1 1": 6, "0 1 2": 4, "3 0 2": 4})


def plain_solve(pipe: Connection) -> None:
    """The NLL's stationarity conditions as polynomials, with the gauge fixed."""
    import sympy as sp

    p = figure_3()
    u = {part: sp.Symbol(f"u[{part}]", positive=True) for part in p.space.parts()}
    trees = p.space.structures
    z = sum(sp.prod(u[part] for part in p.space.parts(y)) for y in trees)
    # One shift for each word, and one for all root arcs together, leave the risk unchanged.
    gauge = {u[part]: 1 for part in ("1=0", "2=0", "3=0", "1=2")}
    equations = [
        sp.expand((x * z.diff(x) - sp.Rational(p.marginals[part]) * z).subs(gauge))
        for part, x in u.items()
        if x not in gauge
    ]
    pipe.send("ready")
    start = time.perf_counter()
    sp.solve(equations, [x for x in u.values() if x not in gauge], dict=True)
    pipe.send((time.perf_counter() - start, "solved"))


def time_first_check() -> Timing:
    """The first call in this process, so the prover's imports are included."""
    p = figure_3()
    start = time.perf_counter()
    exactsp.check(p, "nll").expect("consistent")
    return Timing(time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cap", type=float, default=60, help="seconds allowed to sympy.solve")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each command")
    options = parser.parse_args()
    header()
    with tempfile.TemporaryDirectory() as folder:
        for file, name, size in (("small", "bio", 2), ("large", "multi-root", 6)):
            problem = {"space": name, "counts": full_support(name, size)}
            Path(folder, f"{file}.json").write_text(json.dumps(problem))
        commands = [
            [EXACTSP, "check", "small.json"],
            [PYTHON, "-c", "pass"],
            [EXACTSP, "check", "large.json", "--loss", "nll", "--out", "out"],
            [EXACTSP, "verify", "out/large.cert.json"],
            [PYTHON, "-c", "import sympy"],
        ]
        small, bare, prove, verify, sympy = in_turn(commands, folder, options.repeats)
    report("`check`, separable, two BIO words", small, "0.3 s", "bare interpreter", bare)
    both = Timing(prove.seconds + verify.seconds, max(prove.megabytes, verify.megabytes))
    task = "`check --out` and `verify`, NLL, 16,807 trees"
    report(task, both, "10 s, 1 GB", "`import sympy`", sympy)
    report("`verify` alone, on those trees", verify, "none", "`check --out`", prove)
    first, (plain, _) = time_first_check(), capped(plain_solve, options.cap)
    report("NLL on three-word trees", first, "100× as fast", "plain `sympy.solve`", plain)


if __name__ == "__main__":
    main()
