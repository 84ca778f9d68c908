"""Starting a project from files or an example, adding files, reading them again, and adding new rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from core.errors import InputError
from core.examples import Example
from core.project.atomic import read_bytes
from core.project.files import ProjectFiles
from core.project.gathering import Incoming, Linked, Part, combined, main_part, read_parts
from core.project.monitor_state import STRETCH, Monitoring
from core.project.preparing import first_state, stored_new_rows, take_reading
from core.project.project import Project
from core.project.state import Setting
from core.project.table_state import AddedFile, FromFile, TableState
from core.project.user_folder import UserFolder
from core.tables import Join, Line, ReadOptions, Stack, Table, table_from_frame
from core.tables.frames import is_numeric
from core.tables.reading import check_trainable

NO_ORIGINAL = "This project does not hold its original file. Drop that file here to read it anew."
COMPARED_COLUMNS = 20
EXCERPT = TypeAdapter(tuple[Line, ...])


def import_file(user_folder: UserFolder, path: Path, name: str, options: ReadOptions | None = None) -> ProjectFiles:
    return import_files(user_folder, [Incoming(path, name, options or ReadOptions())])


def import_files(user_folder: UserFolder, incoming: Sequence[Incoming]) -> ProjectFiles:
    parts = read_parts(incoming)
    main = main_part(parts)
    table, linked = _gathered(main, [part for part in parts if part is not main])
    with user_folder.creating() as files:
        n_stacked = sum(isinstance(each.link, Stack) for each in linked)
        more = f" and {n_stacked} more" if n_stacked else ""
        state = first_state(files, table, main.file.name + more)
        state.file_name, state.added = main.file.name, _added(files, linked)
        _keep_original(files, state, main)
        files.write(state)
    return files


def import_example(user_folder: UserFolder, example: Example) -> ProjectFiles:
    with user_folder.creating() as files:
        state = first_state(files, table_from_frame(example.make(), example.label), example.title)
        state.example = example.key
        if example.label is None and example.page == "map":
            state.colour = "unit"
        if example.n_normal:
            state.monitor = Monitoring(reference=STRETCH, stop=example.n_normal)
        state.projection.setting = Setting.checked("projection", *example.projection)
        state.map.setting = Setting.checked("map", *example.map)
        files.write(state)
    return files


def rename(state: TableState, name: str) -> None:
    if not name.strip():
        raise InputError("A project needs a name.")
    state.file_name, state.name = state.file_name or state.name, name.strip()


def add_files(user_folder: UserFolder, files: ProjectFiles, incoming: Sequence[Incoming]) -> ProjectFiles:
    """Stack or join further files. The table's own rows keep their places."""
    project, parts = Project(files), read_parts(incoming)
    state = project.state
    if state.can_be_read_again and any(isinstance(added.link, Join) for added in state.added):
        # Rows that are stacked now are to gain the joined columns too.
        main, *earlier = read_parts(original_files(files, state))
        return _take(user_folder, files, *_gathered(main, [*earlier, *parts]), main)
    written = files.frame(state.written) if state.written else pd.DataFrame()
    table = Table(project.frame, tuple(state.columns), state.reading, written)
    file_column = next((added.link.column for added in state.added if isinstance(added.link, Stack)), None)
    return _take(user_folder, files, *combined(table, state.file_name or state.name, parts, file_column), None)


def original_files(files: ProjectFiles, state: TableState) -> list[Incoming]:
    """The table's files, as they were last read."""
    if not state.can_be_read_again:
        raise InputError(NO_ORIGINAL)
    further = [
        Incoming(files.path(str(a.source)), a.name, a.reading.options, a.link if isinstance(a.link, Join) else "stack")
        for a in state.added
    ]
    return [Incoming(files.path(str(state.source)), state.file_name or state.name, state.reading.options), *further]


def frame_from_originals(files: ProjectFiles, state: TableState) -> pd.DataFrame:
    """The table made anew, step by step as the state records it."""
    first, *further = read_parts(original_files(files, state))
    frame = first.table.frame
    for added, part in zip(state.added, further, strict=True):
        frame = added.link(frame, part.table.frame)
    return frame


def read_again(user_folder: UserFolder, files: ProjectFiles, options: ReadOptions) -> ProjectFiles:
    """Read the project's first file with other options."""
    first, *further = original_files(files, files.read())
    return read_files_again(user_folder, files, [replace(first, options=options), *further])


