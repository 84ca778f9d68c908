"""Starting a project from a file or an example, reading its file again, and adding new rows."""

from dataclasses import replace
from pathlib import Path

from core.errors import InputError
from core.examples import Example
from core.project.files import ProjectFiles
from core.project.preparing import first_state, stored_new_rows, take_reading
from core.project.project import Project
from core.project.state import Setting, State
from core.project.user_folder import UserFolder
from core.tables import ReadOptions, Table, read_table, table_from_frame

ABOUT_ROWS = {"selection", "groups", "earlier_groups", "trail", "pins", "new_rows"}


def import_file(user_folder: UserFolder, path: Path, name: str, options: ReadOptions | None = None) -> ProjectFiles:
    table = read_table(path, options)
    with user_folder.creating() as files:
        state = first_state(files, table, name)
        state.source = files.put_file(path)
        files.write(state)
    return files


def import_example(user_folder: UserFolder, example: Example) -> ProjectFiles:
    with user_folder.creating() as files:
        state = first_state(files, table_from_frame(example.make(), example.label), example.title)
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
            take_reading(project, table)
        elif not (state.groups or state.trail or state.pins):
            state.selection, state.earlier_groups = None, []
            take_reading(project, table)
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
        take_reading(Project(files, without_rows), table)
        kept = f"The rows have moved, so your groups and pins stay with the project “{project.state.name}”."
        without_rows.reading = replace(table.reading, notes=(kept, *table.reading.notes))
        files.write(without_rows)
    return files


def add_new_rows(files: ProjectFiles, path: Path, name: str, options: ReadOptions | None = None) -> None:
    """The table's code for "missing" holds for the new rows too."""
    project = Project(files)
    options = options or ReadOptions(missing_code=project.state.reading.options.missing_code)
    table = read_table(path, options, to_train_on=False)
    new_rows = stored_new_rows(project, table, name)
    with files.editing() as state:
        state.new_rows = new_rows
