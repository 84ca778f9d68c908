"""Starting a project from a file or an example, reading its file again, and adding new rows."""

from dataclasses import replace
from pathlib import Path

from core.errors import InputError
from core.examples import Example
from core.project.files import ProjectFiles
from core.project.preparing import CHOSEN, refit
from core.project.project import Project
from core.project.state import COLUMN, Setting, State
from core.project.table_state import NewRows
from core.project.user_folder import UserFolder
from core.tables import ReadOptions, Recipe, Table, read_table, table_from_frame

ABOUT_ROWS = {"selection", "groups", "earlier_groups", "trail", "pins", "new_rows"}


def import_file(user_folder: UserFolder, path: Path, name: str, options: ReadOptions | None = None) -> ProjectFiles:
    table = read_table(path, options)
    with user_folder.creating() as files:
        state = _first_state(files, table, name)
        state.source = files.put_file(path)
        files.write(state)
    return files


def import_example(user_folder: UserFolder, example: Example) -> ProjectFiles:
    with user_folder.creating() as files:
        state = _first_state(files, table_from_frame(example.make(), example.label), example.title)
        state.example = example.key
        if example.label is None and example.page == "map":
            state.colour = "unit"
        state.projection.setting = Setting.checked("projection", *example.projection)
        state.map.setting = Setting.checked("map", *example.map)
        files.write(state)
    return files


def read_again(user_folder: UserFolder, files: ProjectFiles, options: ReadOptions) -> ProjectFiles:
    """Read the project's file with other options, keeping the user's settings and choice of columns.

    Groups and pins refer to rows by position. If the rows may have moved, they stay with the old project,
    and the new reading becomes a project of its own, which is returned.
    """
    source = files.read().source
    if not source:
        raise InputError("This project does not hold its original file. Drop that file here to read it anew.")
    table = read_table(files.path(source), options)
    with Project.editing(files) as project:
        state = project.state
        if _has_the_same_rows(state, table):
            _take_reading(project, table)
        elif not (state.groups or state.trail or state.pins):
            state.selection, state.earlier_groups = None, []
            _take_reading(project, table)
        else:
            return _branch(user_folder, project, table)
    return files


def _has_the_same_rows(state: State, table: Table) -> bool:
    before, after = state.reading.options, table.reading.options
    return (state.n_rows, before.sheet, before.header_row) == (len(table.frame), after.sheet, after.header_row)


def _branch(user_folder: UserFolder, project: Project, table: Table) -> ProjectFiles:
    without_rows = State.model_validate(project.state.model_dump(exclude=ABOUT_ROWS))
    without_rows.name = f"{project.state.name[:200]} (read again)"
    with user_folder.creating() as files:
        files.put_file(project.files.path(str(without_rows.source)))
        _take_reading(Project(files, without_rows), table)
        kept = f"The rows have moved, so your groups and pins stay with the project “{project.state.name}”."
        without_rows.reading = replace(table.reading, notes=(kept, *table.reading.notes))
        files.write(without_rows)
    return files


def add_new_rows(files: ProjectFiles, path: Path, name: str, options: ReadOptions | None = None) -> None:
    """The table's code for "missing" holds for the new rows too."""
    project = Project(files)
    options = options or ReadOptions(missing_code=project.state.reading.options.missing_code)
    table = read_table(path, options, to_train_on=False)
    prepared = project.dataset.preparation.transform(table.frame)
    if not len(prepared.rows):
        raise InputError(f"No row of this file can be placed: {'; '.join(prepared.left_out)}.")
    new_rows = NewRows(name=name, table=files.put_frame(table.frame))
    with files.editing() as state:
        state.new_rows = new_rows


def _first_state(files: ProjectFiles, table: Table, name: str) -> State:
    state = State(
        name=name,
        table=files.put_frame(table.frame),
        n_rows=len(table.frame),
        reading=table.reading,
        columns=list(table.columns),
        recipe=Recipe(features=tuple(table.features)),
        colour="none" if table.label is None else COLUMN + table.label,
    )
    refit(Project(files, state))
    return state


def _take_reading(project: Project, table: Table) -> None:
    """Swap in another reading of the same file, keeping the user's choices for columns that are still there."""
    state = project.state
    chosen = {(c.name, c.numeric): c.role for c in state.columns if c.reason == CHOSEN}
    if "label" in chosen.values():
        chosen = {(c.name, c.numeric): "ignored" for c in table.columns if c.role == "label"} | chosen
    state.columns = [
        replace(c, role=chosen[c.name, c.numeric], reason=CHOSEN) if (c.name, c.numeric) in chosen else c
        for c in table.columns
    ]
    numeric = {column.name for column in state.columns if column.numeric}
    state.recipe = replace(
        state.recipe,
        logged=tuple(name for name in state.recipe.logged if name in numeric),
        categorical=tuple(name for name in state.recipe.categorical if name in numeric),
        missing_codes={name: code for name, code in state.recipe.missing_codes.items() if name in numeric},
    )
    state.table, state.n_rows, state.reading = project.files.put_frame(table.frame), len(table.frame), table.reading
    if state.colour.removeprefix(COLUMN) not in {"groups", "unit", "error", *table.frame.columns}:
        state.colour = "none" if state.label is None else COLUMN + state.label
    state.projection.run = state.map.run = None
    refit(project)
