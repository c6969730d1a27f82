"""Users' names, as every format shows them: no two look alike, and none reads as our words.

A name that could be misread stands in quotes, in which a backslash starts an escape. A name that
is cut ends in a mark, such as #3, that tells it from the others.
"""

import json
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from hashlib import sha256
from itertools import accumulate, chain, takewhile

from exactsp import families
from exactsp.kernel.base.limits import MAX_DESCENT
from exactsp.kernel.claim import Setting
from exactsp.kernel.forms import unknowns
from exactsp.kernel.losses import LOSSES, ConvexLoss, FormulaLoss
from exactsp.kernel.spaces import Space
from exactsp.kernel.targets import TARGETS, Table
from exactsp.notation import parts_of

SPELLED = 120  # characters of a name in a list
WHOLE = 10**18  # a limit that cuts nothing
TAIL = 19  # characters from the end of a cut name, if there is room for three times as many
LEFT_TO_RIGHT = "\u200e"  # it keeps Hebrew or Arabic from drawing the numbers after it leftwards
SIGNS = {  # of a proof, as they are spelled where the encoding lacks them
    "Δ": "Delta",
    "α": "alpha",
    "β": "beta",
    "σ": "sigma",
    "κ": "kappa",
    "λ": "lambda",
    "μ": "mu",
    "ξ": "xi",
    "ζ": "zeta",
    "ρ": "rho",
    "τ": "tau",
    "ℓ": "l",
    "∇": "grad ",
    "⟨": "<",
    "⟩": ">",
    "·": "*",
}
# Alone after "predicts", or on a line of a table, these would read as an answer.
OUR_WORDS = {
    *("nothing", "anything", "everything", "something", "none", "neither", "both", "all"),
    *("consistent", "inconsistent", "tie", "undecided", "fixed"),
}
# Joiners and variation selectors: they shape the letter before them, in scripts that need it.
_SHAPING = "\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef"
_BLANK = "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\U0001d159"  # yet printable to Python
_IS_SHAPING, _IS_BLANK = re.compile(f"[{_SHAPING}]"), re.compile(f"[{_BLANK}{_SHAPING}]")
_OVERSTRUCK = re.compile(r"([\u0300-\u036f])\1+|[ij]\u0307+")  # a mark on top of its like
_PUNCTUATION = re.compile(r"""[][(){}"\\,;=#]|''|\.\.|[.:]$|^$""")
_SIMPLE = re.compile(r"[\w:>^-]+( [\w:>^-]+)*", re.ASCII)  # most names, which need no escape
_SYMBOL = re.compile(r"[^\W_]|\d+(:\S+)?|[BIOES^][->]\S+")  # a word that no sentence is made of


def _escape(c: str) -> str:
    return f"\\x{ord(c):02x}" if c.isascii() and c.isprintable() else ascii(c)[1:-1]


def _is_hidden(c: str, before: str) -> bool:
    if _IS_SHAPING.match(c):
        return before.isascii()
    return not c.isprintable() or _IS_BLANK.match(c) is not None


def visible(text: str) -> str:
    """Text that hides nothing, and cannot move a cursor, recolour or reorder its neighbours."""
    if text.isprintable() and not _IS_BLANK.search(text):
        return text
    shown = []
    for before, c in zip(" " + text, text, strict=False):
        ours = c == LEFT_TO_RIGHT and not before.isascii()
        shown.append(_escape(c) if _is_hidden(c, before) and not ours else c)
    return "".join(shown)


def spell_signs(text: str, encoding: str) -> str:
    """The signs of a proof are spelled out where the encoding lacks them."""
    for sign, spelled in SIGNS.items():
        if sign in text and not sign.encode(encoding, "ignore"):
            text = text.replace(sign, spelled)
    return text


