import numpy as np
import pandas as pd
import pytest

from core.project import grouping
from core.project.drilling import drill_down, go_to_depth
from core.project.group_state import Step
from core.project.importing import add_new_rows, import_file
from core.project.project import Project
from core.project.user_folder import UserFolder
from pages.scenes.projection import target
from pages.widgets import row_grid
from tests.support import settle


@pytest.fixture
def files(tmp_path):
    """Two clouds that are groups, beside a column of the user's own that is named "Group"."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 3)) + np.repeat([0, 20], 30)[:, None], columns=list("abc"))
    table.assign(Group=[10, 9, 8] * 20, label=["ill", "well"] * 30).to_csv(tmp_path / "table", index=False)
    files = import_file(UserFolder(tmp_path / "user", quota=10**9), tmp_path / "table", "table.csv")
    with Project.editing(files) as project:
        grouping.add_groups(project, [("low", np.arange(30)), ("high", np.arange(30, 60))])
    return files


def test_new_rows_sort_by_the_column_that_was_clicked(files, tmp_path):
    add_new_rows(files, tmp_path / "table", "new.csv")
    project = settle(files, "projection")
    listing = row_grid._listing(project, "projection")
    for name in ("Group", "Group (your file)"):
        place = listing.columns.get_loc(name)
        cells = listing.cells(row_grid._sorted(files, project.state, "projection", f"c{place}", True))[:, place]
        cells = cells[pd.notna(cells)].tolist()
        assert cells == sorted(cells) and len(set(cells)) > 1


def test_the_classes_to_tell_apart_follow_the_colours_into_subgroups(files):
    with Project.editing(files) as project:
        drill_down(project, Step(name="low", rows=project.state.groups[0].rows))
        grouping.add_groups(project, [("inner", np.arange(10))])
        go_to_depth(project, 0)
        project.state.colour = "subgroups"
    classes = target(project)[0]
    assert [classes.names[code] for code in classes.codes[[0, 10, 30]]] == ["inner", "low", "high"]
