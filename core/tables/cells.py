"""Gathering the rows below a header into columns of text, and setting aside those that are not data."""

import re
from collections.abc import Iterable
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import InputError
from core.tables.layout import Layout
from core.tables.limits import check_shape
from core.tables.lines import Row, padded, trimmed
from core.tables.spelling import Kind, kind_of
from core.text import counted, listed, quoted

BATCH_CELLS = 200_000
MOST_FOOTER_ROWS = 12
TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|suma|gesamt"
    r"|mean|average|median|sd|std\.? ?dev|итого|合计|合計) ?:?",
    re.IGNORECASE,
)


class Cells:
    """The data of a table as it is written, with the line of every row."""

    def __init__(self, layout: Layout, separator: str = "") -> None:
        self.layout = layout
        self.width = len(layout.names)
        self.misfits: list[int] = []  # lines whose cells cannot be matched to the columns
        self._skipped = list(layout.skipped)
        self._separator = separator
        self._too_short: list[int] = []
        self._n_rows = 0
        self._chunks: list[list[pa.Array]] = [[] for _ in layout.names]
        self._lines = [np.empty(0, np.int64)]
        self._footer: list[str] = []

    def add_columns(self, columns: list[pa.ChunkedArray], lines: np.ndarray) -> None:
        self._n_rows += len(lines)
        check_shape(self._n_rows, self.width)
        self._lines.append(lines)
        for chunks, column in zip(self._chunks, columns, strict=True):
            chunks += column.chunks

    def add_rows(self, rows: Iterable[Row]) -> None:
        fitting = filter(None, map(self._fitted, rows))
        while batch := list(islice(fitting, max(200, BATCH_CELLS // self.width))):
            columns = zip(*(row.cells for row in batch), strict=True)
            self.add_columns(
                [pa.chunked_array([c], pa.string()) for c in columns], np.array([row.line for row in batch])
            )

    def _fitted(self, row: Row) -> Row | None:
        if len(row.cells) == self.width:
            return row
        if row.cells[0].startswith(("#", "```", "//")) and kind_of(row.cells[0]) is Kind.WORD:
            self._skipped.append(row.line)
            return None
        filled = [cell for cell in row.cells if cell.strip()]
        if self._separator == "\t" and len(filled) == self.width:  # tabs doubled to line the columns up
            return Row(row.line, filled)
        short = 1 < len(filled) <= len(row.cells) < len(trimmed(self.layout.names))
        # Between spaces, nothing shows which cell is the missing one.
        if any(cell.strip() for cell in row.cells[self.width :]) or (short and self._separator == " "):
            self.misfits.append(row.line)
            return None
        if short:
            self._too_short.append(row.line)
        return Row(row.line, padded(row.cells, self.width))

    @property
    def _misfit(self) -> str:
        return f"{'more or fewer' if self._separator == ' ' else 'more'} than {counted(self.width, 'field')}"

    def finish(self) -> list[pa.ChunkedArray]:
        """Hands over the columns, without empty rows, comments, repeated headers and the footer."""
        if len(self.misfits) > max(2, self._n_rows // 10) or (self.misfits and self._n_rows < 2):
            raise InputError(
                f"There are {self._misfit} on {_named_lines(self.misfits)}. Give every column a name, "
                "and if values contain the separator, as decimal commas do, save the file with semicolons."
            )
        columns = [pa.chunked_array(chunks, pa.string()) for chunks in self._chunks]
        self._chunks = []
        lines = np.concatenate(self._lines)
        empty = _rows_equal_to([""] * self.width, columns)
        repeats = _rows_equal_to(self.layout.header, columns) if self.layout.header else empty[:0]
        keep = np.ones(len(lines), bool)
        keep[empty] = keep[repeats] = False
        comments = np.flatnonzero(pc.starts_with(columns[0], "# ").to_numpy())
        if len(comments) < len(lines) / 2:
            keep[comments] = False
            self._skipped += lines[comments].tolist()
        self._skipped += lines[repeats].tolist()
        kept = np.flatnonzero(keep)
        if n_footer := self._count_footer(columns, kept[-3 * MOST_FOOTER_ROWS :], lines):
            kept = kept[:-n_footer]
        if len(kept) == 0 or kept[-1] == len(kept) - 1:
            return [column[: len(kept)] for column in columns]
        for j, column in enumerate(columns):
            columns[j] = column.take(kept)
        return columns

    def _count_footer(self, columns: list[pa.ChunkedArray], last: np.ndarray, lines: np.ndarray) -> int:
        """How many of the last rows are totals or remarks."""
        if len(last) < 3:
            return 0
        tail = zip(
            *(column[last[0] : last[-1] + 1].take(last - last[0]).to_pylist() for column in columns),
            strict=True,
        )
        rows = [Row(int(lines[i]), [cell.strip() for cell in cells]) for i, cells in zip(last, tail, strict=True)]
        count = 0
        while count < min(MOST_FOOTER_ROWS, len(rows) - 2) and _is_footer(rows[-1 - count], rows[: -1 - count]):
            count += 1
        self._footer = [f"{row.line} ({quoted(next(filter(None, row.cells)))})" for row in rows[len(rows) - count :]]
        return count

    def notes(self) -> list[str]:
        found = (
            (self.misfits, f"Left out for having {self._misfit}"),
            (self._too_short, "Too few fields, so the last columns have gaps"),
            (self.layout.unit_lines, "Read as units"),
            (sorted(set(self._skipped)), "Skipped as titles, comments or repeated headers"),
            (self._footer, "Skipped as totals or remarks below the table"),
        )
        return [f"{what}: {_named_lines(lines)}." for lines, what in found if lines]


def _named_lines(lines: list) -> str:
    return f"line{'s' * (len(lines) > 1)} {listed(lines, len(lines))}"


def _rows_equal_to(cells: list[str], columns: list[pa.ChunkedArray]) -> np.ndarray:
    rows = np.arange(len(columns[0]))
    for cell, column in zip(cells, columns, strict=True):
        if not len(rows):
            break
        candidates = column if len(rows) == len(column) else column.take(rows)
        rows = rows[pc.equal(pc.utf8_trim_whitespace(candidates), cell).to_numpy()]
    return rows


def _is_footer(row: Row, above: list[Row]) -> bool:
    filled = [(j, cell) for j, cell in enumerate(row.cells) if cell]
    if not filled:
        return False
    at, first = filled[0]
    words = [(j, cell) for j, cell in filled if kind_of(cell) is Kind.WORD]
    if len(words) == 1 and TOTAL.fullmatch(words[0][1]):
        j, word = words[0]
        return (j == at or len(filled) < len(row.cells)) and all(other.cells[j] != word for other in above)
    data = above[: max(2, len(above) - MOST_FOOTER_ROWS)]
    usual = np.median([sum(map(bool, other.cells)) for other in data])
    if len(words) < len(filled) or 2 * len(filled) > usual or any(other.cells[:at] != [""] * at for other in data):
        return False
    among_values = all(kind_of(other.cells[at]) is not Kind.WORD for other in data)
    longest = max(len(other.cells[at].split()) for other in data)
    return among_values or row.line > above[-1].line + 1 or len(first.split()) > longest + 1
