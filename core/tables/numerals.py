"""Turning one column of text into numbers, where that is what it holds."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.tables.marks import OTHER_MARK, Marks, marks_of, numbers_of, written_with
from core.tables.names import WELL_WORDS, words_of
from core.tables.spelling import (
    ADDRESS,
    BOUND,
    EITHER_WAY,
    FLAG,
    GAPS_IN_NUMBERS,
    GAPS_IN_TEXT,
    NOT_DETECTED,
    NOT_FLAGS,
    NUMBER,
    SYMBOL,
    UNIT,
)
from core.tables.texts import (
    NO_TEXT,
    SAMPLE_CELLS,
    any_true,
    is_ascii,
    matches,
    matching,
    normalised,
    sample,
    tidied,
    without,
)
from core.text import counted, listed, quoted

LARGEST_EXACT = 2.0**53
WITH_UNIT = re.compile(rf"(?:{BOUND})?[+−-]?[\d.,]*\d ?(?P<unit>(?:[^\W\d]|°)[\w°/]{{0,7}})")
WELL = re.compile(r"[1-9]\d?E\d\d?")
STORED_NUMBER = r"^-?\d+(\.(\d\d?|\d{4,}))?(e[+-]\d+)?$"
"""A workbook's own number, which has a point whatever mark its owner types."""


@dataclass(frozen=True)
class Parsed:
    values: np.ndarray | pa.ChunkedArray
    written: pa.ChunkedArray | None = None  # the cells that say more than their values
    unit: str = ""
    notes: tuple[str, ...] = ()
    mark: str | None = None  # the decimal mark, if the column proves it


class TextColumn:
    """A column of cells, examined first for its decimal mark and then parsed."""

    def __init__(self, name: str, cells: pa.ChunkedArray, gap: str = "", in_workbook: bool = False) -> None:
        """`gap` is a further text that means "missing"."""
        self._name, self._gap, self._in_workbook = name, gap, in_workbook
        self._cells, self._unit = cells, ""
        self._digits = without(cells, ["", gap] if gap else [""])
        self._bounds = self._flags = np.zeros(len(cells), bool)
        self._is_text = self._decorated = False
        self._plain_mark, self._plain = _plain_numbers(self._digits)  # most columns need nothing more
        if self._plain is None:
            self._strip()
        first = self._digits[:20].drop_null().to_pylist()
        self._like_wells = bool(first) and all(map(WELL.fullmatch, first))
        self._is_text |= self._like_wells and not WELL_WORDS.isdisjoint(words_of(name))
        self.marks = Marks() if self._is_text else self._examine(first)

    def _strip(self) -> None:
        """Take from the cells whatever stands around their digits."""
        self._cells = tidied(self._cells)
        self._digits, self._unit = _without_unit(without(self._cells, [*GAPS_IN_NUMBERS, self._gap]))
        self._plain_mark, self._plain = _plain_numbers(self._digits)
        self._decorated = bool(self._unit) or self._plain is None
        if self._plain is not None:
            return
        self._is_text = _are_words(sample(self._digits).to_pylist())
        if not self._is_text:
            self._digits, self._bounds = _without_bounds(self._digits)
            self._digits, self._flags = _without_flags(self._digits)
            self._digits = _without_symbols(self._digits)

    def _examine(self, first: list[str]) -> Marks:
        digits, mark = self._digits, self._plain_mark
        if self._in_workbook:
            return marks_of(digits.filter(~matches(digits, STORED_NUMBER)))
        if self._plain is None:
            marks = marks_of(sample(digits))
            return marks if marks.proven else marks_of(digits)
        if any(mark in cell and not re.fullmatch(f"[+-]?{EITHER_WAY}", cell) for cell in first):
            return Marks(proven=mark)
        return marks_of(digits) if any_true(pc.match_substring(digits, mark)) else Marks()

    def parse(self, mark: str) -> Parsed:
        if not self._is_text and (parsed := self._as_numbers(self._numbers(mark))):
            return replace(parsed, mark=self.marks.proven)
        cells = self._cells if self._plain is None else tidied(self._cells)
        texts = without(cells, [*GAPS_IN_TEXT, self._gap])
        return Parsed(texts, _only(cells, texts.is_null().to_numpy()) if texts.null_count else None)

    def _numbers(self, mark: str) -> np.ndarray:
        if self._plain is not None and (mark == self._plain_mark or self.marks == Marks()):
            return self._plain
        numbers = numbers_of(self._digits, mark)
        failed = np.isnan(numbers) & self._digits.is_valid().to_numpy()
        if failed.any() and (self._in_workbook or mark == self.marks.proven):  # typed with the other mark
            numbers = numbers.copy()
            numbers[failed] = numbers_of(self._digits.filter(failed), OTHER_MARK[mark])
        return numbers

    def _as_numbers(self, numbers: np.ndarray) -> Parsed | None:
        """The column as these numbers, unless it is better kept as text."""
        finite = np.isfinite(numbers)
        complete = bool(finite.all())
        present = numbers if complete else numbers[finite]
        whole = _are_whole(present)
        if not len(present) or (whole and self._are_codes(present)):
            return None
        strays = ~finite
        if not complete:
            strays &= self._digits.is_valid().to_numpy() if self._plain is None else np.isinf(numbers)
            if not _are_strays(self._cells.filter(strays & np.isnan(numbers)), present, whole):
                return None
        notes = (
            self._note(strays, "cell", f"without a number became {'a gap' if strays.sum() == 1 else 'gaps'}"),
            self._note(self._bounds & finite, "cell", "beyond a limit counted as that limit"),
            self._note(self._flags & finite, "number", "with a flag counted without it"),
            f"cells such as {self._digits.drop_null()[0]} were read as powers of ten." * self._like_wells,
        )
        says_more = ~finite
        if self._decorated:
            says_more |= ~pc.or_(*(written_with(self._cells, each) for each in ".,")).fill_null(True).to_numpy()
        symbol = re.search(SYMBOL, "".join(sample(self._cells).to_pylist())) if self._plain is None else None
        if not complete:
            numbers = np.where(finite, numbers, np.nan)
        elif whole and np.abs(numbers).max() < LARGEST_EXACT:
            numbers = numbers.astype(np.int64)
        unit = symbol[0] if symbol else self._unit
        return Parsed(numbers, _only(self._cells, says_more), unit, tuple(filter(None, notes)))

    def _note(self, which: np.ndarray, noun: str, fate: str) -> str:
        if not which.any():
            return ""
        rows = np.flatnonzero(which)
        places = (f"row {row + 1} ({quoted(self._cells[row].as_py())})" for row in rows)
        return f"{counted(len(rows), noun)} {fate}: {listed(places, len(rows))}."

    def _are_codes(self, numbers: np.ndarray) -> bool:
        """Whether whole numbers would lose leading zeros, or digits, by being stored as numbers."""
        if np.abs(numbers).max() >= LARGEST_EXACT:
            return any_true(pc.match_substring_regex(self._digits, r"^\d{16,}$"))
        if numbers.min() < 0:
            return False
        padded = pc.and_(pc.starts_with(self._digits, "0"), pc.greater(pc.binary_length(self._digits), 1))
        return any_true(padded) and any_true(pc.ascii_is_decimal(self._digits.filter(padded)))


