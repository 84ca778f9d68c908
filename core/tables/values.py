"""From a table's cells, as text, to the values that they stand for."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from core.tables.frames import for_columns, frame_from, is_numeric
from core.tables.marks import decide_mark
from core.tables.numerals import Parsed, TextColumn
from core.tables.plain_numbers import plain_numbers
from core.tables.roles import describe_columns
from core.tables.spelling import EITHER_WAY
from core.tables.table import ReadOptions
from core.text import counted, quoted

MOST_NOTES = 30


@dataclass(frozen=True, eq=False)
class Values:
    frame: pd.DataFrame
    written: pd.DataFrame  # as `Table.written`
    units: dict[str, str]  # those that a column's cells carry
    notes: tuple[str, ...]
    decimal: str | None  # None if the file has both marks


def parse_columns(texts: dict[str, pa.ChunkedArray], options: ReadOptions) -> Values:
    """Empties `texts`, so that a large file is not held twice."""
    code = (options.missing_code or "").strip()
    is_number = re.fullmatch(r"-?\d+([.,]\d+)?", code) and not re.fullmatch(f"-?{EITHER_WAY}", code)
    columns, mark = _parse_each(texts, options, "" if is_number else code)
    frame = frame_from({name: _for_pandas(column.values) for name, column in columns.items()})
    written = {name: _for_pandas(column.written) for name, column in columns.items() if column.written is not None}
    notes = [f"In {quoted(name)}, {note}" for name, column in columns.items() for note in column.notes]
    units = {name: column.unit for name, column in columns.items() if column.unit}
    as_written = pd.DataFrame(written, frame.index, copy=False)
    if is_number and len(frame):
        notes[:0] = _apply_code(frame, as_written, code)
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"{counted(len(notes) - MOST_NOTES, 'more note')} of these kinds, on other columns."]
    return Values(frame, as_written, units, tuple(notes), mark)


def _parse_each(
    texts: dict[str, pa.ChunkedArray], options: ReadOptions, gap: str
) -> tuple[dict[str, Parsed], str | None]:
    names, in_workbook = list(texts), bool(options.sheet)
    forced = None if in_workbook else options.decimal  # a workbook's own numbers always have a point

    def first_pass(name: str) -> Parsed | TextColumn:
        column = TextColumn(name, texts.pop(name), gap, in_workbook)
        return column if column.marks.doubtful else column.parse(forced or column.marks.proven or ".")

    def examined(some: list[str]) -> dict[str, Parsed | TextColumn]:
        return dict(zip(some, for_columns(first_pass, some, n_rows), strict=True))

    def proofs() -> set[str]:
        return {column.mark for column in columns.values() if isinstance(column, Parsed) and column.mark}

    n_rows = len(texts[names[0]])
    plain, has_points = ({}, False) if gap or in_workbook or forced == "," else plain_numbers(texts)
    columns = examined([name for name in names if name not in plain])
    # Whether 1.234 is about one is for the whole file to say.
    if "," not in proofs() and (has_points or options.separator != ";"):
        columns |= {name: Parsed(values, mark="." if has_points else None) for name, values in plain.items()}
    else:
        columns |= examined(list(plain))
    texts.clear()
    columns, proven = {name: columns[name] for name in names}, proofs()
    doubts = {name: column.marks for name, column in columns.items() if isinstance(column, TextColumn)}
    mark = options.decimal or decide_mark(proven, doubts, options)
    parsed = {name: c if isinstance(c, Parsed) else c.parse(mark) for name, c in columns.items()}
    return parsed, None if len(proven) > 1 and not options.decimal else mark


def _for_pandas(values: np.ndarray | pa.ChunkedArray) -> np.ndarray | pd.api.extensions.ExtensionArray:
    return values if isinstance(values, np.ndarray) else pd.array(values, dtype="str")


def _apply_code(frame: pd.DataFrame, written: pd.DataFrame, code: str) -> list[str]:
    """Make a number a gap in every column but those where it is a class. Gives notes on those."""
    number, notes = float(code.replace(",", ".")), []  # -999 also stands for -999.0
    for column in describe_columns(frame, {}, None):
        name, values = column.name, frame[column.name]
        coded = values == (number if is_numeric(values) else code)
        if not coded.any():
            continue
        has_classes = column.numeric and (column.role == "label" or column.distinct == 2)
        if has_classes and (values[~coded] - number).abs().min() == 1:
            notes.append(f"In {quoted(name)}, {code} is one of the classes, so it did not become a gap.")
            continue
        frame[name] = values.mask(coded)
        written[name] = written.get(name, pd.Series(index=frame.index, dtype="str")).mask(coded, code)
    return notes
