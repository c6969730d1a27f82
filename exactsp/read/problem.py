"""Problem files: TOML, or JSON with the same keys."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from exactsp.families import family
from exactsp.jsontext import no_repeats
from exactsp.kernel.base import InputError, Meter, fields, quote, require
from exactsp.kernel.claim import read_loss, scored_by
from exactsp.kernel.decoders import DECODERS, Decoder
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import LOSSES, Loss
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.kernel.spaces import SPACES, Space
from exactsp.kernel.targets import TARGETS, CostTable, Target
from exactsp.model.entries import OpenTable
from exactsp.model.names import name_of
from exactsp.model.numbers import Bare
from exactsp.model.rounding import as_written
from exactsp.read.structures import (
    make_costs,
    make_distribution,
    make_slotted,
    make_space,
    named_in,
)
from exactsp.read.text import decode, naming, read_bytes

MAX_BYTES = 8 * 2**20
KEYS = (
    *("space", "size", "labels", "structures", "slots", "loss", "target", "decoder"),
    *("distribution", "counts", "cost", "outputs", "target-name"),
)


class ProblemFile(NamedTuple):
    space: Space
    p: Callable[[], Distribution] | None = None  # it reads the weights anew in each trial
    loss: str = "separable"
    target: str = "zero-one"
    decoder: str = "map"
    costs: "partial[CostTable | OpenTable] | None" = None  # read anew, like `p`
    own_loss: fields.Json | None = None  # in place of `loss`; empty if the file does not hold it


def read_problem(path: Path, flags: Mapping[str, object] | None = None) -> ProblemFile:
    """`flags` gives keys that take the place of the file's."""
    with naming(path):
        text = unicodedata.normalize("NFC", decode(read_bytes(path, MAX_BYTES)))
        return parse_problem(text, path.suffix.lower() == ".json", flags)


def parse_problem(
    text: str, named_json: bool = False, flags: Mapping[str, object] | None = None
) -> ProblemFile:
    require(text.strip(), "the file is empty")
    value = fields.table(_parse(text, named_json), "a problem")
    problem = _problem(value, flags or {})
    # Version 0.1 left a user's loss out of the file, and said so in a comment.
    left_out = re.match(r"(#.*\n)*?#.*\bwith[\s#]+--loss[\s#]+FILE\.py:", text)
    if left_out and "loss" not in map(str.lower, value):
        return problem._replace(own_loss={})
    return problem


def carried_loss(source: fields.Json, target: Target, decoder: Decoder) -> Loss:
    """The table [loss], which is the loss of a claim. It may score the outputs of the target."""
    try:
        return read_loss("instance", target, scored_by(decoder, target), source, Meter())
    except InputError as error:
        raise InputError(
            f"[loss] does not fit this problem: {error}; pass --loss FILE.py:NAME"
        ) from None


def _parse(text: str, named_json: bool) -> object:
    # Text pasted from a web page brings no-break spaces, which neither syntax allows.
    text = re.sub("[\u00a0\u2007\u202f\u3000]", " ", text)
    is_json = text.lstrip().startswith("{") or (named_json and "=" not in text)
    try:
        # Decimals stay text, so that they are read as written.
        if is_json:
            return json.loads(
                text, parse_float=Bare, parse_constant=str, object_pairs_hook=no_repeats
            )
        require(not re.search(r"(\.[^\s.=,]*){200}", text), "a key is nested too deeply")
        return tomllib.loads(text, parse_float=lambda number: Bare(number.replace("_", "")))
    except RecursionError:
        raise InputError("it is nested too deeply") from None
    except (tomllib.TOMLDecodeError, json.JSONDecodeError) as error:
        # The message may quote a key, so only its two ends are the parser's own words.
        where = re.search(r"line (\d+),? column \d+(?: \(char \d+)?\)$", str(error))
        number = int(where[1]) if where else text.rstrip("\n").count("\n") + 1
        line = text.split("\n")[number - 1].strip()
        if re.match("Cannot (overwrite|declare)", str(error)):
            raise InputError(f"line {number}, {quote(line)}: given twice; keep one entry") from None
        cure = "" if is_json else '; put structures and fractions in plain quotes: "B I" = "3/10"'
        if line.startswith("```"):
            cure = "; remove the Markdown fences"
        elif is_json and re.search(r",\s*[}\]]|^\s*(//|#)", text, re.MULTILINE):
            cure = "; JSON allows no comments, and no comma before a closing bracket"
        kind = "JSON" if is_json else "TOML"
        raise InputError(f"line {number}, {quote(line)}: not valid {kind}: {error}{cure}") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("a number has too many digits") from None


