"""Trained projections as plain records, which pages draw and projects store."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from core.declarations import Values, method_named
from core.errors import InputError
from core.flaws import SOUND, Flaw, collapsed
from core.influence import RuleCurve
from core.progress import Progress, unwatched
from core.projections.embeddings import Embedding
from core.projections.landmarks import Landmarks
from core.projections.linear import LinearProjection, project
from core.projections.methods import PROJECTIONS
from core.projections.networks import FeedbackNetwork
from core.scaling import Scaling
from core.threads import one_blas_thread
from core.training_set import TrainingSet

BY_HAND = "by_hand"
BLOCK_CELLS = 200_000


@dataclass(frozen=True)
class Learning:
    """How a network came by its weights.

    `frames` (frames × outputs × columns) are its weights on standardised columns after each of `steps`, and
    `convergence` is how far each frame's plane is from the last, from about 1 down to 0.
    """

    frames: np.ndarray
    steps: np.ndarray
    convergence: np.ndarray
    rule: RuleCurve
    raw_learning_rate: float


@dataclass(frozen=True)
class _Run:
    """`note` says on how many rows it was trained, if on a sample, and `warning` explains its `flaw`.

    `variance_kept` is the share of the variance that the method was given to work with.
    """

    method: str
    values: Values
    scaling: Scaling
    axis_names: tuple[str, ...]
    flaw: Flaw | None
    warning: str
    note: str
    variance_kept: float

    @property
    def n_outputs(self) -> int:
        return len(self.axis_names)


@dataclass(frozen=True)
class LinearRun(_Run):
    """`weights` (outputs × columns) act on standardised columns; `loadings` rebuild such a row from its view."""

    weights: np.ndarray
    loadings: np.ndarray
    learning: Learning | None

    embedding: ClassVar[None] = None
    embedded_rows: ClassVar[None] = None

    @classmethod
    @one_blas_thread()
    def by_hand(cls, training: TrainingSet, weights: np.ndarray) -> Self:
        """The view that any `weights` (outputs × columns) on the standardised columns give."""
        weights = np.array(weights, np.float64, order="C")
        if weights.shape[1:] != (training.n_columns,) or not len(weights) or not np.isfinite(weights).all():
            raise InputError(f"A view needs a finite weight for each of the {training.n_columns} columns, per axis.")
        loadings = _loadings(training, weights)
        flat = np.linalg.matrix_rank(loadings, rtol=1e-6) < len(weights)
        diagnosis = collapsed("an axis is empty or repeats another, so the view is flat.") if flat else SOUND
        return cls(
            method=BY_HAND,
            values={"n_components": len(weights), "scale": training.scale},
            scaling=training.scaling,
            axis_names=_axis_names("Axis", len(weights)),
            flaw=diagnosis.flaw,
            warning=diagnosis.warning,
            note="",
            variance_kept=1.0,
            weights=weights,
            loadings=loadings,
            learning=None,
        )

    @property
    def components(self) -> np.ndarray:
        """The weights on the columns in their own units."""
        return self.weights / self.scaling.spread

    def at(self, frame: int) -> Self:
        """The view at one of the frames of its `learning`; -1 is the end, which every run has."""
        return self if self.learning is None else replace(self, weights=self.learning.frames[frame])

    def project(self, X: np.ndarray) -> np.ndarray:
        """The view of any rows."""
        return project(X, self.scaling.centre, self.components)

    def errors(self, X: np.ndarray) -> np.ndarray:
        """Each row's distance, in standardised units, from what its place in the view predicts."""
        errors, size = np.empty(len(X)), max(1, BLOCK_CELLS // X.shape[1])
        for start in range(0, len(X), size):
            standard = self.scaling.standardise(X[start : start + size])
            errors[start : start + size] = _residual_sizes(standard, self.weights, self.loadings)
        return errors


@dataclass(frozen=True)
class EmbeddedRun(_Run):
    """`embedding` is the view of the `landmarks`, which place any row. `embedded_rows` are the rows nearest to them."""

    embedding: np.ndarray
    embedded_rows: np.ndarray
    landmarks: Landmarks

    def project(self, X: np.ndarray) -> np.ndarray:
        """The view of any rows."""
        return self.landmarks.place(X, self.scaling, self.embedding)

    def errors(self, X: np.ndarray) -> np.ndarray:
        """Each row's distance, in standardised units, from the landmarks that place it."""
        return self.landmarks.errors(X, self.scaling)


ProjectionRun = LinearRun | EmbeddedRun


@one_blas_thread()
def train_projection(
    key: str, values: Mapping[str, object], training: TrainingSet, progress: Progress = unwatched
) -> ProjectionRun:
    """Train a declared method. Absent `values` are its defaults for these rows, and their scale."""
    method = method_named(PROJECTIONS, key)
    checked = method.values_for(training, values)
    model = method.build(**checked).fit_prepared(training, progress)
    shared = {
        "method": key,
        "values": checked,
        "scaling": training.scaling,
        "axis_names": _axis_names(model.axis_name, model.n_components),
        "flaw": model.flaw_,
        "warning": model.warning_,
        "variance_kept": model.variance_kept_,
    }
    if isinstance(model, LinearProjection):
        return LinearRun(
            **shared,
            note=sample_note(training, model.most_rows),
            weights=model.weights_,
            loadings=_loadings(training, model.weights_),
            learning=_learning(model),
        )
    return EmbeddedRun(
        **shared,
        note=_summary_note(training, model),
        embedding=model.embedding_,
        embedded_rows=model.rows_,
        landmarks=model.landmarks_,
    )


def _axis_names(name: str, count: int) -> tuple[str, ...]:
    return tuple(f"{name} {i + 1}" for i in range(count))


def _learning(model: LinearProjection) -> Learning | None:
    if not isinstance(model, FeedbackNetwork):
        return None
    return Learning(model.frames_, model.frame_steps_, model.convergence_, model.rule_curve(), model.raw_learning_rate_)


def sample_note(training: TrainingSet, most_rows: int) -> str:
    used = min(most_rows, len(training.rows))
    sampled = training.is_sample or used < len(training.rows)
    return f"Learned from {used:,} random rows; all are placed." if sampled else ""


def _summary_note(training: TrainingSet, model: Embedding) -> str:
    if len(training.rows) <= model.most_rows:
        return sample_note(training, model.most_rows)
    among = f" among {len(training.rows):,} random ones" if training.is_sample else ""
    return f"Learned from the means of {len(model.rows_):,} groups of like rows{among}; all rows are placed by those."


def _residual_sizes(standard: np.ndarray, weights: np.ndarray, loadings: np.ndarray) -> np.ndarray:
    residuals = standard @ weights.T.astype(np.float32) @ loadings.astype(np.float32)
    residuals -= standard
    return np.sqrt(np.einsum("ij,ij->i", residuals, residuals))


def _loadings(training: TrainingSet, weights: np.ndarray) -> np.ndarray:
    """The least-squares way back from the view."""
    sample = training.sample(min(2_000, max(300, BLOCK_CELLS // training.n_columns)))
    view = sample @ weights.T.astype(np.float32)
    gram = view.T.astype(np.float64) @ view
    return np.linalg.pinv(gram, rcond=1e-9, hermitian=True) @ (view.T @ sample)
