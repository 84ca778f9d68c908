import contextlib
import io
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from core.errors import InputError
from core.project import by_value, drilling, grouping, judging, preparing, suggesting
from core.project.group_state import Step
from core.project.importing import add_new_rows, import_file
from core.project.project import Project
from core.project.script import recomputing_script
from pages.exports.groups_text import groups_sentences
from pages.exports.methods_text import methods_paragraph
from pages.scenes.group import CLASS, GROUP, GroupScene, subject_of
from pages.scenes.group_spectra import group_scene
from pages.scenes.groups import Overview
from pages.scenes.scene import Viewing


@pytest.fixture
def project_of(user_folder, tmp_path):
    def load(frame):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return Project(import_file(user_folder, tmp_path / "table.csv", "table.csv"))

    return load


def find(project, count=None):
    suggesting.take(project, suggesting.by_search(project, count))
    return [group.name for group in project.state.groups]


def methods(project):
    return methods_paragraph(
        project, [(project.state.projection.setting, project.projection_run())], groups_sentences(project)
    )


def test_noise_gets_no_groups_unless_slices_are_asked_for(project_of):
    project = project_of(pd.DataFrame(np.random.default_rng(0).normal(size=(200, 20))).add_prefix("c"))
    assert find(project) == [] and "Nothing here stands out from noise" in project.state.finding.text
    assert find(project, 3) == ["Slice 1", "Slice 2", "Slice 3"]
    assert "no real gap" in project.state.projection.run.by_hand and "they are slices" in methods(project)
    assert find(project) == [] and not suggesting.shows_parting_view(project)


def test_planted_groups_are_found_and_the_script_recomputes_their_view(files, blobs_csv, monkeypatch):
    project = Project(files)
    assert find(project) == ["Group 1", "Group 2", "Group 3"]
    assert adjusted_rand_score(project.groups.codes, project.labels.codes) > 0.9
    assert all(each.is_real for each in judging.evidence_of_groups(project).values())
    assert "Fisher's discriminants" in methods(project) and "“Group 3” (p < 0.001)" in methods(project)
    monkeypatch.setattr(sys, "argv", ["script", str(blobs_csv)])
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(recomputing_script(project), {})
    recomputed = pd.read_csv(io.StringIO(printed.getvalue()))[["Axis 1", "Axis 2"]]
    np.testing.assert_allclose(recomputed, project.projection_run().project(project.dataset.matrix), atol=1e-6)


def test_a_search_of_other_columns_is_not_taken(files):
    project = Project(files)
    suggestion = suggesting.by_search(project)
    preparing.set_role(project, ["measure 1"], "ignored")
    with pytest.raises(InputError, match="changed during the search"):
        suggesting.take(project, suggestion)


def test_new_rows_join_the_same_groups_at_any_depth(files, tmp_path):
    with Project.editing(files) as project:
        find(project)
        first = project.state.groups[0]
        drilling.drill_down(project, Step(name=first.name, rows=first.rows, group=first.id))
        find(project, 2)
    new = project.frame.iloc[:60].copy()
    new.loc[0, "measure 1"] += 50
    new.to_csv(tmp_path / "new.csv", index=False)
    add_new_rows(files, tmp_path / "new.csv", "new.csv")
    project = Project(files)
    for depth in (1, 0):
        drilling.go_to_depth(project, depth)
        assert judging.groups_of_new_rows(project).tolist() == [-1, *project.groups.codes[1:60]]


@pytest.fixture
def logged(project_of):
    """Two clouds that follow each other in time, with a flag that is no feature."""
    second = np.arange(240) >= 120
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 4)) + 8 * second[:, None]).add_prefix("sensor ")
    times = pd.date_range("2024-03-01", periods=240, freq="h").strftime("%Y-%m-%d %H:%M")
    project = project_of(frame.assign(time=times, flag=np.where(second, "S0", "SF"), kind=list("abc") * 80))
    preparing.set_role(project, ["kind"], "label")
    preparing.set_role(project, ["flag"], "ignored")
    return project