@cache
def _prototypes() -> dict[int, str]:
    """Unicode's table of confusable characters: each goes to one member of its class."""
    from confusable_homoglyphs.confusables import confusables_data

    table = {}
    for key, others in confusables_data.items():
        c, prototype = (x.strip(LEFT_TO_RIGHT) for x in (key, others[0]["c"]))
        # The data lists each pair both ways round, so only a prototype has several others.
        just_two = len(confusables_data.get(others[0]["c"], ())) == 1
        is_prototype = len(others) > 1 or (just_two and len(prototype) == 1 and c < prototype)
        if len(c) == 1 and not is_prototype:
            table[ord(c)] = prototype
    return table


def _skeleton(text: str) -> str:
    """What it looks like, after Unicode's Technical Standard 39."""
    letters = unicodedata.normalize("NFD", _IS_SHAPING.sub("", text)).translate(_prototypes())
    letters = unicodedata.normalize("NFKD", letters).translate(_prototypes())
    return _OVERSTRUCK.sub(lambda found: found[0][0], letters)


def _looks(text: str) -> str:
    return text if text.isascii() else _skeleton(text)


def _is_ordinary(name: str) -> bool:
    """Whether it is plainly one name without quotes, as `B-PER O` is and `is consistent` is not."""
    words = name.split(" ")
    if len(words) > 1 and not all(map(_SYMBOL.fullmatch, words)):
        return False
    return name.lower() not in OUR_WORDS and not _PUNCTUATION.search(_looks(name))


def key_of(name: str) -> list[str | int] | None:
    """The arguments of `w.free` that give an unknown this name, if there are any."""
    if not name.startswith("[") or name.count("[") + name.count("{") > 100:  # JSON recurses
        return None
    try:
        key: list[str | int] = json.loads(name)
    except ValueError:
        return None
    flat = all(type(x) in (str, int) for x in key)
    return key if flat and json.dumps(key, ensure_ascii=False) == name else None


