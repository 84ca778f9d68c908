"""A table made ready for the methods."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from core.families import Run
from core.maps import train_map
from core.progress import Progress, unwatched
from core.project.memory import Keyed
from core.project.state import Setting
from core.projections import train_projection
from core.tables import Preparation
from core.training_set import TrainingSet


class Dataset(Keyed):
    """`matrix` holds the table's rows `ids`, prepared; `left_out` gives the ids of the others, by reason."""

    def __init__(
        self, folder: Path, key: str, frame: pd.DataFrame, preparation: Preparation, subset: np.ndarray | None
    ) -> None:
        offered = np.arange(len(frame)) if subset is None else subset
        prepared = preparation.transform(frame if subset is None else frame.iloc[subset])
        self.folder, self.key = folder, key
        self.preparation = preparation
        self.matrix = prepared.matrix
        self.filled = prepared.filled
        self.ids = offered[prepared.rows]
        self.left_out = {reason: offered[rows] for reason, rows in prepared.left_out.items() if len(rows)}
        if len(offered) < len(frame):
            self.left_out["outside the drill-down"] = np.flatnonzero(~mask_of(offered, len(frame)))
        self._training: dict[str, TrainingSet] = {}
        self._far_out: dict[str, np.ndarray] = {}

    def training(self, scale: object = "columns") -> TrainingSet:
        scale = str(scale)
        if scale not in self._training:
            self._training[scale] = TrainingSet(self.matrix, scale)
        return self._training[scale]

    def far_out(self, scale: object) -> np.ndarray:
        """For each row, whether it lies too far out to be trained on at this scale."""
        scale = str(scale)
        if scale not in self._far_out:
            self._far_out[scale] = self.training(scale).far_out(self.matrix)
        return self._far_out[scale]

    def train(self, setting: Setting, progress: Progress = unwatched, watch: bool = False) -> Run:
        """A map keeps its frames of training only to `watch`; a projection's are small, and always kept."""
        training = self.training(setting.scale)
        if setting.family == "map":
            return train_map(setting.method, setting.values, training, watch=watch, progress=progress)
        return train_projection(setting.method, setting.values, training, progress=progress)

    @cached_property
    def limits(self) -> tuple[np.ndarray, np.ndarray]:
        return self.matrix.min(axis=0), self.matrix.max(axis=0)


def mask_of(rows: np.ndarray, n_rows: int) -> np.ndarray:
    mask = np.zeros(n_rows, bool)
    mask[rows] = True
    return mask
