import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pytest

from core.errors import InputError
from core.families import METHODS, RUN_TYPES
from core.project import grouping
from core.project.importing import import_file, read_again
from core.project.preparing import set_role
from core.project.settings import adopt, setting_for
from core.project.shelf import Shelf
from core.project.state import Setting
from core.project.workspace import Workspace
from core.tables import ReadOptions


@pytest.mark.parametrize(("family", "key"), [(family, key) for family in METHODS for key in METHODS[family]])
def test_every_run_comes_back_from_disk_unchanged(project, family, key):
    run = Workspace(project).train(Setting.checked(family, key, {"n_steps": 1000}), watch=True)
    np.testing.assert_equal(asdict(project.record(RUN_TYPES[family], project.put_record(run))), asdict(run))


def test_an_edit_that_fails_changes_nothing(project):
    with pytest.raises(InputError), Workspace.editing(project) as workspace:
        workspace.state.colour = "groups"
        set_role(workspace, ["measure 1", "measure 2"], "label")
    assert project.read().colour == "column:kind"


def test_simultaneous_edits_all_count(project):
    def add(number):
        with Workspace.editing(project) as workspace:
            grouping.add_groups(workspace, [(f"g{number}", np.array([number]))], None)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, range(12)))
    assert len(project.read().groups) == 12


def test_only_files_long_out_of_use_are_removed(project):
    def select(rows):
        with Workspace.editing(project) as workspace:
            grouping.select(workspace, np.array(rows))
        return project.path(workspace.state.selection)

    first, second = select([1]), select([2])
    for path in (project.folder / "blobs").iterdir():
        os.utime(path, (0, 0))
    select([3])
    assert not first.exists() and second.exists()
    assert all(project.path(blob).exists() for blob in project.read().blobs())


@pytest.mark.parametrize("name", ["../projects", "", None, "0" * 32, "/etc"])
def test_a_name_that_is_not_one_of_the_shelfs_projects_is_refused(shelf, project, name):
    with pytest.raises(InputError, match="not here"):
        shelf.open(name)


def test_deleting_leaves_nothing(shelf, project):
    shelf.delete(project)
    assert not project.folder.exists() and shelf.current() is None and shelf.recent() == []


def test_a_full_quota_refuses_more_and_keeps_what_is_there(shelf, project):
    with pytest.raises(InputError, match="storage"):
        Shelf(shelf.folder, quota=50_000).require_room(40_000)
    assert shelf.recent() == [project]


def test_a_bad_file_leaves_the_current_project(shelf, project, tmp_path):
    (tmp_path / "bad").write_text("")
    with pytest.raises(InputError):
        import_file(shelf, tmp_path / "bad", "bad")
    assert shelf.current() == project and shelf.recent() == [project]


def test_reading_again_keeps_groups_and_choices_while_the_rows_stay(shelf, project):
    with Workspace.editing(project) as workspace:
        set_role(workspace, ["measure 2"], "ignored")
        grouping.add_groups(workspace, [("first", np.arange(5))], None)
    code = str(Workspace(project).frame["measure 1"][0])
    read_again(shelf, project, ReadOptions(missing_code=code))
    workspace = Workspace(shelf.current())
    assert workspace.project == project and np.isnan(workspace.frame["measure 1"][0])
    assert "measure 2" not in workspace.state.recipe.features and workspace.groups.names == ("first",)


def test_a_reading_that_moves_the_rows_leaves_the_groups_with_the_old_project(shelf, project):
    with Workspace.editing(project) as workspace:
        grouping.add_groups(workspace, [("first", np.arange(5))], None)
        adopt(workspace.state, Setting.checked("projection", "bhl", {"alpha": 9}))
    branch = Workspace(read_again(shelf, project, ReadOptions(header_row=3)))
    assert branch.project != project and branch.state.groups == [] and len(branch.dataset.ids) == 298
    assert branch.state.projection.setting.values["alpha"] == 9
    assert all(branch.project.path(blob).exists() for blob in branch.state.blobs())
    assert len(project.read().groups) == 1


def test_going_back_to_a_method_finds_its_values_and_shared_ones_follow(project):
    state = project.read()
    adopt(state, Setting.checked("map", "beta_sim", {"alpha": 7}))
    adopt(state, Setting.checked("map", "som", {"rows": 4}))
    values = setting_for(state, "map", "beta_sim").values
    assert (values["alpha"], values["rows"]) == (7, 4)
