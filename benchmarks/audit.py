"""`exactsp audit` on a folder of CoNLL-U files, on ten times as much, and on a long sentence.

--released adds `--loss nll` beside another installation, and --tags adds `--compare`.
Memory is read from /proc, so this needs Linux.
"""

import argparse
import compileall
import gzip
import json
import os
import random
import re
import subprocess
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from common import EXACTSP, PYTHON, Timing, header, report

PEER = str(Path(__file__).resolve().with_name("audit_peer.py"))
SPACES = [
    "bio",
    "bioes",
    "multi-root",
    "single-root",
    "projective-multi-root",
    "projective-single-root",
]
UNDECIDED = 3  # the exit status
WORDS, ANNOTATIONS = 500, 25


def resident(pid: int) -> int:
    """Bytes held by a process and its descendants; a page that they share counts for each."""
    total = 0
    with suppress(OSError, TypeError):  # it has just ended
        total += 1024 * int(
            re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
        )
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(resident(int(child)) for child in children.read_text().split())
    return total


def environment(command: list[str]) -> dict[str, str]:
    """Another version's program must not find this one on PYTHONPATH."""
    if command[0] in (EXACTSP, PYTHON):
        return dict(os.environ)
    return {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


def run(command: list[str], watch: bool = False) -> tuple[Timing, dict[str, int]]:
    """Wall time, with `watch` the peak memory of all processes together, and the JSON printed."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        start, peak = time.perf_counter(), 0
        child = subprocess.Popen(command, stdout=out, stderr=errors, env=environment(command))
        while watch and child.poll() is None:
            peak = max(peak, resident(child.pid))
            time.sleep(0.01)
        child.wait()
        seconds = time.perf_counter() - start
        out.seek(0)
        errors.seek(0)
        if child.returncode not in (0, UNDECIDED):
            message = errors.read().decode(errors="replace")
            raise SystemExit(f"{' '.join(command)} exited with {child.returncode}:\n{message}")
        return Timing(seconds, peak / 1e6), json.load(out)


def in_turn(commands: list[list[str]], repeats: int) -> list[tuple[Timing, dict[str, int]]]:
    """Median times. Memory has a run of its own, as watching it takes a core from the workers."""
    watched = [run(command, watch=True) for command in commands]
    rounds = [[run(command)[0].seconds for command in commands] for _ in range(repeats)]
    return [
        (Timing(median(seconds), timing.megabytes), printed)
        for (timing, printed), *seconds in zip(watched, *rounds, strict=True)
    ]


def audit(path: Path, space: str = "single-root", *flags: str) -> list[str]:
    return [EXACTSP, "audit", str(path), "--space", space, "--json", *flags]


def multiply(corpus: Path, folder: Path, times: int) -> None:
    """Each copy marks the first word of its sentences, so that no two copies are pooled."""
    for path in corpus.glob("*.conllu*"):
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "rb") as source, opener(folder / path.name, "wb") as copies:
            data = b"\n" + source.read() + b"\n\n"
            for i in range(times):
                copies.write(data.replace(b"\n1\t", b"\n1\t%d~" % i))


def projective(rng: random.Random, first: int, last: int, head: int) -> list[int]:
    if first > last:
        return []
    top = rng.randint(first, last)
    return [*projective(rng, first, top - 1, top), head, *projective(rng, top + 1, last, top)]


def long_sentence(space: str) -> str:
    """Annotators agree on a sentence's outline, and each redoes a third of its ten-word phrases."""
    rng = random.Random(0)

    def phrase(start: int) -> list[str] | list[int]:
        if space.endswith("-root"):  # under its first word, which hangs from the phrase before
            return [max(start - 10, 0), *projective(rng, start + 1, start + 9, start)]
        pairs = ["O O", "O O", "B-PER I-PER", "B-LOC I-LOC", "B-ORG O", "O B-PER", "B-LOC B-ORG"]
        return " ".join(rng.choices(pairs, k=5)).split()

    usual = {start: phrase(start) for start in range(1, WORDS, 10)}
    line = "{0}\tw{0}\t_\t_\t_\t_\t{1}\tdep\t_\t_\n" if space.endswith("-root") else "w{0}\t{1}\n"
    text = ""
    for _ in range(ANNOTATIONS):
        values = [x for i in usual for x in (phrase(i) if rng.random() < 1 / 3 else usual[i])]
        text += "".join(line.format(*pair) for pair in enumerate(values, 1)) + "\n"
    return text


def against_floats(corpus: Path, repeats: int) -> str:
    commands = [audit(corpus), audit(corpus, "single-root", "--jobs", "1")]
    commands.append([PYTHON, PEER, str(corpus)])
    (ours, exact), (one, _), (theirs, rough) = in_turn(commands, repeats)
    peer = "`conllu` and networkx", theirs
    report(f"{exact['annotations']:,} annotations", ours, "8× as fast, 300 MB", *peer)
    report("the same with `--jobs 1`", one, "", *peer)
    return (
        f"Of {exact['disputed']:,} disputed sentences, {exact['inconsistent']:,} fail "
        f"and {exact['tie']:,} tie. The peer, which cannot tell a tie, finds {rough['wrong']:,} "
        f"wrong of {rough['disputed']:,}."
    )


def against_release(corpus: Path, released: Path, repeats: int) -> str:
    command = audit(corpus, "single-root", "--loss", "nll")
    (ours, new), (theirs, old) = in_turn([command, [str(released), *command[1:]]], repeats)
    goal = "2× as fast, no more undecided"
    task = f"`--loss nll`: {new['undecided']:,} undecided"
    report(task, ours, goal, f"the release: {old['undecided']:,} undecided", theirs)
    counts = ", ".join(f"{key} {new[key]:,} ({old[key]:,})" for key in ("tie", "inconsistent"))
    return f"The NLL's verdicts, with the release's in brackets: {counts}."


def compare(tags: Path, repeats: int) -> str:
    commands = [audit(tags, "bio", "--compare"), audit(tags, "bio")]
    (ours, found), (plain, _) = in_turn(commands, repeats)
    task = f"`--compare` on {found['annotations']:,} tagged annotations"
    report(task, ours, "15 s", "without `--compare`", plain)
    return f"The comparison leaves out {found['compared']['left_out']:,} sentences."


def larger(corpus: Path, folder: Path, times: int, repeats: int) -> None:
    multiply(corpus, folder, times)
    (once, exact), (large, more) = in_turn([audit(corpus), audit(folder)], repeats)
    if more["sentences"] != times * exact["sentences"]:
        raise SystemExit("the copies of the corpus were pooled")
    report(f"{times} times the data", large, f"{1.2 * times:g}× as long", "the data once", once)


def long_sentences(path: Path, repeats: int) -> None:
    for space in SPACES:
        path.write_text(long_sentence(space))
        commands = [audit(path, space), [EXACTSP, "list", "--json"]]
        (long, totals), (start, _) = in_turn(commands, repeats)
        if totals["ill_formed"] or totals["undecided"] or totals["disputed"] != 1:
            raise SystemExit(f"the long sentence is not one decided dispute of {space}")
        task = f"{WORDS} words, {ANNOTATIONS} annotations, `{space}`"
        report(task, long, "2 s", "`exactsp list`", start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of .conllu or .conllu.gz files")
    parser.add_argument("--tags", type=Path, help="a folder of files with BIO tags")
    parser.add_argument("--released", type=Path, help="the `exactsp` program of another version")
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each command")
    parser.add_argument("--floats-only", action="store_true", help="stop after the first two rows")
    parser.add_argument("--times", type=int, default=10, help="copies in the larger corpus")
    arguments = parser.parse_args()
    corpus, repeats = arguments.corpus, arguments.repeats
    if not any(corpus.glob("*.conllu*")):
        parser.error(f"{corpus} holds no CoNLL-U files")
    if arguments.tags and not arguments.tags.exists():
        parser.error(f"{arguments.tags} does not exist")
    if arguments.released and not arguments.released.is_file():
        parser.error(f"{arguments.released} is not a program, such as .venv/bin/exactsp")
    # pip compiled the peers when it installed them; a checkout may have no bytecode.
    compileall.compile_dir(Path(find_spec("exactsp").origin).parent, quiet=1)
    header()
    remarks = [against_floats(corpus, repeats)]
    if arguments.floats_only:
        print("", *remarks, sep="\n")
        return
    if arguments.released:
        remarks.append(against_release(corpus, arguments.released, repeats))
    if arguments.tags:
        remarks.append(compare(arguments.tags, repeats))
    with tempfile.TemporaryDirectory() as scratch:
        larger(corpus, Path(scratch), arguments.times, repeats)
        long_sentences(Path(scratch, "long"), repeats)
    print("", *remarks, sep="\n")


if __name__ == "__main__":
    main()
