import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_wine, make_blobs

from core import BHL
from core.examples import EXAMPLES
from core.families import is_slow, starting_values
from core.projections import train_projection
from core.projections.framing import frame_of
from core.projections.measures import separation
from core.training_set import TrainingSet


def spectra():
    """Two axes hold nine kinds, and the weaker ones only noise, which sphering would put on a par with them."""
    rng = np.random.default_rng(0)
    plane, kinds = make_blobs(180, centers=np.mgrid[:3, :3].reshape(2, -1).T * [5, 4], cluster_std=0.6, random_state=0)
    sources = np.column_stack([plane, rng.uniform(-1, 1, (180, 4))])
    return sources @ rng.normal(size=(6, 1500)), kinds


def test_the_first_picture_of_a_wide_table_keeps_its_groups_and_stays_live():
    X, kinds = spectra()
    training = TrainingSet(X)
    values = starting_values("projection", "bhl", training)
    run = train_projection("bhl", values, training)
    assert not run.flaw and separation(run.project(X), kinds) > 0.95
    assert not is_slow("projection", "bhl", values, X.shape)


def test_a_weak_direction_with_groups_is_sphered_into_view():
    frame = EXAMPLES["planted"].make()
    states = (frame.pop("state") == "on").to_numpy(int)
    assert separation(BHL(random_state=0).fit_transform(frame), states) > 0.99


def test_the_choice_holds_for_any_rule_and_seed_and_is_the_estimators():
    X = load_wine().data
    start = starting_values("projection", "bhl", TrainingSet(X))
    moved = train_projection("bhl", {"alpha": 9, "beta": 2, "random_state": 5}, TrainingSet(X))
    assert moved.values["sphere"] == start["sphere"]
    np.testing.assert_array_equal(BHL(alpha=9, beta=2, random_state=5).fit(X).weights_, moved.weights)
    assert starting_values("projection", "bhl", TrainingSet(X), {"sphere": 5})["sphere"] == 5


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 999), st.integers(200, 3000), st.floats(50, 1e9))
def test_the_frame_holds_a_whole_cloud_but_not_a_stray_row(seed, n_rows, stray):
    cloud = np.random.default_rng(seed).normal(size=(n_rows, 2))
    np.testing.assert_array_equal(frame_of(np.vstack([cloud, [stray, -stray]])), (cloud.min(0), cloud.max(0)))


@pytest.mark.parametrize("values", [[3.0], [0.0] * 500 + [1.0]])
def test_the_frame_of_a_single_value_holds_every_row(values):
    assert np.ravel(frame_of(np.c_[values])).tolist() == [min(values), max(values)]
