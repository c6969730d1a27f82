"""A theorem as one Coq file: its statement over the reals, the library, and evidence as data."""

import re
import shutil
import subprocess
import tempfile
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from ..kernel.claim import Claim
from ..kernel.errors import InputError
from ..kernel.spaces import Part, Space, Structure, Trees
from . import words
from .templating import render

SPACES = ("multiclass", "bio", "multi-root", "single-root", "explicit")
MAX_STRUCTURES = 125
# What the standard library's real numbers rest on.
AXIOMS = {"sig_forall_dec", "sig_not_dec", "functional_extensionality_dep", "classic"}


class Bounds(NamedTuple):
    """For the separable loss: integers on either side of `scale` times each softmax."""

    scale: int = 1
    ceilings: Mapping[Part, int] = {}
    floors: Sequence[int] = ()  # of the champion's parts


class Evidence(NamedTuple):
    """The record `evidence` of Library.v."""

    weights: Mapping[Part, tuple[int, int]]  # (a, k) for a · 2^k
    dual: Mapping[Structure, int]  # unnormalised
    eta: Fraction
    delta: Fraction
    champion: Structure
    bounds: Bounds = Bounds()


def refusal(claim: Claim) -> str | None:
    """What in the claim has no counterpart in the library, if anything."""
    setting = claim.setting
    loss = setting.loss if isinstance(setting.loss, str) else "a user-defined loss"
    for what, name, covered in (
        ("kind of claim", claim.kind, ("instance",)),
        ("loss", loss, ("separable", "nll")),
        ("target", setting.target, ("zero-one",)),
        ("decoder", setting.decoder, ("map",)),
        ("space", setting.space.name, SPACES),
        ("verdict", claim.verdict, ("consistent", "inconsistent")),
    ):
        if name not in covered:
            return f"the {what} is {name}, and Coq export covers only {', '.join(covered)}"
    if setting.space.count() > MAX_STRUCTURES:
        return f"the space has more than {MAX_STRUCTURES} structures, the limit of Coq export"
    return None


def comment(text: str) -> str:
    """Text that cannot open or close a comment or a string. Other signs appear as code points."""
    return re.sub(r"[^A-Za-z0-9 ,.:;=_+/()'-]", lambda m: f"<U+{ord(m[0]):04X}>", text)


def _integer(x: int) -> str:
    """Coq reads long decimals slowly."""
    return str(x) if x < 10**60 else hex(x)


def _rational(top: int, bottom: int) -> str:
    return f"{_integer(top)} # {_integer(bottom)}"


def _numbers(space: Space, y: Structure) -> str:
    if space.name == "explicit":
        y = tuple(space.values(slot).index(value) for slot, value in enumerate(y))
    return f"[{'; '.join(map(str, y))}]"


def _rows(rows: Iterable[tuple[str, str]]) -> str:
    """The items of a list with their comments: one a line, or packed if they are many."""
    items = list(rows)
    cells = [
        code + ";" * (i < len(items)) + (f" (* {comment(note)} *)" if note else "")
        for i, (code, note) in enumerate(items, 1)
    ]
    lines: list[str] = []
    for cell in cells:
        if lines and len(cells) > 12 and len(lines[-1]) + len(cell) < 99:
            lines[-1] += f" {cell}"
        else:
            lines.append(f"  {cell}")
    return "\n".join(lines)


def _table(space: Space, counts: Mapping[Structure, int], named: bool) -> str:
    total = sum(counts.values())
    rows = []
    for y, count in counts.items():
        # Lowest terms read best, but one denominator for all spares Coq the gcds of long numbers.
        ratio = Fraction(count, total).as_integer_ratio() if total < 10**6 else (count, total)
        rows.append((f"({_numbers(space, y)}, {_rational(*ratio)})", space.spell(y) * named))
    return _rows(rows)


def _by_part(space: Space, cells: Mapping[Part, str]) -> str:
    """A list for each slot, with a filler for each value that the slot does not take."""
    rows = []
    for slot in range(space.slots if cells else 0):
        values = space.values(slot) if space.name == "explicit" else range(len(space.names))
        rows.append((f"[{'; '.join(cells.get((slot, v), '1 # 1') for v in values)}]", ""))
    return _rows(rows)


def library() -> str:
    return files("exactsp.render.templates").joinpath("Library.v").read_text("ascii")


def source(claim: Claim, evidence: Evidence, remark: str = "") -> str:
    space, p = claim.setting.space, claim.distributions[0]
    labelled = bool(space.labels) or not isinstance(space, Trees)
    names = space.labels if isinstance(space, Trees) else space.names
    weights = {
        part: f"{_integer(a)} * 2 ^ {k} # 1" if k else _rational(a, 1)
        for part, (a, k) in evidence.weights.items()
    }
    scale, ceilings, floors = evidence.bounds
    legend = ", ".join(f"{i} = {comment(words.shorten(x, 40))}" for i, x in enumerate(names[:12]))
    text = f"{words.statement(claim)} {remark}".replace("`", "")
    return render(
        "theorem.v",
        summary="\n   ".join(textwrap.wrap(comment(text), 92)),
        space=space,
        loss=claim.setting.loss,
        verdict=claim.verdict,
        legend=legend + ", ..." * (len(names) > 12),
        widths=[len(space.values(slot)) for slot in range(space.slots)],
        listed=_rows((_numbers(space, y), space.spell(y)) for y in space.structures),
        table=_table(space, p.counts, labelled),
        mode=_numbers(space, p.modes[0]),
        mode_name=comment(space.spell(p.modes[0])),
        attained=not evidence.delta,
        library=library().replace("From Coq Require Import", "Import"),  # no Require in a module
        weights=_by_part(space, weights),
        dual=_table(space, evidence.dual, False),
        eta=_rational(*evidence.eta.as_integer_ratio()),
        delta=_rational(*evidence.delta.as_integer_ratio()),
        champion=_numbers(space, evidence.champion),
        scale=_rational(scale, 1),
        ceilings=_by_part(space, {part: _rational(x, 1) for part, x in ceilings.items()}),
        floors=_rows((_rational(x, 1), "") for x in floors),
    )


def require_coqc() -> None:
    if shutil.which("coqc") is None:
        raise InputError("coqc is not installed; install Coq, or leave out --coq")


def objection(text: str) -> str | None:
    """Run coqc. None if it accepts the file on the axioms of the real numbers alone."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "theorem.v").write_text(text, encoding="ascii")
        done = subprocess.run(
            ["coqc", "-q", "theorem.v"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    if done.returncode or "Axioms:" not in done.stdout:
        return "coqc refuses it: " + " ".join(done.stderr.split())[-200:]
    assumed = re.findall(r"^(?:\w+\.)*([\w']+)\s+:", done.stdout, re.MULTILINE)
    foreign = sorted(set(assumed) - AXIOMS)
    return f"it assumes {', '.join(foreign)}" if foreign else None
