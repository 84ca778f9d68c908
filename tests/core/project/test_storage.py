import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pytest

from core.errors import InputError
from core.families import METHODS
from core.project import grouping
from core.project.importing import import_file, read_again
from core.project.preparing import set_role
from core.project.project import Project
from core.project.record_files import read_run
from core.project.settings import setting_for
from core.project.state import Setting
from core.project.user_folder import UserFolder
from core.tables import ReadOptions


@pytest.mark.parametrize(("family", "key"), [(family, key) for family in METHODS for key in METHODS[family]])
def test_every_run_comes_back_from_disk_unchanged(files, family, key):
    run = Project(files).dataset.train(Setting.checked(family, key, {"n_steps": 1000}), watch=True)
    np.testing.assert_equal(asdict(read_run(files.path(files.put_record(run)), None)), asdict(run))


def test_an_edit_that_fails_changes_nothing(files):
    with pytest.raises(InputError), Project.editing(files) as project:
        project.state.colour = "groups"
        set_role(project, ["measure 1", "measure 2"], "label")
    assert files.read().colour == "column:kind"


def test_simultaneous_edits_all_count(files):
    def add(number):
        with Project.editing(files) as project:
            grouping.add_groups(project, [(f"g{number}", np.array([number]))], None)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, range(12)))
    assert len(files.read().groups) == 12


def test_only_files_long_out_of_use_are_removed(files):
    def select(rows):
        with Project.editing(files) as project:
            grouping.select(project, np.array(rows))
        return files.path(project.state.selection)

    first, second = select([1]), select([2])
    for path in (files.folder / "blobs").iterdir():
        os.utime(path, (0, 0))
    select([3])
    assert not first.exists() and second.exists()
    assert all(files.path(blob).exists() for blob in files.read().blobs())


@pytest.mark.parametrize("name", ["../projects", "", None, "0" * 32, "/etc"])
def test_a_name_that_is_not_one_of_the_users_projects_is_refused(user_folder, files, name):
    with pytest.raises(InputError, match="not here"):
        user_folder.open(name)


def test_deleting_leaves_nothing(user_folder, files):
    user_folder.delete(files)
    assert not files.folder.exists() and user_folder.current() is None and user_folder.recent() == []


def test_a_full_quota_refuses_more_and_keeps_what_is_there(user_folder, files):
    with pytest.raises(InputError, match="storage"):
        UserFolder(user_folder.folder, quota=50_000).require_room(40_000)
    assert user_folder.recent() == [files]


def test_a_bad_file_leaves_the_current_project(user_folder, files, tmp_path):
    (tmp_path / "bad").write_text("")
    with pytest.raises(InputError):
        import_file(user_folder, tmp_path / "bad", "bad")
    assert user_folder.current() == files and user_folder.recent() == [files]


def test_reading_again_keeps_groups_and_choices_while_the_rows_stay(user_folder, files):
    with Project.editing(files) as project:
        set_role(project, ["measure 2"], "ignored")
        grouping.add_groups(project, [("first", np.arange(5))], None)
    code = str(Project(files).frame["measure 1"][0])
    read_again(user_folder, files, ReadOptions(missing_code=code))
    project = Project(user_folder.current())
    assert project.files == files and np.isnan(project.frame["measure 1"][0])
    assert "measure 2" not in project.state.recipe.features and project.groups.names == ("first",)


def test_a_reading_that_moves_the_rows_leaves_the_groups_with_the_old_project(user_folder, files):
    with Project.editing(files) as project:
        grouping.add_groups(project, [("first", np.arange(5))], None)
        project.state.projection.setting = Setting.checked("projection", "bhl", {"alpha": 9})
    branch = Project(read_again(user_folder, files, ReadOptions(header_row=3)))
    assert branch.files != files and branch.state.groups == [] and len(branch.dataset.ids) == 298
    assert branch.state.projection.setting.values["alpha"] == 9
    assert all(branch.files.path(blob).exists() for blob in branch.state.blobs())
    assert len(files.read().groups) == 1


def test_going_back_to_a_method_finds_its_values_and_shared_ones_follow(files):
    state = files.read()
    state.map.setting = Setting.checked("map", "beta_sim", {"alpha": 7})
    state.map.setting = Setting.checked("map", "som", {"rows": 4})
    values = setting_for(state, "map", "beta_sim").values
    assert (values["alpha"], values["rows"]) == (7, 4)


def test_names_kept_on_rows_do_not_pass_to_other_rows(user_folder, files):
    with files.editing() as state:
        state.named_rows = [4, 299]
    assert read_again(user_folder, files, ReadOptions(header_row=3)).read().named_rows == []
