"""All groups at a glance, as plain tables. `codes` hold each row's place in `names`, or −1 for no group."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from core.analysis.columns import Columns
from core.analysis.differences import MISSING
from core.analysis.effects import numeric_effects

NO_GROUP = "(no group)"


def effects_by_group(
    frame: pd.DataFrame,
    columns: Sequence[str],
    codes: np.ndarray,
    names: Sequence[str],
    categorical: Collection[str] = (),
    most_columns: int | None = None,
) -> pd.DataFrame:
    """Groups × columns: Cliff's delta against all other rows, from −1 (lower) to 1 (higher).

    A category gives a column such as "flag = S0" for each level that is the most typical of some group.
    The groups take turns to name their strongest column, so the first few columns say something of each.
    """
    table = Columns(frame, columns, categorical)
    present = [code for code in range(len(names)) if 0 < np.count_nonzero(codes == code) < len(codes)]
    sides = [[table.sampled(np.flatnonzero(side)) for side in (codes == code, codes != code)] for code in present]
    if not sides:
        return pd.DataFrame(index=pd.Index(names, name="Group"))
    rows = np.unique(np.concatenate([side for both in sides for side in both]))
    places = [[rows.searchsorted(side) for side in both] for both in sides]
    measurements = table.measurements(rows)
    numeric = [numeric_effects(measurements[:, a], measurements[:, b]) for a, b in places]
    parts, distances = [np.array([each.level for each in numeric])], np.array([each.distance for each in numeric])
    headings = [*table.numbers, *table.times]
    for name in table.categories:
        level_codes, levels = pd.factorize(table.values(name, rows).fillna(MISSING))
        shares = np.array(
            [[np.bincount(level_codes[side], minlength=len(levels)) / len(side) for side in both] for both in places]
        )
        excess = shares[:, 0] - shares[:, 1]
        typical = np.unique(excess.argmax(axis=1))
        parts.append(excess[:, typical])
        headings += [f"{name} = {level}" for level in levels[typical]]
    effects = np.hstack(parts)
    distances = np.pad(distances, ((0, 0), (0, effects.shape[1] - distances.shape[1])))
    order = pd.unique(np.lexsort((-distances, -np.abs(effects))).T.ravel())[:most_columns]
    found = pd.DataFrame(effects[:, order], present, pd.Index(headings)[order]).reindex(range(len(names)))
    return found.set_axis(pd.Index(names, name="Group"))


def classes_by_group(
    codes: np.ndarray, names: Sequence[str], class_codes: np.ndarray, class_names: Sequence[str]
) -> pd.DataFrame:
    """Groups × classes: how many rows. Those without a group or a class come last, if there are any."""
    shape = len(names) + 1, len(class_names) + 1
    cells = np.ravel_multi_index((codes, class_codes), shape, mode="wrap")
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    table = pd.DataFrame(counts, pd.Index([*names, NO_GROUP], name="Group"), [*class_names, MISSING])
    return table.iloc[: len(names) + counts[-1].any(), : len(class_names) + counts[:, -1].any()]
