"""From a table's cells, as text, to the values that they stand for."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from core.tables.numerals import parse_each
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
    columns, mark = parse_each(texts, options)
    frame = pd.DataFrame(
        {
            name: pd.array(column.values, dtype="str") if isinstance(column.values, pa.ChunkedArray) else column.values
            for name, column in columns.items()
        },
        copy=False,
    )
    notes = [f"In {quoted(name)}, {column.strays}" for name, column in columns.items() if column.strays]
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"Stray cells became gaps in {counted(len(notes) - MOST_NOTES, 'more column')}."]
    units = {name: column.unit for name, column in columns.items() if column.unit}
    return Values(frame, pd.DataFrame(index=frame.index), units, tuple(notes), mark)
