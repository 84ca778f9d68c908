"""From a file to a typed table, and from that table to the numeric matrix that models see."""

from core.tables.columns import ROLES, Column
from core.tables.combining import Join, Stack
from core.tables.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from core.tables.preparation import Preparation, Prepared, Recipe, mended
from core.tables.reading import read_table, table_from_frame
from core.tables.second_file import new_codes
from core.tables.table import (
    ENCODINGS,
    SEPARATORS,
    AmbiguousTable,
    Line,
    Reading,
    ReadOptions,
    Table,
    UnreadTable,
)
from core.tables.writing import write_csv, write_xlsx

__all__ = [
    "ENCODINGS",
    "MAX_BYTES",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "ROLES",
    "SEPARATORS",
    "AmbiguousTable",
    "Column",
    "Join",
    "Line",
    "Preparation",
    "Prepared",
    "ReadOptions",
    "Reading",
    "Recipe",
    "Stack",
    "Table",
    "UnreadTable",
    "mended",
    "new_codes",
    "read_table",
    "table_from_frame",
    "write_csv",
    "write_xlsx",
]
