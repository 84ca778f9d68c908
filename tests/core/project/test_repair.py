import json

import numpy as np
import pytest

from core.errors import InputError
from core.project import grouping, mending, settings
from core.project.archive import open_project, save_project
from core.project.drilling import drill_down
from core.project.group_state import Step
from core.project.importing import add_new_rows, import_file
from core.project.project import Project
from core.project.repair import damaged_blobs, repair
from tests.core.project.test_archive import VERSION_1, rewritten
from tests.core.project.test_columns import lab_frame
from tests.support import settle


@pytest.fixture
def worked_on(files):
    settle(files)
    with Project.editing(files) as project:
        settings.pin(project, "map")
        grouping.add_groups(project, [("some", np.arange(20)), ("others", np.arange(30, 200))], None)
        drill_down(project, Step(name="others", rows=project.state.groups[1].rows))
        grouping.select(project, np.arange(40, 50))
    return settle(files).state


def truncate(path):
    path.write_bytes(path.read_bytes()[:50])


def test_a_sound_project_is_left_alone(files, worked_on):
    repair(files)
    assert files.read() == worked_on


@pytest.mark.parametrize("damage", [truncate, lambda path: path.unlink()])
def test_whichever_file_is_damaged_the_project_opens_and_says_so(files, worked_on, damage):
    for blob in sorted(worked_on.blobs()):
        content = files.path(blob).read_bytes()
        damage(files.path(blob))
        repair(files)
        project = Project(files)
        assert project.state.losses and not damaged_blobs(files, project.state)
        assert len(project.projection_run().project(project.dataset.matrix)) in (170, 300)
        lost = {group.name for group in worked_on.groups} - set(project.groups.names)
        assert lost == {group.name for group in worked_on.groups if group.rows == blob}
        assert all(f"“{name}”" in " ".join(project.state.losses) for name in lost)
        files.path(blob).write_bytes(content)
        files.write(worked_on)


def test_a_pin_is_trained_again(files, worked_on):
    weights = Project(files).load(worked_on.pins[0].run).weights
    files.path(worked_on.pins[0].run.record).unlink()
    repair(files)
    np.testing.assert_array_equal(files.read().pins[0].run.record, worked_on.pins[0].run.record)
    np.testing.assert_array_equal(Project(files).load(files.read().pins[0].run).weights, weights)


def test_without_table_and_original_it_says_what_is_gone(files, worked_on):
    for blob in (worked_on.table, worked_on.source):
        files.path(blob).unlink()
    with pytest.raises(InputError, match="table is damaged"):
        repair(files)


def test_one_unreadable_field_costs_only_that(files, worked_on):
    files.state_path.write_text(json.dumps(worked_on.model_dump(mode="json") | {"pins": 7}))
    repair(files)
    state = files.read()
    assert state.groups == worked_on.groups and state.pins == [] and "the pins" in state.losses[0]


@pytest.mark.parametrize("share", [0, 0.02, 0.3, 0.6, 0.9, 0.999])
def test_settings_that_are_cut_short_open_as_far_as_they_go(files, worked_on, share):
    text = files.state_path.read_text()
    files.state_path.write_text(text[: int(share * len(text))])
    repair(files)
    project = Project(files)
    assert project.state.losses and project.state.table == worked_on.table and len(project.dataset.ids)
    assert share < 0.9 or project.state.groups == worked_on.groups


def test_a_project_file_that_lacks_a_run_opens_without_it(user_folder, files, worked_on, tmp_path):
    save_project(files, tmp_path / "saved")
    rewritten(tmp_path / "saved", lambda _, members: members.pop(f"{worked_on.map.run.record}.parquet"))
    state = open_project(user_folder, tmp_path / "saved").read()
    assert state.groups == worked_on.groups and state.losses == ["The map is trained again from its settings."]


@pytest.fixture
def lab(user_folder, tmp_path):
    for name, frame in (("table", lab_frame()), ("new", lab_frame()[2:11])):
        frame.to_csv(tmp_path / name, index=False)
    files = import_file(user_folder, tmp_path / "table", "table.csv")
    add_new_rows(files, tmp_path / "new", "new.csv")
    return files


def test_a_table_that_is_read_again_keeps_its_merged_spellings(lab):
    with Project.editing(lab) as project:
        mending.merge_variants(project, "class", True)
    lab.path(project.state.table).unlink()
    repair(lab)
    assert set(lab.frame(lab.read().table)["class"]) == {"ill", "well"}


@pytest.mark.parametrize("part", ["source", "excerpt", "written"])
def test_a_lesser_file_of_the_new_rows_costs_only_itself(lab, part):
    before = lab.read()
    lab.path(lost := getattr(before.new_rows, part)).unlink()
    repair(lab)
    assert lab.read().blobs() == before.blobs() - {lost}


def test_a_lost_group_costs_a_project_of_format_1_no_run(user_folder):
    files = open_project(user_folder, VERSION_1)
    state = files.read()
    files.path(next(group.rows for group in state.groups if group.rows != state.subset)).unlink()
    repair(files)
    assert Project(files).stored(state.projection.setting) == state.projection.run
