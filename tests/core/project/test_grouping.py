import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.project import drilling, grouping, preparing
from core.project.group_state import Step
from core.project.project import Project


def members(project):
    return {group.name: set(project.files.rows(group.rows).tolist()) for group in project.state.groups}


@settings(derandomize=True, deadline=None, max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sets(st.integers(0, 30), min_size=1), min_size=1, max_size=5))
def test_each_row_is_in_the_last_group_that_claimed_it_and_undo_retraces_every_step(files, claims):
    project, owner, history = Project(files), {}, []
    for number, rows in enumerate(claims):
        history.append(members(project))
        grouping.add_groups(project, [(str(number), np.array(list(rows)))], None)
        owner |= dict.fromkeys(rows, str(number))
    assert members(project) == {name: {row for row in owner if owner[row] == name} for name in owner.values()}
    for earlier in reversed(history):
        grouping.undo(project.state)
        assert members(project) == earlier


def test_rename_merge_and_delete_keep_the_others_colours(files):
    project = Project(files)
    grouping.add_groups(project, [("", np.array([row])) for row in range(4)], None)
    grouping.rename(project.state, "Group 4", "last")
    grouping.merge(project, "Group 1", into="last")
    grouping.delete(project.state, "Group 2")
    assert members(project) == {"Group 3": {2}, "last": {0, 3}}
    assert [group.style for group in project.state.groups] == [2, 3]
    with pytest.raises(InputError, match="already"):
        grouping.rename(project.state, "last", "Group 3")


def test_drilling_down_keeps_row_identities_and_climbing_restores_the_scope(files):
    project, rows = Project(files), np.arange(7, 300, 3)
    whole, scope = project.dataset.matrix, project.scope
    drilling.drill_down(project, Step(name="some", rows=files.put_rows(rows)))
    np.testing.assert_array_equal(project.dataset.ids, rows)
    np.testing.assert_array_equal(project.dataset.matrix, whole[rows])
    assert len(project.dataset.left_out["outside the drill-down"]) == 300 - len(rows)
    drilling.go_to_depth(project, 0)
    assert project.scope == scope


def test_a_choice_without_features_is_kept_with_its_reason(files):
    project = Project(files)
    preparing.set_role(project, project.state.recipe.features, "ignored")
    with pytest.raises(InputError, match="No column"):
        _ = project.dataset
    preparing.set_role(project, ["measure 3"], "feature")
    assert project.dataset.matrix.shape == (300, 1)


def test_drilling_into_other_rows_leaves_the_steps_that_do_not_hold_them(files):
    project = Project(files)
    for name, rows in {"half": range(150), "first": range(50), "second": range(50, 100)}.items():
        drilling.drill_down(project, Step(name=name, rows=files.put_rows(np.array(rows))))
    assert [step.name for step in project.state.trail] == ["half", "second"]


def test_a_measurement_as_the_label_has_no_classes(files):
    project = Project(files)
    preparing.set_role(project, ["measure 1"], "label")
    assert project.labels is None
