"""Gathering the rows below a header into columns of text, and setting aside those that are not data."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import InputError
from core.tables.blocks import LOOK_AHEAD, begins_another, repeats
from core.tables.footer import rows_before_footer
from core.tables.layout import Layout
from core.tables.limits import check_shape
from core.tables.lines import MOMENT, NUMERAL, WORD, Row, padded, trimmed
from core.tables.spelling import GAPS_IN_NUMBERS
from core.tables.table import ReadOptions
from core.tables.texts import transposed
from core.text import counted, listed, quoted

BATCH_CELLS, FEWEST_DEALT_ROWS = 200_000, 250
TAIL_ROWS = 24
MOST_BREAKS = 500


class Cells:
    """The lines from a table's first row on. After `finish`, `lines` holds the line of each row of data."""

    def __init__(self, layout: Layout, options: ReadOptions) -> None:
        self.layout, self._options = layout, options
        self.width = len(layout.names)
        self.lines = np.empty(0, np.int64)
        self.misfits: list[int] = []  # lines whose cells cannot be matched to the columns
        self.landmarks: list[Row] = []  # the rows around the table's end
        self._n_rows = 0
        self._chunks: list[list[pa.Array]] = [[] for _ in layout.names]
        self._waiting: list[pa.Array] = []
        self._lines, self._lengths = [self.lines], [self.lines]
        self._with_remarks: list[int] = []
        self._too_short: list[int] = []
        self._skipped = [row.line for row in layout.head if row.line < layout.first_line]
        self._keys = {row.cells[0] for row in layout.head if row.shape[0] == WORD}
        self._below = ""
        self._columns: list[pa.ChunkedArray] = []

    def add_columns(self, columns: list[pa.ChunkedArray], lines: np.ndarray) -> None:
        self._deal_out()
        self._count(lines, np.full(len(lines), self.width))
        self._extend(columns)

    def add_cells(self, cells: list[pa.Array], lines: np.ndarray, lengths: np.ndarray | None = None) -> None:
        """One full row after another. They wait for enough rows, since each piece of a column has its cost."""
        self._count(lines, np.full(len(lines), self.width) if lengths is None else lengths)
        self._waiting += cells
        if sum(map(len, self._waiting)) >= FEWEST_DEALT_ROWS * self.width:
            self._deal_out()

    def add_rows(self, rows: Iterable[Row]) -> None:
        rows = iter(rows)
        while batch := list(islice(rows, 1 + BATCH_CELLS // self.width)):
            fitted = [row.cells if len(row.cells) == self.width else self._fitted(row) for row in batch]
            cells = pa.array(chain.from_iterable(padded(cells, self.width) for cells in fitted), pa.string())
            self.add_cells([cells], np.array([row.line for row in batch]), np.array(list(map(len, fitted))))

    def _count(self, lines: np.ndarray, lengths: np.ndarray) -> None:
        self._n_rows += len(lines)
        check_shape(self._n_rows, self.width)
        self._lines.append(lines)
        self._lengths.append(lengths)

    def _deal_out(self) -> None:
        if self._waiting:
            self._extend(transposed(self._waiting, self.width))

    def _extend(self, columns: list[pa.ChunkedArray]) -> None:
        for chunks, column in zip(self._chunks, columns, strict=True):
            chunks += column.chunks

    def _fitted(self, row: Row) -> list[str]:
        cells, aligner = row.cells, self.layout.aligner
        if aligner.spaced or len(cells) > self.width:
            cells, had_remark = aligner.as_data(row)
            self._with_remarks += [row.line] * had_remark
        return cells if any(cell.strip() for cell in cells[self.width :]) else cells[: self.width]

    def finish(self) -> list[pa.ChunkedArray]:
        """Hands over the columns, without empty rows, remarks, repeated headers and what follows the table."""
        self._deal_out()
        self._columns = [pa.chunked_array(chunks, pa.string()) for chunks in self._chunks]
        self._chunks = []
        self._all_lines, self._all_lengths = np.concatenate(self._lines), np.concatenate(self._lengths)
        kept = self._all_lines <= (self._options.last_row or np.inf)
        kept[self._rows_where(range(self.width), lambda cells: pc.equal(pc.utf8_trim_whitespace(cells), ""))] = False
        self._filled = np.flatnonzero(kept)
        self._after_blank = np.zeros(len(kept), bool)
        self._after_blank[self._filled[1:]] = np.diff(self._all_lines[self._filled]) > 1

        odd = self._rows((suspects := self._odd_rows())[kept[suspects]])
        remarks = [i for i, row in odd.items() if self._is_remark(row)]
        kept[remarks] = False
        if not self._options.last_row:
            kept[self._end_of_block(odd, remarks) :] = False
            kept[self._start_of_footer(np.flatnonzero(kept)) :] = False
        end = int(np.flatnonzero(kept)[-1]) + 1 if kept.any() else 0
        self._skipped += [odd[i].line for i in remarks if i < end]
        self._note_the_end(end)
        self._leave_out_misfits(kept)

        rows, columns = np.flatnonzero(kept), self._columns
        self.lines, self._columns = self._all_lines[rows], []
        self._with_remarks = self.lines[np.isin(self.lines, self._with_remarks)].tolist()
        if len(rows) == len(kept):
            return columns
        if len(rows) == 0 or rows[-1] == len(rows) - 1:
            return [column[: len(rows)] for column in columns]
        for j, column in enumerate(columns):
            columns[j] = column.take(rows)
        return columns

    def _rows_where(
        self,
        columns: Iterable[int],
        test: Callable[[pa.ChunkedArray], pa.ChunkedArray],
        among: np.ndarray | None = None,
    ) -> np.ndarray:
        """The rows whose cells all pass. Few pass the first column, so the others cost little."""
        rows = np.arange(len(self._all_lines)) if among is None else among
        for j in columns:
            if len(rows) and j < self.width:
                rows = rows[test(_taken(self._columns[j], rows)).to_numpy()]
        return rows

    def _rows(self, indexes: np.ndarray) -> dict[int, Row]:
        if not len(indexes):
            return {}
        rows = self._cells_of(indexes)
        return {
            i: Row(
                int(self._all_lines[i]),
                [*map(str.strip, cells), "…"][: self._all_lengths[i]],
                after_blank=bool(self._after_blank[i]),
            )
            for i, cells in zip(indexes.tolist(), rows, strict=True)
        }

    def _cells_of(self, indexes: np.ndarray) -> Iterable[Sequence[str]]:
        if self.width <= len(self._all_lines):
            return zip(*(_taken(column, indexes).to_pylist() for column in self._columns), strict=True)
        cells = pa.concat_arrays([chunk for column in self._columns for chunk in column.chunks])
        starts = np.arange(self.width) * len(self._all_lines)
        return (cells.take(starts + index).to_numpy(zero_copy_only=False).tolist() for index in indexes)

    def _odd_rows(self) -> np.ndarray:
        """Rows worth a closer look: those without a number where the data has some, and those that start oddly."""
        body, first = self.layout.body, self._columns[0]
        columns = body.columns_of(NUMERAL) or body.columns_of(MOMENT)
        wordy = (
            self._rows_where(columns, _lacks_number, self._rows_where(columns[:1], _starts_oddly))
            if columns
            else self._filled[:0]
        )
        all_gaps = self._rows_where(columns, lambda cells: pc.is_in(cells, pa.array(GAPS_IN_NUMBERS)), wordy)
        misshapen = self._all_lengths != self.width
        wordy = np.setdiff1d(wordy, all_gaps[~misshapen[all_gaps]], assume_unique=True)
        starts = pc.or_(pc.is_in(first, pa.array(self._keys, pa.string())), pc.starts_with(first, "#")).to_numpy()
        if body.kinds[0] != WORD and misshapen.any():
            starts = starts | (misshapen & _lacks_number(first).to_numpy())
        return np.union1d(wordy, np.flatnonzero(starts))

    def _is_remark(self, row: Row) -> bool:
        body = self.layout.body
        if row.is_comment and not body.rows[0].is_comment and (row.cells[0][1:2] == " " or not body.matches(row)):
            return True
        agreeing, clashing = body.tally(row)
        is_echo = body.kinds[0] != WORD == row.shape[0] and row.cells[0] in self._keys
        if is_echo or ((clashing or not body.n_value_columns) and repeats(row, self.layout.head)):
            return True
        if body.holds(row):
            return False
        return not body.fits(row) or (not agreeing and body.differences(row)[:1] == [0] and 2 * row.filled <= body.used)

    def _end_of_block(self, odd: dict[int, Row], remarks: list[int]) -> int:
        """The row at which something else begins, after a blank line, a title or other names."""
        body, filled = self.layout.body, self._filled
        apart = np.isin(filled, remarks + [i for i, row in odd.items() if not body.holds(row)])
        is_break = apart | self._after_blank[filled]
        starts = np.flatnonzero(is_break[1:] & ~apart[:-1])[:MOST_BREAKS] + 1
        if len(starts) == MOST_BREAKS or not len(starts):  # a file that breaks off so often means nothing by it
            return len(self._all_lines)
        ordinary = np.flatnonzero(~apart)
        following = [ordinary[k : k + LOOK_AHEAD] for k in np.searchsorted(ordinary, starts)]
        rows = self._rows(filled[np.unique(np.concatenate(following))])
        for start, after in zip(starts, following, strict=True):
            between = [odd[i] for i in filled[start : after[0]]] if len(after) else []
            if len(after) and begins_another(body, self.layout.head, between, [rows[i] for i in filled[after]]):
                return int(filled[start])
        return len(self._all_lines)

    def _start_of_footer(self, kept: np.ndarray) -> int:
        """The first of the last rows that are totals, remarks or mere stubs."""
        count = 3  # enough to see that there is none, which spares a wide table the others
        while len(kept) > 2:
            tail = list(self._rows(kept[-count:]).values())
            n_left = rows_before_footer(tail, self.layout.body)
            if n_left > TAIL_ROWS // 2 or n_left == len(tail) or len(tail) == len(kept):
                return int(kept[n_left - len(tail) - 1]) + 1
            count *= 8
        return len(self._all_lines)

    def _note_the_end(self, end: int) -> None:
        around = int(np.searchsorted(self._filled, end))
        self.landmarks = list(self._rows(self._filled[max(0, around - 4) : around + 30]).values())
        if around < len(self._filled):
            first = self.landmarks[min(4, around)]
            count, what = len(self._filled) - around, quoted(next(filter(None, first.cells), ""))
            self._below = f"Not part of the table: {counted(count, 'line')} below it, from line {first.line} ({what})."

    def _leave_out_misfits(self, kept: np.ndarray) -> None:
        short = kept & (self._all_lengths < min(len(trimmed(self.layout.names)), self._all_lengths.max(initial=0)))
        # Between spaces, nothing shows which cell is the missing one.
        unsure = short & (self._all_lengths < self.layout.body.extent) & self.layout.aligner.spaced
        misfit = kept & (self._all_lengths > self.width) | unsure
        self.misfits, self._too_short = self._all_lines[misfit].tolist(), self._all_lines[short & ~misfit].tolist()
        kept &= ~misfit
        too_many = len(self.misfits) > max(2, kept.sum() // 10) and not self._options.unnamed
        if too_many or (self.misfits and kept.sum() < 2):
            raise InputError(
                f"There are {self._misfit} on {named_lines(self.misfits)}. If values contain the separator, as "
                "decimal commas do, save the file with semicolons. Otherwise say where the columns without a name are."
            )

    @property
    def _misfit(self) -> str:
        return f"{'more or fewer' if self.layout.aligner.spaced else 'more'} than {counted(self.width, 'field')}"

    def notes(self) -> list[str]:
        layout = self.layout
        found = (
            (self.misfits, f"Left out for having {self._misfit}"),
            (self._too_short, "Too few fields, so the last columns have gaps"),
            (self._with_remarks, "A remark after the last column is ignored"),
            ([layout.unit_line] * bool(layout.unit_line), "Read as units"),
            (sorted(set(self._skipped) - {*layout.name_lines, layout.unit_line}), "Skipped, as neither names nor data"),
        )
        notes = [f"{what}: {named_lines(lines)}." for lines, what in found if lines]
        return [*layout.notes, *notes, *filter(None, [self._below])]


def named_lines(lines: list[int]) -> str:
    """With runs of three or more as ranges: "lines 1–40, 52"."""
    runs = np.split(lines, np.flatnonzero(np.diff(lines) != 1) + 1)
    parts = [part for run in runs for part in ([f"{run[0]}–{run[-1]}"] if len(run) > 2 else run)]
    return f"line{'s' * (len(lines) > 1)} {listed(parts, len(parts))}"


def _taken(column: pa.ChunkedArray, rows: np.ndarray) -> pa.ChunkedArray:
    span = column[rows[0] : rows[-1] + 1]
    return span if len(span) == len(rows) else span.take(rows - rows[0])


def _starts_oddly(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """With neither a digit nor a minus and a digit. Comparing is much quicker than matching a pattern."""
    plain = [pc.and_(pc.greater_equal(cells, f"{sign}0"), pc.less(cells, f"{sign}:")) for sign in ("", "-")]
    return pc.invert(pc.or_(*plain))


def _lacks_number(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.invert(pc.match_substring_regex(cells, r"^\W*\d"))
