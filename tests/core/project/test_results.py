import contextlib
import io
import sys

import numpy as np
import pandas as pd
import pytest

from benchmarks.generated import blobs
from core import BHL
from core.errors import InputError
from core.examples import EXAMPLES
from core.monitor import generated_plant
from core.project import drilling, grouping, preparing, results
from core.project.group_state import Step
from core.project.importing import add_new_rows, import_example, import_file, read_again
from core.project.monitor_state import Monitoring
from core.project.project import Project
from core.project.script import recomputing_script
from core.project.state import Setting
from core.tables import ReadOptions
from tests.support import settle


def annotated(project):
    state = project.state
    return results.annotated_table(project, project.run(state.projection.setting), project.run(state.map.setting))


@pytest.fixture
def awkward(user_folder, tmp_path):
    """A table with a gap, a wild row, and a column whose name the results want too."""
    frame = blobs(200, 5, n_classes=3).rename(columns={"kind": "Group", "measure 5": 'it\'s "5" {x}'})
    frame.iloc[10, 0] = np.nan
    frame.iloc[20, 1] = 1e6
    frame.to_csv(tmp_path / "awkward.csv", index=False, sep=";", decimal=",")
    files = import_file(user_folder, tmp_path / "awkward.csv", "awkward.csv")
    with Project.editing(files) as project:
        preparing.set_gaps(project, "drop")
    return Project(files), frame


def test_the_annotated_table_keeps_every_row_and_column_and_marks_those_left_out(awkward):
    project, frame = awkward
    grouping.add_groups(project, [("mine", np.array([3, 4]))], None)
    table = annotated(project)
    pd.testing.assert_frame_equal(table[frame.columns], frame, check_dtype=False)
    assert table["Status"][10].startswith("left out") and table["Status"][20].startswith("far out")
    assert table.index[table["Group (Betascope)"] == "mine"].tolist() == [3, 4]
    X = frame.iloc[:, :5].dropna()
    coordinates = table.iloc[:, 6:8]
    np.testing.assert_allclose(coordinates.loc[X.index], BHL(random_state=0).fit(X).transform(X), atol=1e-6)
    assert coordinates.loc[10].isna().all()


def test_the_weights_reproduce_the_coordinates_from_the_users_own_numbers(files):
    project = Project(files)
    run = project.run(project.state.projection.setting)
    weights = results.weights_table(project.dataset, run).set_index("Column")
    by_hand = (project.frame[weights.index] - weights["Centre"]) @ weights.iloc[:, 1:3]
    np.testing.assert_allclose(by_hand, run.project(project.dataset.matrix), atol=1e-6)


def test_the_codebook_undoes_logarithms(user_folder, tmp_path):
    pd.DataFrame(np.random.default_rng(0).lognormal(10, 0.5, (300, 3)), columns=list("abc")).to_csv(
        tmp_path / "t", index=False
    )
    project = Project(import_file(user_folder, tmp_path / "t", "t"))
    preparing.set_treatment(project, ["a"], "logged")
    codebook = results.codebook_table(project.dataset, project.run(project.state.map.setting))
    assert codebook["Rows"].sum() == 300
    assert np.average(codebook["a"], weights=codebook["Rows"]) == pytest.approx(project.frame["a"].mean(), rel=0.1)


def assert_same(printed, expected):
    for name, column in printed.items():
        if name in ("Unusual", "Leading columns"):
            assert column.fillna("").tolist() == expected[name].astype(object).fillna("").tolist()
        else:
            np.testing.assert_allclose(column, expected[name].astype(float), atol=1e-5)


def run_script(project, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["script", *map(str, arguments)])
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(recomputing_script(project), {})
    return pd.read_csv(io.StringIO(printed.getvalue()), index_col="Row")


@pytest.mark.parametrize("method", ["bhl", "isomap"])
def test_the_script_recomputes_a_drill_down(awkward, monkeypatch, tmp_path, method):
    project, _ = awkward
    drilling.drill_down(project, Step(name="half", rows=project.files.put_rows(np.arange(0, 200, 2))))
    project.state.projection.setting = Setting.checked("projection", method, {"alpha": 5})
    printed = run_script(project, monkeypatch, tmp_path / "awkward.csv")
    assert len(printed) == 99
    assert_same(printed, annotated(project).iloc[printed.index - 1])


def test_the_script_of_an_example_needs_no_file(user_folder, monkeypatch):
    project = Project(import_example(user_folder, EXAMPLES["iris"]))
    printed = run_script(project, monkeypatch)
    assert_same(printed, annotated(project))


@pytest.mark.parametrize("reference", ["", "stretch", "class:normal"])
def test_the_script_recomputes_the_verdict_on_both_files(user_folder, monkeypatch, tmp_path, reference):
    plant = generated_plant()
    plant[:2200].sample(frac=1, random_state=0).to_csv(first := tmp_path / "first.csv", index=False)
    plant.loc[2300, "Flow (m³/h)"] = -999  # a code for "missing" that the first file lacks
    plant[:2199:-1].to_csv(second := tmp_path / "second.csv", index=False)
    files = import_file(user_folder, first, "first.csv")
    add_new_rows(files, second, "second.csv")
    project = Project(files)
    project.state.monitor = Monitoring(reference=reference, stop=1440, false_alarms=0.002)
    drilling.drill_down(project, Step(name="late", rows=files.put_rows(np.arange(50, 2200))))
    printed = run_script(project, monkeypatch, first, second)
    assert_same(printed[:2150], annotated(project)[50:])
    new = results.annotated_new_rows(project, project.projection_run())
    assert_same(printed[2150:].iloc[:, -4:], new)
    assert new["Leading columns"][new["state"] == "worn bearing"].mode()[0] == "Vibration (mm/s)"


@pytest.mark.parametrize("family", ["projection", "map"])
def test_new_rows_join_their_group_and_strangers_are_flagged(files, tmp_path, family):
    frame = Project(files).frame
    with Project.editing(files) as project:
        grouping.add_groups(project, [("twos", np.flatnonzero(frame["kind"] == "kind 2"))], None)
    new = frame.iloc[:40, ::-1].copy()
    new.loc[0, ["measure 1", "measure 4"]] += [30, -25]
    new.to_csv(tmp_path / "new.csv", index=False)
    add_new_rows(files, tmp_path / "new.csv", "new.csv")
    project = settle(files)
    placed = results.annotated_new_rows(project, project.run(project.state.page(family).setting))
    assert placed["Unusual"].tolist() == ["yes"] + ["no"] * 39
    assert ((placed["Group"] == "twos") == (new["kind"] == "kind 2"))[1:].all()


def test_a_single_new_row_is_enough(files, tmp_path):
    Project(files).frame.iloc[:1].to_csv(tmp_path / "new.csv", index=False)
    add_new_rows(files, tmp_path / "new.csv", "new.csv")
    np.testing.assert_array_equal(Project(files).new_dataset.matrix, Project(files).dataset.matrix[:1])


def test_a_missing_column_is_named(files, tmp_path):
    Project(files).frame.drop(columns="measure 3").to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(InputError, match="measure 3"):
        add_new_rows(files, tmp_path / "new.csv", "new.csv")
    assert files.read().new_rows is None


def test_the_tables_code_for_missing_holds_for_new_rows(user_folder, files, blobs_csv):
    read_again(user_folder, files, ReadOptions(missing_code=str(Project(files).frame.iloc[0, 0])))
    add_new_rows(files, blobs_csv, "again.csv")
    project = Project(files)
    assert project.dataset.filled
    np.testing.assert_array_equal(project.new_dataset.matrix, project.dataset.matrix)
