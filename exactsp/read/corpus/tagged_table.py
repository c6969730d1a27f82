"""The table of a file of tags, without its comments, header and margins."""

import re
from functools import partial
from itertools import islice

from exactsp.kernel.base import quote
from exactsp.read.corpus import metadata, roles
from exactsp.read.corpus.annotations import Options, at
from exactsp.read.corpus.table import RowBlock, Table, TableRow, is_word, tabulate, usual_width
from exactsp.read.corpus.tags import MISSING, is_given, tag_of, why_not

KNOWN_NAMES = {*roles.WORD_NAMES, *roles.TAG_NAMES, *roles.SENTENCE_NAMES}
_LIST = re.compile(r"""\[(['"].*['"]|[0-9, ]{3,})\]""")
TITLE_ROWS = 5  # how far down a misplaced header is looked for


def read(blocks: list[RowBlock], options: Options) -> Table:
    width = usual_width(blocks)
    is_comment = partial(_is_comment, width=width, options=options)
    table = tabulate(blocks, is_comment)
    if not table.blocks:
        return table
    _cut_spaced_tags(table, options)
    _restore_empty_words(table, width, options)
    _drop_margins(table, options)
    if not table.names and _has_header(table, options):
        table = table.below_header(is_comment)
    _drop_ranges(table)
    _check_first_rows(table, options)
    _require_whole_rows(table, options)
    return table


def _is_comment(row: TableRow, block: RowBlock, width: int, options: Options) -> bool:
    """`#nlp O` and `# O` are words; `# text = I`, `# page 3` and `# by team B` are not."""
    if not row.text.startswith("#"):
        return False
    has_tag = any(is_given(cell, options.ids) for cell in row.cells[1:])
    if not row.spaced:
        is_blank = all(tag_of(cell) for cell in row.cells[1:])
        return not has_tag and (not is_blank or re.search("[ =]", row.cells[0]) is not None)
    if metadata.COMMENT.match(row.text):
        return True
    words = [other for other in block.rows if not other.text.startswith("#")]
    if words and _is_unlike(row, words, options):
        return True
    width = len(words[-1].cells) if words else width
    if len(row.cells) != width and (not row.cells[0].strip("#") or len(row.cells) > width + 1):
        return True
    return not has_tag and row.cells[-1] != MISSING


def _is_unlike(row: TableRow, words: list[TableRow], options: Options) -> bool:
    """Whether a row that is cut at spaces differs from the rows of words in more than its width."""
    if len(row.cells) > 2 and not words[-1].spaced:
        return True
    for position in range(1, len(row.cells)):
        cells = set(RowBlock(words).column(position))
        own = tag_of(row.cells[position], options.ids)
        if own is None and "O" in {tag_of(cell, options.ids) for cell in cells}:
            return len(row.cells) == len(words[-1].cells) and roles.holds_tags(cells, options)
        if own in ("B", "I") and position > 1 and any(cell.startswith("B-") for cell in cells):
            return True
    return False


def _cut_spaced_tags(table: Table, options: Options) -> None:
    """Some files have a tab after the word, and spaces between the other columns."""
    rows = [row for row in table.rows if not row.spaced]
    ends = (row.text.rstrip().rpartition("\t")[2].split() for row in rows)
    if all(len(end) > 1 and any(tag_of(x, options.ids) for x in end[1:]) for end in ends):
        for row in rows:
            row.cells[1:] = [x for cell in row.cells[1:] for x in cell.split() or [""]]


def _restore_empty_words(table: Table, width: int, options: Options) -> None:
    """Between spaces, an empty word leaves only an indent, and a row that is one cell short."""
    for block in table.blocks:
        indented = [row for row in block.rows if row.text[0] in " \t"]
        full = block.width if indented and len(indented) < len(block.rows) else width
        for row in indented:
            if row.spaced:
                if len(row.cells) == max(full, 2) - 1 and tag_of(row.cells[-1], options.ids):
                    row.cells.insert(0, "")
            elif not row.cells[0] and row.text[0] == " ":
                row.cells[0] = " "


def _drop_margins(table: Table, options: Options) -> None:
    """Drop the columns at either side that are empty all the way down."""
    width = max(block.width for block in table.blocks)
    while width > 2 and not any(table.values(width - 1)):
        width -= 1
    for row in table.rows:
        del row.cells[width:]
    while width > 2 and options.token_column is None and not any(table.values(0)):
        if roles.holds_tags(table.values(1), options):
            return  # it is the words that are empty
        for row in table.rows:
            del row.cells[0]
        width -= 1


