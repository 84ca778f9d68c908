"""Writing tables that open correctly in a spreadsheet."""

import io
import re
import zipfile
from collections.abc import Iterator
from os import PathLike

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from core.errors import InputError
from core.progress import Progress, unwatched
from core.tables.frames import plain_column
from core.tables.spelling import FORMULA_START
from core.text import quoted

BATCH_CELLS = 500_000
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767


def write_csv(frame: pd.DataFrame, path: str | PathLike[str], progress: Progress = unwatched) -> None:
    """UTF-8 with the byte-order mark that Excel needs. Text that looks like a formula gets an apostrophe."""
    names = _defused(pa.array(map(str, frame.columns), pa.string())).to_pylist()
    with pa.OSFile(str(path), "wb") as file:
        file.write("\ufeff".encode())
        for start, columns in _batches(frame):
            table = pa.table(list(map(_for_csv, columns)), names)
            pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=start == 0))
            progress((start + len(table)) / len(frame) if len(frame) else 1.0)


def write_xlsx(sheets: dict[str, pd.DataFrame], path: str | PathLike[str], progress: Progress = unwatched) -> None:
    """XlsxWriter makes the workbook and its headers. The rows, which it would write one cell at a time,
    are made by whole columns and spliced in."""
    for name, frame in sheets.items():
        if len(frame) >= EXCEL_ROWS or frame.shape[1] > EXCEL_COLUMNS:
            raise InputError(
                f"{quoted(name)} has {len(frame):,} rows and {frame.shape[1]:,} columns, but an Excel "
                f"sheet holds at most {EXCEL_ROWS - 1:,} rows and {EXCEL_COLUMNS:,} columns. "
                "Download it as CSV instead."
            )
    frames = {f"xl/worksheets/sheet{k}.xml": frame for k, frame in enumerate(sheets.values(), 1)}
    done, total = 0, sum(frame.size for frame in sheets.values())
    with (
        zipfile.ZipFile(_headers_only(sheets)) as skeleton,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for part in skeleton.namelist():
            content = skeleton.read(part)
            if part not in frames or frames[part].empty:
                book.writestr(part, content)
                continue
            frame = frames[part]
            head, tail = content.split(b"</sheetData>")
            with book.open(part, "w", force_zip64=frame.size > 25_000_000) as sheet:
                sheet.write(
                    re.sub(rb'(<dimension ref=")(?:A1:)?([A-Z]+)1"', rb'\1A1:\g<2>%d"' % (len(frame) + 1), head)
                )
                for start, columns in _batches(frame):
                    sheet.write(_rows_xml(columns, first_row=start + 2))
                    done += len(columns) * len(columns[0])
                    progress(done / total)
                sheet.write(b"</sheetData>" + tail)


def _batches(frame: pd.DataFrame) -> Iterator[tuple[int, list[pa.Array]]]:
    """The first row and the columns, as numbers or text, of each stretch of rows."""
    columns = [_as_arrow(column) for _, column in frame.items()]
    step = max(1000, BATCH_CELLS // max(1, len(columns)))
    for start in range(0, max(1, len(frame)), step):
        yield start, [column[start : start + step] for column in columns]


def _as_arrow(column: pd.Series) -> pa.Array:
    """Numbers, text, or, for numbers with some "<0.3" among them, a pair of both."""
    if column.dtype == object and pd.api.types.infer_dtype(column) in ("mixed", "mixed-integer"):
        kinds = column.map(type)
        if kinds.isin([str, int, float, type(None)]).all():
            is_text = kinds.isin([str])
            parts = [_as_arrow(column.mask(is_text).astype(np.float64)), _as_arrow(column.where(is_text).astype("str"))]
            return pa.StructArray.from_arrays(parts, ["number", "text"])
    column = plain_column(column)
    if column.dtype.kind in "if":
        return pa.array(column.to_numpy(), from_pandas=True)
    return pa.chunked_array(pa.array(column.astype("str"))).cast(pa.string()).combine_chunks()


def _for_csv(column: pa.Array) -> pa.Array:
    if pa.types.is_struct(column.type):
        numbers, texts = column.flatten()
        return pc.coalesce(_defused(texts), numbers.cast(pa.string()))
    return _defused(column) if pa.types.is_string(column.type) else column


def _defused(text: pa.Array) -> pa.Array:
    runs = pc.and_not(
        pc.match_substring_regex(text, f"(?s)^{FORMULA_START}"),
        pc.match_substring_regex(text, r"^-\d+(\.\d+)?$|^[+-][\d.,]+ ?%$"),
    )
    return pc.if_else(runs, _joined("'", text), text)


def _joined(*parts: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _headers_only(sheets: dict[str, pd.DataFrame]) -> io.BytesIO:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for k, (name, frame) in enumerate(sheets.items(), 1):
            title = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", name)[:31].strip("' ")
            taken = title.lower() in (sheet.name.lower() for sheet in book.worksheets())
            sheet = book.add_worksheet(f"{title[:26]} ({k})" if taken or not title else title)
            sheet.freeze_panes(1, 0)
            for j, column in enumerate(map(str, frame.columns)):
                sheet.write_string(0, j, column, bold)
                sheet.set_column(j, j, min(40, max(10, len(column) + 2)))
    return content


def _rows_xml(columns: list[pa.Array], first_row: int) -> pa.Buffer:
    numbers = pa.array(np.arange(first_row, first_row + len(columns[0]))).cast(pa.string())
    rows = _joined('<row r="', numbers, '">', *(_cells_xml(column).fill_null("<c/>") for column in columns), "</row>")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "")[0].as_buffer()


def _cells_xml(column: pa.Array) -> pa.Array:
    if pa.types.is_struct(column.type):
        return pc.coalesce(*map(_cells_xml, column.flatten()))
    text = column.cast(pa.string())
    # Excel keeps 15 digits, so longer identifiers go as text.
    too_long = pa.types.is_integer(column.type) and pc.max(pc.abs(column)).as_py() >= 10**15
    if not pa.types.is_string(column.type) and not too_long:
        return _joined("<c><v>", text, "</v></c>")
    if (pc.max(pc.utf8_length(text)).as_py() or 0) > EXCEL_CHARACTERS:
        raise InputError(f"A cell has more than the {EXCEL_CHARACTERS:,} characters that Excel holds. Download as CSV.")
    for sign, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\r", "&#13;")):
        text = pc.replace_substring(text, sign, entity)
    text = pc.replace_substring_regex(text, r"_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1")  # Excel's own escape
    text = pc.replace_substring_regex(text, r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]", "\ufffd")
    return _joined('<c t="inlineStr"><is><t xml:space="preserve">', text, "</t></is></c>")
