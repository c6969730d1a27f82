"""Give every column, key and kind of comment of a table its role, and read its annotations.

What could change the result is read where its meaning is plain, and otherwise the user is asked.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from exactsp.kernel.base import InputError, quote, require
from exactsp.read.corpus import breaks, metadata, roles
from exactsp.read.corpus.annotations import Annotation, Options, Source, fault_of
from exactsp.read.corpus.roles import HEADS, TAGS, UNUSED, WORDS
from exactsp.read.corpus.table import RowBlock, Table
from exactsp.read.corpus.tags import NO_HEAD, NOT_GIVEN, tag_of, whole

ANNOTATION_NAMES = (*roles.TAG_NAMES, "head")
EVIDENCE = 20  # fewer cells do not show that a column is no annotation
_RANGE = re.compile(r"([0-9]{1,4})(-([0-9]{1,4})?)?")
_DECIMAL = re.compile(r"-?[0-9]*[.,][0-9]|[0-9]+%")
Located = tuple[Annotation, RowBlock, int]  # one without its structure, and where that stands


class Survey:
    """Of a table whose words are in the column `words`, for annotations of one `kind`."""

    def __init__(self, table: Table, words: int, kind: str, options: Options) -> None:
        if options.weights and options.weights.isdecimal():
            key = table.key(table.position(options.weights, "--weights"))
            options = replace(options, weights=key)
        self.table, self.words, self.kind, self.options = table, words, kind, options
        self.found: dict[int, str] = {}  # the roles, by column

    def read(self, holding: Sequence[int], source: Source) -> Iterator[Located]:
        """`holding` are the columns that could be annotations."""
        table, options = self.table, self.options
        holding = self._group_rows(holding)
        named, some_may_lack = self._named(holding)
        chosen = named or [x for x in holding if holding[1:] and self._matters(x)] or holding
        # Two columns may be gold and predicted, and more of tags may be layers.
        are_annotators = named or (self.kind == HEADS and len(chosen) > 2)
        self.found |= {self.words: WORDS} | dict.fromkeys(chosen, self.kind)
        source.roles |= {table.key(x): self.found.get(x, UNUSED) for x in range(table.width)}
        source.roles |= {options.weights: "weights"} if options.weights else {}
        self._note_constants(holding)
        names = {x: table.key(x) for x in sorted({*holding, *chosen})}
        for block in table.blocks:
            source.sentences += 1
            keys = metadata.in_comments(block.comments)
            kinds = chain(block.keys, *block.own.values()) if table.has_records else keys
            source.roles |= {key: UNUSED for key in kinds if key not in source.roles}
            blank, width = block.blank(self.words), block.width
            present = (x for x in names if x < width or not some_may_lack)
            places = {x: i for i, x in enumerate(present)}
            for x in chosen if are_annotators else self._agreed(block, chosen):
                if x in places and not (table.has_records and not any(block.column(x))):
                    own = keys | block.keys | block.own.get(names[x], {})
                    place = places[x], len(places)
                    yield metadata.described(blank, own, source.sentences, options, place), block, x

    def _group_rows(self, holding: Sequence[int]) -> list[int]:
        """Find the columns that group the rows, and return those of `holding` that are left.

        Other numbers look like tag ids or heads. They are told from those by a column that is
        surely an annotation, as a flag, its name or its spelling shows.
        """
        table, options = self.table, self.options
        named, is_open = self._named(holding)
        sure = named if named and not is_open else list(filter(self._is_sure, holding))
        unsure = sorted({*holding} - {*sure})
        if not table.has_records:
            rising = [x for x in unsure if len(table.blocks) == 1 and roles.only_rises(table, x)]
            unsure = [x for x in unsure if not (sure and x in rising)]
            taken = {self.words, *sure, *unsure}
            others = [x for x in table.without(options.ignored) if x not in taken]
            lookalikes = [x for x in holding if "O" not in table.values(x)]
            self.found = breaks.insert(table, self.words, others, lookalikes, options)
            if not sure and len(rising) == len(table.blocks) == 1 < len(unsure):
                raise breaks.in_doubt(table, rising[0], "list the annotations with --column")
        if sure and unsure:
            usual = self._share_outside(sure[-1])
            unsure = [x for x in unsure if not self._is_unlike(x, usual)]
        return sorted({*sure, *unsure} - set(self.found)) or list(holding)

    def _is_sure(self, position: int) -> bool:
        has_numbers = any(whole(cell).isdecimal() for cell in self.table.values(position))
        return self.table.key(position) in ANNOTATION_NAMES or not has_numbers

    def _is_unlike(self, position: int, outside: float) -> bool:
        """Whether the numbers speak of whole sentences, or have far fewer O than the tags have."""
        table = self.table
        if table.is_constant(position) and any(len(block.rows) > 2 for block in table.blocks):
            return table.values(position) != {"0"}  # an annotator may mark nothing
        is_long = sum(cell not in NOT_GIVEN for cell in table.column(position)) >= EVIDENCE
        return is_long and 2 * self._share_outside(position) < outside

    def _share_outside(self, position: int) -> float:
        cells = [cell for cell in self.table.column(position) if cell not in NOT_GIVEN]
        return sum(tag_of(cell, self.options.ids) == "O" for cell in cells) / max(len(cells), 1)

    def _note_constants(self, holding: Sequence[int]) -> None:
        """A column that is the same for all the words is a key of their sentence."""
        table, found = self.table, self.found
        taken = {*holding, *(x for x, role in found.items() if role in (WORDS, TAGS, HEADS))}
        free = [x for x in table.without(self.options.ignored) if x not in taken]
        constant = list(filter(table.is_constant, free))
        decimals = [x for x in constant if any(map(_DECIMAL.match, table.values(x)))]
        # Each column of annotations may have a probability.
        are_paired = len(decimals) == len(holding) > 1
        told = [x for x in constant if x in decimals or found.get(x) != breaks.SENTENCES]
        for block in table.blocks:
            values = {x: max(block.column(x)) for x in told}
            for x, owner in zip(decimals, holding, strict=True) if are_paired else ():
                block.own[table.key(owner)] = {table.key(decimals[0]): values.pop(x) or "0"}
            block.keys = {table.key(x): value for x, value in values.items()} | block.keys

    def _named(self, holding: Sequence[int]) -> tuple[list[int], bool]:
        """The columns of `--column`, and whether it has an open range. `2-` stands for them all."""
        positions, is_open = [], False
        for item in self.options.columns.split(",") if self.options.columns else ():
            match = _RANGE.fullmatch(item.replace(" ", ""))
            if match is None or item in self.table.names:
                positions.append(self.table.position(item.strip().lower(), "--column"))
            elif not 1 <= int(match[1]) <= int(match[3] or match[1]):
                raise InputError(f"--column is {quote(item)}; write 3, 2,4 or 2-, counting from 1")
            elif match[2] == "-":
                start, is_open = int(match[1]) - 1, True
                positions += [x for x in holding if x >= start or start == 1] or [start]
            else:
                positions += range(int(match[1]) - 1, int(match[3] or match[1]))
        cause = f"--column must name annotations, but column {self.words + 1} is the token"
        require(self.words not in positions, f"{cause}; if it is not, give --token-column")
        return list(dict.fromkeys(positions)), is_open

    def _matters(self, position: int) -> bool:
        """Not numbers that make no tree, nor tags with gaps, as Universal NER's older ones have."""
        columns = [block.column(position) for block in self.table.blocks]
        if self.kind == HEADS:
            return any(not fault_of("multi-root", " ".join(map(whole, x))) for x in columns)
        given = [{cell not in NOT_GIVEN for cell in cells} for cells in columns]
        return given.count({True, False}) <= given.count({True})

    def _agreed(self, block: RowBlock, columns: list[int]) -> list[int]:
        """One of the columns, if all that annotate the sentence say the same."""
        if len(columns) == 1:
            return columns
        given = [x for x in columns if set(block.column(x)) - NO_HEAD]
        cells = map(block.column, given)
        if len({tuple(tag_of(y, self.options.ids) or whole(y) for y in own) for own in cells}) > 1:
            keys = [self.table.key(x) for x in columns]
            likeliest = next((key for key in keys if key in ANNOTATION_NAMES), keys[-1])
            listed = ", ".join(keys[:5]) + " and more" * (len(keys) > 5)
            cure = "give --annotators if each is an annotator's, or choose one, as in --column"
            raise InputError(f"columns {listed} hold {self.kind}; {cure} {likeliest}")
        return given[:1] or columns[:1]
