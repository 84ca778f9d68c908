"""Flagged rows joined into stretches."""

from dataclasses import dataclass

import numpy as np

BRIEF_DIP = 5
"""This many unflagged rows in a row, or fewer, do not end an episode."""

BLAMED_ROWS = 500
MOST_LEADING = 3
LEADING_SHARE = 0.25
"""A column leads if it has at least this share of the blame of the first."""


@dataclass(frozen=True)
class Episode:
    """Rows `start` to `stop` − 1, by position among the watched rows. The first and the last are flagged."""

    start: int
    stop: int
    flagged: int  # how many of its rows are over the limit
    peak: int  # its most unusual row
    unusualness: float  # of that row
    columns: tuple[int, ...]  # positions of the leading columns, most to blame first
    shares: tuple[float, ...]  # their shares of the blame

    @property
    def length(self) -> int:
        return self.stop - self.start


def stretches(flags: np.ndarray, dip: int = BRIEF_DIP) -> tuple[np.ndarray, np.ndarray]:
    """Where each stretch of flagged rows starts, and where it stops."""
    rows = np.flatnonzero(flags)
    breaks = np.flatnonzero(np.diff(rows) > dip + 1)
    return np.r_[rows[:1], rows[breaks + 1]], np.r_[rows[breaks], rows[-1:]] + 1


def blamed_rows(flagged: np.ndarray, peak: int) -> np.ndarray:
    """A long episode is blamed on its opening, before the fault has spread, and on its peak."""
    return np.union1d(flagged[:BLAMED_ROWS], peak)


def leading(blame: np.ndarray) -> tuple[tuple[int, ...], tuple[float, ...]]:
    """The columns with most of `blame`, and their shares of it."""
    first = np.argsort(-blame, kind="stable")[:MOST_LEADING]
    first = first[blame[first] > LEADING_SHARE * blame[first[0]]]
    return tuple(first.tolist()), tuple((blame[first] / blame.sum()).tolist())