def _problem(top: fields.Json, flags: Mapping[str, object]) -> ProblemFile:
    given: fields.Json = {}
    require("claim" not in top, "this is a certificate, not a problem; use exactsp verify")
    for written, entry in top.items():
        key = name_of(written, "key", KEYS)
        require(key not in given, f"the key {key!r} is given twice; keep one")
        if entry is not None:
            given[key] = entry
    given = {**given, **flags}
    both = "distribution" in given and "counts" in given
    require(not both, "it has both [distribution] and [counts]; keep one")
    table = given.get("distribution", given.get("counts"))
    heading = "[counts]" if "counts" in given else "[distribution]"
    if table is not None:
        require(isinstance(table, dict), f'{heading} must be a table, with lines like "B I" = 0.3')
        require(table, f"{heading} is empty; list the structures with their weights")
    seen = list(table or ())
    named = str(given.get("space")).strip().lower()
    free_names = named in SPACES and family(named).free_names
    for key, weight in (table or {}).items():
        # A class may be called "size", but then its weight is a number.
        numeric = not isinstance(weight, list) and re.search("[0-9]", str(weight))
        if key.lower() in KEYS and not (free_names and numeric):
            raise InputError(f"the key {key!r} stands inside {heading}; move it to the top")
        if isinstance(weight, dict):
            raise InputError(
                f"{quote(key)} in {heading} holds a table, not a number; "
                "if the structure has a dot in it, put it in quotes"
            )
    require("space" in given, 'the key "space" is missing; add a line such as space = "bio"')
    for key in ("outputs", "target-name"):
        require(key not in given or "cost" in given, f"the key {key!r} needs a table [cost]")
    space, costs = _space(given, seen), None
    if "cost" in given:
        keys = given["cost"], given.get("outputs"), given.get("target-name")
        costs = partial(make_costs, space, *keys)
        with as_written():
            costs()  # a fault in a table is one of the file
    usual = CostTable.name if "outputs" in given else "zero-one"
    own_loss = given.pop("loss") if isinstance(given.get("loss"), dict) else None
    p = None
    if table is not None:
        p = partial(make_distribution, space, table, counts="counts" in given)
        p()
    return ProblemFile(
        space,
        p,
        name_of(given.get("loss", "separable"), "loss", (*LOSSES, AnyMarginal.name)),
        name_of(given.get("target", usual), "target", TARGETS),
        name_of(given.get("decoder", "map"), "decoder", DECODERS),
        costs,
        own_loss,
    )


def _space(given: fields.Json, seen: list[object]) -> Space:
    keys = given["space"], given.get("size"), given.get("labels"), given.get("structures")
    if "slots" in given:
        for name in given["slots"] if isinstance(given["slots"], dict) else ():
            # In TOML, a line below [slots] belongs to it.
            misplaced = name.lower() in ("structures", "outputs")
            require(not misplaced, f"the key {name!r} stands inside [slots]; move it to the top")
        return make_slotted(*keys, given["slots"])
    cost = given.get("cost")
    if "outputs" in given and isinstance(cost, dict):
        return make_space(*keys, [*seen, *cost])  # the columns are no structures
    return make_space(*keys, seen + named_in(cost))
