"""Finding the header, the units and the first row of data among a file's first rows."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from core.tables.limits import check_shape
from core.tables.spelling import Kind, kind_of

SAMPLE_ROWS = 500
JUDGED_COLUMNS = 30  # at each end of a wide table
COMMENT = re.compile(r"(#+|//|%+|!)(\s|$)|#[a-z]{2}|```")
UNIT = re.compile(
    r"[(\[].*[)\]]|.{0,8}[°%/^²³µμΩ].{0,8}|-+|1|(deg|Deg) ?\w?|[kMGmcdnuh]?(m|g|s|l|L|V|A|W|J|N|Pa|Hz|bar|mol|Wh)[23]?"
    r"|[CFKh]|min|sec|ppm|ppb|rpm|psi|dB|mmHg|units?|counts?|years?|days?|seconds|[Vv]olts|EUR|USD|[$€£]"
)


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    header_line: int  # 0 without a header
    first_line: int  # data begins here
    names: list[str]
    units: list[str]
    header: list[str]  # as the file has it
    skipped: list[int]  # title and comment lines


def later_half(rows: list[Row]) -> list[Row]:
    """The rows that stand for the data, whatever lies above it."""
    return rows[len(rows) // 2 :]


def usual_width(rows: list[Row]) -> int:
    return Counter(len(row.cells) for row in later_half(rows)).most_common(1)[0][0]


def judged(cells: list[str]) -> list[str]:
    return cells if len(cells) <= 2 * JUDGED_COLUMNS else cells[:JUDGED_COLUMNS] + cells[-JUDGED_COLUMNS:]


def trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


class _Body:
    """What the rows of data look like, to tell other rows from them."""

    def __init__(self, rows: list[Row]) -> None:
        self.width = usual_width(rows)
        check_shape(0, self.width)
        self.rows = [row for row in later_half(rows) if len(row.cells) == self.width]
        self.used = max(1, sum(any(column) for column in zip(*(row.cells for row in self.rows), strict=True)))
        self.seen = [
            Counter(column) for column in zip(*(judged(row.cells) for row in self.rows), strict=True)
        ]
        self.holds_values = [self._mostly_values(counts) for counts in self.seen]

    @staticmethod
    def _mostly_values(counts: Counter[str]) -> bool:
        kinds = Counter(map(kind_of, counts.elements()))
        return kinds[Kind.VALUE] >= max(1, kinds[Kind.WORD])

    def tally(self, row: Row) -> Counter[Kind]:
        """The kinds of cell that a row has where the data has numbers or dates."""
        cells = judged(padded(row.cells, self.width))
        return Counter(kind_of(cell) for cell, holds in zip(cells, self.holds_values, strict=True) if holds)

    def is_data(self, row: Row) -> bool:
        if COMMENT.match(row.cells[0]) or row.cells[0].endswith((":", "=")):
            return False
        kinds = self.tally(row)
        if kinds[Kind.VALUE] > kinds[Kind.WORD]:
            return True
        cells = judged(padded(row.cells, self.width))
        has_a_class = any(
            kind_of(cell) is Kind.WORD and not holds and seen[cell] > 1
            for cell, seen, holds in zip(cells, self.seen, self.holds_values, strict=True)
        )
        return has_a_class and all(row.cells != other.cells for other in self.rows)

    def is_full(self, row: Row) -> bool:
        filled = _filled(row)
        return (
            filled >= min(2, self.used)
            and filled >= 0.6 * self.used
            or (self.used, filled) == (2, 1)
            and not row.cells[0]
        )


def find_layout(rows: list[Row], header_row: int | None, spaced: bool = False) -> Layout:
    """The layout of a table, from its first rows that are not empty. `spaced`: spaces part the cells."""
    if not rows:
        raise InputError("The file is empty. Save the table again and choose the new file.")
    body = _Body(rows)
    if header_row is None:
        at = _find_header(rows, body, spaced)
    elif header_row:
        at = next((i for i, row in enumerate(rows) if row.line == header_row), None)
        if at is None:
            raise InputError(
                f"Line {header_row} is empty or too far down to hold the column names. Choose another."
            )
    else:
        at = None
    if at is None:
        titles = list(takewhile(lambda row: _is_title(row, body), rows[:-1]))
        names = [f"Column {j + 1}" for j in range(body.width)]
        return Layout(0, rows[len(titles)].line, names, [""] * body.width, [], [row.line for row in titles])

    header = _uncommented(rows[at])
    below = list(takewhile(lambda row: _is_units(row, body), rows[at + 1 : at + 3]))
    names = _with_group_names(trimmed(header.cells), rows[at - 1].cells if at else [])
    shift = [""] if len(header.cells) < body.width and _lacks_row_names(names, body) else []
    # Rows far wider than their header are faults to report, not columns without a name.
    width = max(
        len(names), body.width if body.used <= len(names) + 1 or len(header.cells) >= body.width else 0
    )
    check_shape(0, width)
    units = padded(shift + _uncommented(below[0]).cells if below else [], width)
    return Layout(
        header.line,
        [header, *below][-1].line + 1,
        padded(shift + names, width),
        [unit.strip("()[]-") for unit in units],
        padded(header.cells, width),
        [row.line for row in rows[:at]],
    )


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _distinct(row: Row) -> int:
    return len(set(row.cells) - {""})


def _uncommented(row: Row) -> Row:
    """A header may be written as a comment: "# x y z"."""
    first, *rest = row.cells
    if first in ("#", "%", "//"):
        return row
    return Row(row.line, [re.sub(r"^(#+ ?|(//|%) )(?!of )", "", first), *rest])


def _is_title(row: Row, body: _Body) -> bool:
    misshapen = not body.is_full(row) or len(row.cells) != body.width
    return bool(COMMENT.match(row.cells[0])) or (
        misshapen and not body.is_data(row) and not _is_blank_record(row)
    )


def _is_blank_record(row: Row) -> bool:
    return all(kind_of(cell) is Kind.GAP for cell in row.cells)


def _looks_like_units(row: Row) -> bool:
    return 2 * sum(bool(UNIT.fullmatch(cell)) for cell in row.cells) >= _filled(row)


def _is_units(row: Row, body: _Body) -> bool:
    kinds = body.tally(row)
    if body.is_data(row) or not kinds[Kind.WORD]:
        return False
    return _looks_like_units(row) or (not kinds[Kind.VALUE] and 2 * kinds[Kind.WORD] >= kinds.total() > 1)


def _find_header(rows: list[Row], body: _Body, spaced: bool) -> int | None:
    if not any(body.holds_values):
        return 0
    start = _first_data(rows, body)

    def could_name(row: Row) -> bool:
        n_names = len(trimmed(_uncommented(row).cells))
        if spaced or COMMENT.match(row.cells[0]):
            return body.width - (not COMMENT.match(row.cells[0])) <= n_names <= body.width and body.is_full(
                row
            )
        return body.is_full(row) and not row.cells[0].endswith((":", "="))

    candidates = [i for i in range(start) if could_name(rows[i])]
    if start < len(rows) and (
        not candidates
        or rows[candidates[-1]].line < rows[start].line - 1
        or _distinct(rows[candidates[-1]]) < body.used - 1
    ):
        if _numbers_are_names(rows[start], rows[start + 1 :], body):
            return start
    if not candidates:
        # Unquoted decimal commas make every row wider than its header.
        above = rows[start - 1]
        narrow = start == 1 and not spaced and len(above.cells) == _filled(above) > 1
        return (
            0 if narrow and not COMMENT.match(above.cells[0]) and not body.tally(above)[Kind.VALUE] else None
        )
    last = candidates[-1]
    for upper in (last - 2, last - 1):
        if upper in candidates and all(
            _is_under(rows[i], rows[upper], body) for i in range(upper + 1, last + 1)
        ):
            return upper
    return last


def _first_data(rows: list[Row], body: _Body) -> int:
    start = next((i for i, row in enumerate(rows) if body.is_data(row)), len(rows))
    # Settings such as "Rate,100" look like data too, but the true header is wider or set apart.
    widest = max(map(_filled, rows[: start + 1]))
    for i in range(start + 1, min(len(rows) - 1, len(rows) // 2 + 8)):
        row = rows[i]
        apart = row.line > rows[i - 1].line + 1 and not (start and body.is_full(rows[start - 1]) and i > 20)
        kinds = body.tally(row) if apart or _filled(row) > widest else Counter()
        if kinds[Kind.WORD] and not kinds[Kind.VALUE] and _distinct(row) >= max(widest, body.used - 1):
            if not body.is_data(row) and all(row.cells != other.cells for other in rows[:i]):
                return next((k for k in range(i, len(rows)) if body.is_data(rows[k])), len(rows))
        widest = max(widest, _filled(row))
    return start


def _is_under(row: Row, header: Row, body: _Body) -> bool:
    """Whether a row of words belongs below `header`: units, descriptions or data with stray cells."""
    if any(kind_of(cell) is Kind.VALUE for cell in header.cells) or COMMENT.match(header.cells[0]):
        return _looks_like_units(row) and _filled(header) >= _filled(row)
    if _looks_like_units(row) or body.tally(row)[Kind.VALUE]:
        return _filled(header) >= _filled(row) - 1
    adjacent = row.line - header.line <= 2 and len(trimmed(header.cells)) <= body.width
    return (
        adjacent
        and _distinct(header) >= _distinct(row) + (body.used <= 2)
        and _filled(header) >= _filled(row)
    )


def _as_numbers(cells: list[str]) -> np.ndarray:
    plain = (re.fullmatch(r"-?\d{1,15}([.,]\d+)?([eE][+-]?\d\d?)?", cell) for cell in cells)
    return np.array([float(match[0].replace(",", ".")) if match else np.nan for match in plain])


def _is_ordered(numbers: np.ndarray) -> bool:
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())


def _numbers_are_names(row: Row, below: list[Row], body: _Body) -> bool:
    """Whether a row of numbers names the columns, as wavelengths, years and 0, 1, 2… do."""
    first = _as_numbers(padded(row.cells, body.width))
    at = np.isfinite(first)
    names = first[at]
    if len(names) < 2 or not below or not _is_ordered(names):
        return False
    data = np.array([_as_numbers(padded(other.cells, body.width))[at] for other in below[:20]])
    if len(names) >= 8 and np.mean([_is_ordered(numbers) for numbers in data]) < 0.5:
        return True
    whole = bool((names % 1 == 0).all())
    even = whole and len({b - a for a, b in pairwise(names)}) == 1
    has_corner = bool(body.tally(row)[Kind.WORD]) or (not row.cells[0] and all(r.cells[0] for r in below))
    counts_from_zero = even and names[0] == 0 and names[1] == 1 and bool((data % 1 > 0).any())
    low, high = np.fmin.reduce(data), np.fmax.reduce(data)
    outside = bool(((names < 2 * low - high) | (names > 2 * high - low)).all())
    has_words = len(names) < _filled(row)
    far_off = outside and (
        len(names) >= 8 or (whole and len(data) >= 3 and (has_words or (even and len(names) > 2)))
    )
    years = (
        even and has_words and 1900 <= names.min() <= names.max() <= 2100 and abs(names[1] - names[0]) <= 10
    )
    return (has_corner and (even or len(names) >= 4)) or counts_from_zero or far_off or bool(years)


def _lacks_row_names(names: list[str], body: _Body) -> bool:
    """R's write.table gives no name to the column of row names."""
    firsts = [row.cells[0] for row in body.rows]
    return (
        len(names) == body.width - 1
        and bool(names[0] if names else "")
        and any(row.cells[-1] for row in body.rows)
        and len(set(firsts)) == len(firsts)
        and all(cell.isdigit() or kind_of(cell) is Kind.WORD or cell.count("-") == 2 for cell in firsts)
    )


def _with_group_names(names: list[str], above: list[str]) -> list[str]:
    """Completes empty and repeated names from a row of merged cells above them."""
    if sum(map(bool, above[1:])) == 0 or len(above) < len(names) or COMMENT.match(above[0]):
        return names
    counts, group, completed = Counter(names), "", []
    for name, upper in zip(names, above, strict=False):
        group = upper or group
        completed.append(f"{group} {name}".strip() if name and counts[name] > 1 else name or upper)
    return completed
