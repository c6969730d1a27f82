"""`export --to coq` and `coqc` on spaces of up to 125 structures, beside `coqc` on the library."""

import argparse
import random
import tempfile
from pathlib import Path

from common import EXACTSP, Timing, header, in_turn, report

import exactsp
from exactsp.coq.library import self_contained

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
LIBRARY = self_contained("", "", "Require Import Structured.\nDefinition main := tt.\n")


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1, help="runs of each command")
    parser.add_argument("--extremes", action="store_true", help="also cases that miss the goal")
    options = parser.parse_args()
    commands = [
        [EXACTSP, "export", "case.json", "--to", "coq", "--out", "case.v"],
        ["coqc", "-q", "case.v"],
        ["coqc", "-q", "Library.v"],
    ]
    header()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Library.v").write_text(LIBRARY)
        for shape, loss, kind, digits in CASES + EXTREMES * options.extremes:
            theorem(shape, loss, kind, digits).export(Path(folder, "case.json"))
            export, check, alone = in_turn(commands, folder, options.repeats)
            both = Timing(export.seconds + check.seconds, max(export.megabytes, check.megabytes))
            task = f"`{loss}` on {shape}, {kind} counts of {digits} digits"
            report(task, both, "30 s", "the library alone", Timing(alone.seconds))


if __name__ == "__main__":
    main()
