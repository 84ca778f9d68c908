"""Edits to the selection and the groups. Of groups with one parent, a row is in the newest that claimed it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count

import numpy as np

from core.errors import InputError
from core.project.atomic import new_id
from core.project.dataset import mask_of
from core.project.group_state import Group, NewSelection, Origin, in_tree_order, with_subgroups, without
from core.project.nesting import enclosing_group
from core.project.project import Project
from core.project.state import COLUMN, State
from core.project.table_state import Blob

UNDO_STEPS = 30
MOST_GROUPS = 60
"""Side by side: at the top, or within one group."""

MOST_IN_ALL = 300


def select(project: Project, ids: np.ndarray, origin: Origin | None = None) -> None:
    """Select rows of the table and new rows, by their ids."""
    state, put = project.state, project.files.put_rows
    known, new = ids[ids < state.n_rows], ids[ids >= state.n_rows] - state.n_rows
    state.selection = put(known) if len(known) else None
    state.selection_origin = origin or Origin()
    state.new_selection = (
        NewSelection(table=state.new_rows.table, rows=put(new)) if state.new_rows and len(new) else None
    )


def group_named(state: State, name: object) -> Group:
    for group in state.groups:
        if group.name == name:
            return group
    raise InputError("That group is not there any more.")


def selection_of(state: State) -> Blob:
    if not state.selection:
        raise InputError("Select some of the table's own rows first: draw around them, or click a map unit.")
    return state.selection


def name_selection(project: Project, name: str) -> Group:
    """Rows that were selected by value are named after it, unless a `name` is given."""
    state, origin = project.state, project.state.selection_origin
    if not name.strip() and all(group.name != origin.detail for group in state.groups):
        name = origin.detail
    return add_groups(project, [(name, project.files.rows(selection_of(state)))], origin)[0]


def add_groups(project: Project, named: Sequence[tuple[str, np.ndarray]], origin: Origin | None = None) -> list[Group]:
    """Add a group for each name and rows, as one step to undo. An empty name is filled in.

    In a drill-down they become subgroups of the group that holds it.
    """
    state, groups, added = project.state, project.state.groups, []
    parent = enclosing_group(project, state.subset)
    origin = (origin or Origin()).shaped_by(*(step.origin for step in state.steps))
    for name, rows in named:
        inside = parent if parent and np.isin(rows, project.files.rows(parent.rows), kind="table").all() else None
        groups = _with_group(project, groups, name, rows, inside, origin)
        added.append(groups[-1])
    _replace_groups(state, groups)
    _show_groups(state)
    return added


def replace_suggestion(project: Project, found: Sequence[tuple[str, np.ndarray]], origin: Origin) -> int:
    """Put groups, each a noun and rows, in the place of those last suggested here. Returns how many were made.

    The user's own groups keep their rows, and one that holds most of a found group stands for it.
    """
    state, rows_of = project.state, project.files.rows
    groups, parent = state.groups, enclosing_group(project, state.subset)
    if state.subset and (not parent or parent.rows != state.subset):
        if not found:
            return 0
        name = state.step_names()[-1]
        name = name if all(group.name != name for group in groups) else ""
        groups = _with_group(project, groups, name, rows_of(state.subset), parent, state.steps[-1].origin)
        parent = groups[-1]
    parent_id = parent.id if parent else None
    level = [group for group in groups if group.parent == parent_id]
    groups = without(groups, [group.id for group in level if group.suggested and not state.subgroups(group.id)])
    origin = origin.shaped_by(*(step.origin for step in state.steps))
    taken, made = np.zeros(state.n_rows, bool), 0
    for group in groups:
        if group.parent == parent_id:
            taken[rows_of(group.rows)] = True
            origin = origin.shaped_by(group.origin)
    for noun, rows in found:
        if taken[rows].mean() <= 0.5:
            groups = [*groups, _new_group(project, groups, _numbered(groups, parent, noun), rows[~taken[rows]], parent)]
            groups[-1].origin, groups[-1].suggested = origin, True
            made += 1
    if groups != state.groups:
        _replace_groups(state, groups)
    if found:
        _show_groups(state)
    elif not groups and state.colour == "groups":
        state.colour = "none" if state.label is None else COLUMN + state.label
    return made


def _new_group(project: Project, groups: list[Group], name: str, rows: np.ndarray, parent: Group | None) -> Group:
    return Group(
        id=new_id(),
        name=_unused_name(groups, name, parent),
        rows=project.files.put_rows(rows),
        style=next(style for style in count() if all(group.style != style for group in groups)),
        parent=parent.id if parent else None,
    )


def _with_group(
    project: Project, groups: list[Group], name: str, rows: np.ndarray, parent: Group | None, origin: Origin
) -> list[Group]:
    """The new group comes last. It takes its rows from the parent's other subgroups, and from theirs."""
    files, claimed = project.files, mask_of(rows, project.state.n_rows)
    rivals = with_subgroups(groups, [group.id for group in groups if group.parent == (parent and parent.id)])
    kept = []
    for group in groups:
        own = files.rows(group.rows)
        if group.id not in rivals or not claimed[own].any():
            kept.append(group)
        elif not claimed[own].all():
            left = {"rows": files.put_rows(own[~claimed[own]]), "origin": group.origin.shaped_by(origin)}
            kept.append(group.model_copy(update=left))
    return [*kept, _new_group(project, kept, name, rows, parent).model_copy(update={"origin": origin})]


