"""How much of the variance the axes of a linear view account for."""

import numpy as np

from core.training_set import TrainingSet


def variance_shares(training: TrainingSet, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """The share of the standardised columns' variance that each axis predicts alone, and that all predict together.

    An axis y = Xw predicts ‖Xᵀy‖² / (yᵀy) of ‖X‖² by least squares. That holds whatever the length of w and its
    angle to the others, and for a principal axis it is the eigenvalue's share. The shares of uncorrelated axes add up.
    """
    standard = training.standard
    lengths = np.abs(weights).max(axis=1, keepdims=True)
    view = standard @ (weights / np.where(lengths > 0, lengths, 1)).T.astype(np.float32)
    gram, products = view.T.astype(np.float64) @ view, (view.T @ standard).astype(np.float64)
    total, sizes = max(training.total_variance * len(standard), 1e-300), np.diag(gram)
    alone = np.divide((products**2).sum(axis=1), sizes, out=np.zeros(len(sizes)), where=sizes > 0)
    together = np.sum(products * (np.linalg.pinv(gram, rcond=1e-9, hermitian=True) @ products))
    return alone / total, float(together / total)
