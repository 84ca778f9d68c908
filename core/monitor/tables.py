"""Between a user's table and the monitor: the cells that it is given, their order, and its findings row by row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.monitor.episodes import LEADING_SHARE, MOST_LEADING, stretches
from core.monitor.estimator import BLOCK_CELLS, Monitor
from core.tables import Preparation, Recipe, mended
from core.tables.times import times_of

SCORE, UNUSUAL, EPISODE, LEADING = "Unusualness", "Unusual", "Episode", "Leading columns"


def feature_cells(frame: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    """The features after any preprocessing, in their own units, with their gaps and every category."""
    cells = preparation.preprocessed(frame)[list(preparation.features)]
    coded = [each.name for each in preparation.encodings if each.levels and each.name in cells]
    return cells.astype(dict.fromkeys(coded, "category")) if coded else cells


def filled_times(numbers: np.ndarray) -> np.ndarray:
    """A row without a time stays with the row before it."""
    return pd.Series(numbers).ffill().bfill().to_numpy()


def time_order(numbers: np.ndarray) -> np.ndarray:
    return np.argsort(filled_times(numbers), kind="stable")


def in_time_order(frame: pd.DataFrame, recipe: Recipe, names: Sequence[str], date_order: str = "") -> pd.DataFrame:
    """Sorted by the time that the columns `names` give together."""
    times = times_of(mended(frame, recipe.missing_codes), names, {names[0]: date_order})
    return frame.iloc[time_order(times.numbers)] if times else frame


def table_scores(monitor: Monitor, cells: pd.DataFrame, reference: np.ndarray) -> np.ndarray:
    """The unusualness of a table whose rows `reference`, a mask, the monitor was fitted on. Those are held out."""
    scores = np.empty(len(cells)) if reference.all() else monitor.unusualness(cells)
    scores[reference] = monitor.reference_unusualness_
    return scores


def findings(
    monitor: Monitor, cells: pd.DataFrame, scores: np.ndarray, limit: float, normal: np.ndarray | bool = False
) -> pd.DataFrame:
    """For each row: its score, the verdict, its episode and the columns to blame. `normal` masks a clean reference."""
    flags = (scores > limit) & np.logical_not(normal)
    verdicts = np.select([np.isnan(scores), np.broadcast_to(normal, len(scores)), flags], [-1, 2, 1], 0)
    found = {SCORE: scores, UNUSUAL: pd.Categorical.from_codes(verdicts, ["no", "yes", "reference"])}
    if monitor.ordered:
        starts, stops = stretches(flags)
        rows = np.arange(len(cells))
        numbers = np.searchsorted(starts, rows, "right")
        found[EPISODE] = pd.arrays.IntegerArray(numbers, rows >= np.r_[0, stops][numbers])
    found[LEADING] = np.full(len(cells), None)
    found[LEADING][flags] = _leading_names(monitor, cells, np.flatnonzero(flags))
    return pd.DataFrame(found, cells.index)


def _leading_names(monitor: Monitor, cells: pd.DataFrame, rows: np.ndarray) -> list[str]:
    names, step, texts = list(map(str, cells.columns)), 1 + 4 * BLOCK_CELLS // cells.shape[1], []
    for start in range(0, len(rows), step):
        blame = monitor.contributions(cells, rows[start : start + step])
        first = np.argsort(-blame, axis=1, kind="stable")[:, :MOST_LEADING]
        sizes = np.take_along_axis(blame, first, axis=1)
        first[sizes <= LEADING_SHARE * sizes[:, :1]] = -1
        texts += ["; ".join(names[j] for j in row if j >= 0) for row in first.tolist()]
    return texts
