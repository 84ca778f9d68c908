import json
import pickle

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.examples import EXAMPLES
from core.project.archive import open_project, save_project
from core.project.importing import import_file
from core.project.memory import fingerprint
from core.project.preparing import set_role
from core.project.preprocessing import set_steps
from core.project.project import Project
from core.project.script import recomputing_script
from core.project.state import State
from core.tables import read_table, values


def wide_frame(n_columns):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(12, n_columns)).round(3)).add_prefix("gene ")
    frame["gene 5"], frame.loc[3, "gene 7"] = rng.integers(0, 900, 12), np.nan
    frame.insert(9, "tissue", ["liver", "kidney"] * 6)
    return frame


def test_a_wide_table_is_stored_and_reopened_whole(user_folder, tmp_path):
    (frame := wide_frame(12_000)).to_csv(tmp_path / "wide.csv", index=False)
    files = import_file(user_folder, tmp_path / "wide.csv", "wide")
    with Project.editing(files) as project:
        set_steps(project, most_variable=50)
    save_project(files, tmp_path / "saved")
    project = Project(open_project(user_folder, tmp_path / "saved"))
    pd.testing.assert_frame_equal(project.frame, frame)
    assert set(project.dataset.preparation.columns) == set(frame.var(numeric_only=True).nlargest(50).index)
    assert [column.name for column in project.state.offered_columns("gene 11999")][:2] == ["gene 11999", "tissue"]


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize("odd", ["007", "1E5", "inf", "", "NA", "1.500", "12345678901234567890", "<3", '"2,5"'])
def test_columns_read_together_are_read_as_each_is_alone(tmp_path, monkeypatch, odd, separator):
    frame = wide_frame(40).astype(str).fillna("")
    frame.loc[4:6, ["gene 5", "gene 30"]] = odd
    frame.loc[0, "gene 25"] = "0.25"
    (path := tmp_path / "odd.csv").write_text("\n".join(map(separator.join, [frame.columns, *frame.to_numpy()])))
    monkeypatch.setattr("core.tables.plain_numbers.BATCH_CELLS", 12 * 8)
    together = read_table(path)
    monkeypatch.setattr(values, "plain_numbers", lambda _: ({}, False))
    alone = read_table(path)
    pd.testing.assert_frame_equal(together.frame, alone.frame)
    pd.testing.assert_frame_equal(together.written, alone.written)
    assert together.reading == alone.reading


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("odd", ["", '"a b"', '"a,b"', '"two\nlines"', '"say ""so"""', '5"', "1,2", "é"])
def test_cells_read_as_one_column_are_read_as_in_many(tmp_path, monkeypatch, odd, separator):
    frame = wide_frame(40).rename(columns=lambda name: name.replace(" ", "")).astype(str).fillna("NA")
    frame.loc[5, "tissue"] = odd
    (path := tmp_path / "odd.csv").write_text(
        "\n".join(map(separator.join, [frame.columns, *frame.to_numpy()])), "utf-8"
    )
    in_many = read_table(path)
    monkeypatch.setattr("core.tables.delimited.WIDEST_IN_COLUMNS", 0)
    monkeypatch.setattr("core.tables.cells.FEWEST_DEALT_ROWS", 5)
    monkeypatch.setattr("core.tables.cells.BATCH_CELLS", 100)
    pd.testing.assert_frame_equal((in_one := read_table(path)).frame, in_many.frame)
    assert in_one.reading == in_many.reading


def test_a_project_reaches_a_worker_with_its_unsaved_changes(files):
    project = Project(files)
    project.state.name = "Not stored"
    assert pickle.loads(pickle.dumps(project)).state == project.state


def test_remembered_columns_never_hide_an_edit(files):
    before = files.read()
    with Project.editing(files) as project:
        set_role(project, [project.state.recipe.features[0]], "ignored")
    after = files.read()
    assert after == State.model_validate(json.loads(files.state_path.read_text())) != before
    assert fingerprint(after) == fingerprint(after.model_copy(deep=True)) != fingerprint(before)
    after.columns.pop()
    assert files.read().columns != after.columns


def test_spectra_start_on_a_common_scale_and_their_steps_reach_the_script(user_folder, tmp_path, monkeypatch, capsys):
    EXAMPLES["spectra"].make().to_csv(path := tmp_path / "oils.csv", index=False)
    files = import_file(user_folder, path, "oils")
    assert files.read().projection.setting.scale == files.read().map.setting.scale == "common"
    with Project.editing(files) as project:
        set_steps(project, snv=True, derivative=2, wavelengths=(1200, 1700))
    with pytest.raises(InputError, match="widen the range"), Project.editing(files) as project:
        set_steps(project, wavelengths=(1, 2))
    project = Project(files)
    monkeypatch.setattr("sys.argv", ["script", str(path)])
    exec(recomputing_script(project), names := {})
    assert project.dataset.matrix.shape == (90, 126)
    np.testing.assert_array_equal(names["X"], project.dataset.matrix)
