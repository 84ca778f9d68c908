"""Telling a table's names from the titles, settings, units and types around them."""

import re

import numpy as np

from core.tables.aligned import Aligner
from core.tables.blocks import Body
from core.tables.lines import GAP, MOMENT, NUMERAL, WORD, Row, judged, padded
from core.tables.spelling import UNIT

MOST_HEAD_LINES = 8
MARKER = re.compile(r"(?i)#(fields|columns|names|types|units):?")
TYPE = re.compile(
    r"(?i:continuous|discrete|nominal|numeric|string|str|text|enum|bool(ean)?|u?int(eger)?\d*|float\d*|double|real"
    r"|interval|addr|port|(set|vector)\[\w+\]|class|meta|ignore|smp|avg|tot|max|std|\{.*\})|[cd]|\d+[sdn]"
)
MORE_UNITS = re.compile(
    r"(?i)[ymdh]{2,4}([-/:. ]+[ymdhs]{2,4})+|a\.? ?u\.?|yr|hrs?|hours|secs?|deg\w*|celsius|kelvin|percent|met(er|re)s"
)
NAME_WITH_UNIT = re.compile(r"(?=.*[^\W\d]{4}|[A-Z]{2} )[^(\[]*[°%/^²³µμ].*")
"""Like "Temp °C" or "time/s", but also like "cells/mL"."""

PROSE = re.compile(
    r"(?i)(^|\s)(the|of|and|from|is|are|was|were|by|for|with|this|on|at|to)\s|\w[:=]\s|\s=\s|[a-z]{4}\.$"
)


def is_unit(cell: str) -> bool:
    return len(cell) < 40 and bool(UNIT.fullmatch(cell) or MORE_UNITS.fullmatch(cell))


def share_of_units(row: Row) -> float:
    """Nothing for a row of types, though "c" and "8s" could be units."""
    cells = [cell for cell in judged(row.cells) if cell]
    if not cells or sum(bool(TYPE.fullmatch(cell)) for cell in cells) >= max(min(2, len(cells)), len(cells) / 3):
        return 0
    return sum(map(is_unit, cells)) / len(cells)


def annotates(cell: str) -> bool:
    """Whether a cell says something about a column, rather than naming it."""
    is_plain_unit = is_unit(cell) and not NAME_WITH_UNIT.fullmatch(cell)
    return is_plain_unit or bool(TYPE.fullmatch(cell)) or cell.endswith("?") or cell.count(" ") > 5


def over_columns(row: Row, aligner: Aligner) -> Row | None:
    """A line above the data without its comment sign, each cell over its column. None if that cannot be told."""
    body, cells, text = aligner.body, row.cells, row.text
    first, is_whole = cells[0], all(each.cells[0].isdigit() for each in body.rows)
    one_more = len(cells) == body.width + 1 and first.startswith(tuple("#%!*~;/") if aligner.spaced else "#")
    if MARKER.fullmatch(first) or one_more or (first == "#n" and not is_whole):
        return (
            None
            if len(cells) < 2 or (aligner.spaced and PROSE.search(" ".join(cells[1:])))
            else row.with_cells(cells[1:])
        )
    if aligner.spaced and row.is_comment and not first.strip("#%!/"):
        cells, text = cells[1:] or [""], text.replace(first, " " * len(first), 1)
    cells = [re.sub(r"^(#++|//) ?+(?!of |$)", "", cells[0]), *cells[1:]]
    matched = aligner.split(cells, text)
    if aligner.spaced or row.is_comment:
        # Any sentence could pass for names here, so the count or the places must fit.
        if not matched and not row.is_comment and not (row.has_values and len(cells) > body.width):
            matched = aligner.placed(text) or (cells if len(cells) == body.width - 1 else None)
        is_prose = PROSE.search(text) and not re.search(r"\S {2,}\S|\t", text) and '"' not in text
        if not matched or (is_prose and (aligner.spaced or ", " in text)):
            return None
    return row.with_cells(matched or cells)


def find_header(above: list[Row], rows: list[Row], aligner: Aligner) -> Row | None:
    """The line of names: one of those `above` a block's `rows`, or the first of these."""
    body = aligner.body
    if not body.n_value_columns:
        return rows[0]
    header = _among(above[-MOST_HEAD_LINES:], aligner)
    is_sure = header is not None and len(set(header.cells) - {""}) >= body.used - 1
    if not is_sure and above and not above[-1].cells[0] and _values_are_names(above[-1], rows, body):
        return above[-1]
    return rows[0] if not is_sure and _values_are_names(rows[0], rows[1:], body) else header


def _among(above: list[Row], aligner: Aligner) -> Row | None:
    """The lowest line that could name the columns, unless it only describes those of a line above it."""
    body, header, distant, after_units = aligner.body, None, False, False
    for line in reversed(above):
        row = over_columns(line, aligner)
        if header is None:
            # Beyond a title, a few words are more likely the last setting than names.
            is_doubtful = distant and (body.used < 3 or aligner.spaced or line.has_values)
            header = row if row and could_name(row, body) and not is_doubtful else None
            distant |= WORD in line.shape and not line.is_comment and (line.has_values or _is_telling(line))
        elif row and (_names_rather(row, header, body) or (after_units and row.filled >= header.filled > 2)):
            header, after_units = row, False
        elif row and share_of_units(row) > 0.5 and not _is_telling(row):
            after_units = True
        elif WORD in line.shape and _is_telling(header):
            break
        if header and line.after_blank and 3 * _naming(header) > len(header.shape):
            break
    return header


