import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.declarations import Number
from core.errors import InputError
from core.project import archive, by_hand, grouping, settings
from core.project.archive import open_project, save_project
from core.project.dataset import Dataset
from core.project.project import Project
from core.project.results import annotated_new_rows, annotated_table
from core.projections import PROJECTIONS
from tests.support import settle

HERE = Path(__file__).parent
VERSION_1 = HERE / "version-1.betascope"


@pytest.fixture
def saved(files, tmp_path):
    settle(files)
    with Project.editing(files) as project:
        settings.pin(project, "map")
        grouping.add_groups(project, [("some", np.arange(20))], None)
    save_project(files, tmp_path / "saved.betascope")
    return tmp_path / "saved.betascope"


def rewritten(path, change):
    with zipfile.ZipFile(path) as source:
        members = {name: source.read(name) for name in source.namelist()}
    state = json.loads(members["project.json"])
    change(state, members)
    with zipfile.ZipFile(path, "w") as target:
        for name, content in (members | {"project.json": json.dumps(state)}).items():
            target.writestr(name, content)
    return path


def test_the_file_holds_only_json_and_parquet(saved):
    with zipfile.ZipFile(saved) as file:
        assert all(name == "project.json" or file.read(name).startswith(b"PAR1") for name in file.namelist())


def test_opening_restores_everything_without_training(user_folder, files, saved, monkeypatch):
    monkeypatch.delattr(Dataset, "train")
    before, after = Project(files), Project(open_project(user_folder, saved))
    before.state.drop_originals()
    assert after.state == before.state
    tables = [
        annotated_table(w, w.run(w.state.projection.setting), w.run(w.state.map.setting)) for w in (before, after)
    ]
    pd.testing.assert_frame_equal(*tables)


def test_a_version_1_file_opens_whole(user_folder, monkeypatch):
    """The two files beside this test were saved by the first release. They must never be made anew."""
    monkeypatch.delattr(Dataset, "train")
    project = Project(open_project(user_folder, VERSION_1))
    state, expected = project.state, pd.read_csv(HERE / "version-1.csv")
    view, grid = project.run(state.projection.setting), project.run(state.map.setting)
    table = annotated_table(project, view, grid)
    np.testing.assert_allclose(table[list(view.axis_names)], expected[list(view.axis_names)], atol=1e-6)
    np.testing.assert_array_equal(table["Map unit"].astype(float), expected["Map unit"])
    assert table["Group"].astype(object).fillna("").tolist() == expected["Group"].fillna("").tolist()
    assert [pin.run.setting.method for pin in state.pins] == ["isomap", "wevos_beta_sim"]
    assert project.load(state.pins[0].run).project(project.dataset_for(state.pins[0].run.scope).matrix).shape[1] == 2
    assert len(annotated_new_rows(project, view)) == 5 and state.trail and state.selection


def test_a_method_that_gains_a_parameter_still_finds_its_stored_weights(user_folder, monkeypatch):
    later = Number("momentum", "Momentum", "Added in a later release.", 0.5, 0, 1, 0.1)
    monkeypatch.setitem(
        PROJECTIONS, "bhl", replace(PROJECTIONS["bhl"], parameters=(*PROJECTIONS["bhl"].parameters, later))
    )
    project = Project(open_project(user_folder, VERSION_1))
    setting = project.state.projection.setting
    assert setting.values["momentum"] == 0.5 and project.stored(setting)


def newer(state, _):
    state["format_version"] += 1


def without_its_table(state, members):
    del members[f"{state['table']}.parquet"]


def with_altered_content(state, members):
    members[f"{state['table']}.parquet"] += b"x"


def with_a_path(state, _):
    state["table"] = "../../elsewhere"


def with_a_forged_grid(state, _):
    state["map"]["chosen"]["values"]["rows"] = 10**6


def with_too_few_rows(state, _):
    state["n_rows"] = 5


@pytest.mark.parametrize(
    "change", [newer, without_its_table, with_altered_content, with_a_path, with_a_forged_grid, with_too_few_rows]
)
def test_a_bad_file_is_refused_and_current_work_stays(user_folder, files, saved, change):
    with pytest.raises(InputError, match=r"newer Betascope" if change is newer else r"unchanged"):
        open_project(user_folder, rewritten(saved, change))
    assert user_folder.current() == files and list((user_folder.folder / "projects").iterdir()) == [files.folder]


def test_weights_of_the_wrong_shape_never_reach_a_kernel(user_folder, files, tmp_path):
    project = settle(files)
    run = project.load(project.state.map.run)
    with files.editing() as state:
        state.map.run.record = files.put_record(replace(run, scaling=replace(run.scaling, centre=np.zeros(1))))
    save_project(files, tmp_path / "forged")
    with pytest.raises(InputError, match="damaged"):
        open_project(user_folder, tmp_path / "forged")


def test_an_oversized_file_is_refused_before_it_is_unpacked(user_folder, saved, monkeypatch):
    monkeypatch.setattr(archive, "MAX_PROJECT_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        open_project(user_folder, saved)


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_fuzzed_files_open_or_give_a_clear_error(tmp_path):
    command = [sys.executable, "-m", "tests.core.project.fuzz", str(VERSION_1), str(tmp_path)]
    fuzzed = subprocess.run(command, capture_output=True, text=True, timeout=300, cwd=HERE.parents[2])
    assert fuzzed.returncode == 0, fuzzed.stderr[-3000:]
    opened, refused = map(int, fuzzed.stdout.split())
    assert opened > 5 and refused > 100


@pytest.mark.parametrize("n_outputs", [1, 3])
def test_a_view_by_hand_opens_whatever_the_outputs_of_the_setting(user_folder, files, tmp_path, n_outputs):
    with Project.editing(files) as project:
        settings.set_parameter(project.state.projection, "n_components", n_outputs)
        by_hand.show_weights(project, np.eye(2, 6))
    save_project(files, tmp_path / "saved")
    opened = Project(open_project(user_folder, tmp_path / "saved"))
    np.testing.assert_array_equal(opened.projection_run().weights, np.eye(2, 6))
