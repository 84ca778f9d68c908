"""What users made with the first release still works. The files in `1` are from it, and never made anew."""

import contextlib
import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from core.project.importing import read_again
from core.project.project import Project
from core.project.user_folder import UserFolder
from tests.support import drawn_rows, unpacked

HERE = Path(__file__).parent / "1"
COOKIE = "1" * 32
RESULTS = pd.read_csv(HERE / "results.csv")


def test_its_data_folder_opens_whole_with_its_cookie(served):
    with served(HERE, COOKIE) as (server, visitor):
        visitor.project = visitor.current_project()
        view, grid, compared = (unpacked(visitor.ask(page)) for page in ("projection", "map", "compare"))
        files = server.files_of(visitor.project)

    figure, values = view["slots"]["main"]["figure"], view["values"]
    rows = drawn_rows(figure)
    np.testing.assert_allclose(
        [rows[n + 1] for n in range(60)], RESULTS[["Component 3", "Component 2"]][:60], atol=1e-5
    )
    assert len(rows) == 60 + 4 and view["texts"]["selection"] == "7 rows selected"
    assert (values["title.projection"], values["hidden"], values["param.alpha"]) == ("My view", ["kind 2"], 5)
    assert values["zoom.projection"] == {"axes": figure["axes"], "x": [-1, 1], "y": [-2, 2]}
    assert (grid["values"]["display.units"], grid["values"]["colour"]) == ("pies", "column:kind")
    assert compared["slots"]["main"]["title"].startswith("Pinned: t-SNE")
    assert len(drawn_rows(compared["slots"]["main"]["figure"])) == 80

    project = Project(files)
    state, units = project.state, project.map_run().assign(project.dataset.matrix).units
    assert (units + 1).tolist() == RESULTS["Map unit"][:60].tolist() and state.losses == []
    assert (
        project.groups.names_of(project.groups.codes).astype(object).tolist()
        == RESULTS["Group"].astype(object).tolist()
    )
    assert state.step_names() == ["Most"] and [group.name for group in state.earlier_groups[1]] == ["Gone"]
    assert read_again(UserFolder(files.folder.parents[1], 10**9), files, state.reading.options) == files


def test_its_exported_script_gives_the_same_numbers(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["script", str(HERE / "table.csv")])
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec((HERE / "script.txt").read_text("utf-8"), {})
    result, axes = pd.read_csv(io.StringIO(printed.getvalue())), ["Component 1", "Component 2", "Component 3"]
    np.testing.assert_allclose(result[axes], RESULTS[axes][:60], atol=0.05)
    assert (result["Map unit"] == RESULTS["Map unit"][:60]).mean() > 0.9


def test_the_examples_of_its_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec((HERE / "examples.txt").read_text("utf-8"), names)
    assert names["view"].shape == (178, 2)
