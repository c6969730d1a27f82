"""Tags, from a table with a row for each word."""

from functools import cache, partial

from exactsp.kernel.base import quote, require
from exactsp.read.corpus import roles
from exactsp.read.corpus.annotations import Options, Source, at
from exactsp.read.corpus.survey import Survey
from exactsp.read.corpus.table import RowBlock, Table
from exactsp.read.corpus.tags import MISSING, is_given, tag_of, tagged, why_not


def read(table: Table, options: Options, source: Source) -> None:
    if not table.blocks:
        return
    words = roles.words_column(table, options)
    width = table.width
    if options.columns is None:
        _align_last_cells(table, width)
    free = roles.free_columns(table, words, options)
    # If no column holds tags, the likeliest shows why.
    likeliest = [x for x in free if x == table.named(roles.TAG_NAMES)] or free[-1:]
    require(likeliest, "no column is left for the tags")
    holding = roles.tag_columns(table, words, free, options) or likeliest
    keys = cache(partial(_key_of_tags, table, options))
    for blank, block, position in Survey(table, words, roles.TAGS, options).read(holding, source):
        cells = _cells(block, position, width)
        key, absent = keys(position)
        if key:
            cells = [roles.features(cell).get(key, absent) for cell in cells]
        tags = [tag_of(cell, options.ids) or "" for cell in cells]
        if "" in tags:
            i = tags.index("")
            raise at(block.rows[i].line, _why_not(table, position, cells[i], options))
        source.annotations += tagged(blank, tags)


def _align_last_cells(table: Table, width: int) -> None:
    """Some rows may lack a column, such as the parts of speech, before their tags."""
    narrow = [row for row in table.rows if len(row.cells) < width]
    if narrow and all(is_given(row.cells[-1]) for row in table.rows):
        for row in narrow:
            row.cells[-1:-1] = [""] * (width - len(row.cells))


def _key_of_tags(table: Table, options: Options, position: int) -> tuple[str | None, str]:
    """In a column such as CoNLL-U's MISC. With it, the tag of a word that lacks the key."""
    values = table.values(position)
    found = [] if any(map(is_given, values)) else roles.tag_features(values)
    key, *others = [key for key in found if key.lower() not in options.ignored] or [""]
    cure = f"keep one, as by --ignore {','.join(others)}"
    require(not others, f"the keys {', '.join([key, *others])} all hold tags; {cure}")
    return key, MISSING if any(f"{key}=O" in value.split("|") for value in values) else "O"


def _cells(block: RowBlock, position: int, width: int) -> list[str]:
    for row in block.rows:
        if position >= (len(row.cells) if row.spaced else width):
            cause = f"column {position + 1} is missing from {quote(' '.join(row.cells))}"
            raise at(row.line, f"{cause}; write ? for a missing tag")
    return block.column(position)


def _why_not(table: Table, position: int, cell: str, options: Options) -> str:
    cause, values = why_not(cell, options.ids), table.values(position)
    tags = [x for x in range(1, table.width) if roles.holds_tags(table.values(x), options)]
    if table.width == 10 and "1" in table.values(0) and not tags and position == 9:
        return "this is CoNLL-U with no tags in MISC; for its trees, give --space single-root"
    if any(map(is_given, values)) or cause.startswith("the tag id"):
        return cause
    if tags:
        return f"{quote(cell)} is not a tag such as B-PER or O, but --column {tags[0] + 1} has some"
    if "IO scheme" in cause:
        return (
            f"column {table.key(position)} has no O, B or I, so its tags, such as {quote(cell)}, "
            "mark no mentions; audit is for mentions and trees"
        )
    return cause
