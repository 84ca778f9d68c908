"""The space that a wide table's rows span, which has no more dimensions than there are rows."""

from collections.abc import Iterator

import numpy as np

from core.threads import one_blas_thread

VERY_WIDE = 2000
BLOCK_CELLS = 500_000
DWARFING = 100  # beside a point of so many times the usual squared length, the others' detail might pass for rounding
NEGLIGIBLE_VARIANCE = 1e-6  # of the largest; below it lies float32 rounding


class Span:
    """The principal components of centred `rows`, found from the rows' products with each other.

    `variances` are the components', largest first; those of none are left out, but there is always one. On their
    `scores` the rows lie exactly as far from each other as they do on all columns.
    """

    @one_blas_thread()
    def __init__(self, rows: np.ndarray) -> None:
        self._rows, products = rows, np.zeros((len(rows), len(rows)))
        for _, block in self._blocks():
            products += block @ block.T
        squares, shares = np.linalg.eigh(products)
        rank = rank_of(squares[::-1])
        squares, shares = np.maximum(squares[::-1][:rank], 0), shares[:, ::-1][:, :rank]
        self.variances, lengths = squares / len(rows), np.sqrt(squares)
        self.scores = shares * lengths
        self._mixes = np.ascontiguousarray((shares / np.where(lengths > 0, lengths, 1)).T)  # of rows, for each axis

    def axes(self, count: int) -> np.ndarray:
        """The leading axes, as count × columns."""
        mixes = self._mixes[:count]
        axes = np.empty((len(mixes), self._rows.shape[1]))
        for columns, block in self._blocks():
            axes[:, columns] = mixes @ block
        return axes

    @one_blas_thread()
    def on_columns(self, scores: np.ndarray) -> np.ndarray:
        """Any points with these `scores`, in the rows' own columns and precision."""
        mixes = scores.reshape(-1, len(self._mixes)) @ self._mixes
        return (mixes.astype(self._rows.dtype) @ self._rows).reshape(*scores.shape[:-1], -1)

    def _blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """In float64, so that rounding cannot pass for one more direction."""
        step = max(len(self._rows), BLOCK_CELLS // len(self._rows))
        for start in range(0, self._rows.shape[1], step):
            columns = slice(start, start + step)
            yield columns, self._rows[:, columns].astype(np.float64)


def is_worth_spanning(n_rows: int, n_columns: int) -> bool:
    """Finding the span pays only where it is far narrower than the table."""
    return n_columns > max(VERY_WIDE, 4 * n_rows)


def compacted(*parts: np.ndarray) -> list[np.ndarray]:
    """Sets of points in fewer columns, where that pays, with the same distances and products within and between."""
    ends = np.cumsum([len(part) for part in parts])
    if not is_worth_spanning(ends[-1], parts[0].shape[1]):
        return list(parts)
    squares = np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts])
    if squares.max() > DWARFING * np.median(squares):
        return list(parts)
    scores = Span(np.vstack(parts) if parts[1:] else parts[0]).scores
    return np.split(np.ascontiguousarray(scores, parts[0].dtype), ends[:-1])


def oriented(axis: np.ndarray) -> np.ndarray:
    """Of length 1, and pointing towards its largest entry."""
    return axis / np.copysign(np.linalg.norm(axis), axis[np.abs(axis).argmax()])


def rank_of(variances: np.ndarray) -> int:
    """How many of these falling variances are more than rounding; at least one."""
    return max(1, int(np.count_nonzero(variances > NEGLIGIBLE_VARIANCE * variances[0])))