def could_name(row: Row, body: Body) -> bool:
    agreeing, clashing = body.tally(row)
    signs = sum(bool(cell) and kind == GAP for cell, kind in zip(judged(row.cells), row.shape, strict=True))
    if row.is_setting or row.extent > 1.3 * body.width + 3 or signs > row.shape.count(WORD):
        return False
    if len(row.cells) < body.extent:  # its cells may not lie over their columns
        fewest = 1 if row.text.startswith('"') else 2
        return not row.has_values and row.filled >= max(body.used / 2, fewest) and WORD in row.shape
    beside_row_names = body.used == 2 and row.filled == 1 and not row.cells[0]
    if row.shape == body.kinds.replace(NUMERAL, GAP) and WORD in row.shape and _has_only_row_numbers(body):
        return True
    is_full = beside_row_names or row.filled >= max(min(2, body.used), 0.5 * body.used)
    return is_full and (clashing > agreeing or (clashing > 1 and not body.holds(row)))


def _has_only_row_numbers(body: Body) -> bool:
    """Whether its only numbers count the rows, in a column that R and pandas leave without a name."""
    columns = body.columns_of(NUMERAL)
    cells = [row.cells[j] for j in columns for row in body.rows]
    return (
        len(columns) == 1 and cells[0] in ("0", "1") and all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)
    )


def _naming(row: Row) -> float:
    """How many different names a row has. One that may be a unit counts for less."""
    return sum(0.7 if is_unit(cell) else 1 for cell in set(judged(row.cells)) if cell and not annotates(cell))


def _is_telling(row: Row) -> bool:
    """Whether a row is mostly names, rather than units, types or classes."""
    return _naming(row) > 0.6 * sum(map(bool, judged(row.cells)))


def _names_rather(upper: Row, lower: Row, body: Body) -> bool:
    """Whether `lower` only describes the columns that `upper` names."""
    holes = sum(
        bool(cell) and not above for above, cell in zip(padded(upper.cells, lower.extent), lower.cells, strict=False)
    )
    if upper.is_setting or holes > (not upper.cells[0]) + (share_of_units(lower) > 0.5):
        return False
    if upper.extent > max(body.width + 1, lower.extent) or upper.filled < min(2, body.used):
        return False
    if not _is_telling(lower):
        return _naming(upper) > _naming(lower) and (body.used > 2 or not _naming(lower))
    if upper.has_values or body.used < 3 or (upper.text.startswith("#") and not lower.text.startswith("#")):
        return False
    # One word among the values is more likely a stray cell than a row of names.
    margin = 0 if share_of_units(lower) > 0.8 else 0.9
    return _naming(upper) + (body.tally(lower)[1] == 1) > _naming(lower) + margin


def _as_numbers(row: Row, width: int) -> np.ndarray:
    plain = (
        re.fullmatch(r"(-?\d{0,15}[.,]?\d{1,20}([eE][+-]?\d\d?)?)( [a-zµ]{1,3})?", c) for c in padded(row.cells, width)
    )
    return np.array([float(match[1].replace(",", ".")) if match else np.nan for match in plain])


def _is_ordered(numbers: np.ndarray) -> bool:
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())


def _values_are_names(row: Row, below: list[Row], body: Body) -> bool:
    """Whether a row that passes for data names the columns, as wavelengths, years and 0, 1, 2… do."""
    if not below:
        return False
    agreeing, clashing = body.tally(row)
    if clashing and not agreeing and GAP not in row.shape:
        return True
    has_corner = body.kinds[0] in (NUMERAL, MOMENT) and row.shape[0] == WORD
    if has_corner and not body.is_familiar(row) and all(other.shape[0] != WORD for other in below):
        return len(set(row.cells) - {""}) > min(2, row.filled - 1)
    first = _as_numbers(row, body.width)
    at = np.isfinite(first)
    names, count = first[at], int(at.sum())
    if count < 2 or len(set(names)) < count:
        return False
    data = np.array([_as_numbers(other, body.width)[at] for other in below[:50]])
    low, high = np.fmin.reduce(data), np.fmax.reduce(data)
    far_off = len(data) >= 3 and ((names < 2 * low - high) | (names > 2 * high - low)).all()
    has_corner = bool(clashing) or (not row.cells[0] and all(other.cells[0] for other in below))
    if not _is_ordered(names):
        return far_off and (has_corner or (count >= 5 and WORD in row.shape and not body.is_familiar(row)))
    even = (names % 1 == 0).all() and len(set(np.diff(names))) == 1
    has_words = WORD in row.shape
    signs = (
        count >= 10 and not any(map(_is_ordered, data)),
        far_off and (count >= 5 or has_corner or (even and (has_words or count > 2))),
        has_corner and (even or count >= 6),
        even and names[0] == 0 and names[1] == 1 and (count >= 5 or (data % 1 > 0).any()),
        even and names[0] == 1 and names[1] == 2 and count >= 5 and (data % 1 > 0).any(),
        has_words and (names % 1 == 0).all() and names.min() >= 1900 and names.max() <= 2100 and (even or far_off),
    )
    return any(signs)
