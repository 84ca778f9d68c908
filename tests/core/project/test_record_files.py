from dataclasses import asdict

import numpy as np
import pytest
from sklearn.datasets import load_wine

from core.flaws import Flaw
from core.maps import train_map
from core.project.record_files import read_run, write_record
from core.projections import EmbeddedRun, LinearRun, train_projection
from core.training_set import TrainingSet

WINE = load_wine().data
TRAINING = TrainingSet(WINE)
OPTIONAL = "weights components loadings frames frame_steps convergence embedded_rows embedding rule raw_learning_rate"


def as_format_1(run, **own):
    shared = ("method", "values", "scaling", "n_outputs", "axis_names", "warning", "note", "variance_kept")
    return dict.fromkeys([*OPTIONAL.split(), "error_limit"]) | {name: getattr(run, name) for name in shared} | own


@pytest.fixture
def reread(tmp_path):
    def reread(record):
        write_record(record, tmp_path / "run")
        return read_run(tmp_path / "run", lambda: WINE)

    return reread


def test_a_view_by_hand_comes_back_unchanged(reread):
    run = LinearRun.by_hand(TRAINING, np.ones((2, 13)))
    np.testing.assert_equal(asdict(reread(run)), asdict(run))
    assert reread(run).flaw is Flaw.COLLAPSED


def test_a_network_of_format_1_keeps_its_frames_and_its_flaw(reread):
    run = train_projection("bhl", {"n_steps": 1000, "learning_rate": 0.001}, TRAINING)
    learning = asdict(run.learning) | {"frames": run.learning.frames / run.scaling.spread}
    learning["frame_steps"] = learning.pop("steps")
    linear = {name: getattr(run, name) for name in ("weights", "components", "loadings")} | {"error_limit": 2.5}
    old = reread(as_format_1(run, **linear, **learning))
    assert isinstance(old, LinearRun) and old.flaw is Flaw.COLLAPSED
    for frame in (3, -1):
        np.testing.assert_allclose(old.at(frame).project(WINE), run.at(frame).project(WINE))


def test_an_embedding_of_format_1_places_new_rows(reread):
    run = train_projection("isomap", {}, TRAINING)
    old = reread(as_format_1(run, embedding=run.embedding, embedded_rows=run.embedded_rows))
    assert isinstance(old, EmbeddedRun)
    np.testing.assert_array_equal(old.project(1.01 * WINE), run.project(1.01 * WINE))


@pytest.mark.parametrize("flaw", [None, *Flaw])
def test_a_map_of_format_1_keeps_its_flaw(reread, flaw):
    fields = asdict(train_map("som", {}, TRAINING)) | {"warning": f"{flaw.value}: why." if flaw else ""}
    del fields["flaw"]
    assert reread(fields).flaw is flaw