def test_rows_are_selected_by_class_range_and_time(logged):
    by_value.select_classes(logged, "kind", ["a", "c"])
    assert logged.selected.tolist() == [True, False, True] * 80
    by_value.select_range(logged, "sensor 1", "", "4")
    assert np.flatnonzero(logged.selected).tolist() == list(range(120))
    by_value.select_range(logged, "time", "2024-03-02 06:00", "2024-03-03")
    assert np.flatnonzero(logged.selected).tolist() == list(range(30, 72))
    for column, text in [("time", "03/02/2024"), ("time", "2024-13-01"), ("sensor 1", "2,5")]:
        with pytest.raises(InputError, match="cannot be read"):
            by_value.select_range(logged, column, text, "")
    with pytest.raises(InputError, match="No row in use"):
        by_value.select_range(logged, "sensor 1", "99", "")


def independent_columns(project, group):
    scene = GroupScene(project, Viewing(), subject_of(project, GROUP + group.id))
    return {each.column: each.direction for each in scene.differences if not each.is_feature}


def test_other_columns_are_evidence_unless_they_picked_the_rows(logged):
    find(logged)
    late = logged.state.groups[logged.groups.codes[-1]]
    assert independent_columns(logged, late) == {"flag": "more often S0", "time": "later"}
    assert Overview(logged, Viewing()).effects.loc[late.name, "♦ flag = S0"] == 1
    by_value.select_classes(logged, "flag", ["S0"])
    flagged = grouping.name_selection(logged, "")
    assert flagged.name == "flag = S0" and list(independent_columns(logged, flagged)) == ["time"]


def test_a_column_that_took_rows_from_a_group_is_no_evidence_for_what_is_left(logged):
    grouping.add_groups(logged, [("most", np.arange(200))])
    by_value.select_classes(logged, "flag", ["S0"])
    grouping.name_selection(logged, "")
    assert list(independent_columns(logged, logged.state.groups[0])) == ["time"]


@pytest.mark.parametrize("shape", [(3, 2), (8, 1), (40, 1), (12, 30)])
def test_the_smallest_tables_are_searched_and_drawn(project_of, shape):
    project = project_of(pd.DataFrame(np.random.default_rng(0).normal(size=shape)).add_prefix("c"))
    find(project)
    assert len(find(project, 2)) == 2
    for _ in range(2):
        subject = subject_of(project, GROUP + project.state.groups[0].id)
        for scene in (Overview(project, Viewing()), group_scene(project, Viewing(), subject)):
            assert scene.texts() and all(scene.figure(each)["layout"] for each in scene.figures())
        grouping.add_groups(project, [("", np.arange(shape[0]))])
    assert len(find(project, 2)) == 1 and "Your own groups are kept" in project.state.finding.text


def test_a_class_is_explained_without_making_a_group(files):
    project = Project(files)
    scene = GroupScene(project, Viewing(), subject_of(project, CLASS + "kind 2"))
    assert len(scene.subject.rows) + len(scene.others.rows) == 300 and scene.evidence.is_real
    assert "confirms nothing" not in scene.texts()["rule_note"]
    assert all(len(each.numbers(scene)) and each.draw(scene)["data"] for each in scene.figures())


def test_spectra_are_explained_by_the_band_in_which_they_differ(project_of):
    rng, wavelengths, second = np.random.default_rng(0), np.arange(800, 1000, 2), np.arange(80) % 2
    peak = np.exp(-(((wavelengths - 930) / 8) ** 2))
    curves = np.sin(wavelengths / 40) + rng.normal(0, 0.05, (80, 1)) + 0.3 * second[:, None] * peak
    project = project_of(pd.DataFrame(curves, columns=[f"{each} nm" for each in wavelengths]))
    (group,) = grouping.add_groups(project, [("", np.flatnonzero(second))])
    scene = group_scene(project, Viewing(), subject_of(project, GROUP + group.id))
    low, high = scene.bands[0].span
    assert 910 < low < 930 < high < 950 and scene.differences[0].column == scene.bands[0].name
    assert Overview(project, Viewing()).leading_effects.columns[0] == scene.bands[0].name
    assert all(len(each.numbers(scene)) and each.draw(scene)["data"] for each in scene.figures())
