"""Telling totals, remarks and stubs at a table's end from its last rows."""

import re

from core.tables.blocks import Body
from core.tables.lines import WORD, Row

ROWS_COMPARED = 24
TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|suma|gesamt"
    r"|mean|average|median|sd|std\.? ?dev|итого|合计|合計) ?:?",
    re.IGNORECASE,
)


def rows_before_footer(tail: list[Row], body: Body) -> int:
    """How many of a table's last rows are data. Two always are."""
    count = len(tail)
    while count > 2 and _is_footer(tail[count - 1], tail[max(0, count - ROWS_COMPARED) : count - 1], tail[-1], body):
        count -= 1
    return count


def _is_footer(row: Row, above: list[Row], last: Row, body: Body) -> bool:
    filled = [(j, cell) for j, cell in enumerate(row.cells) if cell]
    if not filled or not body.n_value_columns:
        return not filled
    at, first = filled[0]
    words = [(j, cell) for j, cell in filled if TOTAL.fullmatch(cell)]
    if len(words) == row.shape.count(WORD) == 1:
        j, word = words[0]
        is_new = all(other.cells[j : j + 1] != [word] for other in [*above, *body.rows[: len(body.rows) // 2]])
        return (j == at or len(filled) < len(row.cells)) and is_new
    if row.has_values:
        is_stub = len(filled) == 1 and body.filled > 2
        twins = row.cells == above[-1].cells or (row is not last and row.cells == last.cells)
        return (is_stub and (twins or not body.fits(row))) or (not body.holds(row) and 2 * len(filled) <= body.filled)
    if body.is_familiar(row):
        return False
    if len(filled) == 1 and len(first) > 3 and not first[0].isalnum():  # a rule or a marker
        return True
    if body.kinds[at : at + 1] != WORD:
        return WORD in row.shape and len(set(row.cells) - {""}) == len(filled)
    is_longer = len(first.split()) > 1 + max(len(other.cells[at].split()) for other in body.rows)
    return 2 * len(filled) <= max(2, body.filled) and (row.after_blank or is_longer or row is not last)
