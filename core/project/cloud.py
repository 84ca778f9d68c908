"""The rows that pictures show: those in use, and after them any new ones."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from core.project.dataset import Dataset
from core.project.memory import Keyed, derived, fingerprint
from core.sampling import sample_rows


@dataclass(frozen=True)
class Cloud(Keyed):
    """Prepared rows. A new row's id is its position in its file plus the number of the table's rows.

    The first `n_known` are the table's, and `far_out` marks those that lie too far out to train on, new or not.
    """

    folder: Path
    key: str
    ids: np.ndarray
    matrix: np.ndarray
    far_out: np.ndarray
    n_known: int

    @property
    def known(self) -> slice:
        return slice(self.n_known)

    def sample(self, at_most: int) -> "Cloud":
        return self if len(self.ids) <= at_most else _sample(self, at_most)


def cloud_of(dataset: Dataset, scale: str, new: Dataset | None = None, n_rows: int = 0) -> Cloud:
    if new:
        return _with_new_rows(dataset, scale, new, n_rows)
    key = f"{dataset.key} {scale}"
    return Cloud(dataset.folder, key, dataset.ids, dataset.matrix, dataset.far_out(scale), len(dataset.ids))


@derived()
def _with_new_rows(dataset: Dataset, scale: str, new: Dataset, n_rows: int) -> Cloud:
    return Cloud(
        dataset.folder,
        fingerprint(dataset, scale, new, n_rows),
        np.concatenate([dataset.ids, n_rows + new.ids]),
        np.concatenate([dataset.matrix, new.matrix]),
        np.concatenate([dataset.far_out(scale), dataset.training(scale).scaling.far_out(new.matrix)]),
        len(dataset.ids),
    )


@derived(keep=3)
def _sample(cloud: Cloud, size: int) -> Cloud:
    rows = sample_rows(len(cloud.ids), size)
    n_known = int(np.searchsorted(rows, cloud.n_known))
    return Cloud(cloud.folder, f"{cloud.key} {size}", cloud.ids[rows], cloud.matrix[rows], cloud.far_out[rows], n_known)
