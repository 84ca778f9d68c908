"""Small operations on whole columns of text."""

from collections.abc import Sequence
from typing import Literal
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SAMPLE_CELLS = 300
TAKEN_CELLS = 250_000
NO_TEXT = pa.scalar(None, pa.string())


def any_true(flags: pa.ChunkedArray) -> bool:
    return bool(pc.any(flags).as_py())


def matching(cells: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return cells.filter(pc.match_substring_regex(cells, pattern))


def matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy()


def sample(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Filled cells from the start, the middle and the end."""
    cells = cells.drop_null() if cells.null_count else cells
    if len(cells) <= SAMPLE_CELLS:
        return cells
    third = SAMPLE_CELLS // 3
    starts = (0, len(cells) // 2, len(cells) - third)
    return pa.chunked_array([chunk for start in starts for chunk in cells.slice(start, third).chunks])


def without(cells: pa.ChunkedArray, gaps: Sequence[str]) -> pa.ChunkedArray:
    is_gap = pc.equal(cells, gaps[0]) if len(gaps) == 1 else pc.is_in(cells, pa.array(gaps, pa.string()))
    return pc.if_else(is_gap, NO_TEXT, cells) if any_true(is_gap) else cells


def transposed(parts: list[pa.Array], length: int) -> list[pa.ChunkedArray]:
    """Lines of `length` cells, which `parts` hold one after another, as the lines that cross them. Empties `parts`."""
    cells, crossing = pa.concat_arrays(parts), list[pa.ChunkedArray]()
    parts.clear()
    starts = np.arange(0, len(cells), length)
    count, step = len(starts), 1 + TAKEN_CELLS // len(starts)
    for first in range(0, length, step):
        some = cells.take(np.add.outer(np.arange(first, min(first + step, length)), starts).ravel())
        crossing += (pa.chunked_array([some.slice(at, count)], pa.string()) for at in range(0, len(some), count))
    return crossing


def is_ascii(cells: pa.ChunkedArray) -> bool:
    return not any_true(pc.invert(pc.string_is_ascii(cells)))


def tidied(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text that looks the same is made the same, so that one class does not become two."""
    if not is_ascii(cells):
        cells = pc.replace_substring_regex(normalised(cells, "NFC"), "[\xa0\u202f\u2009]", " ")
    return pc.utf8_trim_whitespace(cells)


def normalised(cells: pa.ChunkedArray, form: Literal["NFC", "NFKC"]) -> pa.ChunkedArray:
    distinct = cells.unique().drop_null()
    composed = pa.array([normalize(form, text) for text in distinct.to_pylist()], pa.string())
    return pc.take(composed, pc.index_in(cells, distinct))
