"""Edits to the selection and the groups. A row is in at most one group: the newest that claimed it."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from core.errors import InputError
from core.project.atomic import new_id
from core.project.dataset import mask_of
from core.project.group_state import Group, NewSelection
from core.project.project import Project
from core.project.state import State
from core.project.table_state import Blob

UNDO_STEPS = 30
MOST_GROUPS = 60


def select(project: Project, ids: np.ndarray) -> None:
    """Select rows of the table and new rows, by their ids."""
    state, put = project.state, project.files.put_rows
    known, new = ids[ids < state.n_rows], ids[ids >= state.n_rows] - state.n_rows
    state.selection = put(known) if len(known) else None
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


def name_selection(project: Project, name: str, drawn_in: Blob | None) -> None:
    add_groups(project, [(name, project.files.rows(selection_of(project.state)))], drawn_in)


def add_groups(project: Project, named: Sequence[tuple[str, np.ndarray]], drawn_in: Blob | None) -> None:
    """Add a group for each name and rows, as one step to undo. An empty name is filled in."""
    state, files = project.state, project.files
    claimed = mask_of(np.concatenate([rows for _, rows in named]), state.n_rows)
    groups = []
    for group in state.groups:
        rows = files.rows(group.rows)
        if not claimed[rows].all():
            groups.append(group.model_copy(update={"rows": files.put_rows(rows[~claimed[rows]])}))
    for name, rows in named:
        style = next(style for style in count() if all(group.style != style for group in groups))
        name = _unused_name(groups, name)
        groups.append(Group(id=new_id(), name=name, rows=files.put_rows(rows), style=style, drawn_in=drawn_in))
    if len(groups) > MOST_GROUPS:
        raise InputError(f"A project holds at most {MOST_GROUPS} groups. Merge or delete some first.")
    _replace_groups(state, groups)
    state.selection, state.new_selection, state.colour = None, None, "groups"


def add_suggested(project: Project, rows: np.ndarray, codes: np.ndarray, drawn_in: Blob) -> None:
    """Add a group for each of the `rows`' codes. Rows that are in a group already stay there."""
    if codes.max() == 0:
        raise InputError("This picture looks like one group. Try another view, or choose how many groups to make.")
    free = project.groups.codes[rows] < 0
    found = [members for code in range(codes.max() + 1) if len(members := rows[free & (codes == code)])]
    if not found:
        raise InputError("Every row is in a group already. Undo or delete some groups to get new suggestions.")
    add_groups(project, [("", members) for members in found], drawn_in)


def rename(state: State, old: str, new: str) -> None:
    renamed = group_named(state, old)
    name = _unused_name([group for group in state.groups if group is not renamed], new)
    _replace_groups(state, [g.model_copy(update={"name": name}) if g is renamed else g for g in state.groups])


def merge(project: Project, name: str, into: str) -> None:
    state, files = project.state, project.files
    gone, kept = group_named(state, name), group_named(state, into)
    if gone is kept:
        raise InputError("Choose another group to merge with.")
    rows = files.put_rows(np.concatenate([files.rows(gone.rows), files.rows(kept.rows)]))
    merged = kept.model_copy(update={"rows": rows, "drawn_in": kept.drawn_in or gone.drawn_in})
    _replace_groups(state, [merged if group is kept else group for group in state.groups if group is not gone])


def delete(state: State, name: str) -> None:
    gone = group_named(state, name)
    _replace_groups(state, [group for group in state.groups if group is not gone])


def undo(state: State) -> None:
    if not state.earlier_groups:
        raise InputError("There is no change to the groups to undo.")
    state.undone_groups.append(state.groups)
    state.groups = state.earlier_groups.pop()


def redo(state: State) -> None:
    if not state.undone_groups:
        raise InputError("There is no undone change to redo.")
    state.earlier_groups.append(state.groups)
    state.groups = state.undone_groups.pop()


def _replace_groups(state: State, groups: list[Group]) -> None:
    state.earlier_groups = [*state.earlier_groups, state.groups][-UNDO_STEPS:]
    state.groups, state.undone_groups = groups, []


def _unused_name(groups: list[Group], wanted: str) -> str:
    taken = {group.name for group in groups}
    name = wanted.strip()[:100]
    if name in taken:
        raise InputError(f"There is already a group named “{name}”. Choose another name.")
    return name or next(f"Group {number}" for number in count(1) if f"Group {number}" not in taken)
