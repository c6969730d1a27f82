"""`export --to coq` and `coqc` on the proved bounds and on large spaces, beside the library."""

import argparse
import random
import re
import tempfile
from pathlib import Path

from common import EXACTSP, Timing, header, in_turn, process, report

import exactsp
from exactsp.scripts import paper

# The space, the loss, and the counts: random with so many digits, or so long and nearly equal.
CASES = [
    ("multi-root 4", "separable", "random", 3),
    ("multi-root 4", "nll", "random", 3),
    ("multi-root 4", "nll", "random", 490),
    ("multi-root 4", "nll", "close", 50),
    ("multi-root 4", "nll", "close", 490),
    ("bio 5", "nll", "close", 490),
    ("multiclass 125", "nll", "close", 490),
    ("explicit 500 2", "separable", "random", 3),
    ("explicit 200 2", "nll", "random", 3),
    ("explicit 200 125", "nll", "random", 3),
    ("explicit 400 125", "separable", "random", 3),
    ("explicit 60 2", "nll", "close", 100),
]
# Past the goal: long products at high precision, and a very large table.
EXTREMES = [("explicit 24 2", "nll", "close", 490), ("explicit 1000 125", "separable", "random", 3)]


def theorem(shape: str, loss: str, kind: str, digits: int) -> exactsp.Theorem:
    """An `explicit` space has 125 random structures, with so many slots and values."""
    rng = random.Random(0)
    name, size, *values = shape.split()
    if values:
        rows = (rng.choices(range(int(values[0])), k=int(size)) for _ in range(125))
        space = exactsp.space(name, structures=[" ".join(map(str, row)) for row in rows])
    else:
        space = exactsp.space(name, int(size))
    if kind == "random":
        counts = [rng.randrange(1, 10**digits) for _ in space.structures]
    else:
        counts = [10**digits + x for x in rng.sample(range(1000), len(space.structures))]
    return exactsp.check(space.counts(dict(zip(space.structures, counts, strict=True))), loss)


def measure(task: str, goal: str, certificate: str, repeats: int) -> None:
    export = [EXACTSP, "export", "case.json", "--to", "coq", "--out", "case.v"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "case.json").write_text(certificate)
        process(export, folder)
        library, _ = Path(folder, "case.v").read_text().split("(** * The evidence, and")
        Path(folder, "alone.v").write_text(re.sub(r"(?s)Module Claim\..*End Claim\.", "", library))
        commands = [export, ["coqc", "-q", "case.v"], ["coqc", "-q", "alone.v"]]
        written, checked, alone = in_turn(commands, folder, repeats)
    both = Timing(written.seconds + checked.seconds, max(written.megabytes, checked.megabytes))
    report(task, both, goal, "its library alone", Timing(alone.seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1, help="runs of each command")
    parser.add_argument("--extremes", action="store_true", help="also cases that miss the goal")
    parser.add_argument("--only", choices=["proofs", "spaces"], help="one of the two groups")
    options = parser.parse_args()
    header()
    if options.only != "spaces":
        theorems = [pair for result in paper.results(True) for pair in result.theorems.items()]
        for name, proved in theorems:
            if name == "focal" or proved.claim.kind in ("bound", "refutation"):
                measure(f"`{name}`", "60 s", proved.text, options.repeats)
    if options.only != "proofs":
        for shape, loss, kind, digits in CASES + EXTREMES * options.extremes:
            task = f"`{loss}` on {shape}, {kind} counts of {digits} digits"
            measure(task, "30 s", theorem(shape, loss, kind, digits).kernel.text, options.repeats)


if __name__ == "__main__":
    main()
