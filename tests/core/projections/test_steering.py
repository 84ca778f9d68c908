from itertools import pairwise

import numpy as np
import pytest
from scipy.linalg import subspace_angles

from core.errors import InputError
from core.projections.steering import plan_glide, plan_turn, unit_axes, without_columns

SEEDS = pytest.mark.parametrize("seed", range(20))


def turned(turn, column, t):
    picked = np.eye(turn.rest.shape[1])[column]
    values, vectors = np.linalg.eigh(np.eye(2) - np.outer(t, t))
    return turn.skew @ (vectors * np.sqrt(values.clip(0)) @ vectors.T @ turn.rest + np.outer(t, picked))


@SEEDS
def test_a_turn_starts_at_the_view_and_keeps_its_lengths_and_angle(seed):
    random = np.random.default_rng(seed)
    weights = random.normal(size=(2, 3 + seed)) * [[1e-3], [50]]
    turn, unit = (
        plan_turn(weights, np.eye(3 + seed)[1], np.eye(3 + seed)),
        weights / np.linalg.norm(weights, axis=1)[:, None],
    )
    np.testing.assert_allclose(turned(turn, 1, turn.start), unit, atol=1e-9)
    moved = turned(turn, 1, random.uniform(-0.7, 0.7, 2))
    np.testing.assert_allclose(moved @ moved.T, unit @ unit.T, atol=1e-9)


@SEEDS
def test_dropped_columns_stay_out_and_the_others_keep_their_plane(seed):
    weights = np.random.default_rng(seed).normal(size=(2, 6))
    left = without_columns(without_columns(weights, np.arange(6) == 0, np.eye(6)), np.arange(6) == 4, np.eye(6))
    assert not left[:, [0, 4]].any()
    np.testing.assert_allclose(subspace_angles(left.T, (weights * [0, 1, 1, 1, 0, 1]).T), 0, atol=1e-7)


def test_a_column_that_is_a_whole_axis_gives_way_to_a_spare_direction():
    turn = plan_turn(np.eye(4)[:2], np.eye(4)[0], np.array([[0.6, 0.8, 0, 0], [0, 0, 0.6, 0.8]]))
    np.testing.assert_allclose(np.abs(turn.rest), [[0, 0, 0.6, 0.8], [0, 1, 0, 0]], atol=1e-12)
    np.testing.assert_allclose(turned(turn, 0, turn.start), np.eye(4)[:2], atol=1e-7)


@pytest.mark.parametrize("weights", [np.eye(2), np.ones((2, 4)), np.zeros((2, 4))])
def test_a_view_that_cannot_turn_says_so(weights):
    with pytest.raises(InputError):
        plan_turn(weights, np.eye(weights.shape[1])[0], weights)


def test_unit_axes_survive_any_size():
    np.testing.assert_allclose(unit_axes(np.array([[3e300, 4e300], [3e-200, -4e-200]])), [[0.6, 0.8], [0.6, -0.8]])


def glide_between(seed, n_columns):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(200, n_columns)) @ random.normal(size=(n_columns, n_columns))
    scores = (rows - rows.mean(axis=0)) @ random.normal(size=(n_columns, 4))
    return scores, scores @ plan_glide(np.cov(scores.T)).mixes.transpose(0, 2, 1)


@SEEDS
@pytest.mark.parametrize("n_columns", [2, 3, 7])
def test_a_glide_runs_from_one_picture_to_the_other_the_right_way_up(seed, n_columns):
    scores, pictures = glide_between(seed, n_columns)
    standard = scores / scores.std(axis=0, ddof=1)
    np.testing.assert_allclose(pictures[0], standard[:, :2], atol=1e-4)
    np.testing.assert_allclose(pictures[-1], standard[:, 2:], atol=1e-4)


@SEEDS
def test_a_glide_turns_at_an_even_pace_along_a_geodesic(seed):
    scores, pictures = glide_between(seed, 7)
    steps = np.array([subspace_angles(one, other) for one, other in pairwise(pictures)])
    np.testing.assert_allclose(steps, np.broadcast_to(steps[0], steps.shape), atol=1e-6)
    travelled = steps.sum(axis=0)
    direct = subspace_angles(scores[:, :2], scores[:, 2:])
    np.testing.assert_allclose(np.minimum(travelled, np.pi - travelled), direct, atol=1e-5)
