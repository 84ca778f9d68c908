"""Splitting a text file into cells."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from core.errors import InputError
from core.tables.cells import Cells
from core.tables.layout import find_layout
from core.tables.lines import SAMPLE_ROWS, Row, judged, later_half, usual_width
from core.tables.spelling import Kind, kind_of
from core.tables.table import SEPARATORS, ReadOptions

BLOCK_CHARACTERS = 4_000_000
SAMPLE_CHARACTERS = 500_000
UNSPLIT = re.compile(r'[\t;,|"]|^[\d.+-]+ +[\d.+-]+( |$)')
"""What a cell looks like when the wrong separator was used."""


def split_text(file: TextIO, options: ReadOptions) -> tuple[Cells, ReadOptions]:
    """The cells of a file, and the options with its separator and header row filled in."""
    blocks = _blocks(file)
    first = next(blocks, "")
    lines = _lines(first, SAMPLE_ROWS)
    hint = re.fullmatch(r'"?sep=(.)"?\W*', lines[0]) if lines else None  # Excel's own convention
    if hint:
        lines[0] = "\n"
    separator = options.separator or (hint[1] if hint else _likeliest_separator(lines))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError("The separator must be one character, such as a comma or a semicolon.")
    sample = _sample(lines, separator)
    if separator == " " and sample:
        width = usual_width(sample)
        sample = [_respaced(row, lines[row.line - 1], width) for row in sample]
    layout = find_layout(sample, options.header_row, spaced=separator == " ")

    cells = Cells(layout, separator)
    line = layout.first_line
    rest = first.split("\n", line - 1)[-1]
    for block in chain([rest], blocks):
        n_lines = block.count("\n")
        if columns := _regular_columns(block, n_lines, separator, cells.width):
            cells.add_columns(columns, np.arange(line, line + n_lines))
        else:
            cells.add_rows(_irregular_rows(_lines(block), separator, line, cells.width))
        line += n_lines
    return cells, replace(options, separator=separator, header_row=layout.header_line)


def _blocks(file: TextIO) -> Iterator[str]:
    """The text in stretches of whole lines that do not end inside quotation marks."""
    while block := file.read(BLOCK_CHARACTERS):
        parts = [block, file.readline()]
        quotes = sum(part.count('"') for part in parts if '"' in part)
        for _ in range(SAMPLE_ROWS):  # a lone inch mark never finds its pair
            if quotes % 2 == 0:
                break
            parts.append(file.readline())
            quotes += parts[-1].count('"')
        block = "".join(parts).rstrip("\x1a")
        if "\0" in block:  # the padding of fixed-width exports
            block = block.replace("\0", "")
        yield block if block.endswith("\n") else block + "\n"


def _lines(block: str, at_most: int = -1) -> list[str]:
    return [line + "\n" for line in block.split("\n", at_most)[:-1]]


def _rows(lines: list[str], separator: str, first_line: int, strict: bool = True) -> Iterator[Row]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            if strict and reader.line_num > start + 1:
                # A quotation mark left open would swallow the rows that follow it.
                list(csv.reader(lines[start : reader.line_num], reader.dialect, strict=True))
            if any(cells):
                yield Row(first_line + start, cells)
            start = reader.line_num
    except csv.Error:
        if strict:
            raise InputError(
                f"Line {first_line + start} has a quotation mark that is never closed, or a cell of enormous "
                "length. Correct that line and try again."
            ) from None


def _sample(lines: list[str], separator: str) -> list[Row]:
    enough = np.searchsorted(np.cumsum([len(line) for line in lines]), SAMPLE_CHARACTERS)
    rows = map(Row.stripped, _rows(lines, separator, 1, strict=False))
    return list(islice((row for row in rows if any(row.cells)), max(int(enough), 40)))


def _irregular_rows(lines: list[str], separator: str, first_line: int, width: int) -> Iterator[Row]:
    for row in _rows(lines, separator, first_line):
        yield _respaced(row, lines[row.line - first_line], width) if separator == " " else row


def _respaced(row: Row, line: str, width: int) -> Row:
    """In aligned text, cells may have single spaces inside them, and the header may begin with "#"."""
    if len(row.cells) <= width:
        return row
    is_header = Kind.VALUE not in row.kinds
    text = line.strip().lstrip("#% " if is_header else "")
    splits = (re.split(gap, text) for gap in (r"\s+", r"\s{2,}|\t", r"\s+(?![(\[])"))
    return next((Row(row.line, cells) for cells in splits if len(cells) == width), row)


def _likeliest_separator(lines: list[str]) -> str:
    text = "".join(lines)
    present = [separator for separator in SEPARATORS if separator in text or separator == ";"]
    if "\t" in text and " " not in present:
        present.append(" ")
    return max(present, key=lambda separator: _plausibility(_sample(lines, separator), separator))


def _plausibility(rows: list[Row], separator: str) -> float:
    """High when the rows are equally wide, their cells are clean values, and a header fits them."""
    rows = [row for row in rows if not row.is_comment] or rows
    if not rows:
        return 0.0
    width = usual_width(rows)
    body = later_half(rows)
    regular = [row for row in body if len(row.cells) == width]
    cells = [cell for row in regular[:30] for cell in judged(row.cells)]
    values = np.mean([kind_of(cell) is Kind.VALUE for cell in cells])
    clean = np.mean([kind_of(cell) is not Kind.WORD or not UNSPLIT.search(cell) for cell in cells])
    has_header = any(
        len(row.cells) in (width, max(2, width - 1) if width > 1 else 1)
        and all(kind_of(cell) is not Kind.VALUE for cell in judged(row.cells))
        and (width > 1 or not UNSPLIT.search(row.cells[0]))
        for row in rows[: len(rows) // 2 + 1]
    )
    regularity = (1 + len(regular) / len(body)) / 2
    last_resort = separator == " " or width == 1
    return float(regularity * (values + clean) * (0.8 if last_resort else 1) + 0.5 * has_header * (values > 0))


def _regular_columns(block: str, n_lines: int, separator: str, width: int) -> list[pa.ChunkedArray] | None:
    """The columns of a block in which every line is one full row, read at Arrow's speed."""
    if not block or ('"' in block and f'{separator} "' in block) or (separator == " " and "\t" in block):
        return None
    if separator == " " and ("  " in block or " \n" in block or "\n " in block or block[0] == " "):
        return None
    names = [str(j) for j in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block.encode()),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(500_000, 4000 * width)),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values='"' in block),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != n_lines:
        return None
    return table.columns
