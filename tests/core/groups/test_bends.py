import numpy as np
import pytest

from benchmarks import curves
from core.groups import GapTest, find_groups
from core.groups.bends import is_bend
from core.training_set import TrainingSet

pytestmark = pytest.mark.filterwarnings("error")

KINDS = ["far shifting peak", "daily cycle", "spiral", "helix"]
NO_STRAYS = np.empty(0, int)


@pytest.mark.parametrize("kind", KINDS)
def test_an_evenly_filled_curve_has_no_groups(kind):
    assert not find_groups(curves.table(curves.TUNING[kind], 200)).evidence_.is_real


@pytest.mark.parametrize("kind", ["far shifting peak", "pseudotime", "spiral", "S-shaped sheet"])
def test_a_gap_in_a_curve_is_real(kind):
    assert find_groups(curves.table(curves.TUNING[kind], 200, gap=0.15)).evidence_.is_real


@pytest.mark.parametrize(("gaps", "expected"), [([], True), ([0], True), ([0, 200], False)])
def test_a_ring_is_parted_only_by_two_gaps(gaps, expected):
    steps = np.ones(400)
    steps[gaps] = 30
    ring = curves.TUNING["ring"](np.random.default_rng(0), steps.cumsum() / steps.sum())
    assert is_bend(ring, np.arange(200), np.arange(200, 400), NO_STRAYS) is expected


def test_a_careless_edge_does_not_close_a_gap_in_a_curve():
    places = np.r_[np.linspace(0, 0.4, 200), np.linspace(0.6, 1, 200)]
    X = curves.TUNING["far shifting peak"](np.random.default_rng(0), places)
    assert GapTest(X, TrainingSet(X)).of_group(np.arange(400) < 190).is_real


@pytest.mark.parametrize("n_rows", [8, 40])
def test_equal_rows_and_a_single_column_are_no_bend(n_rows):
    scores = np.repeat([[0.0], [1.0]], n_rows // 2, axis=0)
    assert not is_bend(scores, *np.split(np.arange(n_rows), 2), NO_STRAYS)
