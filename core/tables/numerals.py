"""Turning columns of text into numbers, where that is what they hold."""

import re
from dataclasses import dataclass, replace
from typing import Literal
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.tables.frames import for_columns
from core.tables.spelling import (
    ADDRESS,
    EITHER_WAY,
    GAPS_IN_NUMBERS,
    GAPS_IN_TEXT,
    GROUPING,
    NUMBER,
    SYMBOL,
    UNIT,
    UNSIGNED,
)
from core.tables.table import AmbiguousTable, ReadOptions
from core.text import counted, listed, quoted

SAMPLE_CELLS = 300
LARGEST_EXACT = 2.0**53
OTHER_MARK = {".": ",", ",": "."}
WITH_UNIT = re.compile(r"[+−-]?[\d.,]*\d ?((?:[^\W\d]|°)[\w°/]{0,7})")
NO_TEXT = pa.scalar(None, pa.string())


@dataclass(frozen=True)
class Marks:
    """What a column says about its decimal mark."""

    proven: str | None = None
    doubtful: str | None = None  # a cell such as 1,234, where nothing is proven


@dataclass(frozen=True)
class Parsed:
    values: np.ndarray | pa.ChunkedArray
    unit: str = ""
    strays: str = ""  # a sentence on the cells that were not numbers
    mark: str | None = None  # the decimal mark, if the column proves it


def parse_each(texts: dict[str, pa.ChunkedArray], options: ReadOptions) -> tuple[dict[str, Parsed], str | None]:
    """Empties `texts` into parsed columns. Also gives the file's decimal mark, or None if it has both."""
    names = list(texts)
    code = (options.missing_code or "").strip()
    forced = None if options.sheet else options.decimal  # a workbook's own numbers always have a point

    def first_pass(name: str) -> Parsed | _TextColumn:
        column = _TextColumn(texts.pop(name), code)
        return column if column.marks.doubtful else column.parse(forced or column.marks.proven or ".")

    columns = dict(zip(names, for_columns(first_pass, names, len(texts[names[0]])), strict=True))
    proven = {column.mark for column in columns.values() if isinstance(column, Parsed) and column.mark}
    doubts = {name: c.marks.doubtful or "" for name, c in columns.items() if isinstance(c, _TextColumn)}
    mark = options.decimal or _decide_mark(proven, doubts, options)
    parsed = {name: c if isinstance(c, Parsed) else c.parse(mark) for name, c in columns.items()}
    return parsed, None if len(proven) > 1 and not options.decimal else mark


class _TextColumn:
    """A column of cells, examined first for its decimal mark and then parsed."""

    def __init__(self, cells: pa.ChunkedArray, missing_code: str) -> None:
        self._code = missing_code
        self.cells = _without(cells, [missing_code]) if missing_code else cells
        self._digits, self._unit = self.cells, ""
        self._plain_mark, self._plain = _plain_numbers(self.cells)  # most columns need nothing more
        if self._plain is None:
            self.cells = _without(_tidied(cells), [missing_code])
            self._digits, self._unit = _without_unit(_without(self.cells, GAPS_IN_NUMBERS))
            self._plain_mark, self._plain = _plain_numbers(self._digits)
        self._is_text = self._plain is None and _are_words(_sample(self._digits).to_pylist())
        if self._plain is None and not self._is_text:
            self._digits = _undecorated(self._digits)
        self.marks = Marks() if self._is_text else self._examine()

    def _examine(self) -> Marks:
        if self._plain is None:
            marks = _marks(_sample(self._digits))
            return marks if marks.proven else _marks(self._digits)
        first = filter(None, self._digits[:20].to_pylist())
        if any(self._plain_mark in cell and not re.fullmatch(f"[+-]?{EITHER_WAY}", cell) for cell in first):
            return Marks(proven=self._plain_mark)
        return _marks(self._digits) if _any(pc.match_substring(self._digits, self._plain_mark)) else Marks()

    def parse(self, mark: str) -> Parsed:
        if not self._is_text:
            if self._plain is not None and (mark == self._plain_mark or self.marks == Marks()):
                parsed = self._as_numbers(self._plain)
            else:
                parsed = self._as_numbers(_numbers(self._digits, mark))
            if parsed:
                return replace(parsed, mark=self.marks.proven)
        return Parsed(_without(_tidied(self.cells), GAPS_IN_TEXT))

    def _as_numbers(self, numbers: np.ndarray) -> Parsed | None:
        """The column as these numbers, unless it is better kept as text."""
        if re.fullmatch(r"-?\d+([.,]\d+)?", self._code):  # -999 also stands for -999.0
            coded = numbers == float(self._code.replace(",", "."))
            numbers = np.where(coded, np.nan, numbers)
            self._digits = pc.if_else(pa.array(coded), NO_TEXT, self._digits)
        finite = np.isfinite(numbers)
        complete = bool(finite.all())
        present = numbers if complete else numbers[finite]
        whole = _are_whole(present)
        if not len(present) or (whole and self._are_codes(present)):
            return None
        symbol = re.search(SYMBOL, "".join(_sample(self.cells).to_pylist())) if self._plain is None else None
        unit = symbol[0] if symbol else self._unit
        if complete and whole and np.abs(numbers).max() < LARGEST_EXACT:
            return Parsed(numbers.astype(np.int64), unit)
        if complete:
            return Parsed(numbers, unit)
        written = self._digits.is_valid().to_numpy() if self._plain is None else np.isinf(numbers)
        rows = np.flatnonzero(~finite & written)
        strays = self.cells.take(rows)
        if not _are_strays(strays.filter(pa.array(np.isnan(numbers[rows]))), present, whole):
            return None
        places = (f"row {row + 1} ({quoted(cell.as_py())})" for row, cell in zip(rows, strays, strict=True))
        sentence = f"{counted(len(rows), 'cell')} without a number became gaps: {listed(places, len(rows))}."
        return Parsed(np.where(finite, numbers, np.nan), unit, sentence if len(rows) else "")

    def _are_codes(self, numbers: np.ndarray) -> bool:
        """Whether whole numbers would lose leading zeros, or digits, by being stored as numbers."""
        if np.abs(numbers).max() >= LARGEST_EXACT:
            return _any(pc.match_substring_regex(self._digits, r"^\d{16,}$"))
        zeros = self._digits.filter(pc.starts_with(self._digits, "0"))
        zeros = zeros.filter(pc.greater(pc.binary_length(zeros), 1))
        return numbers.min() >= 0 and len(zeros) > 0 and _any(pc.ascii_is_decimal(zeros))


