"""Paths from one linear view to another: turning a column in and out, and gliding between two planes.

A view is its weights, axes × standardised columns.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.errors import InputError

NEGLIGIBLE = 1e-6
GLIDE_STEPS = 40


def unit_axes(weights: np.ndarray) -> np.ndarray:
    """The same picture, from weights of length 1 on each axis."""
    weights = weights / np.maximum(np.abs(weights).max(axis=1, keepdims=True), np.finfo(float).tiny)
    return weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1)


@dataclass(frozen=True)
class Turn:
    """The views that differ from a given one in the part that one direction e, such as a column, has: a manual tour.

    For any t in the unit disc, `skew` · [√(I − t tᵀ) · `rest` + t eᵀ] is one of them. `rest` is orthonormal and
    leaves e out, so the bracket is orthonormal too, and e's arrow is `skew` · t. The given view is at `start`.
    """

    skew: np.ndarray
    rest: np.ndarray
    start: np.ndarray


def plan_turn(weights: np.ndarray, direction: np.ndarray, spare: np.ndarray) -> Turn:
    """`direction` has length 1. Where it lies wholly in the view, the first fitting row of `spare` takes its place."""
    skew, frame = _skew_and_frame(weights)
    return Turn(skew, _rest(frame, lambda rows: rows - np.outer(rows @ direction, direction), spare), frame @ direction)


def without_columns(weights: np.ndarray, columns: np.ndarray, spare: np.ndarray) -> np.ndarray:
    """The nearest view in which the marked `columns` have no part. `spare` is as for `plan_turn`."""
    skew, frame = _skew_and_frame(weights)
    return skew @ _rest(frame, lambda rows: rows * ~columns, spare)


def _skew_and_frame(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A view's polar factors: the second is orthonormal."""
    weights = unit_axes(weights)
    if np.linalg.svd(weights, compute_uv=False)[-1] < NEGLIGIBLE:
        raise InputError("This view is flat, so it cannot be turned. Change a setting first.")
    skew = _root(weights @ weights.T)
    return skew, np.linalg.solve(skew, weights)


def _rest(frame: np.ndarray, cleared: Callable[[np.ndarray], np.ndarray], spare: np.ndarray) -> np.ndarray:
    """The orthonormal pair nearest to the `frame` among those that are `cleared` of something."""
    turn = np.linalg.svd(cleared(frame), full_matrices=False)[0]
    rest, candidates = turn.T @ cleared(frame), cleared(np.vstack([spare, np.eye(3, frame.shape[1])]))
    for axis in rest:
        if np.linalg.norm(axis) < NEGLIGIBLE:
            fitting = np.linalg.norm(candidates, axis=1) > 0.1
            if not fitting.any():
                raise InputError("There are too few columns to turn this view towards any other.")
            axis[:] = candidates[fitting.argmax()]
        axis /= np.linalg.norm(axis)
        candidates -= np.outer(candidates @ axis, axis)
    return turn @ rest


@dataclass(frozen=True)
class Glide:
    """`mixes` (steps × 2 × 4) give each view on the way from the four axes of its two ends. It turns by `angle`."""

    mixes: np.ndarray
    angle: float


def plan_glide(covariance: np.ndarray) -> Glide:
    """The shortest way between two planes, from the `covariance` of the rows along the four axes of both.

    Angles are those between the rows' coordinates, not between weights, so that the picture changes at an even pace
    and stays as wide as it is high. The plane also spins, just so that it arrives the right way up.
    """
    deviations = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(deviations, deviations)
    skews = _root(correlation[:2, :2]), _root(correlation[2:, 2:])
    start, end = (np.linalg.pinv(skew, NEGLIGIBLE) @ np.eye(4)[2 * n : 2 * n + 2] for n, skew in enumerate(skews))
    left, cosines, right = np.linalg.svd(start @ correlation @ end.T)
    # No spin undoes a mirroring, so the second axis goes the long way round instead.
    for turn in left.T, right:
        sign = np.sign(np.linalg.det(turn))
        turn[1] *= sign
        cosines[1] *= sign
    angles = np.arccos(cosines.clip(-1, 1))[:, None]
    near, far = left.T @ start, right @ end
    sines = np.sin(angles)
    towards = (far - np.cos(angles) * near) / np.where(sines > NEGLIGIBLE, sines, np.inf)
    spin = np.angle(complex(*(left.T @ right.T)[:, 0]))

    def mix(share: float) -> np.ndarray:
        cos, sin = np.cos(share * spin), np.sin(share * spin)
        plane = np.cos(share * angles) * near + np.sin(share * angles) * towards
        return ((1 - share) * skews[0] + share * skews[1]) @ left @ [[cos, -sin], [sin, cos]] @ plane / deviations

    mixes = np.array([mix(share) for share in np.linspace(0, 1, GLIDE_STEPS + 1)])
    return Glide(mixes, float(np.linalg.norm([*angles.ravel(), spin])))


def _root(symmetric: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(symmetric)
    return vectors * np.sqrt(values.clip(0)) @ vectors.T
