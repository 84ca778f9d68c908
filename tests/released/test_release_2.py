"""What users made with 0.2.0 still works. The files in `2` are from it, and never made anew."""

import contextlib
import io
import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.project import results
from core.project.archive import open_project
from core.project.project import Project
from core.project.suggesting import current_finding
from core.project.user_folder import UserFolder
from tests.support import drawn_rows, unpacked

HERE = Path(__file__).parent / "2"
COOKIE = "2" * 32
RESULTS = pd.read_csv(HERE / "results.csv")
AXES = ["Axis 1", "Axis 2"]
EXAMPLES = re.split(r"(?m)^(?=# \S+\.md$)", (HERE / "examples.txt").read_text("utf-8"))[1:]


def test_its_data_folder_shows_what_it_showed(served):
    """One project has groups, a view by hand, a pin, labels and a reference. The other is over 2,000 columns wide."""
    with served(HERE, COOKIE) as (server, visitor):
        for visitor.project, pages in json.loads((HERE / "shown.json").read_text("utf-8")).items():
            for page, then in pages.items():
                now = unpacked(visitor.ask(page))
                main = now["slots"]["main"]
                assert {name: now["values"][name] for name in then["values"]} == then["values"]
                errors = [float(each["texts"].get("mqe", 0)) for each in (now, then)]
                assert errors[0] == pytest.approx(errors[1], rel=5e-4)  # it is shown to four digits
                assert all(
                    name.removeprefix("title.") == main["key"] for name in then["values"] if name[:6] == "title."
                )
                if "rows" in then:
                    np.testing.assert_allclose(list(drawn_rows(main["figure"]).values())[:10], then["rows"], atol=1e-3)
            assert server.files_of(visitor.project).read().losses == []


def test_its_project_file_opens_whole(tmp_path):
    project = Project(open_project(UserFolder(tmp_path, 10**9), HERE / "project.betascope"))
    table = results.annotated_table(project, project.projection_run(), project.map_run())
    np.testing.assert_allclose(table[AXES], RESULTS[AXES], atol=1e-5)
    assert table[["Map unit", "Group"]].to_numpy().tolist() == RESULTS[["Map unit", "Group"]].to_numpy().tolist()
    assert current_finding(project) and len(project.state.pins) == 1 and project.state.losses == []


def test_its_exported_script_gives_the_same_numbers(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["script", str(HERE / "table.csv")])
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec((HERE / "script.txt").read_text("utf-8"), {})
    result = pd.read_csv(io.StringIO(printed.getvalue()))
    np.testing.assert_allclose(result[AXES], RESULTS[AXES], atol=0.05)
    assert (result["Map unit"] == RESULTS["Map unit"]).mean() > 0.9


@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: page.split()[1])
def test_the_examples_of_its_manual_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(page, names)
    assert names.keys() > {"__builtins__"}
