"""The monitor: one model of the reference, one limit, one verdict."""

from collections.abc import Callable, Mapping
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from core.errors import InputError
from core.monitor.columns import FEWEST_ROWS, Constants, Encoder, Rows, as_rows, take
from core.monitor.episodes import BRIEF_DIP, Episode, blamed_rows, leading, stretches
from core.monitor.learning import learn
from core.monitor.limits import RAREST, Limits
from core.monitor.ranges import ascending, quantiles
from core.monitor.trimming import glitches, within_fence
from core.progress import Progress, in_parallel, unwatched
from core.text import counted
from core.threads import one_blas_thread

BLOCK_CELLS = 1_000_000


class Monitor(OutlierMixin, BaseEstimator):
    """Tells which rows are unusual against a reference, and which columns are to blame.

    Rows are arrays or DataFrames in their own units. Text columns are categories, columns of times
    are passed over, and a value that is not finite is a gap. A row with fewer than half as many
    values as a typical reference row gets no verdict: its scores are NaN, and it is not flagged.

    Parameters
    ----------
    false_alarms : float, default=0.01
        The share of new normal rows that may be flagged, between 0 and 1.
    ordered : bool, default=False
        Whether rows are in time order. A row is then judged together with those before it.
    clean : bool, default=True
        Whether the reference is all normal. If not, the monitor learns from its bulk.
    random_state : int, RandomState or None, default=0
        Chooses the rows that are held out together and, of a large reference, those learnt from.
    logarithms : mapping or None, default=None
        Columns, by name or an array's by position, to judge by sign(x) · ln(1 + |x| / s), each with its unit s.

    Attributes
    ----------
    limit_ : float
        The unusualness above which a row is flagged.
    offset_ : float
        ``-limit_``, so that ``decision_function = score_samples - offset_``.
    reference_unusualness_ : ndarray of shape (n_samples,)
        Of each reference row, by a model that was fitted without it.
    bands_ : ndarray of shape (n_features_in_, 2)
        The range of the middle 99% of each column's normal values; NaN where it holds no numbers.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if the reference was a DataFrame with text names.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> monitor = Monitor().fit(load_iris().data)
    >>> monitor.predict([[5.8, 2.8, 4.3, 1.3], [5.8, 2.8, 11.0, 1.3]]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        false_alarms: float = 0.01,
        ordered: bool = False,
        clean: bool = True,
        random_state: int | None = 0,
        logarithms: Mapping[Any, float] | None = None,
    ) -> None:
        self.false_alarms = false_alarms
        self.ordered = ordered
        self.clean = clean
        self.random_state = random_state
        self.logarithms = logarithms

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @one_blas_thread()
    def fit(self, X: Rows, y: None = None, *, progress: Progress = unwatched) -> "Monitor":
        """Learn what is normal from the reference `X`, of shape (n_samples, n_features).

        `y` is ignored. `progress` is told the finished share of the work, from 0 to 1.
        """
        _check_share(self.false_alarms)
        for name, value in (("ordered", self.ordered), ("clean", self.clean)):
            if not isinstance(value, bool | np.bool_):
                raise InputError(f"{name} must be True or False, not {value!r}.")
        X = validate_data(self, as_rows(X), skip_check_array=True)
        self._encoder = Encoder.fit(X, self.logarithms or {})
        features = self._encoder.encode(X)
        known = self._known(features)
        self._fewest_known = max(np.median(known[known > 0]) / 2, 1) if known.any() else 1
        usable = known >= self._fewest_known
        if usable.sum() < FEWEST_ROWS:
            found = counted(len(X), "sample") if len(X) < FEWEST_ROWS else "fewer"
            raise InputError(f"The reference needs at least {FEWEST_ROWS} rows with values, but has {found}.")
        self._constants = Constants.fit(features, len(self._encoder.measured))
        varying = self._constants.varying(features)
        normal, wild = usable.copy(), glitches(varying)
        normal[wild] = False
        sound = np.where(normal[:, None], varying, np.nan) if len(wild) else varying
        rng = check_random_state(self.random_state)
        self._judge, squares = learn(sound, normal, self.ordered, self.clean, rng, progress)
        squares[wild] = self._judge.squares(varying[wild])
        # The floor keeps unusualness positive where most rows have exact twins.
        self._floor = 0.01 * np.quantile(squares[usable], 0.75) + 1e-4
        self._typical = np.median(squares[usable]) + self._floor
        self.reference_unusualness_ = np.where(usable, self._in_typical_units(squares), np.nan)
        if not self.clean:
            normal[normal] = within_fence(self.reference_unusualness_[normal], self.ordered)
            highest = Limits.fit(self.reference_unusualness_[normal], self.ordered).below_gap()
            normal &= self.reference_unusualness_ <= highest
        self._limits = Limits.fit(self.reference_unusualness_[normal], self.ordered)
        self._novelty = self._typical * (2 * self._limits.at(RAREST)) ** 2
        self.limit_ = self.limit(self.false_alarms)
        self.offset_ = -self.limit_
        self.bands_ = self._bands(features[np.flatnonzero(normal)[:: 1 + features.size // (10 * BLOCK_CELLS)]])
        return self

    def limit(self, false_alarms: float) -> float:
        """The unusualness that this share of new normal rows exceeds. Nothing is refitted."""
        check_is_fitted(self)
        _check_share(false_alarms)
        return self._limits.at(false_alarms)

    def unusualness(self, X: Rows) -> np.ndarray:
        """Each row's distance from normal, of shape (n_samples,): positive, and 1 for a typical normal row."""
        X = self._checked(X)
        return self._in_typical_units(self._by_blocks(self._squares, X, np.arange(len(X))))

    def score_samples(self, X: Rows) -> np.ndarray:
        """Minus `unusualness`: lower is more unusual."""
        return -self.unusualness(X)

    def decision_function(self, X: Rows) -> np.ndarray:
        """Each row's margin to the limit: negative for an unusual row."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Rows) -> np.ndarray:
        """−1 for each unusual row, and 1 for any other."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def contributions(self, X: Rows, rows: ArrayLike | slice | None = None) -> np.ndarray:
        """How much each column is to blame.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            All the watched rows, since in time order a row's blame depends on those before it.
        rows : slice, positions or mask, optional
            The rows to explain. Only they and their recent past are worked on.

        Returns
        -------
        ndarray of shape (n_rows, n_features)
            Never negative. A row's contributions add up to its unusualness.
        """
        X = self._checked(X)
        positions = np.arange(len(X))
        if rows is not None:
            chosen = rows if isinstance(rows, slice) else np.atleast_1d(rows)
            positions = positions[chosen] if np.size(np.asarray(chosen)) else positions[:0]
        ascending, back = np.unique(positions, return_inverse=True)
        return self._by_blocks(self._blame, X, ascending)[back]

    def episodes(
        self,
        X: Rows,
        false_alarms: float | None = None,
        unusualness: np.ndarray | None = None,
        most: int | None = 100,
    ) -> list[Episode]:
        """The flagged stretches of `X`, first to last. Without time order, each flagged row is one.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The watched rows.
        false_alarms : float, optional
            In place of the monitor's own.
        unusualness : ndarray of shape (n_samples,), optional
            That of `X`, if already known.
        most : int or None, default=100
            Keep only this many: those with the most unusualness over the limit, summed over their rows.
        """
        X = self._checked(X)
        scores = self.unusualness(X) if unusualness is None else np.asarray(unusualness)
        if scores.shape != (len(X),):
            raise InputError(f"unusualness must have one value for each of the {len(X):,} rows.")
        excess = np.fmax(scores - (self.limit_ if false_alarms is None else self.limit(false_alarms)), 0)
        starts, stops = stretches(excess > 0, BRIEF_DIP if self.ordered else -1)
        if not len(starts):
            return []
        kept = np.sort(np.argsort(-np.add.reduceat(excess, starts), kind="stable")[:most])
        flagged = [starts[k] + np.flatnonzero(excess[starts[k] : stops[k]]) for k in kept]
        peaks = [int(rows[np.argmax(excess[rows])]) for rows in flagged]
        blamed = [blamed_rows(rows, peak) for rows, peak in zip(flagged, peaks, strict=True)]
        blame = self._by_blocks(self._blame, X, np.concatenate([np.arange(0), *blamed]))
        return [
            Episode(int(rows[0]), int(rows[-1]) + 1, len(rows), peak, float(scores[peak]), *leading(some.sum(axis=0)))
            for rows, peak, some in zip(flagged, peaks, np.split(blame, np.cumsum([*map(len, blamed)])), strict=False)
        ]

    def _checked(self, X: Rows) -> Rows:
        check_is_fitted(self)
        return validate_data(self, as_rows(X), reset=False, skip_check_array=True)

    def _by_blocks(self, work: Callable[[np.ndarray], np.ndarray], X: Rows, rows: np.ndarray) -> np.ndarray:
        """`work` on the features of these ascending rows, each preceded by the past that the model remembers."""
        size = max(BLOCK_CELLS // len(self._constants.fixed), 4 * self._judge.model.memory)
        if self._judge.model.memory:
            breaks = (np.diff(rows // size) > 0) | (np.diff(rows) > 4 * self._judge.model.memory)
            blocks = np.split(rows, np.flatnonzero(breaks) + 1)
        else:
            blocks = np.split(rows, np.arange(size, len(rows), size))
        return np.concatenate(in_parallel(partial(self._with_past, work, X), blocks))

    def _with_past(self, work: Callable[[np.ndarray], np.ndarray], X: Rows, rows: np.ndarray) -> np.ndarray:
        if not len(rows) or not self._judge.model.memory:
            return work(self._encoder.encode(take(X, rows)))
        start = max(rows[0] - self._judge.model.memory, 0)
        return work(self._encoder.encode(take(X, slice(start, rows[-1] + 1))))[rows - start]

    def _known(self, features: np.ndarray) -> np.ndarray:
        """How many columns of each row hold a value."""
        last_of_each = np.diff(self._encoder.sources, append=-1) != 0
        return np.count_nonzero(np.isfinite(features) & last_of_each, axis=1)

    def _squares(self, features: np.ndarray) -> np.ndarray:
        squares = self._judge.squares(self._constants.varying(features))
        squares += self._novelty * self._constants.changed(features).sum(axis=1)
        return np.where(self._known(features) >= self._fewest_known, squares, np.nan)

    def _blame(self, features: np.ndarray) -> np.ndarray:
        parts, fixed = np.empty(features.shape), self._constants.fixed
        parts[:, ~fixed] = self._judge.parts(self._constants.varying(features))
        parts[:, fixed] = self._novelty * self._constants.changed(features)
        blame = np.zeros((self.n_features_in_, len(features)))
        np.add.at(blame, self._encoder.sources, parts.T)
        blame = np.maximum(blame.T, 1e-100)
        scores = self._in_typical_units(np.maximum(parts.sum(axis=1), 0))
        scores[self._known(features) < self._fewest_known] = np.nan
        return blame * (scores / blame.sum(axis=1))[:, None]

    def _in_typical_units(self, squares: np.ndarray) -> np.ndarray:
        return np.sqrt((squares + self._floor) / self._typical)

    def _bands(self, features: np.ndarray) -> np.ndarray:
        bands = np.full((self.n_features_in_, 2), np.nan)
        measured = self._encoder.measured
        bands[measured] = self._encoder.in_own_units(
            quantiles(*ascending(features[:, : len(measured)]), (0.005, 0.995))
        )
        return bands


def _check_share(false_alarms: float) -> None:
    if not isinstance(false_alarms, Real) or not 0 < false_alarms < 1:
        raise InputError(f"false_alarms must be a share between 0 and 1, such as 0.01, not {false_alarms!r}.")
