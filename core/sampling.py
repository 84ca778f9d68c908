import numpy as np


def sample_rows(n_rows: int, at_most: int) -> np.ndarray:
    """Sorted positions of at most `at_most` random rows, always the same for the same arguments."""
    if n_rows <= at_most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, at_most, replace=False, shuffle=False))


def taken(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`X[rows]`, to be read only: where that is all of X in its order, it is not copied."""
    return X if len(rows) == len(X) and np.array_equal(rows, np.arange(len(X))) else X[rows]
