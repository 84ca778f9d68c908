"""The range that a picture's axes should span."""

import numpy as np

from core.sampling import sample_rows

TAIL = 0.01
REACH = 1.0
QUANTILE_ROWS = 5_000


def frame_of(coordinates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per axis, the least and greatest coordinate that lies within one 1–99% range of that range.

    So the bulk of the rows takes up at least a third of each axis, however far a few others lie.
    """
    ordered = np.sort(coordinates[sample_rows(len(coordinates), QUANTILE_ROWS)], axis=0)
    last = len(ordered) - 1
    margin = int(TAIL * last + 0.5)
    low, high = ordered[margin], ordered[last - margin]
    # Where the bulk is a single value, the other rows are all that there is to see.
    reach = np.where(high > low, REACH * (high - low), np.inf)
    inside = [
        axis[(axis >= a) & (axis <= b)] for axis, a, b in zip(coordinates.T, low - reach, high + reach, strict=True)
    ]
    return np.array([axis.min() for axis in inside]), np.array([axis.max() for axis in inside])
