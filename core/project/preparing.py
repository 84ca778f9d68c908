"""Edits that change which rows and columns the methods see."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from core.errors import InputError
from core.project.carrying import carried_columns, carried_recipe, counterparts
from core.project.files import ProjectFiles
from core.project.project import Project
from core.project.settings import suit_the_table
from core.project.state import COLUMN, State
from core.project.table_state import NewRows
from core.project.written import put_written, with_changes
from core.tables import ROLES, Preparation, Table, mended, new_codes
from core.tables.columns import CHOSEN
from core.tables.profiles import recounted
from core.tables.variants import respelt

MANY_COLUMNS = 200


def first_state(files: ProjectFiles, table: Table, name: str) -> State:
    state = State(
        name=name,
        table=files.put_frame(table.frame),
        written=put_written(files, table.written),
        n_rows=len(table.frame),
        reading=table.reading,
        columns=list(table.columns),
        recipe=table.recipe,
        colour="none" if table.label is None else COLUMN + table.label,
    )
    state.projection.automatic = True
    refit(project := Project(files, state))
    _scale_to_suit(project)
    return state


def take_reading(project: Project, table: Table) -> None:
    """Swap in another reading of the same file, keeping the user's choices for columns that are still there."""
    state, files = project.state, project.files
    names = counterparts(state.columns, table.columns, state.reading.options.sheet == table.reading.options.sheet)
    recipe = carried_recipe(state.recipe, state.columns, table.columns, names)
    recipe_outlasts = not set(recipe.features).isdisjoint(state.recipe.features)
    merged = {name: respelt(table.frame[name], kept) for name, kept in recipe.spellings.items()}
    frame, written = with_changes(table.frame, table.written, merged)
    columns = carried_columns(state.columns, table.columns, names)
    state.columns = [recounted(each, merged[each.name]) if each.name in merged else each for each in columns]
    state.recipe, state.n_rows, state.reading = recipe, len(frame), table.reading
    state.table, state.written = files.put_frame(frame), put_written(files, written)
    if state.colour.startswith(COLUMN):
        name = names.get(state.colour.removeprefix(COLUMN), state.label)
        state.colour = "none" if name is None else COLUMN + name
    state.projection.run = state.map.run = None
    state.projection.set_aside = []
    refit(project)
    if not recipe_outlasts:
        _scale_to_suit(project)


def stored_new_rows(project: Project, table: Table, name: str) -> NewRows:
    """With their codes for "missing" as gaps, also in columns where the table had none."""
    codes = new_codes(project.frame, table)
    codes.pop(project.state.label or "", None)
    cells = mended(table.frame, codes)
    frame, written = with_changes(table.frame, table.written, {column: cells[column] for column in codes})
    prepared = project.dataset.preparation.transform(frame)
    if not len(prepared.rows):
        raise InputError(f"No row of this file can be placed: {'; '.join(prepared.left_out)}.")
    return NewRows(name=name, table=project.files.put_frame(frame), written=put_written(project.files, written))


def refit(project: Project) -> None:
    """Fit the preparation anew. A choice of columns that cannot work is kept, with the reason."""
    state = project.state
    features = tuple(column.name for column in state.columns if column.role == "feature")
    state.recipe = replace(state.recipe, features=features)
    frame = project.frame.iloc[project.files.rows(state.subset)] if state.subset else project.frame
    try:
        state.preparation = project.files.put_record(Preparation.fit(frame, state.recipe))
        state.problem = ""
    except InputError as error:
        state.preparation, state.problem = None, str(error)
    suit_the_table(project)


def _scale_to_suit(project: Project) -> None:
    """Spectra start on one common scale: alone, a channel of mere noise would weigh as much as a band."""
    state = project.state
    preparation = project.dataset.preparation if state.preparation else None
    if preparation and preparation.spectrum and preparation.spectrum.channels == preparation.columns:
        for page in (state.projection, state.map):
            page.chosen = page.chosen.model_copy(update={"values": page.chosen.values | {"scale": "common"}})
        suit_the_table(project)


def set_role(project: Project, names: Collection[str], role: Any) -> None:
    state = project.state
    if role not in ROLES:
        raise InputError(f"A role is one of: {', '.join(ROLES)}.")
    if role == "label" and len(names) > 1:
        raise InputError("Only one column can be the label. You can still colour by any column.")
    roles = dict.fromkeys(names, role)
    if role == "label" and state.label is not None:
        roles.setdefault(state.label, "ignored")
    state.columns = [
        replace(column, role=roles[column.name], reason=CHOSEN) if column.name in roles else column
        for column in state.columns
    ]
    if role == "label":
        state.colour = f"{COLUMN}{state.label}"
    refit(project)


def set_treatment(project: Project, names: Collection[str], treatment: str) -> None:
    """Treat the numeric columns among `names` as they are ("plain"), "logged" or as "categorical"."""
    recipe, names = project.state.recipe, set(names)
    numeric = dict.fromkeys(column.name for column in project.state.columns if column.numeric and column.name in names)

    def updated(field: str) -> tuple[str, ...]:
        others = tuple(name for name in getattr(recipe, field) if name not in numeric)
        return (*others, *numeric) if field == treatment else others

    logged = updated("logged")
    alike = recipe.row_totals or len(logged) > MANY_COLUMNS  # so many, at once, are amounts of one kind
    project.state.recipe = replace(recipe, logged=logged, categorical=updated("categorical"), one_log_unit=alike)
    refit(project)


def set_gaps(project: Project, gaps: Any) -> None:
    if gaps not in ("fill", "drop"):
        raise InputError("Gaps are either filled, or their rows left out.")
    project.state.recipe = replace(project.state.recipe, gaps=gaps)
    refit(project)
