"""From the lines above a table's data to a name and a unit for each column."""

import re
from collections import Counter
from dataclasses import replace

from core.tables.blocks import Block
from core.tables.header import MARKER, share_of_units
from core.tables.lines import MOMENT, NUMERAL, WORD, Row, judged, padded
from core.tables.table import AmbiguousTable, ReadOptions
from core.text import counted, quoted

ID_NAME = re.compile(r"(?i)(\w*[ _.])?(id|name|sample|date|time|subject|patient)")
LONGEST_UNIT = 40


def bare_unit(cell: str) -> str:
    return re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell).strip("-:") if len(cell) < LONGEST_UNIT else ""


def row_of_units(below: list[Row], upper: Row | None, options: ReadOptions) -> Row | None:
    if options.units_row is not None:
        return next((row for row in [*below, upper] if row and row.line == options.units_row), None)
    candidates = [row for row in below if share_of_units(row) >= 0.25 and len(row.cells) > 1]
    if upper and share_of_units(upper) > 0.7 and upper.filled > 1:
        candidates.append(upper)
    return max(candidates, key=share_of_units, default=None)


def completed_names(names: list[str], other: Row, is_above: bool) -> list[str]:
    """Empty and repeated names made whole from a neighbouring row. A cell above may span several columns."""
    if not any(other.cells[1:]) or len(other.cells) < len(names):
        return names
    counts, group, completed = Counter(names), "", []
    for name, cell in zip(names, other.cells, strict=False):
        group = cell or group
        parts = (group, name) if is_above else (name, cell)
        completed.append(" ".join(parts).strip() if name and counts[name] > 1 else name or cell * is_above)
    return completed


def side_of_unnamed(header: Row, block: Block, options: ReadOptions) -> str | None:
    """Which columns a short header leaves out. None where decimal commas may have split the cells."""
    body, rows = block.body, block.body.rows
    firsts = [row.cells[0] for row in rows]
    is_one = len(header.cells) == body.extent - 1
    are_distinct = len(set(firsts)) == len(firsts)
    are_counted = are_distinct and all(map(str.isdigit, firsts))
    if MARKER.match(header.text) or header.text.startswith("#n ") or not header.cells[0]:
        return "last"
    if is_one and body.kinds[:2] == 2 * MOMENT and not ID_NAME.fullmatch(padded(header.cells, 2)[1]):
        return "first"
    are_quoted = all(row.text.startswith('"') for row in rows)
    if is_one and are_distinct and are_quoted and not ID_NAME.fullmatch(header.cells[0]):
        return "first"  # as R writes row names
    numbers = (cell for row in rows for cell, k in zip(judged(row.cells), row.shape, strict=True) if k == NUMERAL)
    whole = all(cell.lstrip("-").isdigit() for cell in numbers)
    if options.separator == "," and whole and not (is_one and are_distinct):
        return None
    may_be_row_names = is_one and are_distinct and (are_counted or body.kinds[0] != NUMERAL)
    if may_be_row_names and not are_counted and not ID_NAME.fullmatch(header.cells[0]):
        return "first"
    if options.header_row:
        return "first" if may_be_row_names else "last"
    is_in_doubt = may_be_row_names or body.kinds[0] == WORD or (not is_one and len(header.cells) < 4)
    if not is_in_doubt and (options.separator != " " or body.kinds[-1] == WORD):
        return "last"
    name, cells = quoted(header.cells[0]), rows[0].cells
    raise AmbiguousTable(
        f"Line {header.line} has {counted(len(header.cells), 'name')}, but the rows have {body.extent:,} fields. "
        f"Which column is {name}?",
        [
            (f"The first, which starts with {quoted(cells[0])}", replace(options, unnamed="last")),
            (
                f"The one that starts with {quoted(cells[body.extent - len(header.cells)])}",
                replace(options, unnamed="first"),
            ),
            ("None: that line holds no names", replace(options, header_row=0, first_row=block.whole_rows[0].line)),
        ],
    )
