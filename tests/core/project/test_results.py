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
from core.project import grouping, preparing, results
from core.project.importing import add_new_rows, import_example, import_file, read_again
from core.project.script import recomputing_script
from core.project.state import Rows, Setting
from core.project.workspace import Workspace
from core.tables import ReadOptions
from tests.support import settle


def annotated(workspace):
    state = workspace.state
    return results.annotated_table(workspace, workspace.run(state.projection.setting), workspace.run(state.map.setting))


@pytest.fixture
def awkward(shelf, tmp_path):
    """A table with a gap, a wild row, and a column whose name the results want too."""
    frame = blobs(200, 5, n_classes=3).rename(columns={"kind": "Group", "measure 5": 'it\'s "5" {x}'})
    frame.iloc[10, 0] = np.nan
    frame.iloc[20, 1] = 1e6
    frame.to_csv(tmp_path / "awkward.csv", index=False, sep=";", decimal=",")
    project = import_file(shelf, tmp_path / "awkward.csv", "awkward.csv")
    with Workspace.editing(project) as workspace:
        preparing.set_gaps(workspace, "drop")
    return Workspace(project), frame


def test_the_annotated_table_keeps_every_row_and_column_and_marks_those_left_out(awkward):
    workspace, frame = awkward
    grouping.add_groups(workspace, [("mine", np.array([3, 4]))], None)
    table = annotated(workspace)
    pd.testing.assert_frame_equal(table[frame.columns], frame, check_dtype=False)
    assert table["Status"][10].startswith("left out") and table["Status"][20].startswith("far out")
    assert table.index[table["Group (Betascope)"] == "mine"].tolist() == [3, 4]
    X = frame.iloc[:, :5].dropna()
    coordinates = table.iloc[:, 6:8]
    np.testing.assert_allclose(coordinates.loc[X.index], BHL(random_state=0).fit(X).transform(X), atol=1e-6)
    assert coordinates.loc[10].isna().all()


def test_the_weights_reproduce_the_coordinates_from_the_users_own_numbers(project):
    workspace = Workspace(project)
    run = workspace.run(workspace.state.projection.setting)
    weights = results.weights_table(workspace.dataset, run).set_index("Column")
    by_hand = (workspace.frame[weights.index] - weights["Centre"]) @ weights.iloc[:, 1:3]
    np.testing.assert_allclose(by_hand, run.project(workspace.dataset.matrix), atol=1e-6)


def test_the_codebook_undoes_logarithms(shelf, tmp_path):
    pd.DataFrame(np.random.default_rng(0).lognormal(10, 0.5, (300, 3)), columns=list("abc")).to_csv(
        tmp_path / "t", index=False
    )
    workspace = Workspace(import_file(shelf, tmp_path / "t", "t"))
    preparing.set_treatment(workspace, ["a"], "logged")
    codebook = results.codebook_table(workspace.dataset, workspace.run(workspace.state.map.setting))
    assert codebook["Rows"].sum() == 300
    assert np.average(codebook["a"], weights=codebook["Rows"]) == pytest.approx(workspace.frame["a"].mean(), rel=0.1)


def run_script(workspace, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["script", *map(str, arguments)])
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(recomputing_script(workspace), {})
    return pd.read_csv(io.StringIO(printed.getvalue()), index_col="Row")


@pytest.mark.parametrize("method", ["bhl", "isomap"])
def test_the_script_recomputes_a_drill_down(awkward, monkeypatch, tmp_path, method):
    workspace, _ = awkward
    preparing.drill_down(workspace, Rows(name="half", rows=workspace.project.put_rows(np.arange(0, 200, 2))))
    workspace.state.projection.setting = Setting.checked("projection", method, {"alpha": 5})
    printed = run_script(workspace, monkeypatch, tmp_path / "awkward.csv")
    assert len(printed) == 99
    expected = annotated(workspace).iloc[printed.index - 1][printed.columns]
    np.testing.assert_allclose(printed, expected.astype(float), atol=1e-5)


def test_the_script_of_an_example_needs_no_file(shelf, monkeypatch):
    workspace = Workspace(import_example(shelf, EXAMPLES["iris"]))
    printed = run_script(workspace, monkeypatch)
    np.testing.assert_allclose(printed, annotated(workspace)[printed.columns].astype(float))


@pytest.mark.parametrize("family", ["projection", "map"])
def test_new_rows_join_their_group_and_strangers_are_flagged(project, tmp_path, family):
    frame = Workspace(project).frame
    with Workspace.editing(project) as workspace:
        grouping.add_groups(workspace, [("twos", np.flatnonzero(frame["kind"] == "kind 2"))], None)
    new = frame.iloc[:40, ::-1].copy()
    new.loc[0, ["measure 1", "measure 4"]] += [30, -25]
    new.to_csv(tmp_path / "new.csv", index=False)
    add_new_rows(project, tmp_path / "new.csv", "new.csv")
    workspace = settle(project)
    placed = results.annotated_new_rows(workspace, workspace.run(workspace.state.page(family).setting), [0, 1])
    assert placed[results.UNUSUAL].tolist() == ["yes"] + ["no"] * 39
    assert ((placed["Group"] == "twos") == (new["kind"] == "kind 2"))[1:].all()


def test_a_single_new_row_is_enough(project, tmp_path):
    Workspace(project).frame.iloc[:1].to_csv(tmp_path / "new.csv", index=False)
    add_new_rows(project, tmp_path / "new.csv", "new.csv")
    np.testing.assert_array_equal(Workspace(project).new_matrix, Workspace(project).dataset.matrix[:1])


def test_a_missing_column_is_named(project, tmp_path):
    Workspace(project).frame.drop(columns="measure 3").to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(InputError, match="measure 3"):
        add_new_rows(project, tmp_path / "new.csv", "new.csv")
    assert project.read().new_rows is None


def test_the_tables_code_for_missing_holds_for_new_rows(shelf, project, blobs_csv):
    read_again(shelf, project, ReadOptions(missing_code=str(Workspace(project).frame.iloc[0, 0])))
    add_new_rows(project, blobs_csv, "again.csv")
    workspace = Workspace(project)
    assert workspace.dataset.filled
    np.testing.assert_array_equal(workspace.new_matrix, workspace.dataset.matrix)
