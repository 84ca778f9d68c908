"""Splitting a text file into cells."""

import csv
import math
import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from core.errors import InputError
from core.tables.aligned import Aligner, by_wide_gaps
from core.tables.blocks import find_blocks
from core.tables.cells import Cells
from core.tables.header import could_name, over_columns
from core.tables.lines import SAMPLE_LINES, WORD, Row, judged
from core.tables.table import ENCODINGS, SEPARATORS, ReadOptions
from core.text import quoted

BLOCK_CHARACTERS = 4_000_000
COLUMN_CHARACTERS = 2000  # in a block at least, since each column of each block has a cost of its own
FEWEST_BLOCK_LINES = 12
SAMPLE_CHARACTERS = 80_000
FEWEST_SAMPLE_LINES = 200
MOST_THREADS = 4
WIDEST_IN_COLUMNS = 10_000  # Arrow's parser takes about 12 kB for each column, however few the rows
UNSPLIT = re.compile(r'[\t;|"]|^(?!-?\d+,\d+ ?[^\d,]*$).*,|^[\d.+-]+ +[\d.+-]+( |$)')
"""What a cell looks like when the wrong separator was used."""

QUOTED_LINE = re.compile(r'(?m)^"((?:[^"\n]|"")++)"[;,]*+$')

Columns = list[pa.ChunkedArray]


class Text:
    """A text file's first rows as `sample`, and its `options` with the separator filled in."""

    sheets: tuple[str, ...] = ()
    adjustable = ("separator", "encoding")

    def __init__(self, file: TextIO, options: ReadOptions) -> None:
        self._blocks, self._line = _blocks(file), 1
        self._start = next(self._blocks, "")
        hint = re.match(r'"?sep=(.)"?[^\w\n]*(?=\n)', self._start)  # Excel's own convention
        if hint:
            self._start = self._start[hint.end() :]
        if _has_rows_in_quotes(_lines(self._start, 20)):
            self._start, self._blocks = _unquoted(self._start), map(_unquoted, self._blocks)
        self._skip_to(options.first_line_of_sample)
        n_lines = max(FEWEST_SAMPLE_LINES, self._start.count("\n", 0, SAMPLE_CHARACTERS))
        lines = _lines(self._start, min(n_lines, SAMPLE_LINES))
        separator = options.separator or (hint[1] if hint else None)
        if separator and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
            raise InputError("The separator must be one character, such as a comma or a semicolon.")
        samples = {each: _sample(lines, each, self._line) for each in separator or _possible_separators(lines)}
        self._separator = separator or max(samples, key=lambda each: _plausibility(samples[each], each, options))
        self.sample = samples[self._separator]
        self.options = replace(options, separator=self._separator)

    @property
    def description(self) -> str:
        encoding = self.options.encoding or ""
        separator = SEPARATORS.get(self._separator, quoted(self._separator))
        return f"{ENCODINGS.get(encoding, encoding)} text separated by {separator}"

    def _skip_to(self, line: int) -> None:
        while self._start and self._line < line:
            *skipped, rest = self._start.split("\n", line - self._line)
            self._line += len(skipped)
            self._start = rest if rest.count("\n", 0, 200_000) > SAMPLE_LINES else rest + next(self._blocks, "")

    def fill(self, cells: Cells) -> None:
        self._skip_to(cells.layout.first_line)
        line, is_wide = self._line, cells.width > WIDEST_IN_COLUMNS
        blocks = _joined(chain([self._start], self._blocks), 0 if is_wide else COLUMN_CHARACTERS * cells.width)
        split = partial(_regular_cells if is_wide else _regular_columns, separator=self._separator, width=cells.width)
        for block, columns in _split_ahead(blocks, split):
            n_lines = len(columns[0]) if columns and not is_wide else block.count("\n")
            if not columns:
                cells.add_rows(_rows(_lines(block), self._separator, line, self.options.last_row or math.inf))
            elif is_wide:
                cells.add_cells(columns[0].chunks, np.arange(line, line + n_lines))
            else:
                cells.add_columns(columns, np.arange(line, line + n_lines))
            line += n_lines

    def notes(self, lines: np.ndarray) -> list[str]:
        return []


def _blocks(file: TextIO) -> Iterator[str]:
    """The text in stretches of whole lines that do not end inside quotation marks."""
    while block := file.read(BLOCK_CHARACTERS):
        lacking = FEWEST_BLOCK_LINES - block.count("\n") if "\n" not in block[:SAMPLE_CHARACTERS] else 0
        parts = [block, *(file.readline() for _ in range(max(1, lacking)))]
        quotes = sum(part.count('"') for part in parts if '"' in part)
        for _ in range(SAMPLE_LINES):  # a lone inch mark never finds its pair
            if quotes % 2 == 0:
                break
            parts.append(file.readline())
            quotes += parts[-1].count('"')
        block = "".join(parts).rstrip("\x1a")
        if "\0" in block:  # the padding of fixed-width exports
            block = block.replace("\0", "")
        yield block if block.endswith("\n") else block + "\n"


def _joined(blocks: Iterator[str], least: int) -> Iterator[str]:
    for block in blocks:
        parts = [block]
        while sum(map(len, parts)) < least and (more := next(blocks, None)) is not None:
            parts.append(more)
        yield "".join(parts)


def _lines(block: str, at_most: int = -1) -> list[str]:
    return [line + "\n" for line in block.split("\n", at_most)[:-1]]


