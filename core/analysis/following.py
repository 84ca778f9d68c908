"""How well a view follows a number that it was not given."""

from dataclasses import dataclass

import numpy as np

from core.sampling import sample_rows

FEWEST_ROWS, MOST_ROWS = 10, 2000


@dataclass(frozen=True)
class Following:
    """`slopes` are the number's rise along each of the view's axes."""

    r_squared: float
    slopes: np.ndarray


def following(view: np.ndarray, values: np.ndarray) -> Following | None:
    """A plane fitted to `values` over the `view`, scored on each row in turn while that row is left out."""
    rows = sample_rows(len(values), MOST_ROWS)
    rows = rows[np.isfinite(values[rows]) & np.isfinite(view[rows]).all(axis=1)]
    if len(rows) < FEWEST_ROWS or not (size := np.ptp(values[rows])):
        return None
    places, target = view[rows] - view[rows].mean(axis=0), (values[rows] - values[rows].mean()) / size
    inverse = np.linalg.pinv(places)
    slopes, leverages = inverse @ target, 1 / len(rows) + np.einsum("ij,ji->i", places, inverse)
    left_out_errors = (target - places @ slopes) / np.maximum(1 - leverages, 1e-9)
    return Following(float(1 - np.sum(left_out_errors**2) / np.sum(target**2)), slopes * size)
