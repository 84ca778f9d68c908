import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.project import grouping, preparing
from core.project.state import Rows
from core.project.workspace import Workspace


def members(workspace):
    return {group.name: set(workspace.project.rows(group.rows).tolist()) for group in workspace.state.groups}


@settings(derandomize=True, deadline=None, max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sets(st.integers(0, 30), min_size=1), min_size=1, max_size=5))
def test_each_row_is_in_the_last_group_that_claimed_it_and_undo_retraces_every_step(project, claims):
    workspace, owner, history = Workspace(project), {}, []
    for number, rows in enumerate(claims):
        history.append(members(workspace))
        grouping.add_groups(workspace, [(str(number), np.array(list(rows)))], None)
        owner |= dict.fromkeys(rows, str(number))
    assert members(workspace) == {name: {row for row in owner if owner[row] == name} for name in owner.values()}
    for earlier in reversed(history):
        grouping.undo(workspace.state)
        assert members(workspace) == earlier


def test_rename_merge_and_delete_keep_the_others_colours(project):
    workspace = Workspace(project)
    grouping.add_groups(workspace, [("", np.array([row])) for row in range(4)], None)
    grouping.rename(workspace.state, "Group 4", "last")
    grouping.merge(workspace, "Group 1", into="last")
    grouping.delete(workspace.state, "Group 2")
    assert members(workspace) == {"Group 3": {2}, "last": {0, 3}}
    assert [group.style for group in workspace.state.groups] == [2, 3]
    with pytest.raises(InputError, match="already"):
        grouping.rename(workspace.state, "last", "Group 3")


def test_drilling_down_keeps_row_identities_and_climbing_restores_the_scope(project):
    workspace, rows = Workspace(project), np.arange(7, 300, 3)
    whole, scope = workspace.dataset.matrix, workspace.scope
    preparing.drill_down(workspace, Rows(name="some", rows=project.put_rows(rows)))
    np.testing.assert_array_equal(workspace.dataset.ids, rows)
    np.testing.assert_array_equal(workspace.dataset.matrix, whole[rows])
    assert len(workspace.dataset.left_out["outside the drill-down"]) == 300 - len(rows)
    preparing.climb_to(workspace, 0)
    assert workspace.scope == scope


def test_a_choice_without_features_is_kept_with_its_reason(project):
    workspace = Workspace(project)
    preparing.set_role(workspace, workspace.state.recipe.features, "ignored")
    with pytest.raises(InputError, match="No column"):
        _ = workspace.dataset
    preparing.set_role(workspace, ["measure 3"], "feature")
    assert workspace.dataset.matrix.shape == (300, 1)


def test_drilling_into_other_rows_leaves_the_steps_that_do_not_hold_them(project):
    workspace = Workspace(project)
    for name, rows in {"half": range(150), "first": range(50), "second": range(50, 100)}.items():
        preparing.drill_down(workspace, Rows(name=name, rows=project.put_rows(np.array(rows))))
    assert [step.name for step in workspace.state.trail] == ["half", "second"]


def test_a_measurement_as_the_label_has_no_classes(project):
    workspace = Workspace(project)
    preparing.set_role(workspace, ["measure 1"], "label")
    assert workspace.labels is None
