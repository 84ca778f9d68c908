"""Projections that are not linear. They embed a few thousand landmarks, and place any row by those."""

import warnings
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core.errors import InputError
from core.estimator import Count, Seed, seed_of
from core.progress import Progress
from core.projections.curvilinear import curvilinear_components
from core.projections.landmarks import Landmarks, summary
from core.projections.linear import Projection
from core.training_set import LEADING_AXES, TrainingSet

FEWEST_ROWS = 10


class Embedding(Projection):
    """`embedding_` holds the view of at most `most_rows` `landmarks_`, and `rows_` the row of X nearest to each.

    The landmarks are the training rows or, where those are too many, the means of small groups of them.
    A table with many columns is first cut down to its leading principal components.
    """

    most_rows = 2_000

    def _fit(self, training: TrainingSet, progress: Progress) -> None:
        super()._fit(training, progress)
        standard, picked = summary(training, self.most_rows)
        principal = training.principal(LEADING_AXES)
        self.variance_kept_ = min(1.0, float(principal.variances.sum()) / (training.total_variance or 1.0))
        # Copies of a row tell nothing about the shape, and would be each other's only neighbours.
        distinct, copy_of = np.unique(standard, axis=0, return_inverse=True)
        if len(distinct) < FEWEST_ROWS:
            raise InputError(f"This method needs at least {FEWEST_ROWS} different rows. Choose PCA or BHL instead.")
        scores = distinct @ principal.axes.T
        scores = np.pad(scores, ((0, 0), (0, max(0, self.n_components - scores.shape[1]))))
        view = np.asarray(self._embed(scores, progress), np.float64)[copy_of]
        view -= view.mean(axis=0)
        left, _, right = np.linalg.svd(view.T @ scores[copy_of, : self.n_components])
        self.embedding_ = view @ left @ right / (np.sqrt(np.mean(view**2)) or 1.0)
        self.rows_ = training.rows[picked]
        self.landmarks_ = Landmarks.of(training, standard)
        progress(1.0)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The view of any rows, of shape (n_rows, n_components)."""
        return self.landmarks_.place(self._new_rows(X), self.scaling_, self.embedding_)

    @abstractmethod
    def _embed(self, scores: np.ndarray, progress: Progress) -> np.ndarray:
        """The view of distinct rows, given as their principal components."""


@dataclass(eq=False, repr=False, kw_only=True)
class CurvilinearComponents(Embedding):
    """Curvilinear component analysis, started from the principal components."""

    n_steps: Count = 20_000
    random_state: Seed = None

    most_rows = 3_000

    def _embed(self, scores: np.ndarray, progress: Progress) -> np.ndarray:
        start = scores[:, : self.n_components]
        return curvilinear_components(scores, start, self.n_steps, seed_of(self.random_state), progress)


@dataclass(eq=False, repr=False, kw_only=True)
class NeighbourEmbedding(Embedding):
    n_neighbors: Count = 12

    def _settings(self, scores: np.ndarray) -> dict[str, Any]:
        # The iterative solvers fail on graphs that fall into pieces, as those of clustered tables do.
        n_neighbors = min(self.n_neighbors, len(scores) - 1)
        return {"n_components": self.n_components, "n_neighbors": n_neighbors, "eigen_solver": "dense"}


class Isomap(NeighbourEmbedding):
    """scikit-learn's Isomap."""

    def _embed(self, scores: np.ndarray, progress: Progress) -> np.ndarray:
        from sklearn import manifold

        with warnings.catch_warnings():
            # It joins the pieces of a graph itself, and warns that this takes time.
            warnings.simplefilter("ignore")
            return manifold.Isomap(**self._settings(scores)).fit_transform(scores)


class LLE(NeighbourEmbedding):
    """scikit-learn's locally linear embedding."""

    def _embed(self, scores: np.ndarray, progress: Progress) -> np.ndarray:
        from sklearn import manifold

        return manifold.LocallyLinearEmbedding(**self._settings(scores)).fit_transform(scores)


@dataclass(eq=False, repr=False, kw_only=True)
class TSNE(Embedding):
    """scikit-learn's t-SNE."""

    perplexity: Count = 30
    random_state: Seed = None

    def _embed(self, scores: np.ndarray, progress: Progress) -> np.ndarray:
        from sklearn import manifold

        return manifold.TSNE(
            self.n_components,
            perplexity=min(self.perplexity, (len(scores) - 1) / 3),
            max_iter=750,
            random_state=seed_of(self.random_state),
        ).fit_transform(scores)
