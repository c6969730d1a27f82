"""Problem files: TOML, or JSON with the same keys."""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..kernel import fields
from ..kernel.claim import DECODERS, LOSSES, TARGETS, Costs
from ..kernel.distribution import Distribution
from ..kernel.errors import InputError, quote, require
from ..kernel.spaces import Space
from .structures import make_costs, make_distribution, make_space, name_of, named_in
from .text import read_text

MAX_BYTES = 8 * 2**20
KEYS = (
    *("space", "size", "labels", "structures", "loss", "target", "decoder"),
    *("distribution", "counts", "cost"),
)


class Problem(NamedTuple):
    space: Space
    p: Distribution | None
    loss: str
    target: str
    decoder: str
    costs: Costs | None


def read_problem(path: Path, defaults: Mapping[str, object] | None = None) -> Problem:
    """`defaults` gives keys that the file may leave out."""
    try:
        return _problem(_parse(read_text(path, MAX_BYTES)), defaults or {})
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def _parse(text: str) -> object:
    is_json = text.lstrip().startswith("{")
    try:
        # Decimals stay text, so that they are read as written.
        if is_json:
            return json.loads(
                text, parse_float=str, parse_constant=str, object_pairs_hook=fields.no_repeats
            )
        require(not re.search(r"(\.[^\s.=,]*){200}", text), "a key is nested too deeply")
        return tomllib.loads(text, parse_float=lambda number: number.replace("_", ""))
    except RecursionError:
        raise InputError("it is nested too deeply") from None
    except (tomllib.TOMLDecodeError, json.JSONDecodeError) as error:
        where = re.search(r"line (\d+)", str(error))
        number = int(where[1]) if where else text.rstrip("\n").count("\n") + 1
        line = text.split("\n")[number - 1].strip()
        if re.search("overwrite|twice", str(error)):
            raise InputError(f"line {number}, {quote(line)}: given twice; keep one entry") from None
        cure = "" if is_json else '; put structures and fractions in plain quotes: "B I" = "3/10"'
        kind = "JSON" if is_json else "TOML"
        raise InputError(f"line {number}, {quote(line)}: not valid {kind}: {error}{cure}") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("a number has too many digits") from None


def _problem(value: object, defaults: Mapping[str, object]) -> Problem:
    given: fields.Json = {}
    for written, entry in fields.table(value, "a problem").items():
        require(written != "claim", "this is a certificate, not a problem; use exactsp verify")
        key = name_of(written, "key", KEYS)
        require(key not in given, f"the key {key!r} is given twice; keep one")
        if entry is not None:
            given[key] = entry
    given = {**defaults, **given}
    both = "distribution" in given and "counts" in given
    require(not both, "it has both [distribution] and [counts]; keep one")
    table = given.get("distribution", given.get("counts"))
    seen = list(table) if isinstance(table, dict) else []
    for key in seen:
        misplaced = key.lower() in KEYS and isinstance(table[key], str | list)  # type: ignore[index]
        if misplaced and not re.search("[0-9]", str(table[key])):  # type: ignore[index]
            raise InputError(f"the key {key!r} stands inside the table; move it to the top")
    require("space" in given, 'the key "space" is missing; add a line such as space = "bio"')
    space = make_space(
        given["space"],
        given.get("size"),
        given.get("labels"),
        given.get("structures"),
        seen + named_in(given.get("cost")),
    )
    return Problem(
        space,
        None if table is None else make_distribution(space, table, counts="counts" in given),
        name_of(given.get("loss", "separable"), "loss", LOSSES),
        name_of(given.get("target", "zero-one"), "target", TARGETS),
        name_of(given.get("decoder", "map"), "decoder", DECODERS),
        make_costs(space, given["cost"]) if "cost" in given else None,
    )
