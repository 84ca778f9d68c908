"""Turning a view to face the principal components, so that it holds still while a slider moves."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from core.training_set import TrainingSet

LATER_AXES = 6
LATER_WEIGHT = 0.3


def _agreement(weights: np.ndarray, training: TrainingSet) -> np.ndarray:
    """The covariance of each reference axis (rows) with each output (columns).

    Reference axis i is principal component i plus a little of the later ones. Those decide for a view
    that is square to a leading component, as sphered views often are, where noise would flip it.
    """
    n_outputs = len(weights)
    principal = training.principal(n_outputs + LATER_AXES)
    covariance = (principal.axes * np.sqrt(principal.variances)[:, None]) @ weights.T
    later = np.arange(1, LATER_AXES + 1)
    uneven = np.cos(np.outer(np.arange(n_outputs) + 0.5, later)) / np.sqrt(later)
    return np.hstack([np.eye(n_outputs), LATER_WEIGHT * uneven])[:, : len(covariance)] @ covariance


def best_rotation(weights: np.ndarray, training: TrainingSet) -> np.ndarray:
    """The orthogonal matrix R for which R @ weights best matches the principal components (Procrustes)."""
    left, _, right = np.linalg.svd(_agreement(weights, training))
    return left @ right


def best_order(weights: np.ndarray, training: TrainingSet) -> np.ndarray:
    """As `best_rotation`, but only reordering and flipping, for outputs that each mean something."""
    agreement = _agreement(weights, training)
    pairs = linear_sum_assignment(np.abs(agreement), maximize=True)
    order = np.zeros_like(agreement)
    order[pairs] = np.where(agreement[pairs] < 0, -1, 1)
    return order


def best_signs(weights: np.ndarray, training: TrainingSet) -> np.ndarray:
    """As `best_rotation`, but only flipping, for outputs that come in order of merit."""
    return np.diag(np.where(np.diag(_agreement(weights, training)) < 0, -1.0, 1.0))
