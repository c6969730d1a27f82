"""`exactsp paper` and `exactsp verify` as whole processes, run outside the checkout."""

import argparse
import tempfile

from common import EXACTSP, PYTHON, header, in_turn, report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="runs of each command")
    repeats = parser.parse_args().repeats
    commands = [
        [EXACTSP, "paper", "--out", "out"],
        [PYTHON, "-c", "import sympy"],
        [EXACTSP, "verify", "out/theorem-2.cert.json"],
        [PYTHON, "-c", "pass"],
    ]
    with tempfile.TemporaryDirectory() as folder:
        paper, sympy, verify, bare = in_turn(commands, folder, repeats)
    header()
    report("`paper --out`", paper, "3 s", "`import sympy`", sympy)
    report("`verify`, Theorem 2", verify, "0.2 s", "bare interpreter", bare)


if __name__ == "__main__":
    main()
