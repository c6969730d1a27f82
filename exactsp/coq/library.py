"""The library, in `theories/`, and a file that holds its own copy of the parts that it needs."""

import re
from functools import cache
from importlib.resources import files

OURS = re.compile(r"^Require Import ([\w ]+)\.$", re.MULTILINE)
STANDARD = re.compile(r"^From Coq Require Import ([\w ]+)\.$", re.MULTILINE)


@cache
def theory(name: str) -> str:
    return files("exactsp.coq").joinpath("theories", f"{name}.v").read_text("ascii")


def needed(text: str) -> list[str]:
    """The theories that a text requires, each after those that it requires in turn."""
    names: list[str] = []
    for name in " ".join(OURS.findall(text)).split():
        names += [*needed(theory(name)), name]
    return list(dict.fromkeys(names))


def _imported(text: str) -> str:
    """A module may import, but not require."""
    return STANDARD.sub(r"Import \1.", OURS.sub(r"Import \1.", text))


def _modules(names: list[str]) -> str:
    return "".join(f"Module {name}.\n{_imported(theory(name))}End {name}.\n\n" for name in names)


def self_contained(heading: str, statement: str, proof: str) -> str:
    """One file: the statement comes first, after only the theories that it requires itself."""
    first = needed(statement)
    later = [name for name in needed(proof) if name not in first]
    texts = [statement, proof, *map(theory, first + later)]
    standard = sorted({x for text in texts for x in " ".join(STANDARD.findall(text)).split()})
    return (
        f"{heading}\nFrom Coq Require {' '.join(standard)}.\n\n"
        f"{_modules(first)}{_imported(statement)}\n"
        f"(** * The library *)\n\n{_modules(later)}"
        f"(** * The evidence, and the proof *)\n\n{_imported(proof)}\nPrint Assumptions main.\n"
    )