def _decide_mark(proven: set[str], doubts: dict[str, str], options: ReadOptions) -> str:
    """The decimal mark for columns that prove none themselves. Asks when the file does not tell."""
    if len(proven) == 1:
        return min(proven)
    for name, cell in doubts.items():
        if "," in cell or (options.separator == ";" and not proven):
            mark = "," if "," in cell else "."
            small, large = cell.replace(",", "."), cell.replace(mark, "")
            raise AmbiguousTable(
                f"Column {quoted(name)} has numbers such as {cell}. Which is the decimal mark in this file?",
                [
                    (
                        f"{cell} is {large}: “{mark}” separates thousands",
                        replace(options, decimal=OTHER_MARK[mark]),
                    ),
                    (
                        f"{cell} is about {float(small):.1f}: “{mark}” is the decimal mark",
                        replace(options, decimal=mark),
                    ),
                ],
            )
    return "."


def _any(flags: pa.ChunkedArray) -> bool:
    return bool(pc.any(flags).as_py())


def _count(cells: pa.ChunkedArray, pattern: str) -> int:
    return pc.sum(pc.match_substring_regex(cells, pattern)).as_py() or 0


def _sample(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Filled cells from the start, the middle and the end."""
    cells = cells.drop_null() if cells.null_count else cells
    if len(cells) <= SAMPLE_CELLS:
        return cells
    third = SAMPLE_CELLS // 3
    starts = (0, len(cells) // 2, len(cells) - third)
    return pa.chunked_array([chunk for start in starts for chunk in cells.slice(start, third).chunks])


def _without(cells: pa.ChunkedArray, gaps: list[str] | tuple[str, ...]) -> pa.ChunkedArray:
    is_gap = pc.is_in(cells, pa.array(gaps, pa.string()))
    return pc.if_else(is_gap, NO_TEXT, cells) if _any(is_gap) else cells


def _is_ascii(cells: pa.ChunkedArray) -> bool:
    return not _any(pc.invert(pc.string_is_ascii(cells)))


def _tidied(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text that looks the same is made the same, so that one class does not become two."""
    if not _is_ascii(cells):
        cells = pc.replace_substring_regex(_normalised(cells, "NFC"), "[\xa0\u202f\u2009]", " ")
    return pc.utf8_trim_whitespace(cells)


def _normalised(cells: pa.ChunkedArray, form: Literal["NFC", "NFKC"]) -> pa.ChunkedArray:
    distinct = cells.unique().drop_null()
    composed = pa.array([normalize(form, text) for text in distinct.to_pylist()], pa.string())
    return pc.take(composed, pc.index_in(cells, distinct))


def _cast(cells: pa.ChunkedArray) -> np.ndarray | None:
    try:
        cells[:SAMPLE_CELLS].cast(pa.float64())  # failing is slow, so fail early
        return cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _plain_numbers(cells: pa.ChunkedArray) -> tuple[str, np.ndarray | None]:
    """A decimal mark and the numbers it gives, if every cell is bare digits with at most that mark."""
    numbers = _cast(cells)
    if numbers is not None or _cast(pc.replace_substring(cells[:SAMPLE_CELLS], ",", ".")) is None:
        return ".", numbers
    return ",", None if _any(pc.match_substring(cells, ".")) else _cast(pc.replace_substring(cells, ",", "."))


def _are_words(sample: list[str]) -> bool:
    addresses = sum(bool(ADDRESS.fullmatch(cell)) for cell in sample[:20])
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in sample[::3])
    return addresses == len(sample[:20]) or numbers < len(sample[::3]) / 5


