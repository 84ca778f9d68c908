"""Codes for "missing" that turn up only in a second file."""

from itertools import compress

import numpy as np
import pandas as pd

from core.tables.codes import CUSTOMARY, commonplace, find_codes
from core.tables.frames import numeric_names
from core.tables.table import Table


def new_codes(frame: pd.DataFrame, new: Table) -> dict[str, tuple[float, ...]]:
    """Those that `frame` does not hold. A few `new` rows show no range, so they are also set against its rows."""
    known = numeric_names(frame)
    columns = [each for each in new.columns if each.numeric and each.name in known]
    names, found = [each.name for each in columns], {}
    possible, ordinary = list(CUSTOMARY), commonplace(frame)
    for column in compress(columns, new.frame[names].isin(possible).any()):
        old, later = (each[column.name].dropna().to_numpy(np.float64) for each in (frame, new.frame))
        novel = later[np.isin(later, possible) & ~np.isin(later, old)]
        sure, _ = find_codes(np.sort(np.r_[old, novel]), ordinary)
        if codes := tuple(code for code in np.unique(novel).tolist() if code in (*sure, *column.codes)):
            found[column.name] = codes
    return found
