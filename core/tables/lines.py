"""Rows of cells as a file has them, and what its rows of data look like."""

import re
from collections import Counter
from typing import NamedTuple

from core.tables.limits import check_shape
from core.tables.spelling import Kind, kind_of

SAMPLE_ROWS = 500
JUDGED_ROWS = 64
JUDGED_COLUMNS = 30  # at each end of a wide table
COMMENT = re.compile(r"(#+|//|%+|!)(\s(?!of )|$)|#[a-z]{2}|```")
FAILED_READING = re.compile(r"(?i)err|failed|broken|invalid|overflow|n\.?d\.?|[<>] ?lo[dq]|bdl|no data")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def distinct(self) -> int:
        return len(set(self.cells) - {""})

    @property
    def is_comment(self) -> bool:
        return bool(COMMENT.match(self.cells[0]))

    @property
    def is_setting(self) -> bool:
        """Like "Sample rate:,100"."""
        return self.cells[0].endswith((":", "=")) and not self.cells[-1].endswith(":")

    @property
    def kinds(self) -> set[Kind]:
        return set(map(kind_of, judged(self.cells)))

    def stripped(self) -> "Row":
        return Row(self.line, list(map(str.strip, self.cells)))

    def uncommented(self) -> "Row":
        """A header may be written as a comment: "# x,y,z"."""
        return Row(self.line, [re.sub(r"^(#++|//) ?+(?!of |$)", "", self.cells[0]), *self.cells[1:]])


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


def _shape(cell: str) -> str:
    """The same for "S1" and "S27"."""
    return re.sub(r"\d+", "0", cell)


class Body:
    """What the rows of data look like, to tell other rows from them."""

    def __init__(self, rows: list[Row]) -> None:
        self.width = usual_width(rows)
        check_shape(0, self.width)
        self.rows = [row for row in later_half(rows) if len(row.cells) == self.width]
        self.used = max(1, sum(map(any, zip(*(row.cells for row in self.rows), strict=True))))
        spread = self.rows[:: 1 + len(self.rows) // JUDGED_ROWS]
        columns = list(zip(*(judged(row.cells) for row in spread), strict=True))
        kinds = [Counter(map(kind_of, column)) for column in columns]
        self.holds_values = [count[Kind.VALUE] >= max(1, count[Kind.WORD]) for count in kinds]
        self._words = [
            Counter(() if holds else map(_shape, column))
            for column, holds in zip(columns, self.holds_values, strict=True)
        ]

    def tally(self, row: Row) -> Counter[Kind]:
        """The kinds of cell that a row has where the data has numbers or dates."""
        cells = zip(judged(padded(row.cells, self.width)), self.holds_values, strict=True)
        return Counter(
            Kind.VALUE if FAILED_READING.fullmatch(cell) else kind_of(cell) for cell, holds in cells if holds
        )

    def is_data(self, row: Row) -> bool:
        if row.is_comment or row.is_setting:
            return False
        kinds = self.tally(row)
        if kinds[Kind.VALUE] > kinds[Kind.WORD]:
            return True
        cells = zip(judged(padded(row.cells, self.width)), self._words, strict=True)
        familiar = [words[_shape(cell)] > 1 for cell, words in cells if words and kind_of(cell) is Kind.WORD]
        # Names such as x1, x2, x3 do not make a row of data of the header.
        plausible = any(familiar) and (kinds[Kind.WORD] <= 1 or kinds[Kind.VALUE] > 0)
        return plausible and all(row.cells != other.cells for other in self.rows)

    def is_full(self, row: Row) -> bool:
        beside_row_names = self.used == 2 and row.filled == 1 and not row.cells[0]
        return beside_row_names or row.filled >= max(min(2, self.used), 0.6 * self.used)
