"""What reading a file takes and gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from core.errors import InputError
from core.tables.columns import Column
from core.tables.preparation import Recipe

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "vertical bars", " ": "spaces"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 with BOM",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
    "cp949": "Korean (Windows-949)",
}
_LINES = ("header_row", "units_row", "first_row", "last_row", "unnamed", "decimal")
DEPENDENTS = {
    "member": (*_LINES, "turned", "sheet", "separator", "encoding"),
    "sheet": (*_LINES, "turned"),
    "separator": _LINES,
    "header_row": ("units_row", "first_row", "unnamed"),
    "units_row": ("first_row",),
}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means: work it out."""

    separator: str | None = None  # " " stands for runs of spaces
    decimal: str | None = None
    header_row: int | None = None  # counted from 1; 0 for no header
    encoding: str | None = None
    missing_code: str | None = None
    sheet: str | None = None  # or a MATLAB file's variable
    units_row: int | None = None  # 0 for none
    first_row: int | None = None  # the line on which the data starts
    last_row: int | None = None
    unnamed: Literal["first", "last"] | None = None  # which columns a short header has no names for
    turned: bool | None = None  # whether the samples are in columns
    member: str | None = None  # the file in a zip archive
    language: str | None = None  # such as "pl": a hint for the encoding

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in vars(self).items() if value is not None)
        return f"ReadOptions({', '.join(given)})"

    def changed(self, change: Mapping[str, Any]) -> "ReadOptions":
        """With the user's `change`. Whatever rested on a changed option is worked out afresh."""
        afresh: dict[str, Any] = {later: None for name in change for later in DEPENDENTS.get(name, ())}
        options = ReadOptions(**{**vars(self), **afresh, **change})
        start = options.first_row or options.header_row or 0
        if "first_row" in change and options.header_row and options.header_row >= start:
            options = replace(options, header_row=0 if options.header_row == start else None, units_row=None)
        return replace(options, last_row=None) if (options.last_row or start) < start else options

    @property
    def first_line_of_sample(self) -> int:
        """A table that is pointed at far down is looked for there."""
        line = self.header_row or self.first_row or 1
        return line - 20 if line > 500 else 1


@dataclass(frozen=True)
class Line:
    number: int
    cells: tuple[str, ...]
    use: Literal["names", "units", "data", "ignored", ""]  # "" where no table was found


@dataclass(frozen=True)
class Reading:
    """How a file was read. Reading it again with `options` gives the same table."""

    options: ReadOptions
    summary: str
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    adjustable: tuple[str, ...] = ()
    members: tuple[str, ...] = ()


class UnreadTable(InputError):
    """A file that other options may yet make a table of. `reading` and `excerpt` show how far it was read."""

    number = 0  # which file it is, among several
    reading = Reading(ReadOptions(), "")
    excerpt: tuple[Line, ...] = ()


class AmbiguousTable(UnreadTable):
    """A file that can be read in several ways. The message is the question, and `choices` the answers."""

    def __init__(self, question: str, choices: list[tuple[str, ReadOptions]]) -> None:
        super().__init__(question)
        self.choices = choices

    def __reduce__(self) -> tuple:
        return type(self), (str(self), self.choices), vars(self)


@dataclass(frozen=True, eq=False)
class Table:
    """`written` has the rows of `frame`, and the text of each cell that says more than its value, as "<0.3" does."""

    frame: pd.DataFrame
    columns: tuple[Column, ...]
    reading: Reading
    written: pd.DataFrame = field(default_factory=pd.DataFrame)
    excerpt: tuple[Line, ...] = ()  # some of the file's own lines

    @property
    def features(self) -> list[str]:
        return [column.name for column in self.columns if column.role == "feature"]

    @property
    def label(self) -> str | None:
        return next((column.name for column in self.columns if column.role == "label"), None)

    @property
    def recipe(self) -> Recipe:
        """The preparation that the dashboard starts with."""
        return Recipe.suggested(self.columns)
