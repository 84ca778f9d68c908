"""Every example must show what its sentence says."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.examples import EXAMPLES, EXPERIMENTS
from core.maps import MAPS, train_map
from core.projections import PROJECTIONS, train_projection
from core.projections.measures import separation
from core.projections.planted import ODD_COLUMN, PLANTED
from core.tables import Preparation, table_from_frame
from core.training_set import TrainingSet

ALL = EXAMPLES | EXPERIMENTS


def opened(key):
    example = ALL[key]
    frame = example.make()
    labels = pd.factorize(frame.pop(example.label))[0] if example.label else None
    X = np.ascontiguousarray(frame, float)
    method, values = getattr(example, example.page)
    train = train_map if example.page == "map" else train_projection
    return X, labels, train(method, values, TrainingSet(X, values.get("scale", "columns")))


@pytest.mark.parametrize("key", ALL)
def test_the_table_is_read_as_meant_and_the_controls_exist(key):
    example = ALL[key]
    frame = example.make()
    table = table_from_frame(frame, example.label)
    assert table.label == example.label
    varying = {name for name in frame.select_dtypes("number") if frame[name].nunique() > 1}
    assert set(table.features) >= varying - {example.label}
    for methods, (method, values) in (PROJECTIONS, example.projection), (MAPS, example.map):
        assert values.items() <= methods[method].checked(values).items()


@pytest.mark.parametrize(
    "key", [key for key, example in EXAMPLES.items() if example.page != "monitor" and key != "spectra"]
)
def test_an_example_shows_its_classes_without_a_warning(key):
    X, labels, run = opened(key)
    assert not run.warning
    if ALL[key].page == "map":
        assert run.classification_error(X, labels, X, labels) < 0.15
    else:
        assert separation(run.project(X), labels) > 0.88


def test_the_oils_part_only_after_the_steps():
    X, labels, run = opened("spectra")
    assert separation(run.project(X), labels) < 0.6
    table = table_from_frame(ALL["spectra"].make(), "oil")
    X = Preparation.fit(table.frame, replace(table.recipe, snv=True, derivative=2)).transform(table.frame).matrix
    run = train_projection("bhl", {"scale": "common"}, TrainingSet(X, "common"))
    assert separation(run.project(X), labels) > 0.95


def test_pca_misses_the_planted_states():
    X, labels, run = opened("planted")
    assert separation(run.project(X), labels) > 0.99
    assert separation(train_projection("pca", {}, TrainingSet(X)).project(X), labels) < 0.6


@pytest.mark.parametrize("figure", PLANTED)
def test_the_odd_column_takes_the_weight(figure):
    _, _, run = opened(f"planted_{figure.replace('.', '_')}")
    shares = run.weights[0] ** 2 / np.sum(run.weights[0] ** 2)
    assert shares[ODD_COLUMN] > 0.75


@pytest.mark.parametrize(
    ("rule", "fewest", "most"),
    [
        ("alpha_4_beta_4", 5, 10),
        ("alpha_5_beta_2", 7, 14),
        ("alpha_2_beta_8", 0, 0),
        ("p_10", 11, 20),
        ("p_5", 11, 20),
        ("p_2", 5, 10),
        ("p_1", 1, 5),
        ("p_0_8", 0, 0),
    ],
)
def test_how_many_units_of_the_chain_leave_the_wave(rule, fewest, most):
    X, labels, run = opened(f"chain_{rule}")
    wave = X[labels == np.bincount(labels).argmax()]
    x, y = run.weights.T
    away = np.hypot(x[:, None] - wave[:, 0], y[:, None] - 0.5 * np.sin(np.pi * wave[:, 0])).min(axis=1)
    assert fewest <= np.sum(away > 0.12) <= most


def test_every_unit_wins_a_slice_from_centre_to_rim():
    X, _, run = opened("pie_slices")
    units = run.assign(X).units
    assert not run.warning
    assert np.bincount(units, minlength=len(run.weights)).min() > 0.5 * len(X) / len(run.weights)
    assert np.mean(run.assign(0.3 * X).units == units) > 0.9


def test_the_fused_grid_is_smoother_than_every_member():
    _, _, run = opened("wevos_iris")

    def roughness(weights):
        grid = run.scaling.standardise(weights).reshape(*run.lattice.shape, -1)
        return sum(np.square(np.diff(grid, 2, axis)).sum() for axis in (0, 1))

    assert roughness(run.weights) < min(map(roughness, run.members))


def test_a_tile_says_where_it_departs_from_the_thesis():
    departing = {key: e.description for key, e in EXPERIMENTS.items() if "not the thesis's" in e.description}
    assert list(departing) == ["planted_3_6", "planted_3_9"]
    assert "α = 20, β = 4, not the thesis's α = 4, β = 10" in departing["planted_3_9"]
