"""What a projection sees: the standardised columns, or their sphered principal components."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from core.span import NEGLIGIBLE_VARIANCE
from core.training_set import MOST_CELLS, TrainingSet


@dataclass(frozen=True)
class Inputs:
    """The training rows as a method sees them, at a standard deviation of about 1.

    They are `standard @ sphering.T @ turn`, where None stands for the identity. `turn` leads back to the
    columns' own axes; keeping the two factors apart spares a wide table a columns × columns matrix.
    """

    standard: np.ndarray
    sphering: np.ndarray | None
    turn: np.ndarray | None
    variance_kept: float

    @cached_property
    def rows(self) -> np.ndarray:
        return self.of(self.standard)

    def of(self, standard: np.ndarray) -> np.ndarray:
        if self.sphering is None:
            return standard
        sphered = standard @ self.sphering.T.astype(np.float32)
        return sphered if self.turn is None else sphered @ self.turn.astype(np.float32)

    def on_columns(self, weights: np.ndarray) -> np.ndarray:
        """Weights that act on these inputs, as weights that act on the standardised columns."""
        if self.turn is not None:
            weights = weights @ self.turn.T
        return weights if self.sphering is None else weights @ self.sphering


def whitening(centred: np.ndarray) -> np.ndarray:
    """The symmetric matrix that gives a few columns the identity as covariance, where they vary at all."""
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    varies = variances > NEGLIGIBLE_VARIANCE * variances[-1]
    return axes / np.sqrt(np.where(varies, variances, variances[-1] or 1)) @ axes.T


def bulk(rows: np.ndarray, left_out: float) -> np.ndarray:
    """Which rows remain without the given share of those at the greatest Mahalanobis distance."""
    centred = rows - rows.mean(axis=0)
    reach = np.sum((centred @ whitening(centred)) ** 2, axis=1)
    return reach <= np.quantile(reach, 1 - left_out, method="higher")


def leading_components(training: TrainingSet, count: int) -> Inputs:
    """The leading `count` principal components, or as many as there are, each with variance 1."""
    principal = training.principal(count)
    if principal.variances[0] == 0:
        return Inputs(training.standard, principal.axes, None, 1.0)
    kept = min(1.0, float(principal.variances.sum()) / training.total_variance)
    return Inputs(training.standard, principal.axes / np.sqrt(principal.variances)[:, None], None, kept)


def sampled_bulk(
    training: TrainingSet, inputs: Inputs, most_rows: int, left_out: float, rng: np.random.Generator
) -> np.ndarray:
    """The `inputs` of at most `most_rows` random rows, without the outermost share `left_out` of them."""
    picked = rng.choice(len(training.standard), min(most_rows, len(training.standard)), replace=False)
    rows = inputs.of(training.standard[picked]).astype(np.float64)
    return rows[bulk(rows, left_out)]


def _sphere(training: TrainingSet, count: int) -> Inputs:
    if count == 0:
        return Inputs(training.standard, None, None, 1.0)
    axes = training.principal(count + 1).axes
    if len(axes) > count:
        return leading_components(training, count)
    # Columns that depend on each other share their variance, so it is brought back to 1 on average.
    varying = np.count_nonzero(np.abs(axes).max(axis=0) > 1e-9)
    sphering = leading_components(training, count + 1).sphering
    return Inputs(training.standard, sphering, axes * np.sqrt(varying / len(axes)), 1.0)


_recent: WeakKeyDictionary[TrainingSet, dict[int, Inputs]] = WeakKeyDictionary()


def sphered(training: TrainingSet, count: int) -> Inputs:
    """No sphering for 0, the symmetric form V Λ^(−½) Vᵀ from the rank up, else the leading components.

    The result is kept for as long as `training` lives, so that other sliders do not pay for it again.
    """
    known = _recent.get(training, {})
    if count in known:
        return known[count]
    inputs = _sphere(training, count)
    if sum(kept.rows.size for kept in known.values() if kept.sphering is not None) > MOST_CELLS // 4:
        known = {}
    _recent[training] = known | {count: inputs}
    return inputs
