"""Reading many short columns of bare numbers at once, where one at a time would be all overhead."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.tables.numerals import LARGEST_EXACT
from core.tables.spelling import EITHER_WAY
from core.tables.texts import NO_TEXT

BATCH_CELLS = 100_000
FEWEST_AT_ONCE = 8


def plain_numbers(texts: dict[str, pa.ChunkedArray]) -> tuple[dict[str, np.ndarray], bool]:
    """The columns that `TextColumn` would read just so under a decimal point, and whether any proves that mark."""
    names, found, proven = list(texts), dict[str, np.ndarray](), False
    n_rows = len(texts[names[0]])
    step = BATCH_CELLS // max(n_rows, 1)
    for start in range(0, len(names) if n_rows and FEWEST_AT_ONCE <= step < len(names) else 0, max(step, 1)):
        some = names[start : start + step]
        cells = pa.concat_arrays([chunk for name in some for chunk in texts[name].chunks])
        empty = pc.equal(cells, "")
        try:
            numbers = (pc.if_else(empty, NO_TEXT, cells) if empty.true_count else cells).cast(pa.float64())
        except pa.ArrowInvalid:
            continue
        values, gaps = (each.to_numpy(zero_copy_only=False).reshape(len(some), n_rows) for each in (numbers, empty))
        whole = ((values == np.floor(values)) | gaps).all(axis=1)
        plain = ((np.abs(values) < LARGEST_EXACT) | gaps).all(axis=1) & ~gaps.all(axis=1)
        if whole.any():  # these may be codes such as 007, or wells such as 1E5
            padded = pc.and_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 1))
            odd = pc.or_(pc.and_(padded, pc.ascii_is_decimal(cells)), pc.match_substring(cells, "E"))
            plain &= ~(whole & odd.to_numpy(zero_copy_only=False).reshape(values.shape).any(axis=1))
        if not proven:
            pointed = cells.filter(pc.match_substring(cells, "."))
            proven = pc.match_substring_regex(pointed, f"^[+-]?{EITHER_WAY}$").false_count > 0
        counts = whole & ~gaps.any(axis=1)
        found |= {some[j]: values[j].astype(np.int64) if counts[j] else values[j] for j in np.flatnonzero(plain)}
    return found, proven
