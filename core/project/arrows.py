"""What the arrows of a view stand for: a column each, or a band of a spectrum's neighbouring channels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import InputError
from core.project.dataset import Dataset
from core.project.memory import derived
from core.span import Span, oriented
from core.tables.bands import leading_bands

MOST_BANDS = 20
JUDGED_ROWS, TRIMMED = 150, 0.02


@dataclass(frozen=True)
class Arrows:
    """`of_column` is each column's place in `names`, and `shares` its part in that arrow's direction.

    An arrow is drawn with its `caption`: of a band, the stretch in which it is strongest.
    """

    names: list[str]
    captions: list[str]
    of_column: np.ndarray
    shares: np.ndarray

    def columns(self, arrow: int) -> np.ndarray:
        if not 0 <= arrow < len(self.names):
            raise InputError("There is no such column.")
        return self.of_column == arrow

    def direction(self, arrow: int) -> np.ndarray:
        """Of length 1."""
        return self.columns(arrow) * self.shares

    def weights(self, view: np.ndarray) -> np.ndarray:
        """What each axis of a view makes of each arrow's direction."""
        return self.sums(view * self.shares)

    def sums(self, lines: np.ndarray) -> np.ndarray:
        """For each line of values, one to a column, their sum over each arrow's columns."""
        return np.array([np.bincount(self.of_column, line) for line in lines])


@derived(keep=2)
def arrows_of(dataset: Dataset) -> Arrows:
    """One channel of many has too little weight to turn a view, and its neighbours' arrows would lie on its own.

    A band's direction is its first principal axis. In a plain sum, a narrow peak would drown and a derivative's
    two lobes would cancel.
    """
    preparation = dataset.preparation
    names, captions = (np.array(preparation.brief_names, object) for _ in range(2))
    firsts, shares = np.arange(len(names)), np.ones(len(names))
    if spectrum := preparation.spectrum:
        places = pd.Index(preparation.columns).get_indexer(pd.Index(spectrum.channels))
        rows = dataset.training("common").sample(JUDGED_ROWS)
        for band in np.array_split(np.arange(len(places)), min(MOST_BANDS, len(places) // 2)):
            own, columns = spectrum.only(np.isin(np.arange(len(places)), band)), places[band]
            firsts[columns], shares[columns] = columns[0], _main_direction(rows[:, columns])
            names[columns[0]] = own.stretch(*own.wavelengths[[0, -1]])
            captions[columns[0]] = leading_bands(own, pd.Series(shares[columns], own.channels), 1)[0].name
    kept, of_column = np.unique(firsts, return_inverse=True)
    return Arrows(names[kept].tolist(), captions[kept].tolist(), of_column, shares)


def _main_direction(rows: np.ndarray) -> np.ndarray:
    """Each column's extremes are cut off, so that no lone spike sets it."""
    rows = rows.clip(*np.quantile(rows, [TRIMMED, 1 - TRIMMED], axis=0))
    [axis] = Span(rows - rows.mean(axis=0)).axes(1)
    axis += not axis.any()
    return oriented(axis)
