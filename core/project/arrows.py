"""What the arrows of a view stand for: a column each, or a band of a spectrum's neighbouring channels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import InputError
from core.project.dataset import Dataset
from core.project.memory import derived

MOST_BANDS = 20


@dataclass(frozen=True)
class Arrows:
    """`of_column` is each column's place in `names`."""

    names: list[str]
    of_column: np.ndarray

    def columns(self, arrow: int) -> np.ndarray:
        if not 0 <= arrow < len(self.names):
            raise InputError("There is no such column.")
        return self.of_column == arrow

    def direction(self, arrow: int) -> np.ndarray:
        """Of length 1, in which all of its columns rise together."""
        columns = self.columns(arrow)
        return columns / np.sqrt(columns.sum())

    def weights(self, view: np.ndarray) -> np.ndarray:
        """What each axis of a view makes of each arrow's direction."""
        return np.array([np.bincount(self.of_column, axis) for axis in view]) / np.sqrt(np.bincount(self.of_column))


@derived(keep=2)
def arrows_of(dataset: Dataset) -> Arrows:
    """One channel of many has too little weight to turn a view, and its neighbours' arrows would lie on its own."""
    preparation = dataset.preparation
    names, firsts = np.array(preparation.axis_names, object), np.arange(len(preparation.columns))
    if spectrum := preparation.spectrum:
        places = pd.Index(preparation.columns).get_indexer(pd.Index(spectrum.channels))
        for band in np.array_split(np.arange(len(places)), min(MOST_BANDS, len(places) // 2)):
            firsts[places[band]] = places[band[0]]
            names[places[band[0]]] = spectrum.stretch(*spectrum.wavelengths[band[[0, -1]]])
    kept, of_column = np.unique(firsts, return_inverse=True)
    return Arrows(names[kept].tolist(), of_column)
