import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.project import drilling, grouping, nesting
from core.project.group_state import Origin, Step, in_tree_order
from core.project.project import Project


def members(project):
    return {group.name: set(project.files.rows(group.rows).tolist()) for group in project.state.groups}


def suggest(project, *row_sets):
    found = [("Group", np.array(rows)) for rows in row_sets]
    return grouping.replace_suggestion(project, found, Origin(way="search"))


def enter(project, name):
    group = grouping.group_named(project.state, name)
    drilling.drill_down(project, Step(name=name, rows=group.rows, group=group.id))


@pytest.fixture
def nested(files):
    project = Project(files)
    suggest(project, range(100), range(100, 300))
    enter(project, "Group 1")
    suggest(project, range(40), range(40, 100))
    return project


def test_suggesting_in_a_drill_down_makes_subgroups_and_each_depth_shows_its_own(nested):
    assert list(members(nested)) == ["Group 1", "Group 1.1", "Group 1.2", "Group 2"]
    assert members(nested)["Group 1"] == set(range(100))
    assert [group.name for group in nesting.groups_at(nested, None)] == ["Group 1", "Group 2"]
    assert [group.name for group in nesting.groups_at(nested, nested.state.subset)][1:] == ["Group 1.1", "Group 1.2"]
    table = pd.DataFrame(nesting.group_columns(nested, np.append(nested.groups.codes[[0, 299]], -1))).astype(object)
    assert table.fillna("").to_numpy().tolist() == [["Group 1.1", "Group 1 › Group 1.1"], ["Group 2"] * 2, ["", ""]]


def test_suggesting_again_replaces_all_but_the_groups_that_were_worked_on(nested):
    grouping.rename(nested.state, "Group 1.1", "mine")
    assert suggest(nested, range(45), range(45, 70), range(70, 100)) == 2
    assert {name: len(rows) for name, rows in members(nested).items()} == {
        **{"Group 1": 100, "mine": 40, "Group 1.1": 25, "Group 1.2": 30, "Group 2": 200}
    }
    drilling.go_to_depth(nested, 0)
    suggest(nested)
    assert list(members(nested)) == ["Group 1", "mine", "Group 1.1", "Group 1.2"]


def test_a_drill_down_into_a_selection_becomes_the_parent(files):
    project = Project(files)
    drilling.drill_down(project, Step(name="some", rows=files.put_rows(np.arange(50))))
    suggest(project, range(20), range(20, 50))
    assert list(members(project)) == ["some", "some, group 1", "some, group 2"]


def test_subgroups_follow_a_merge_and_go_with_a_deletion(nested):
    with pytest.raises(InputError, match="same level"):
        grouping.merge(nested, "Group 1.1", into="Group 2")
    grouping.merge(nested, "Group 1", into="Group 2")
    assert [group.name for group in nested.state.lineage(nested.state.groups[-1].id)] == ["Group 2", "Group 1.2"]
    grouping.delete(nested.state, "Group 2")
    assert not nested.state.groups


EDITS = st.tuples(st.sampled_from(["save", "suggest", "enter", "leave", "merge", "delete"]), st.integers(0, 999))


@settings(derandomize=True, deadline=None, max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(EDITS, min_size=6, max_size=12))
def test_any_edits_leave_a_tree_and_undo_and_redo_retrace_them(files, edits):
    project = Project(files)
    state, history = project.state, [{}]
    for edit, seed in [("suggest", 0), ("enter", 0), ("suggest", 1), *edits]:
        rng, before = np.random.default_rng(seed), state.groups
        rows, group = rng.permutation(project.dataset.ids), state.groups[seed % len(state.groups)] if before else None
        if edit == "save":
            grouping.add_groups(project, [("", rows[: 1 + len(rows) // 2])])
        elif edit == "suggest":
            suggest(project, *np.array_split(rows, 2))
        elif edit == "leave":
            drilling.go_to_depth(project, 0)
        elif group and edit == "enter" and len(members(project)[group.name]) > 5:
            enter(project, group.name)
        elif group and edit == "delete":
            grouping.delete(state, group.name)
        elif group and edit == "merge" and (others := [g for g in state.subgroups(group.parent) if g is not group]):
            grouping.merge(project, group.name, others[0].name)
        sets = members(project)
        history += [sets] * (state.groups is not before)
        assert in_tree_order(state.groups) == state.groups and len(sets) == len(state.groups)
        for parent in (None, *state.groups):
            inside = [row for each in state.subgroups(parent and parent.id) for row in sets[each.name]]
            assert len(inside) == len(set(inside)) and (not parent or set(inside) <= sets[parent.name])
    for earlier in history[-2::-1]:
        grouping.undo(state)
        assert members(project) == earlier
    for later in history[1:]:
        grouping.redo(state)
        assert members(project) == later
