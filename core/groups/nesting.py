"""Every count of groups at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from core.groups.pairs import Join, after_joins, largest_first


@dataclass(frozen=True)
class Nesting:
    """Each row's cell, and the joins that lead from the cells to one group."""

    cells: np.ndarray
    joins: list[Join]

    @classmethod
    def of(cls, cells: np.ndarray, centres: np.ndarray, first_joins: list[Join]) -> Self:
        """After `first_joins` the nearest groups are joined. Size does not count, so a small, far group lasts."""
        sizes, joins = np.bincount(cells, minlength=len(centres)), list(first_joins)
        groups = after_joins(np.arange(len(centres)), joins)
        while len(codes := np.unique(groups)) > 1:
            middles = np.array([np.average(centres, 0, (sizes + 1e-9) * (groups == code)) for code in codes])
            distances = cdist(middles, middles) + np.diag(np.full(len(codes), np.inf))
            kept, gone = codes[list(np.unravel_index(distances.argmin(), distances.shape))]
            joins.append((int(kept), int(gone)))
            groups[groups == gone] = kept
        return cls(cells, _between_used_cells(joins, sizes))

    def codes(self, n_groups: int) -> np.ndarray:
        return largest_first(after_joins(self.cells, self.joins[: max(0, len(self.joins) + 1 - n_groups)]))


def _between_used_cells(joins: list[Join], sizes: np.ndarray) -> list[Join]:
    """Without the joins of cells that no row is nearest to, which would not change the count of groups."""
    holder, needed = {int(cell): int(cell) for cell in np.flatnonzero(sizes)}, []
    for kept, gone in joins:
        if gone in holder and kept in holder:
            needed.append((holder[kept], holder.pop(gone)))
        elif gone in holder:
            holder[kept] = holder.pop(gone)
    return needed
