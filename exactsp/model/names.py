"""Names as people write them, with a suggestion for one that is not known."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from exactsp.kernel.base import InputError, fields, quote, require


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    names = list(known)
    near = get_close_matches(name[:100], names, 1) if isinstance(name, str) else []
    cure = f"did you mean {quote(near[0])}?" if near else "choose from " + ", ".join(names)
    return InputError(f"unknown {what} {quote(name)}; {cure}")


def name_of(value: object, what: str, names: Collection[str]) -> str:
    """One of `names`, whatever its case, and with underscores or spaces for hyphens."""
    written = unicodedata.normalize("NFKC", fields.text(value, what))
    name = re.sub(r"[ _‐-―]", "-", plain(written).lower())
    require(
        not (what == "space" and name.startswith("dep")),
        "the space must name its root convention: single-root or multi-root",
    )
    if name not in names:
        raise unknown(what, name, names)
    return name
