"""From a file of any supported kind to a `Table`."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from core.errors import InputError
from core.tables import typed_files
from core.tables.assembly import from_lines, from_typed, table_of
from core.tables.delimited import Text
from core.tables.encoding import encoding_of
from core.tables.frames import is_numeric, plain_frame
from core.tables.limits import MAX_BYTES, check_bytes
from core.tables.packed import first_bytes, is_packed, unpack
from core.tables.parquet import read_parquet
from core.tables.table import Reading, ReadOptions, Table, UnreadTable
from core.tables.workbook import Sheet
from core.text import listed, quoted

WORKBOOK = rb"PK\x03\x04|PK\x05\x06|\xd0\xcf\x11\xe0"
TYPED_FILES: dict[bytes, tuple[str, Callable[[Path, ReadOptions], typed_files.Typed]]] = {
    rb"PAR1[^\w,;\t| ]": ("Parquet file", lambda path, _: read_parquet(path)),
    rb"\$FL[23]@": ("SPSS file", lambda path, _: typed_files.read_statistics(path, "SPSS")),
    rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\0": (
        "Stata file",
        lambda path, _: typed_files.read_statistics(path, "Stata"),
    ),
    rb"MATLAB 5": ("MATLAB file", lambda path, options: typed_files.read_matlab(path, options.sheet)),
}
OTHER_FILES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "a picture",
    rb"%PDF-": "a PDF document",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive",
    rb"MATLAB 7\.3": "a MATLAB 7.3 file (MATLAB's “save -v7” writes one that can be read)",
}
OTHER_TEXTS = {
    r"(?i)\s*<(\?xml|!doctype|html|table|svg)": "a web page or an XML file",
    r"\{\\rtf": "a word processor's document",
}
ARFF_START = re.compile(r"(?:\s|%[^\n]*+)*+@relation\s", re.IGNORECASE)
JSON_START = re.compile(r'\s*(\{\s*["}]|(?P<list>\[)\s*[\[{\]])')


def read_table(path: str | PathLike[str], options: ReadOptions | None = None, *, to_train_on: bool = True) -> Table:
    """Read a table from a file, whose kind is told from its content. docs/tables.md lists the kinds.

    A table `to_train_on` needs two rows and a column of numbers; one to place or to join needs only a row.
    """
    options = options or ReadOptions()
    if options.decimal not in (None, ".", ","):
        raise InputError("The decimal mark must be a point or a comma.")
    check_bytes(Path(path).stat().st_size, MAX_BYTES, "The file")
    with _damaged("archive"):
        packed = is_packed(Path(path))
    table = _read_packed(Path(path), options) if packed else _read(Path(path), options)
    if to_train_on:
        check_trainable(table)
    return table


def check_trainable(table: Table) -> None:
    if len(table.frame) < 2:
        problem = "The table has only one row of data. At least two are needed, one for each sample."
    elif not any(is_numeric(column) for _, column in table.frame.items()):
        problem = (
            "No column holds numbers, as the file was read. At least one column of measurements is needed. "
            "If this file describes the samples of another table, open that one and press “Add a file”."
        )
    else:
        return
    error = UnreadTable(problem)
    error.reading, error.excerpt = table.reading, table.excerpt
    raise error


def table_from_frame(frame: pd.DataFrame, label: str | None = None) -> Table:
    """A table from data in memory. Without `label`, one is guessed."""
    if label is not None and label not in map(str, frame.columns):
        raise InputError(f"There is no column {quoted(label)} to use as the label.")
    table = table_of(plain_frame(frame), Reading(ReadOptions(), "Data"), label=label)
    if not any(column.numeric for column in table.columns):
        raise InputError("No column holds numbers. At least one column of measurements is needed.")
    return table


def _read_packed(path: Path, options: ReadOptions) -> Table:
    with tempfile.TemporaryDirectory() as folder:
        content = Path(folder) / "content"
        with _damaged("archive"):
            member, members = unpack(path, options.member, content)
            if is_packed(content):
                raise InputError("This archive holds another archive. Unpack it, and choose the table's own file.")

        def within(reading: Reading) -> Reading:
            others = [quoted(name) for name in members if name != member]
            if not others:
                return reading
            note = f"Only {quoted(member or '')} is read. The archive also holds {listed(others, len(others))}."
            options = replace(reading.options, member=member)
            adjustable = ("member", *reading.adjustable)
            return replace(
                reading, options=options, members=members, notes=(note, *reading.notes), adjustable=adjustable
            )

        try:
            table = _read(content, options)
        except InputError as error:
            if not isinstance(error, UnreadTable) and len(members) < 2:
                raise
            unread = error if isinstance(error, UnreadTable) else UnreadTable(f"{quoted(member or '')}: {error}")
            unread.reading = within(unread.reading)
            raise unread from None
    return replace(table, reading=within(table.reading))


def _read(path: Path, options: ReadOptions) -> Table:
    start = first_bytes(path)
    for signature, what in OTHER_FILES.items():
        if re.match(signature, start):
            raise _not_a_table(what)
    if re.match(WORKBOOK, start):
        with _damaged("workbook"):
            sheet = Sheet(path, options)
        return from_lines(sheet)
    for signature, (what, read) in TYPED_FILES.items():
        if re.match(signature, start):
            with _damaged(what):
                return from_typed(read(path, options), what, ReadOptions(turned=options.turned))
    return _read_text(path, options)


def _read_text(path: Path, options: ReadOptions) -> Table:
    encoding = options.encoding or encoding_of(path, options.language)
    if encoding is None:
        raise _not_a_table("a binary file")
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
        typed_options = ReadOptions(encoding=encoding, turned=options.turned)
        if ARFF_START.match(start):
            with _damaged("ARFF file"):
                return from_typed(typed_files.read_arff(file.read()), "ARFF file", typed_options)
        if found := JSON_START.match(start):
            with _damaged("JSON file"):
                return from_typed(typed_files.read_json(file, bool(found["list"])), "JSON file", typed_options)
        return from_lines(Text(file, options))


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
            f"The {what} is damaged, incomplete or protected ({_detail(error)}). Save it again, or as CSV."
        ) from error


def _detail(error: BaseException) -> str:
    with suppress(TypeError, ValueError):  # the ARFF library uses the file's text as a format string
        return quoted(" ".join(str(error).split()))
    return "unreadable content"