def _shared(words: Iterable[str]) -> int:
    """The length of their common beginning."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*words, strict=False))))


class Names:
    """Those of one space, or with `setting` those of one claim."""

    def __init__(self, space: Space, setting: Setting | None = None) -> None:
        self.space, self.setting = space, setting

    def _listed(self) -> Iterator[str]:
        space, setting = self.space, self.setting
        if not (setting and setting.sizes) and not families.larger_than(space, MAX_DESCENT):
            yield from map(space.spell, space.structures)
        yield from chain(space.names, space.labels, families.family(space).slot_names(space))
        if setting is None:
            return
        loss, target = setting.loss, setting.target
        yield from target.outputs.labels
        yield loss.name
        if isinstance(target, Table) and target.label:
            yield target.label
        yield from setting.quantifiers.parameters if setting.quantifiers else ()
        for name, key in self._unknowns.items():
            yield name
            yield from (x for x in key or () if isinstance(x, str))

    @cached_property
    def _unknowns(self) -> dict[str, list[str | int] | None]:
        """Those of a user's loss, each with its key if it has one."""
        loss = self.setting.loss if self.setting else None
        names: list[str] = []
        if isinstance(loss, FormulaLoss):
            found = loss.formulation
            formulas = (*loss.seen.values(), *found.scores.values(), *found.partial)
            names += sorted(frozenset[str]().union(*(x.unknowns for x in formulas)))
            forms = [option for term in found.constraints for option in term.options]
        elif isinstance(loss, ConvexLoss):
            terms, constraints, _, scores, _ = loss.whole
            forms = [option for term in (*terms, *constraints) for option in term.options]
            forms += [*(rest for _, rest in loss.seen.values()), *scores.values()]
        else:
            return {}
        names += [name for form in forms for name in unknowns(form)]
        return {name: key_of(name) for name in dict.fromkeys(names)}

    @cached_property
    def has_parts(self) -> bool:
        """Whether the loss or its link reads the score of any part."""
        parts = map(self.space.part_name, parts_of(self.space)) if self._unknowns else None
        return parts is None or any(name in self._unknowns for name in parts)

    @cached_property
    def keys_differ(self) -> bool:
        """Whether the keys can be told apart without quotes, as "1" and 1 cannot."""
        keys = [tuple(map(str, key)) for key in self._unknowns.values() if key is not None]
        return len(set(keys)) == len(keys)

    def __contains__(self, name: object) -> bool:
        return name in self._numbers

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """In a small space, a structure has its place."""
        return {name: i for i, name in enumerate(dict.fromkeys(self._listed()), 1)}

    @cached_property
    def _confusable(self) -> dict[str, range]:
        """Each word that looks like another, with the stretch in which they differ."""
        ours = chain(OUR_WORDS, LOSSES, TARGETS)
        words = {word for name in chain(self._numbers, ours) for word in name.split(" ")}
        alike = defaultdict(set)
        for word in words:
            alike[_skeleton(word)].add(word)
            alike[_skeleton(word.translate(str.maketrans(SIGNS)))].add(word)
        stretches: dict[str, range] = {}
        for group in alike.values():
            if len(group) > 1:
                start = _shared(group)
                end = _shared(word[start:][::-1] for word in group)
                for word in group:
                    whole = word in stretches  # it looks like others in two ways
                    stretches[word] = range(len(word)) if whole else range(start, len(word) - end)
        return stretches

    def _characters(self, name: str) -> list[str]:
        """Each as itself, or as its escape."""
        unsure: list[bool] = []
        for word in name.split(" "):
            stretch = () if word.isascii() else self._confusable.get(word, ())
            unsure += [i in stretch and not c.isascii() for i, c in enumerate(word)] + [False]
        shown: list[str] = []
        for i, c in enumerate(name):
            before = shown[-1] if shown else " "
            stray_space = c == " " and (before == " " or i == len(name) - 1)
            stray_mark = unicodedata.category(c).startswith("M") and (
                before == " " or len(before) > 1
            )
            # Nothing may pass for the closing quote, or for LaTeX's way to write a character.
            quote = c == '"' or "''" in _looks(before[-1]) + _looks(c)
            bracket = name.startswith("[U+", i)
            hidden = unsure[i] or _is_hidden(c, before) or stray_space or stray_mark
            shown.append(_escape(c) if hidden or quote or bracket else c.replace("\\", "\\\\"))
        return shown

    def show(
        self,
        name: str,
        limit: int = SPELLED,
        *,
        quote: bool = False,
        width: Callable[[str], int] = len,
        own_font: bool = False,
    ) -> str:
        """In about `limit` columns, of which a character takes its `width`.

        In their `own_font`, simple words need no quotes to stand out from ours.
        """
        ends_only = len(name) > limit + TAIL + 1  # a name may be megabytes long
        kept = name[: limit + 1] + name[-TAIL:] if ends_only else name
        shown = list(kept) if _SIMPLE.fullmatch(kept) else self._characters(kept)
        escaped = any(len(c) > 1 for c in shown)
        distinct = (own_font and _SIMPLE.fullmatch(name)) or _is_ordinary(name)
        sign = '"' if quote or escaped or not distinct else ""
        ends = list(accumulate(map(width, shown[: limit + 1])))
        if not ends or ends[-1] <= limit:
            return _enclosed(shown, sign)
        mark = self._mark(name)
        if limit < 3 * TAIL:
            return f"{_enclosed(shown[: bisect_right(ends, limit - 6)], sign)}..#{mark}"
        start = _enclosed(shown[: bisect_right(ends, limit - TAIL - 5)], sign)
        return f"{start} ... {_enclosed(shown[-TAIL:], sign)} #{mark}"

    def _mark(self, name: str) -> str:
        """The structures of a large space are too many to number."""
        return str(self._numbers.get(name) or sha256(ascii(name).encode()).hexdigest()[:8])

    def is_cut(self, name: str, limit: int) -> bool:
        return len(name) > limit or self.show(name, limit) != self.show(name, WHOLE)


def _enclosed(characters: Sequence[str], sign: str) -> str:
    text = "".join(characters)
    if not text.isascii() and any(unicodedata.bidirectional(c) in ("R", "AL", "AN") for c in text):
        end = max(i for i, c in enumerate(text, 1) if not c.isascii())
        text = text[:end] + LEFT_TO_RIGHT + text[end:]
    return sign + text + sign


@lru_cache(maxsize=8)
def names_in(setting: Setting) -> Names:
    return Names(setting.space, setting)
