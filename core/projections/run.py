"""One trained projection as a plain record, which pages draw and projects store."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.declarations import Values, method_named
from core.errors import InputError
from core.influence import RuleCurve
from core.progress import Progress, unwatched
from core.projections.linear import LinearProjection, project
from core.projections.methods import PROJECTIONS
from core.projections.networks import FeedbackNetwork
from core.sampling import sample_rows
from core.scaling import Scaling
from core.threads import one_blas_thread
from core.training_set import TrainingSet

BLOCK_CELLS = 200_000
USUAL_SHARE = 0.99
ERROR_MARGIN = 1.25
SMALLEST_ERROR_LIMIT = 0.01  # a view that shows everything leaves only rounding errors


@dataclass(frozen=True)
class ProjectionRun:
    """A linear run has `weights` (on standardised columns) and `components` (on X's units); any other has
    the `embedding` of its `embedded_rows`.

    `frames` are the components after each of `frame_steps`, and `convergence` is how far each frame's
    plane is from the last, from about 1 down to 0. `loadings` rebuild a standardised row from its view.
    """

    method: str
    values: Values
    scaling: Scaling
    n_outputs: int
    axis_names: tuple[str, ...]
    weights: np.ndarray | None = None
    components: np.ndarray | None = None
    loadings: np.ndarray | None = None
    frames: np.ndarray | None = None
    frame_steps: np.ndarray | None = None
    convergence: np.ndarray | None = None
    embedded_rows: np.ndarray | None = None
    embedding: np.ndarray | None = None
    rule: RuleCurve | None = None
    warning: str = ""
    note: str = ""
    variance_kept: float | None = None
    raw_learning_rate: float | None = None
    error_limit: float | None = None

    def project(self, X: np.ndarray, frame: int = -1) -> np.ndarray:
        """The view of any rows, at the end of training or at one of `frames`."""
        components = self.components if self.frames is None else self.frames[frame]
        if components is None:
            raise self._not_linear()
        return project(X, self.scaling.centre, components)

    def errors(self, X: np.ndarray) -> np.ndarray:
        """Each row's distance, in standardised units, from what its place in the view predicts."""
        if self.weights is None or self.loadings is None:
            raise self._not_linear()
        errors, size = np.empty(len(X)), max(1, BLOCK_CELLS // X.shape[1])
        for start in range(0, len(X), size):
            standard = self.scaling.standardise(X[start : start + size])
            errors[start : start + size] = _residual_sizes(standard, self.weights, self.loadings)
        return errors

    def _not_linear(self) -> InputError:
        label = PROJECTIONS[self.method].label
        return InputError(f"{label} cannot place new rows. Choose a linear method, such as BHL or PCA.")


@one_blas_thread()
def train_projection(
    key: str, values: Mapping[str, object], training: TrainingSet, progress: Progress = unwatched
) -> ProjectionRun:
    """Train a declared method on rows that were prepared with the same `scale`."""
    method = method_named(PROJECTIONS, key)
    checked = method.checked(values)
    model = method.build(**checked).fit_prepared(training, progress)
    run = ProjectionRun(
        key,
        checked,
        training.scaling,
        model.n_components,
        tuple(f"{model.axis_name} {i + 1}" for i in range(model.n_components)),
        warning=model.warning_,
        note=_sample_note(training, model.most_rows, method.linear),
        variance_kept=model.variance_kept_,
    )
    if not isinstance(model, LinearProjection):
        return replace(run, embedded_rows=model.rows_, embedding=model.embedding_)
    loadings, limit = _loadings_and_limit(training, model.weights_)
    run = replace(run, weights=model.weights_, components=model.components_, loadings=loadings, error_limit=limit)
    if not isinstance(model, FeedbackNetwork):
        return run
    return replace(
        run,
        frames=model.frames_ / training.scaling.spread,
        frame_steps=model.frame_steps_,
        convergence=model.convergence_,
        rule=model.rule_curve(),
        raw_learning_rate=model.raw_learning_rate_,
    )


def _sample_note(training: TrainingSet, most_rows: int, linear: bool) -> str:
    used = min(most_rows, len(training.rows))
    sampled = training.is_sample or used < len(training.rows)
    if not linear and used < training.n_rows:
        which = "a random sample" if sampled else "all but the extreme ones"
        return f"Shows {used:,} of {training.n_rows:,} rows: {which}."
    if sampled:
        return f"Learned from {used:,} random rows; all are placed."
    return ""


def _residual_sizes(standard: np.ndarray, weights: np.ndarray, loadings: np.ndarray) -> np.ndarray:
    residuals = standard @ weights.T.astype(np.float32) @ loadings.astype(np.float32)
    residuals -= standard
    return np.sqrt(np.einsum("ij,ij->i", residuals, residuals))


def _loadings_and_limit(training: TrainingSet, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """The least-squares way back from the view, and an error that training rows seldom reach."""
    size = min(2_000, max(300, BLOCK_CELLS // training.n_columns))
    sample = training.standard[sample_rows(len(training.standard), size)]
    view = sample @ weights.T.astype(np.float32)
    gram = view.T.astype(np.float64) @ view
    loadings = np.linalg.pinv(gram, rcond=1e-9, hermitian=True) @ (view.T @ sample)
    usual = float(np.quantile(_residual_sizes(sample, weights, loadings), USUAL_SHARE))
    return loadings, max(ERROR_MARGIN * usual, SMALLEST_ERROR_LIMIT)