def _show_groups(state: State) -> None:
    state.selection, state.new_selection, state.colour = None, None, "groups"
    for arrangement in state.arrangements.values():
        arrangement.hidden = []


def rename(state: State, old: str, new: str) -> None:
    renamed = group_named(state, old)
    parent = next(iter(state.lineage(renamed.parent)[-1:]), None)
    name = _unused_name([group for group in state.groups if group is not renamed], new, parent)
    changed = renamed.model_copy(update={"name": name, "suggested": False})
    _replace_groups(state, [changed if group is renamed else group for group in state.groups])


def merge(project: Project, name: str, into: str) -> None:
    """The merged group has the subgroups of both."""
    state, files = project.state, project.files
    gone, kept = group_named(state, name), group_named(state, into)
    if gone is kept or gone.parent != kept.parent:
        raise InputError("Choose another group at the same level to merge with.")
    rows = files.put_rows(np.concatenate([files.rows(gone.rows), files.rows(kept.rows)]))
    origin = Origin(way="merging").shaped_by(gone.origin, kept.origin)
    changes: dict[str, dict[str, object]] = {group.id: {"parent": kept.id} for group in state.subgroups(gone.id)}
    changes[kept.id] = {"rows": rows, "origin": origin, "suggested": False}
    _replace_groups(state, [g.model_copy(update=changes.get(g.id)) for g in state.groups if g is not gone])
    state.finding = None


def delete(state: State, name: str) -> None:
    _replace_groups(state, without(state.groups, [group_named(state, name).id]))
    state.finding = None


def undo(state: State) -> None:
    if not state.earlier_groups:
        raise InputError("There is no change to the groups to undo.")
    state.undone_groups.append(state.groups)
    state.groups, state.finding = state.earlier_groups.pop(), None


def redo(state: State) -> None:
    if not state.undone_groups:
        raise InputError("There is no undone change to redo.")
    state.earlier_groups.append(state.groups)
    state.groups, state.finding = state.undone_groups.pop(), None


def _replace_groups(state: State, groups: list[Group]) -> None:
    if len(groups) > MOST_IN_ALL or max(Counter(group.parent for group in groups).values(), default=0) > MOST_GROUPS:
        limits = f"{MOST_GROUPS} groups side by side, and {MOST_IN_ALL} in all"
        raise InputError(f"A project holds at most {limits}. Merge or delete some first.")
    state.earlier_groups = [*state.earlier_groups, state.groups][-UNDO_STEPS:]
    state.groups, state.undone_groups = in_tree_order(groups), []


def _unused_name(groups: list[Group], wanted: str, parent: Group | None) -> str:
    name = wanted.strip()[:100]
    if any(group.name == name for group in groups):
        raise InputError(f"There is already a group named “{name}”. Choose another name.")
    return name or _numbered(groups, parent)


def _numbered(groups: list[Group], parent: Group | None, noun: str = "Group") -> str:
    """Such as "Group 2", "Slice 2.1" inside that, or "Attacks, group 1". Groups and slices share their numbers."""

    def named(noun: str, number: int) -> str:
        if not parent:
            return f"{noun} {number}"
        numbered = re.fullmatch(r"(?:Group|Slice) ([\d.]{1,60})", parent.name)
        return f"{noun} {numbered[1]}.{number}" if numbered else f"{parent.name[:80]}, {noun.lower()} {number}"

    taken = {group.name for group in groups}
    return named(noun, next(n for n in count(1) if not taken & {named("Group", n), named("Slice", n)}))