def _are_whole(numbers: np.ndarray) -> bool:
    return all((part == np.floor(part)).all() for part in (numbers[:SAMPLE_CELLS], numbers))


def _without_unit(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, str]:
    """The cells without the unit that they all end in, as "3 kg" and "4.5 kg" do, and that unit."""
    sample = _sample(cells).to_pylist()
    first = WITH_UNIT.fullmatch(sample[0]) if sample else None
    if not first or not UNIT.fullmatch(first[1]):
        return cells, ""
    if any(not (found := WITH_UNIT.fullmatch(cell)) or found[1] != first[1] for cell in sample):
        return cells, ""
    return pc.replace_substring_regex(cells, rf" ?\Q{first[1]}\E$", ""), first[1]


def _undecorated(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without percent and currency signs, and with every kind of minus as a leading hyphen."""
    if not _is_ascii(cells):
        cells = pc.replace_substring_regex(_normalised(cells, "NFKC"), "[−–]", "-")
    if _count(cells, rf"{SYMBOL}|[)-]$"):
        cells = pc.replace_substring_regex(cells, f"^([(+-]?){SYMBOL} ?| ?{SYMBOL}(\\)?)$", r"\1\2")
        cells = pc.replace_substring_regex(cells, r"^\((.+)\)$|^(.+)-$", r"-\1\2")
    return cells


def _marks(cells: pa.ChunkedArray) -> Marks:
    if not len(cells):
        return Marks()
    fits = {mark: pc.match_substring_regex(cells, f"^[+-]?{UNSIGNED[mark]}$") for mark in ".,"}
    votes = {mark: pc.sum(pc.and_not(fits[mark], fits[OTHER_MARK[mark]])).as_py() or 0 for mark in ".,"}
    doubtful = cells.filter(pc.match_substring_regex(cells, f"^[+-]?{EITHER_WAY}$"))
    if any(votes.values()):
        return Marks(proven=max(votes, key=votes.__getitem__))
    if not len(doubtful):
        return Marks()
    cell = doubtful[0].as_py().lstrip("+-")
    # 950 beside 12,500: whoever keeps zeros after a decimal mark would have written 950,000.
    if "," in cell and _count(cells, r"^[+-]?[1-9]\d{1,2}$") and (_count(doubtful, "0$") or len(doubtful) >= 30):
        return Marks(proven=".")
    return Marks(doubtful=cell)


def _numbers(cells: pa.ChunkedArray, mark: str) -> np.ndarray:
    """The cells as numbers, NaN where they are none."""
    other = OTHER_MARK[mark]
    own = pc.match_substring_regex(cells, f"^[+-]?{UNSIGNED[mark]}$")
    plain = pc.replace_substring(pc.replace_substring_regex(cells, f"[{other}]|{GROUPING}", ""), mark, ".")
    return pc.if_else(own, plain, NO_TEXT).cast(pa.float64()).to_numpy()


def _are_strays(words: pa.ChunkedArray, numbers: np.ndarray, whole: bool) -> bool:
    """Whether the words among a column's numbers are accidents, rather than classes or names."""
    if len(words) <= max(min(2, len(numbers) // 2), len(numbers) // 100):
        return True
    measured = not whole or len(np.unique(numbers)) > 25
    if len(words) <= len(numbers) // 10:
        return measured or len(words.unique()) > len(words) / 2
    censored = _count(words, "^[<>≤≥]") == len(words) or len(words.unique()) <= 3
    return measured and censored and len(words) <= 2 * len(numbers)