def _drop_ranges(table: Table) -> None:
    """Where column 1 is CoNLL-U's ID, multiword tokens and empty nodes are not words."""
    kept = []
    for block in table.blocks:
        rows = [row for row in block.rows if is_word(row.cells[0])]
        if not rows or any(row.cells[0] != str(i) for i, row in enumerate(rows, 1)):
            return
        kept.append(rows)
    for block, rows in zip(table.blocks, kept, strict=True):
        for row in block.rows:
            if span := re.fullmatch("([0-9]{1,9})-([0-9]{1,9})", row.cells[0]):
                _hand_down(row, rows[int(span[1]) - 1 : int(span[2])])
        block.rows = rows


def _hand_down(token: TableRow, words: list[TableRow]) -> None:
    """Stanza tags a multiword token, and not its words."""
    for key in roles.tag_features(token.cells[-1:]):
        if any(key in roles.features(word.cells[-1]) for word in words):
            continue
        tag = roles.features(token.cells[-1])[key]
        ends = {"S": "BE", "U": "BL", "B": "BI", "E": "IE", "L": "IL"}.get(tag[:1], "II")
        for i, word in enumerate(words):
            prefix = ends[0] if i == 0 else ends[1] if i == len(words) - 1 else "I"
            word.cells[-1] += f"|{key}={tag if tag == 'O' else prefix + tag[1:]}"


def _check_first_rows(table: Table, options: Options) -> None:
    for row in islice(table.rows, TITLE_ROWS):
        if sum(bool(_LIST.fullmatch(cell)) for cell in row.cells) > 1:
            cure = 'save it as JSON Lines, in pandas by to_json(orient="records", lines=True)'
            raise at(row.line, f"it has lists in its cells, and not a row for each word; {cure}")
        names = {cell.lower() for cell in row.cells}
        cells = (cell for cell in row.cells if not re.fullmatch("[a-np-z]", cell))  # may be names
        has_tag = any(tag_of(cell, options.ids) for cell in cells)
        if len(names) > 1 and names & set(roles.WORD_NAMES) and not has_tag:
            cause = f"{quote(' '.join(row.cells))} has no tag such as B-PER or O"
            raise at(row.line, f"{cause}; if it is a header, it must be first, with rows below")


def _has_header(table: Table, options: Options) -> bool:
    """Whether the first row has names where the other rows have tags."""
    first, *others = table.rows
    if any(re.fullmatch("O|[BI]-.+", cell) for cell in first.cells):
        return False
    rows = [row for row in others if row.cells != first.cells and not row.text.startswith("#")]
    below = Table([RowBlock(rows)], [])
    untagged = [x for x, cell in enumerate(first.cells) if not tag_of(cell, options.ids)]
    names = [x for x in untagged if roles.holds_tags(below.values(x), options)]
    known = {cell.lower() for cell in first.cells} & KNOWN_NAMES
    if known and (names or any(_LIST.fullmatch(cell) for row in rows[:1] for cell in row.cells)):
        return True
    names = [position for position in names if position]  # words such as I may look like tags
    if not names or any(is_given(cell, options.ids) for cell in first.cells[1:]):
        return False
    if len(names) > 1 and len({first.cells[x] for x in names}) == len(names):
        return True
    cause = why_not(first.cells[names[-1]], options.ids)
    cure = "if this row is a header, call the column of the words token"
    raise at(first.line, f"{cause}; {cure}")


def _require_whole_rows(table: Table, options: Options) -> None:
    """Between spaces, a cell too many or too few moves the others into the wrong columns."""
    if len({len(row.cells) for row in table.rows}) == 1 and table.width > 1:
        return
    usual = usual_width(table.blocks)
    for block in table.blocks:
        for row in block.rows:
            if row.spaced and metadata.COMMENT.match(row.text):
                raise at(row.line, "a comment stands inside a sentence; is a blank line missing?")
            if len(row.cells) == 1:
                cause = f"a tag is missing from {quote(row.cells[0])}"
                if re.search(".[,;].", row.text):
                    cause += "; set columns apart with tabs or spaces, or name the file .csv"
                raise at(row.line, cause)
        if options.columns == "2":
            continue  # nothing can come between the word and its tag unseen
        alone = len(block.rows) == 1
        width = usual if alone else usual_width([block])
        if any(len(row.cells) == usual for row in block.rows):
            width = usual
        for row in block.rows:
            if not row.spaced or len(row.cells) == width:
                continue
            if alone and all(tag_of(cell, options.ids) for cell in row.cells[1:]):
                continue
            cause = f"{quote(row.text)} has {len(row.cells)} columns, but other rows have {width}"
            cure = "if a word or a tag holds a space, set columns apart with tabs"
            raise at(row.line, f"{cause}; write ? for a missing tag, and {cure}")