def _has_rows_in_quotes(lines: list[str]) -> bool:
    """A spreadsheet that opened a file as one column saves each of its lines as one cell."""
    insides = [found[1] for line in lines if (found := QUOTED_LINE.match(line))]
    divided = [inside for inside in insides if re.search(r"[\t;,]", inside) and not re.fullmatch(r"-?\d+,\d+", inside)]
    return len(divided) > max(1, 0.7 * len(lines))


def _unquoted(block: str) -> str:
    return QUOTED_LINE.sub(lambda line: line[1].replace('""', '"'), block)


def _rows(lines: list[str], separator: str, first_line: int, strict_until: float) -> Iterator[Row]:
    """Past the line `strict_until`, a quotation mark that is left open counts as a letter."""
    source = [line.replace("\t", " ").strip() + "\n" for line in lines] if separator == " " else lines
    start, after_blank = 0, False
    while start < len(lines):
        offset = start
        reader = csv.reader((source[k] for k in range(offset, len(source))), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                end = offset + reader.line_num
                if end > start + 1:  # a quotation mark left open would swallow the rows that follow it
                    list(csv.reader(source[start:end], reader.dialect, strict=True))
                if is_filled := any(map(str.strip, cells)):
                    yield Row(first_line + start, cells, lines[start], after_blank)
                start, after_blank = end, not is_filled
            return
        except csv.Error:
            if first_line + start <= strict_until:
                raise InputError(
                    f"Line {first_line + start} has a quotation mark that is never closed, or a cell of enormous "
                    "length. Correct that line and try again."
                ) from None
            yield Row(first_line + start, source[start].split(separator), lines[start], after_blank)
            start += 1


def _sample(lines: list[str], separator: str, first_line: int) -> list[Row]:
    rows = [row.with_cells(list(map(str.strip, row.cells))) for row in _rows(lines, separator, first_line, 0)]
    return by_wide_gaps(rows) if separator == " " and any("  " in line for line in lines) else rows


def _possible_separators(lines: list[str]) -> list[str]:
    """Semicolons always, since a file without any is then one column."""
    text = "".join(lines).replace("\t", "\t ")
    return [separator for separator in SEPARATORS if separator in text or separator == ";"]


def _plausibility(rows: list[Row], separator: str, options: ReadOptions) -> float:
    """High when the largest block takes in much of the file, its cells are clean values, and names fit it."""
    rows = [
        row
        for row in rows
        if (options.header_row or options.first_row or 0) <= row.line <= (options.last_row or row.line)
    ]
    sized = find_blocks(rows)
    if not sized:
        return 0.0
    block = max(sized, key=lambda each: each[0])[1]
    body, some = block.body, block.body.rows[:30]
    cells = [(cell, kind) for row in some for cell, kind in zip(judged(row.cells), row.shape, strict=True) if cell]
    values = np.mean([kind != WORD for _, kind in cells])
    clean = np.mean([kind != WORD or not UNSPLIT.search(cell) for cell, kind in cells])
    aligner = Aligner(body, separator)
    has_header = any(
        row.extent >= max(body.extent - 1, min(2, body.extent))
        and len(row.cells) <= body.width + 1
        and (could_name(row, body) or not body.n_value_columns)
        and not row.has_values
        and (body.width > 1 or not UNSPLIT.search(row.cells[0]))
        for row in filter(None, (over_columns(line, aligner) for line in block.above[-4:]))
    )
    covered = sum(map(len, {row.text for row in block.whole_rows}))
    total = sum(map(len, {row.text for row in rows if row.line >= block.rows[0].line and not row.is_comment}))
    everything = sum(map(len, {row.text for row in rows if not row.is_comment}))
    share = (min(1, covered / max(1, total)) + min(1, covered / max(1, everything))) / 2
    last_resort = separator == " " or body.width == 1
    return float(
        share**0.5 * ((values + clean) * (0.8 if last_resort else 1) + 0.5 * has_header) * (1 if values else 0.3)
    )


def _split_ahead(blocks: Iterator[str], split: Callable[[str], Columns | None]) -> Iterator[tuple[str, Columns | None]]:
    """A few blocks are split at once, while the next is being decoded."""
    n_threads = min(MOST_THREADS, os.cpu_count() or 1)
    with ThreadPoolExecutor(n_threads) as pool:
        started = ((block, pool.submit(split, block)) for block in blocks)
        waiting = deque(islice(started, n_threads))
        while waiting:
            waiting.extend(islice(started, 1))
            block, columns = waiting.popleft()
            yield block, columns.result()


def _regular_columns(block: str, separator: str, width: int) -> Columns | None:
    """The columns of a block in which every line is one full row, read at Arrow's speed."""
    return _parsed(block, separator, width, keep_empty=False) if _is_plain(block, separator) else None


def _regular_cells(block: str, separator: str, width: int) -> Columns | None:
    """All the cells of such a block as one column, row after row."""
    lines = _lines(block)
    if not _is_plain(block, separator) or any(line.count(separator) != width - 1 for line in lines):
        return None
    return _parsed(block.replace(separator, "\n"), separator, 1, keep_empty=True)


def _is_plain(block: str, separator: str) -> bool:
    """Whether it has no padding that Arrow would keep."""
    if not block or ('"' in block and f'{separator} "' in block):
        return False
    return separator != " " or not (block[0] == " " or any(each in block for each in ("\t", "  ", " \n", "\n ")))


def _parsed(block: str, separator: str, width: int, keep_empty: bool) -> Columns | None:
    """None unless each line gives one row."""
    names, content = [str(j) for j in range(width)], block.encode()
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(1_000_000, 4000 * width), use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values='"' in block, ignore_empty_lines=not keep_empty
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")):
        return None
    return table.columns
