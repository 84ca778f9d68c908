"""From a file of any supported kind to a `Table`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables.cells import Cells
from core.tables.delimited import split_text
from core.tables.frames import is_numeric, plain_frame, unique_names
from core.tables.limits import MAX_BYTES, check_bytes, check_shape
from core.tables.roles import describe_columns
from core.tables.spelling import FORMULA_START
from core.tables.table import ENCODINGS, SEPARATORS, Reading, ReadOptions, Table
from core.tables.typed_files import read_arff, read_parquet
from core.tables.values import parse_columns
from core.tables.workbook import split_workbook
from core.text import counted, quoted

MARKS = {".": "decimal point", ",": "decimal comma", None: "decimal points and commas"}
OTHER_FILES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "a picture",
    rb"%PDF-": "a PDF document",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY": "a compressed archive",
}
OTHER_TEXTS = {
    r'\s*(\{\s*["}]|\[\s*[\[{"\]]|\[[-\d.,\s]+\]\s*$)': "a JSON file",
    r"(?i)\s*<(\?xml|!doctype|html|table|svg)": "a web page or an XML file",
    r"\{\\rtf": "a word processor's document",
}
ARFF_START = re.compile(r"(?:\s|%[^\n]*+)*+@relation\s", re.IGNORECASE)


def read_table(path: str | PathLike[str], options: ReadOptions | None = None, *, to_train_on: bool = True) -> Table:
    """Read delimited text, .xlsx, Parquet or ARFF. The kind of file is told from its content.

    A table `to_train_on` needs two rows; one of new rows to place needs only one.
    """
    table = _read(Path(path), options or ReadOptions())
    if to_train_on and len(table.frame) < 2:
        raise InputError("The table has only one row of data. At least two are needed, one for each sample.")
    return table


def _read(path: Path, options: ReadOptions) -> Table:
    if options.decimal not in (None, ".", ","):
        raise InputError("The decimal mark must be a point or a comma.")
    check_bytes(path.stat().st_size, MAX_BYTES, "The file")
    with path.open("rb") as file:
        start = file.read(16)
    for signature, what in OTHER_FILES.items():
        if re.match(signature, start):
            raise _not_a_table(what)
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with _damaged("workbook"):
            cells, options, sheets = split_workbook(path, options)
        return _from_cells(cells, options, f"Sheet {quoted(options.sheet or '')}", sheets)
    if start.startswith(b"PAR1") and not start[4:5].isalnum() and start[4:5] not in b",;\t| ":
        with _damaged("Parquet file"):
            frame = plain_frame(read_parquet(path))
        return _table(frame, Reading(ReadOptions(), "Parquet file"))
    return _read_text(path, options)


def table_from_frame(frame: pd.DataFrame, label: str | None = None) -> Table:
    """A table from data in memory. Without `label`, one is guessed."""
    if label is not None and label not in map(str, frame.columns):
        raise InputError(f"There is no column {quoted(label)} to use as the label.")
    return _table(plain_frame(frame), Reading(ReadOptions(), "Data"), label=label)


def _not_a_table(what: str) -> InputError:
    return InputError(
        f"This is {what}, not a table that can be read. Save the table as CSV or .xlsx and choose that file."
    )


@contextmanager
def _damaged(what: str) -> Iterator[None]:
    """Libraries fail on damaged files in every way, Rust's panics among them, which are no `Exception`."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise InputError(
            f"The {what} is damaged or incomplete ({_detail(error)}). Save it again, or as CSV."
        ) from error


def _detail(error: BaseException) -> str:
    with suppress(TypeError, ValueError):  # the ARFF library uses the file's text as a format string
        return quoted(" ".join(str(error).split()))
    return "unreadable content"


def _encoding_of(path: Path) -> str:
    import chardet

    data = path.read_bytes()
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=["ascii", *ENCODINGS], compat_names=False)
    if found["encoding"] is None:
        raise _not_a_table("a binary file")
    return found["encoding"].replace("ascii", "utf-8")


