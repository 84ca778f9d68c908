"""Reading the cells of one sheet of a workbook: .xlsx, .xls or .ods."""

import datetime
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from core.errors import InputError
from core.tables.blocks import find_blocks
from core.tables.cells import Cells, named_lines
from core.tables.lines import NUMERAL, SAMPLE_LINES, Row
from core.tables.table import ReadOptions
from core.tables.workbook_parts import check_size, hidden_rows, is_ods
from core.text import counted, listed, quoted

PLENTY_OF_NUMBERS = 300


class Sheet:
    """A sheet's first rows as `sample`, and the `options` with its name filled in."""

    adjustable = ("sheet",)

    def __init__(self, path: Path, options: ReadOptions) -> None:
        check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
            self.sheets = tuple(sheet.name for sheet in sheets)
            visible = tuple(sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible)
            check_choice(options.sheet, self.sheets, "sheet")
            self._sheet = _likeliest(
                book, (options.sheet,) if options.sheet else visible or self.sheets, not is_ods(path)
            )
        self._hidden = hidden_rows(path, self._sheet.name)
        self.options = replace(options, sheet=self._sheet.name, separator=None, encoding=None)
        self.description = f"Sheet {quoted(self._sheet.name)}"
        self.sample = _sample(self._sheet, options.first_line_of_sample, SAMPLE_LINES)

    def fill(self, cells: Cells) -> None:
        cells.add_rows(_rows(self._sheet, cells.layout.first_line))

    def notes(self, lines: np.ndarray) -> list[str]:
        hidden = np.intersect1d(self._hidden, lines).astype(int).tolist()
        hiding = f"{counted(len(hidden), 'row')} hidden in the sheet {'is' if len(hidden) == 1 else 'are'} read too"
        return [f"{hiding}: {named_lines(hidden)}."] if hidden else []


def check_choice(choice: str | None, offered: tuple[str, ...], noun: str) -> None:
    if choice and choice not in offered:
        raise InputError(
            f"There is no {noun} {quoted(choice)}. There are {listed(map(quoted, offered), len(offered))}."
        )


def _likeliest(book: CalamineWorkbook, names: tuple[str, ...], with_merges: bool) -> CalamineSheet:
    """The first sheet whose table has a fair share of the numbers: cover pages and lists have few."""
    best, most = None, -1
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=with_merges)
        blocks = [block for _, block in find_blocks(_sample(sheet, 1, 150))] if len(names) > 1 else []
        numbers = max((len(block.rows) * block.body.kinds.count(NUMERAL) for block in blocks), default=0)
        if best is None or numbers > 2 * most:
            best, most = sheet, numbers
        if most >= PLENTY_OF_NUMBERS:
            break
    if best is None:
        raise InputError("The workbook has no sheet with cells.")
    return best


def _sample(sheet: CalamineSheet, first_line: int, count: int) -> list[Row]:
    rows = islice(_rows(sheet, first_line), max(40, min(count, 500_000 // max(1, sheet.width))))
    return [row.with_cells(list(map(str.strip, row.cells))) for row in rows]


def _rows(sheet: CalamineSheet, first_line: int) -> Iterator[Row]:
    """A cell that is merged over several rows stands in each of them."""
    if sheet.start is None:
        return
    merges = defaultdict(list)
    for (top, left), (bottom, _) in _merged_ranges(sheet):
        if bottom > top and 0 <= left - sheet.start[1] < sheet.width:
            merges[top + 1].append((left - sheet.start[1], bottom + 1))
    carried: dict[int, tuple[str, int]] = {}
    after_blank = False
    for line, values in enumerate(sheet.iter_rows(), 1):
        cells = list(map(_as_text, values))
        is_filled = any(map(str.strip, cells))
        carried = {j: each for j, each in carried.items() if line <= each[1]}
        for j, (cell, _) in carried.items():
            cells[j] = cells[j] or cell
        carried |= {j: (cells[j], last) for j, last in merges.get(line, ())}
        if is_filled and line >= first_line:
            yield Row(line, cells, after_blank=after_blank)
        after_blank = not is_filled


def _merged_ranges(sheet: CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    try:
        return sheet.merged_cell_ranges or []
    except (MergedCellsNotLoaded, MergedCellsNotSupported):
        return []


def _as_text(value: object) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # A fourth decimal keeps a true 1.234 from being taken for thousands.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)