def _only(cells: pa.ChunkedArray, which: np.ndarray) -> pa.ChunkedArray | None:
    """The cells with all others as gaps, or None if nothing would be left."""
    if not which.any() or not any_true(pc.not_equal(cells.filter(which), "")):
        return None
    return without(pc.if_else(which, cells, NO_TEXT), [""])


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
    return ",", None if any_true(pc.match_substring(cells, ".")) else _cast(pc.replace_substring(cells, ",", "."))


def _are_words(some: list[str]) -> bool:
    addresses = sum(bool(ADDRESS.fullmatch(cell)) for cell in some[:20])
    numbers = sum(bool(NUMBER.fullmatch(cell) or re.match(NOT_DETECTED, cell)) for cell in some[::3])
    return addresses == len(some[:20]) or numbers < len(some[::3]) / 5


def _are_whole(numbers: np.ndarray) -> bool:
    return all((part == np.floor(part)).all() for part in (numbers[:SAMPLE_CELLS], numbers))


def _without_unit(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, str]:
    """The cells without the unit that they all end in, as "3 kg" and "4.5 kg" do, and that unit."""
    some = sample(cells).to_pylist()
    first = WITH_UNIT.fullmatch(some[0]) if some else None
    if not first or not UNIT.fullmatch(unit := first["unit"]):
        return cells, ""
    if any(not (found := WITH_UNIT.fullmatch(cell)) or found["unit"] != unit for cell in some):
        return cells, ""
    return pc.replace_substring_regex(cells, rf" ?\Q{unit}\E$", ""), unit


def _without_bounds(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, np.ndarray]:
    """The cells without a leading < or >, and which had one. "≤50" and ">50" alone are classes."""
    bounds = matches(cells, f"^{BOUND}")
    alone = bounds.sum() == len(cells) - cells.null_count
    if not bounds.any() or (alone and len(matching(cells, "^[<≤]")) not in (0, bounds.sum())):
        return cells, np.zeros_like(bounds)
    return pc.replace_substring_regex(cells, f"^{BOUND}", ""), bounds


def _without_flags(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, np.ndarray]:
    """The cells without a mark such as the p of "82 p", and which had one. "12a" is a name and "5k" no 5."""
    flags = matches(cells, rf"\d({FLAG})$|^~")
    if flags.any():
        flags &= ~matches(cells, rf"\d ?({NOT_FLAGS})$|^\d+[A-Za-z]+$")
    marked = cells.filter(flags)
    # Where no number stands bare, the "flags" may be a unit, or part of a class's name.
    alone = len(marked) > 0.9 * (len(cells) - cells.null_count)
    if not len(marked) or (alone and (len(marked.unique()) < len(marked) / 2 or len(matching(marked, "[A-Z]")))):
        return cells, np.zeros_like(flags)
    return pc.if_else(flags, pc.replace_substring_regex(cells, rf"^~ ?|(\d)({FLAG})$", r"\1"), cells), flags


def _without_symbols(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without percent and currency signs, and with every kind of minus as a leading hyphen."""
    if not is_ascii(cells):
        cells = pc.replace_substring_regex(normalised(cells, "NFKC"), "[−–]", "-")
    if matches(cells, rf"{SYMBOL}|[)-]$").any():
        cells = pc.replace_substring_regex(cells, f"^([(+-]?){SYMBOL} ?| ?{SYMBOL}(\\)?)$", r"\1\2")
        cells = pc.replace_substring_regex(cells, r"^\((.+)\)$|^(.+)-$", r"-\1\2")
    return cells


def _are_strays(words: pa.ChunkedArray, numbers: np.ndarray, whole: bool) -> bool:
    """Whether the words among a column's numbers are accidents, rather than classes or names."""
    if len(words):
        words = words.filter(~matches(words, NOT_DETECTED))
    if len(words) <= max(min(2, len(numbers) // 2), len(numbers) // 100):
        return True
    measured = not whole or len(np.unique(numbers)) > 25
    if len(words) <= len(numbers) // 10:
        return measured or len(words.unique()) > len(words) / 2
    return measured and len(words.unique()) <= 3 and len(words) <= 2 * len(numbers)
