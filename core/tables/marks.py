"""Telling the decimal mark from the one that separates thousands."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.tables.codes import CUSTOMARY
from core.tables.spelling import EITHER_WAY, GROUPING, UNSIGNED
from core.tables.table import AmbiguousTable, ReadOptions
from core.tables.texts import NO_TEXT, matching
from core.text import quoted

OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Marks:
    """What a column says about its decimal mark."""

    proven: str | None = None
    doubtful: str | None = None  # a cell such as 1,234, where nothing is proven
    hints_at_thousands: bool = False


def marks_of(cells: pa.ChunkedArray) -> Marks:
    if not len(cells):
        return Marks()
    fits = {mark: written_with(cells, mark) for mark in ".,"}
    votes = {mark: pc.sum(pc.and_not(fits[mark], fits[OTHER_MARK[mark]])).as_py() or 0 for mark in ".,"}
    if any(votes.values()):
        return Marks(proven=max(votes, key=votes.__getitem__))
    doubtful = matching(cells, f"^[+-]?{EITHER_WAY}$")
    if not len(doubtful):
        return Marks()
    cell = doubtful[0].as_py().lstrip("+-")
    return Marks(None, cell, "," in cell and _run_on_from_hundreds(doubtful, matching(cells, r"^[+-]?[1-9]\d{1,2}$")))


def _run_on_from_hundreds(doubtful: pa.ChunkedArray, bare: pa.ChunkedArray) -> bool:
    """As 950 and 1,200 do. A code for "missing", or one round number among decimals, shows nothing."""
    small = numbers_of(bare, ".")
    small = np.abs(small[~np.isin(small, list(CUSTOMARY))])
    if len(np.unique(small)) < min(3, len(doubtful) / 5):
        return False
    return bool(small.max() > 1000**0.5 * np.nanmin(np.abs(numbers_of(doubtful, ","))))


def decide_mark(proven: set[str], doubts: dict[str, Marks], options: ReadOptions) -> str:
    """The decimal mark for columns that prove none themselves. Asks when the file does not tell."""
    if len(proven) == 1:
        return min(proven)
    if any(marks.hints_at_thousands for marks in doubts.values()):
        return "."
    for name, marks in doubts.items():
        cell = marks.doubtful or ""
        if "," in cell or (options.separator == ";" and not proven):
            mark = "," if "," in cell else "."
            small, large = float(cell.replace(",", ".")), cell.replace(mark, "")
            raise AmbiguousTable(
                f"Column {quoted(name)} has numbers such as {cell}. Which is the decimal mark in this file?",
                [
                    (f"{cell} is {large}: “{mark}” separates thousands", replace(options, decimal=OTHER_MARK[mark])),
                    (f"{cell} is about {small:.1f}: “{mark}” is the decimal mark", replace(options, decimal=mark)),
                ],
            )
    return "."


def written_with(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    """Which cells are numbers, and nothing more, under this decimal mark."""
    return pc.match_substring_regex(cells, f"^[+-]?{UNSIGNED[mark]}$")


def numbers_of(cells: pa.ChunkedArray, mark: str) -> np.ndarray:
    """The cells as numbers, NaN where they are none."""
    plain = pc.replace_substring(pc.replace_substring_regex(cells, f"[{OTHER_MARK[mark]}]|{GROUPING}", ""), mark, ".")
    return pc.if_else(written_with(cells, mark), plain, NO_TEXT).cast(pa.float64()).to_numpy()
