"""What the rows can be coloured by. A colouring here has a code for every id: the table's rows, then the new ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.project.classes import Classes, classes_of
from core.project.files import ProjectFiles
from core.project.group_state import Group
from core.project.memory import derived
from core.project.nesting import classes_of_groups, groups_at
from core.project.project import Project, stored_cells, stored_classes
from core.project.state import COLUMN, State
from core.project.table_state import Blob
from core.project.timing import row_times
from core.tables import Column, Recipe
from core.tables.times import Times
from pages.figures.colouring import (
    MOST_CLASSES,
    Colouring,
    Style,
    by_class,
    by_rank,
    by_value,
    class_style,
    plain,
    style_indexes,
)
from pages.scenes.controls import Control
from pages.scenes.monitor_marks import BY_SCORE

MOST_NUMERIC_CLASSES = 8


def colour_control(state: State) -> Control:
    columns = sorted(
        state.offered_columns(state.colour.removeprefix(COLUMN)), key=lambda column: column.role != "label"
    )
    options = {"none": "One colour", "groups": "Your groups"}
    if state.colour == "subgroups" or any(group.parent for group in state.groups):
        options["subgroups"] = "Your innermost groups"
    options |= {"unit": "Map unit", "error": "Each row's error", BY_SCORE: "Unusualness"}
    options |= {COLUMN + column.name: column.name for column in columns}
    more = "To colour by a column that is not listed, find it on the Data page." * (len(columns) < len(state.columns))
    chosen = state.colour if state.colour in options else "none"
    return Control("choice", "colour", "Colour by", chosen, "main", options, help=more)


def chosen_colouring(project: Project) -> Colouring | None:
    """The user's choice, unless that is one colour or depends on a run or on the monitor."""
    choice = project.state.colour
    if choice.startswith(COLUMN):
        return by_column(project, choice.removeprefix(COLUMN))
    return by_group(project, innermost=choice == "subgroups") if choice in ("groups", "subgroups") else None


def by_group(project: Project, innermost: bool = False) -> Colouring:
    """By the groups right inside the drill-down, or the outermost if there is none; or else by the `innermost`."""
    shown = project.state.groups if innermost else groups_at(project, project.scope.subset)
    groups, styles = classes_of_groups(project, shown), [group.style for group in shown]
    codes = np.pad(groups.codes, (0, project.n_ids - len(groups.codes)), constant_values=-1)
    colouring = by_class(replace(groups, codes=codes), "Group", styles, unclassed="(in no group)")
    return _recoloured(colouring, {group.name: group_style(project.state, group).colour for group in shown})


def group_style(state: State, group: Group) -> Style:
    style = class_style(group.name, group.style)
    return replace(style, colour=state.labelling.class_colours.get("groups", {}).get(group.id, style.colour))


def _recoloured(colouring: Colouring, colours: dict[str, str]) -> Colouring:
    styles = tuple(replace(style, colour=colours.get(style.name, style.colour)) for style in colouring.styles)
    return replace(colouring, styles=styles)


def colour_keys(project: Project) -> dict[str, tuple[str, str]]:
    """For the name of each class that the rows are coloured by, where the labelling keeps a colour chosen for it."""
    state, colouring = project.state, chosen_colouring(project)
    names = [style.name for style in colouring.styles[:-1] if style.name] if colouring else []
    if state.colour.startswith(COLUMN):
        return {name: (state.colour, name) for name in names}
    return {group.name: ("groups", group.id) for group in state.groups if group.name in names}


def by_column(project: Project, name: str) -> Colouring:
    state = project.state
    column = next((column for column in state.columns if column.name == name), None)
    if column is None:
        return plain(project.n_ids)
    if column.role == "time" and column.distinct > MOST_NUMERIC_CLASSES and (times := row_times(project, name)):
        new = row_times(project, name, new_rows=True) if state.new_rows else None
        return _by_time(project.files, times, new, project.n_ids)
    colouring = _by_column(
        project.files, state.table, state.new_rows.table if state.new_rows else None, state.recipe, column
    )
    colouring = _recoloured(colouring, state.labelling.class_colours.get(COLUMN + name, {}))
    return replace(colouring, title=f"{name} (also a feature)") if column.role == "feature" else colouring


@derived()
def _by_time(files: ProjectFiles, times: Times, new: Times | None, n_ids: int) -> Colouring:
    later = new.numbers if new and new.kind == times.kind else np.full(n_ids - len(times.numbers), np.nan)
    return by_rank(np.concatenate([times.numbers, later]), times.title, times.text)


@derived(keep=2)
def _by_column(files: ProjectFiles, table: Blob, new_table: Blob | None, recipe: Recipe, column: Column) -> Colouring:
    name = column.name
    new = (
        stored_cells(files, new_table, recipe).reindex(columns=[name])[name]
        if new_table
        else pd.Series([], dtype=float)
    )
    coded = column.role == "label" or name in recipe.categorical or column.distinct <= MOST_NUMERIC_CLASSES
    if column.numeric and (not coded or column.distinct > MOST_CLASSES):
        cells = stored_cells(files, table, recipe)[name], pd.to_numeric(new, errors="coerce")
        values = np.concatenate([each.to_numpy(float, na_value=np.nan) for each in cells])
        return (by_rank if column.skewed or name in recipe.logged else by_value)(values, name)
    # The table's classes keep their styles whatever the new rows bring.
    own, later = stored_classes(files, table, recipe, name), classes_of(new)
    codes = {each: code for code, each in enumerate(dict.fromkeys([*own.names, *later.names]))}
    new_codes = np.array([*map(codes.get, later.names), -1], np.int32)[later.codes]
    indexes = [*style_indexes(own), *range(len(own.names), len(codes))]
    return by_class(Classes(np.concatenate([own.codes, new_codes]), tuple(codes)), name, indexes)


def by_label(project: Project) -> Colouring | None:
    """The colouring by the label, if there is one and it has classes rather than a colour bar."""
    label = project.state.label
    colouring = None if label is None else by_column(project, label)
    return None if not colouring or colouring.span else colouring
