"""Reading the cells of one sheet of an Excel workbook."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from core.errors import InputError
from core.tables.cells import Cells
from core.tables.layout import find_layout
from core.tables.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, check_bytes
from core.tables.lines import SAMPLE_ROWS, Row
from core.tables.spelling import Kind, kind_of
from core.tables.table import ReadOptions
from core.text import listed, quoted

FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)(\d+)["'][^>/]*>""")


def split_workbook(path: Path, options: ReadOptions) -> tuple[Cells, ReadOptions, tuple[str, ...]]:
    """The cells of a sheet, the options with sheet and header row filled in, and the names of all sheets."""
    _check_archive(path)
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        names = tuple(sheet.name for sheet in sheets)
        if options.sheet and options.sheet not in names:
            raise InputError(
                f"The workbook has no sheet {quoted(options.sheet)}. It has {listed(map(quoted, names), len(names))}."
            )
        sheet = _first_table(book, (options.sheet,) if options.sheet else names)
    sample = [row.stripped() for row in islice(_rows(sheet), SAMPLE_ROWS)]
    layout = find_layout(sample, options.header_row)
    cells = Cells(layout)
    cells.add_rows(row for row in _rows(sheet) if row.line >= layout.first_line)
    return cells, replace(options, sheet=sheet.name, header_row=layout.header_line), names


def _check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                "This is a zip archive or a document, not a table. Unpack it, or save the table as CSV or .xlsx."
            )
        check_bytes(sum(part.file_size for part in archive.infolist()), MAX_UNPACKED_BYTES, "Unpacked, the workbook")
        for name in archive.namelist():
            if "sheet" in name.lower():
                _check_extent(archive, name)


def _check_extent(archive: zipfile.ZipFile, name: str) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could ask for all the memory there is."""
    height = width = 0
    with archive.open(name) as part:
        carried = b""
        while chunk := part.read(4_000_000):
            if places := FILLED_CELL.findall(carried + chunk):
                letters, digits = (max(set(side), key=lambda s: (len(s), s)) for side in zip(*places, strict=True))
                height = max(height, int(digits[:12]))
                width = max(width, sum((c - 64) * 26**k for k, c in enumerate(letters[:6].upper()[::-1])))
            carried = chunk[-200:]
    if height * width > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet reaches to row {height:,} and column {width:,}, which is more than "
            f"{MAX_SHEET_CELLS:,} cells. Delete any cells far outside the table, or save it as CSV."
        )


def _first_table(book: CalamineWorkbook, names: tuple[str, ...]) -> CalamineSheet:
    """The first sheet with a fair share of the numbers: cover pages and notes have few."""
    best, most = None, -1
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        values = sum(kind_of(cell) is Kind.VALUE for row in islice(_rows(sheet), 100) for cell in row.cells[:50])
        if best is None or values > 3 * most:
            best, most = sheet, values
        if most >= 30:
            break
    if best is None:
        raise InputError("The workbook has no sheet with cells.")
    return best


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is None:
        return
    for line, values in enumerate(sheet.iter_rows(), 1):
        cells = list(map(_as_text, values))
        if any(cell.strip() for cell in cells):
            yield Row(line, cells)


def _as_text(value: object) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # A fourth decimal keeps a true 1.234 from being taken for thousands.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)
