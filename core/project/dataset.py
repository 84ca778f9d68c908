"""A table made ready for the methods."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.sampling import sample_rows
from core.tables import Preparation
from core.training_set import TrainingSet

PREVIEW_ROWS = 7000
PREVIEW_CELLS = 4_000_000
EXTREME_SHARE = 0.05


@dataclass(frozen=True)
class Sample:
    """Some rows of a dataset: their `positions` in it, their ids in the table, and their values."""

    positions: np.ndarray
    ids: np.ndarray
    matrix: np.ndarray


class Dataset:
    """`matrix` holds the table's rows `ids`, prepared; `left_out` gives the ids of the others, by reason."""

    def __init__(self, frame: pd.DataFrame, preparation: Preparation, subset: np.ndarray | None) -> None:
        offered = np.arange(len(frame)) if subset is None else subset
        prepared = preparation.transform(frame if subset is None else frame.iloc[subset])
        self.preparation = preparation
        self.matrix = prepared.matrix
        self.filled = prepared.filled
        self.ids = offered[prepared.rows]
        self.left_out = {reason: offered[rows] for reason, rows in prepared.left_out.items() if len(rows)}
        if len(offered) < len(frame):
            self.left_out["outside the drill-down"] = np.flatnonzero(~mask_of(offered, len(frame)))
        self._training: dict[str, TrainingSet] = {}

    def training(self, scale: object = "columns") -> TrainingSet:
        scale = str(scale)
        if scale not in self._training:
            self._training[scale] = TrainingSet(self.matrix, scale)
        return self._training[scale]

    def sample(self, positions: np.ndarray) -> Sample:
        return Sample(positions, self.ids[positions], self.matrix[positions])

    @cached_property
    def whole(self) -> Sample:
        return Sample(np.arange(len(self.ids)), self.ids, self.matrix)

    @cached_property
    def typical(self) -> Sample:
        """A random sample that is quick to measure."""
        most = min(PREVIEW_ROWS, PREVIEW_CELLS // self.matrix.shape[1])
        return self.whole if len(self.ids) <= most else self.sample(sample_rows(len(self.ids), most))

    @cached_property
    def preview(self) -> Sample:
        """The rows drawn while a slider moves. The outermost are among them, so the axes hold still after."""
        if self.typical is self.whole:
            return self.whole
        training = self.training()
        reach = np.einsum("ij,ij->i", training.standard, training.standard)
        outermost = training.rows[np.argsort(reach)[-int(EXTREME_SHARE * len(self.typical.ids)) :]]
        return self.sample(np.union1d(self.typical.positions, outermost))

    @cached_property
    def limits(self) -> tuple[np.ndarray, np.ndarray]:
        return self.matrix.min(axis=0), self.matrix.max(axis=0)

    @cached_property
    def wild(self) -> np.ndarray:
        """For each row, whether it lies too far out to be trained on."""
        return self.training().scaling.wild(self.matrix)


def mask_of(rows: np.ndarray, n_rows: int) -> np.ndarray:
    mask = np.zeros(n_rows, bool)
    mask[rows] = True
    return mask
