"""Putting a `Table` together from the lines of a text or a sheet, or from a file's typed columns."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from core.errors import InputError
from core.tables.cells import Cells
from core.tables.delimited import Text
from core.tables.excerpt import excerpt_of
from core.tables.frames import is_numeric, numeric_names, plain_frame, unique_names
from core.tables.layout import find_layout
from core.tables.limits import check_shape
from core.tables.roles import describe_columns
from core.tables.spelling import FORMULA_START
from core.tables.table import Reading, ReadOptions, Table, UnreadTable
from core.tables.turning import ask_if_turned, turn_cells, turned
from core.tables.typed_files import Typed
from core.tables.values import parse_columns
from core.tables.workbook import Sheet
from core.text import counted, listed, quoted

MARKS = {".": "decimal point", ",": "decimal comma", None: "decimal points and commas"}
OF_LINES = ("decimal", "header_row", "last_row", "unnamed", "turned", "missing_code")
GUARDED_FORMULA = f"^'({FORMULA_START})"  # as `write_csv` writes it


def from_lines(source: Text | Sheet) -> Table:
    options, layout, cells = source.options, None, None
    reading = Reading(options, source.description, source.sheets, adjustable=(*source.adjustable, *OF_LINES))
    try:
        layout = find_layout(source.sample, options)
        if options.turned is None and options.header_row is None:
            ask_if_turned(layout, options)
        cells = Cells(layout, options)
        source.fill(cells)
        table = _from_cells(cells, source, reading)
    except InputError as error:
        unread = error if isinstance(error, UnreadTable) else UnreadTable(str(error))
        unread.reading, unread.excerpt = reading, excerpt_of(source.sample, layout)
        raise unread from None
    return replace(table, excerpt=excerpt_of([*source.sample, *cells.landmarks], layout, cells.lines))


def _from_cells(cells: Cells, source: Text | Sheet, reading: Reading) -> Table:
    layout, options, is_text = cells.layout, source.options, isinstance(source, Text)
    given, columns, given_units = layout.names, cells.finish(), layout.units
    notes = [*_other_sheets(source), *cells.notes(), *source.notes(cells.lines)]
    if options.turned:
        given, columns, turning_notes = turn_cells(layout, columns)
        given_units, notes = [], notes + turning_notes
    names = unique_names(re.sub(GUARDED_FORMULA, r"\1", name) if is_text else name for name in given)
    texts = dict(zip(names, columns, strict=True))
    del columns
    values = parse_columns(texts, options)
    frame, notes = values.frame, [*notes, *values.notes]
    units = values.units | {name: unit for name, unit in zip(names, given_units, strict=False) if unit}
    numeric = numeric_names(frame)
    for name, own in zip(names, given, strict=True):
        if name in numeric:
            continue
        if not (own and layout.header) and frame[name].isna().all():
            del frame[name]
        elif is_text and frame[name].str.startswith("'").any():
            frame[name] = frame[name].str.replace(GUARDED_FORMULA, r"\1", regex=True)
    if not options.last_row and _ends_in_totals(frame):
        frame, cells.lines = frame.iloc[:-1], cells.lines if options.turned else cells.lines[:-1]
        notes.append("Skipped the last row, which holds the totals of the others.")

    facts = [
        reading.summary,
        MARKS[values.decimal],
        f"names on line {layout.header_line}" if layout.header else "no header",
    ]
    if cells.misfits:
        facts.append(f"{counted(len(cells.misfits), 'line')} with the wrong number of fields left out")
    reading = replace(
        reading,
        options=replace(options, decimal=values.decimal, header_row=layout.header_line, language=None),
        summary=", ".join(facts + ["turned round"] * bool(options.turned)),
        notes=tuple(notes),
    )
    written = values.written.iloc[: len(frame)]
    return replace(table_of(frame, reading, units), written=written[written.columns.intersection(frame.columns)])


def _other_sheets(source: Text | Sheet) -> list[str]:
    sheet = source.options.sheet or ""
    others = [quoted(name) for name in source.sheets if name != sheet]
    return (
        [f"Only sheet {quoted(sheet)} is read. The workbook also has {listed(others, len(others))}."] if others else []
    )


def _ends_in_totals(frame: pd.DataFrame) -> bool:
    columns = [column.to_numpy(float) for _, column in frame.iloc[:, :12].items() if is_numeric(column)]
    if len(frame) < 5:
        return False
    with np.errstate(all="ignore"):
        sums = [np.isclose(np.nansum(c[:-1]), c[-1], atol=0) for c in columns if abs(c[-1]) > abs(c[-2]) > 0]
    return sum(sums) >= max(2, len(columns) / 2)


def from_typed(typed: Typed, what: str, options: ReadOptions) -> Table:
    """Columns that mix numbers and text are read as those of a text file are."""
    mixed = [
        j for j, (_, c) in enumerate(typed.frame.items()) if pd.api.types.infer_dtype(c) in ("mixed", "mixed-integer")
    ]
    frame = plain_frame(typed.frame)
    if options.turned:
        texts = _turned_frame(frame)
        frame = pd.DataFrame()
    else:
        texts = {name: _as_cells(frame[name]) for name in frame.columns[np.array(mixed, int) - typed.frame.shape[1]]}
    notes, written = typed.notes, pd.DataFrame()
    if texts and len(typed.frame):
        values = parse_columns(texts, ReadOptions(decimal="."))
        frame = values.frame if options.turned else frame.assign(**dict(values.frame.items()))
        notes, written = [*notes, *values.notes], values.written
    adjustable = ("sheet",) * (len(typed.variables) > 1) + ("encoding",) * bool(options.encoding) + ("turned",)
    summary = what + ", turned round" * bool(options.turned)
    reading = Reading(replace(options, sheet=typed.variable), summary, typed.variables, tuple(notes), adjustable)
    return replace(table_of(frame, reading), written=written)


def _as_cells(column: pd.Series) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(column.astype("str").fillna("").tolist(), pa.string())])


def _turned_frame(frame: pd.DataFrame) -> dict[str, pa.ChunkedArray]:
    """The first column of text, if there is one, gives the names."""
    samples, words = frame.select_dtypes("number"), frame.select_dtypes(exclude="number")
    columns = turned([_as_cells(column) for _, column in samples.items()])
    names = words.iloc[:, 0].fillna("") if words.shape[1] else [f"Row {k + 1}" for k in range(len(frame))]
    return dict(zip(unique_names(["Sample", *names]), [_as_cells(samples.columns.to_series()), *columns], strict=True))


def table_of(
    frame: pd.DataFrame, reading: Reading, units: dict[str, str] | None = None, label: str | None = None
) -> Table:
    check_shape(*frame.shape)
    if not frame.size:
        raise InputError("The table has no rows of data. It needs one for each sample.")
    summary = f"{reading.summary}: {counted(len(frame), 'row')}, {counted(frame.shape[1], 'column')}"
    return Table(frame, describe_columns(frame, units or {}, label), replace(reading, summary=summary))
