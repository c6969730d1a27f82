"""Certificates and problems as files."""

import json
import textwrap
import unicodedata

from exactsp.families import family
from exactsp.families.classes import ORIGINALS
from exactsp.kernel.base import Json, require
from exactsp.kernel.claim import Claim
from exactsp.kernel.losses import CarriedLoss
from exactsp.kernel.spaces import Space
from exactsp.notation import write, write_setting
from exactsp.render.names import visible


def certificate_text(value: object, depth: int = 0) -> str:
    """JSON with one entry a line near the top, and dense below."""
    end = "" if depth else "\n"
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    flat = isinstance(value, list) and not any(isinstance(x, list | dict) for x in inner)
    if depth > 2 or not inner or flat:
        return json.dumps(value) + end
    keys = (
        [f"{json.dumps(key)}: " for key in value] if isinstance(value, dict) else [""] * len(inner)
    )
    indent = "\n" + "  " * depth
    lines = [
        f"{indent}  {key}{certificate_text(x, depth + 1)}"
        for key, x in zip(keys, inner, strict=True)
    ]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return opening + ",".join(lines) + indent + closing + end


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(x)}" for key, x in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    text = json.dumps(value, ensure_ascii=False)
    # The reader normalises the text of a file, so what it would change is escaped.
    normal = unicodedata.is_normalized("NFC", text)
    return "".join(
        c if c.isprintable() and (normal or c.isascii()) else f"\\U{ord(c):08x}" for c in text
    )


def _loss_lines(source: Json) -> list[str]:
    """A user's loss as the claim has it, with a line for each term and for each structure."""
    lines = [
        "",
        "# Your loss, as in the certificate. --loss FILE.py:NAME takes its place.",
        "[loss]",
    ]
    tables = []
    for key, value in source.items():
        if isinstance(value, dict):
            tables += ["", f"[loss.{key}]", *(f"{_toml(y)} = {_toml(x)}" for y, x in value.items())]
        elif isinstance(value, list):
            lines += [f"{key} = [", *(f"  {_toml(x)}," for x in value), "]"]
        else:
            lines.append(f"{key} = {_toml(value)}")
    return lines + tables


def _fits_toml(value: object) -> bool:
    return all(map(_fits_toml, value)) if type(value) is tuple else type(value) in (str, int, bool)


def _slot_values(space: Space) -> dict[object, list[object]] | None:
    """Each slot with its values, if they are known and a file can hold them."""
    if space not in ORIGINALS:
        return None
    own = family(space)
    table: dict[object, list[object]] = {
        name: list(own.value_keys(space, slot)) for slot, name in enumerate(own.slot_keys(space))
    }
    fits = all(type(name) is str and _fits_toml(tuple(row)) for name, row in table.items())
    return table if fits else None


def problem_text(claim: Claim, remark: str = "", which: int = 0, space: Space | None = None) -> str:
    """One distribution of a claim as a problem file, to edit and `check`.

    `space` is the claim's as the user gave it, whose values need not be strings.
    """
    setting = claim.setting
    what = "many sizes" if setting.sizes else "parameters"
    cure = "and a problem file holds one instance; export to .json"
    require(not setting.quantifiers, f"this theorem ranges over {what}, {cure}")
    require(claim.distributions, "this theorem is about every distribution, so it has no problem")
    keys = write_setting(setting)
    cost = keys.pop("cost", {})
    keys.pop("given", None)  # the verdict on one distribution does not depend on it
    require(
        not any(x.startswith("-") for row in cost.values() for x in row.values()),
        "a problem file holds no negative cost; add a constant to the costs, or export to .json",
    )
    values = _slot_values(space or setting.space)
    if values:
        keys["slots"] = values
    loss_lines = []
    if isinstance(setting.loss, CarriedLoss):
        loss_lines = _loss_lines(keys.pop("loss"))
        if "outputs" in keys:
            remark += " Here a loss from --loss gets each output as a string."
        if "slots" in keys and not values:
            remark += " Here a loss from --loss gets each slot and value as a string."
    if claim.kind == "twins":
        remark += f" Twin {which + 1} of 2. Check both with one loss, as in --loss separable."
    lines = [f"# {line}" for line in textwrap.wrap(visible(remark.strip()), 96)]
    lines += [f"{key} = {_toml(value)}" for key, value in keys.items()]
    p = claim.distributions[which]
    lines += ["", "[counts]"]
    for y, count in p.counts.items():
        number = count if count < 2**53 else write(count)
        lines.append(f"{_toml(setting.space.spell(y))} = {_toml(number)}")
    for truth, row in cost.items():
        lines += [
            "",
            f"[cost.{_toml(truth)}]",
            *(f"{_toml(y)} = {_toml(x)}" for y, x in row.items()),
        ]
    return "\n".join(lines + loss_lines) + "\n"