def _read_text(path: Path, options: ReadOptions) -> Table:
    encoding = options.encoding or _encoding_of(path)
    options = replace(options, encoding=encoding, sheet=None)
    try:
        with path.open(encoding=encoding, errors="replace") as file:
            start = file.read(100_000)
    except (ValueError, LookupError) as error:
        raise InputError(f"The file cannot be read as {quoted(encoding)}. Choose another encoding.") from error
    with path.open(encoding=encoding, errors="replace") as file:
        if start.startswith("\ufeff"):
            start = start[len(file.read(1)) :]
        for pattern, what in OTHER_TEXTS.items():
            if re.match(pattern, start):
                raise _not_a_table(what)
        if ARFF_START.match(start):
            with _damaged("ARFF file"):
                frame = plain_frame(read_arff(file.read()))
            return _table(frame, Reading(ReadOptions(encoding=encoding), "ARFF file", adjustable=("encoding",)))
        cells, options = split_text(file, options)
    separator = SEPARATORS.get(options.separator or "", quoted(options.separator or ""))
    return _from_cells(cells, options, f"{ENCODINGS.get(encoding, encoding)} text separated by {separator}")


def _from_cells(cells: Cells, options: ReadOptions, source: str, sheets: tuple[str, ...] = ()) -> Table:
    layout, escaped = cells.layout, f"^'({FORMULA_START})"  # as write_csv guards formulas
    names = unique_names(name if sheets else re.sub(escaped, r"\1", name) for name in layout.names)
    values = parse_columns(dict(zip(names, cells.finish(), strict=True)), options)
    frame, mark, notes = values.frame, values.decimal, [*cells.notes(), *values.notes]
    units = values.units | {name: unit for name, unit in zip(names, layout.units, strict=True) if unit}
    for name, given in zip(names, layout.names, strict=True):
        if is_numeric(frame[name]):
            continue
        if not (given and layout.header_line) and frame[name].isna().all():
            del frame[name]
        elif not sheets and frame[name].str.startswith("'").any():
            frame[name] = frame[name].str.replace(escaped, r"\1", regex=True)
    if _ends_in_totals(frame):
        frame = frame.iloc[:-1]
        notes.append("Skipped the last row, which holds the totals of the others.")

    header = f"names on line {layout.header_line}" if layout.header_line else "no header"
    summary = f"{source}, {MARKS[mark]}, {header}"
    if cells.misfits:
        summary += f", {counted(len(cells.misfits), 'line')} with the wrong number of fields left out"
    adjustable = ("sheet",) if sheets else ("separator", "encoding")
    reading = Reading(
        replace(options, decimal=mark),
        summary,
        sheets,
        tuple(notes),
        (*adjustable, "decimal", "header_row", "missing_code"),
    )
    return replace(_table(frame, reading, units), written=values.written.iloc[: len(frame)])


def _ends_in_totals(frame: pd.DataFrame) -> bool:
    columns = [column.to_numpy(float) for _, column in frame.iloc[:, :12].items() if is_numeric(column)]
    if len(frame) < 5:
        return False
    with np.errstate(all="ignore"):
        sums = [np.isclose(np.nansum(c[:-1]), c[-1], atol=0) for c in columns if abs(c[-1]) > abs(c[-2]) > 0]
    return sum(sums) >= max(2, len(columns) / 2)


def _table(
    frame: pd.DataFrame, reading: Reading, units: dict[str, str] | None = None, label: str | None = None
) -> Table:
    check_shape(*frame.shape)
    if not len(frame):
        raise InputError("The table has no rows of data. It needs one for each sample.")
    if not any(is_numeric(column) for _, column in frame.items()):
        raise InputError(
            f"No column holds numbers (read as: {reading.summary}). Choose a table with at least "
            "one column of measurements, written without units or remarks."
        )
    summary = f"{reading.summary}: {counted(len(frame), 'row')}, {counted(frame.shape[1], 'column')}"
    return Table(frame, describe_columns(frame, units or {}, label), replace(reading, summary=summary))
