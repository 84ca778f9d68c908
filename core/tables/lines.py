"""A file's lines as rows of cells, and the shape of each: where it has numbers, dates, words and gaps."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from core.tables.limits import MAX_COLUMNS
from core.tables.spelling import DATE, NUMBER, Kind, kind_of

SAMPLE_LINES = 1000
JUDGED = sorted({*range(32), *(int(32 * 1.15**k) for k in range(42))} & set(range(MAX_COLUMNS)))
"""The places of the cells that make a shape: the first ones, then ever fewer, so that width costs little."""

NUMERAL, MOMENT, WORD, GAP = "ndw."
COMMENT = re.compile(r"(#+|//|%+|!)(\s(?!of )|$)|#[a-z]{2}|```")
PLAIN_NUMBER = re.compile(r"-?\d+(\.\d*)?")
FAILED_READING = re.compile(r"(?i)err|failed|broken|invalid|overflow|n\.?d\.?|[<>] ?lo[dq]|bdl|no data")


@dataclass(eq=False)
class Row:
    line: int
    cells: list[str]
    text: str = ""  # the line as written, in a text file
    after_blank: bool = False

    @cached_property
    def shape(self) -> str:
        return "".join(NUMERAL if PLAIN_NUMBER.fullmatch(cell) else _letter(cell) for cell in judged(self.cells))

    @cached_property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @cached_property
    def extent(self) -> int:
        """How many cells there are up to the last filled one."""
        return len(trimmed(self.cells))

    @property
    def has_values(self) -> bool:
        return NUMERAL in self.shape or MOMENT in self.shape

    @property
    def is_comment(self) -> bool:
        return bool(COMMENT.match(self.cells[0]))

    @property
    def is_setting(self) -> bool:
        """Like "Sample rate:,100"."""
        first = self.cells[0]
        return len(first) > 1 and first.endswith((":", "=")) and not self.cells[self.extent - 1].endswith(":")

    def with_cells(self, cells: list[str]) -> "Row":
        return Row(self.line, cells, self.text, self.after_blank)


@lru_cache(maxsize=4096)
def _letter(cell: str) -> str:
    kind = kind_of(cell)
    if kind is Kind.VALUE:
        return MOMENT if DATE.fullmatch(cell) and not NUMBER.fullmatch(cell) else NUMERAL
    if kind is Kind.GAP or not any(map(str.isalnum, cell)):
        return GAP
    return NUMERAL if FAILED_READING.fullmatch(cell) else WORD


def judged(cells: list[str]) -> list[str]:
    return cells if len(cells) <= 32 else [cells[j] for j in JUDGED if j < len(cells)]


def trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))