def read_files_again(user_folder: UserFolder, files: ProjectFiles, incoming: Sequence[Incoming]) -> ProjectFiles:
    main, *further = read_parts(incoming)
    return _take(user_folder, files, *_gathered(main, further), main)


def add_new_rows(files: ProjectFiles, path: Path, name: str, options: ReadOptions | None = None) -> None:
    """The table's code for "missing" holds for the new rows too. Those of a turned table may come either way round."""
    project = Project(files)
    options, own = options or ReadOptions(), project.state.reading.options
    options = replace(options, missing_code=options.missing_code or own.missing_code)
    for turned in (False, True) if own.turned and options.turned is None else (options.turned,):
        [part] = read_parts([Incoming(path, name, replace(options, turned=turned))])
        if part.table.frame.columns.isin(project.state.recipe.features).any():
            break
    with part.blamed():
        new_rows = stored_new_rows(project, part.table, name)
    new_rows.reading = part.table.reading
    _keep_original(files, new_rows, part)
    with files.editing() as state:
        state.new_rows = new_rows


def excerpt_of(files: ProjectFiles, file: FromFile) -> tuple[Line, ...]:
    return EXCERPT.validate_json(read_bytes(files.path(file.excerpt))) if file.excerpt else ()


def _gathered(main: Part, further: list[Part]) -> tuple[Table, list[Linked]]:
    table, linked = combined(main.table, main.file.name, further)
    with main.blamed():
        check_trainable(table)
    return table, linked


def _take(
    user_folder: UserFolder, files: ProjectFiles, table: Table, linked: list[Linked], main: Part | None
) -> ProjectFiles:
    """Make `table` the project's, keeping the user's settings. Without `main`, it was made from the stored table.

    Groups and pins refer to rows by position. If the rows have moved, they stay with the old project,
    and the new reading becomes a project of its own, which is returned.
    """

    def take(project: Project) -> None:
        state = project.state
        state.added = ([] if main else state.added) + _added(project.files, linked)
        if main:
            _keep_original(project.files, state, main)
        take_reading(project, table)

    with Project.editing(files) as project:
        state = project.state
        if not main or _keeps_rows(project.frame, table.frame):
            take(project)
        elif not (state.groups or state.trail or state.pins):
            state.selection, state.earlier_groups, state.undone_groups = None, [], []
            state.monitor, state.named_rows = Monitoring(), []
            take(project)
        else:
            branch = state.without_rows()
            rename(branch, f"{state.name[:200]} (read again)")
            with user_folder.creating() as own_files:
                own_files.put_file(files.path(state.table))
                take(Project(own_files, branch))
                kept = f"The rows have moved, so your groups and pins stay with the project “{state.name}”."
                branch.reading = replace(table.reading, notes=(kept, *table.reading.notes))
                own_files.write(branch)
            return own_files
    return files


def _keeps_rows(before: pd.DataFrame, after: pd.DataFrame) -> bool:
    """Whether most columns have their numbers in the same rows. Another decimal mark changes them a thousandfold."""
    if len(after) < len(before):
        return False
    verdicts = []
    for j in range(min(before.shape[1], after.shape[1], COMPARED_COLUMNS)):
        old, new = before.iloc[:, j], after.iloc[: len(before), j]
        if is_numeric(old) and is_numeric(new) and old[both := old.notna() & new.notna()].nunique() > 1:
            same = [np.isclose(old[both] * factor, new[both], 1e-12, 0) for factor in (1, 1000, 0.001)]
            verdicts.append(bool(np.any(same, axis=0).all()))
    return 2 * sum(verdicts) > len(verdicts)


def _added(files: ProjectFiles, linked: list[Linked]) -> list[AddedFile]:
    added = [
        AddedFile(name=e.part.file.name, reading=e.part.table.reading, link=e.link, report=tuple(e.report))
        for e in linked
    ]
    for stored, each in zip(added, linked, strict=True):
        _keep_original(files, stored, each.part)
    return added


def _keep_original(files: ProjectFiles, stored: FromFile, part: Part) -> None:
    path, lines = part.file.path, part.table.excerpt
    stored.source = path.name if path == files.path(path.name) else files.put_file(path)
    stored.excerpt = files.put(lambda draft: draft.write_bytes(EXCERPT.dump_json(lines))) if lines else None
