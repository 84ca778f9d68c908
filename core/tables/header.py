"""Telling a table's header from titles, settings, units and data."""

import re

import numpy as np

from core.tables.lines import Body, Row, padded, trimmed
from core.tables.spelling import UNIT, Kind


def find_header(rows: list[Row], body: Body, spaced: bool) -> int | None:
    """The position in `rows` of the column names, if there are any."""
    if not any(body.holds_values):
        return 0
    start = _first_data(rows, body)
    candidates = [i for i in range(start) if _could_name(rows[i], body, spaced)]
    last = candidates[-1] if candidates else None
    named = last is not None and rows[last].distinct >= body.used - 1
    if not named and start < len(rows) and _numbers_are_names(rows[start], rows[start + 1 :], body):
        return start
    if last is None:
        # Unquoted decimal commas make every row wider than its header.
        top = rows[0]
        narrow = start == 1 and not spaced and len(top.cells) == top.filled > 1
        return 0 if narrow and not top.is_comment and top.kinds == {Kind.WORD} else None
    for upper in (last - 2, last - 1):
        if upper in candidates and all(_is_under(row, rows[upper], body) for row in rows[upper + 1 : last + 1]):
            return upper
    return last


def is_units(row: Row, body: Body) -> bool:
    """Whether a row just below the header holds units or descriptions."""
    if body.is_data(row):
        return False
    kinds = body.tally(row)
    if not kinds[Kind.WORD]:
        return _unit_share(row) == 1
    return _unit_share(row) >= 0.5 or (not kinds[Kind.VALUE] and 2 * kinds[Kind.WORD] >= kinds.total() > 1)


def _unit_share(row: Row) -> float:
    return sum(bool(UNIT.fullmatch(cell)) for cell in row.cells) / row.filled


def _could_name(row: Row, body: Body, spaced: bool) -> bool:
    if not body.is_full(row) or row.is_setting or row.kinds == {Kind.GAP}:
        return False
    # With spaces or after a comment sign, any sentence could pass for names: the count must fit.
    fewest = body.width if row.is_comment else body.width - 1
    return not (spaced or row.is_comment) or fewest <= len(trimmed(row.cells)) <= body.width


def _first_data(rows: list[Row], body: Body) -> int:
    def first_from(i: int) -> int:
        return next((k for k in range(i, len(rows)) if body.is_data(rows[k])), len(rows))

    # Settings such as "Rate,100" look like data too, but the true header is wider or set apart.
    start = first_from(0)
    widest = max(row.filled for row in rows[: start + 1])
    for i in range(start + 1, min(len(rows) - 1, len(rows) // 2 + 8)):
        row = rows[i]
        stands_out = row.filled > widest or (row.line > rows[i - 1].line + 1 and i - start <= 20)
        if stands_out and row.distinct >= max(widest, body.used - 1) and not body.is_data(row):
            kinds = body.tally(row)
            if kinds[Kind.WORD] and not kinds[Kind.VALUE] and all(row.cells != above.cells for above in rows[:i]):
                return first_from(i)
        widest = max(widest, row.filled)
    return start


def _is_under(row: Row, header: Row, body: Body) -> bool:
    """Whether a row of words belongs below `header`: units, descriptions or data with stray cells."""
    units = _unit_share(row) > 0.5
    if row.is_comment and header.cells[0].startswith(row.cells[0][0]) and header.filled == row.filled:
        return _unit_share(row) > _unit_share(header)
    if Kind.VALUE in header.kinds or header.is_comment:
        return units and header.filled >= row.filled
    if units or body.tally(row)[Kind.VALUE]:
        return header.filled >= row.filled - 1
    adjacent = row.line - header.line <= 2 and len(trimmed(header.cells)) <= body.width
    # One word among the values is more likely a stray cell than a second row of names.
    weaker = header.distinct > row.distinct or body.tally(row)[Kind.WORD] < min(2, body.used - 1)
    return adjacent and weaker and header.filled >= row.filled


def _as_numbers(row: Row, width: int) -> np.ndarray:
    plain = (re.fullmatch(r"-?\d{0,15}[.,]?\d{1,20}([eE][+-]?\d\d?)?", c) for c in padded(row.cells, width))
    return np.array([float(match[0].replace(",", ".")) if match else np.nan for match in plain])


def _is_ordered(numbers: np.ndarray) -> bool:
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())


def _numbers_are_names(row: Row, below: list[Row], body: Body) -> bool:
    """Whether a row of numbers names the columns, as wavelengths, years and 0, 1, 2… do."""
    first = _as_numbers(row, body.width)
    at = np.isfinite(first)
    names, count = first[at], int(at.sum())
    if count < 2 or not below or not _is_ordered(names):
        return False
    data = np.array([_as_numbers(other, body.width)[at] for other in below[:50]])
    low, high = np.fmin.reduce(data), np.fmax.reduce(data)
    far_off = len(data) >= 3 and ((names < 2 * low - high) | (names > 2 * high - low)).all()
    even = (names % 1 == 0).all() and len(set(np.diff(names))) == 1
    has_words = Kind.WORD in row.kinds
    has_corner = body.tally(row)[Kind.WORD] or (not row.cells[0] and all(other.cells[0] for other in below))
    signs = (
        count >= 10 and not any(map(_is_ordered, data)),
        far_off and (count >= 5 or (even and (has_words or count > 2))),
        has_corner and (even or count >= 6),
        even and names[0] == 0 and names[1] == 1 and (count >= 5 or (data % 1 > 0).any()),
        even and has_words and names.min() >= 1900 and names.max() <= 2100,
    )
    return any(signs)
