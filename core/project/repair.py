"""Mending a project whose files are damaged: keep all that is sound, make again what can be, and name what is gone."""

import hashlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import pyarrow.parquet as pq
from filelock import FileLock
from pydantic import ValidationError
from pydantic_core import from_json

from core.errors import InputError
from core.project.atomic import read_bytes
from core.project.files import ProjectFiles
from core.project.frame_files import LAYOUT
from core.project.group_state import Group, without
from core.project.importing import frame_from_originals
from core.project.preparing import first_state, refit
from core.project.project import Project
from core.project.state import FORMAT_VERSION, State, StoredRun
from core.project.table_state import Blob
from core.tables import table_from_frame
from core.tables.variants import respelt
from core.text import listed, quoted

LARGEST_HASHED = 16 * 2**20
"""A larger file is taken for sound while it is there and the table loads, since hashing would delay every start."""

TABLE_GONE = "This project's table is damaged beyond repair, so it cannot be opened. Drop the original file here again."


def repair(files: ProjectFiles) -> None:
    """Quick where nothing is wrong. What was mended is noted in the state's `losses`."""
    with suppress(ValueError, OSError):  # what pydantic and Arrow raise
        state = files.read()
        small = (path for path in map(files.path, state.blobs()) if path.stat().st_size <= LARGEST_HASHED)
        if all(map(_is_sound, small)) and len(Project(files, state).frame) == state.n_rows:
            return
    with FileLock(files.folder / "project.lock"):
        try:
            state = files.read()
        except ValidationError:
            state = _salvaged(files)
        mend(Project(files, state))
        files.write(state)


def damaged_blobs(files: ProjectFiles, state: State) -> set[Blob]:
    return {blob for blob in state.blobs() if not _is_sound(files.path(blob))}


def _is_sound(path: Path) -> bool:
    with suppress(FileNotFoundError):
        facts = path.stat()
        return _matches_its_name(path, facts.st_size, facts.st_mtime_ns)
    return False


@lru_cache(maxsize=4096)
def _matches_its_name(path: Path, size: int, changed: int) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().startswith(path.name)


def mend(project: Project, trusted: bool = True) -> None:
    """Take out of the state whatever refers to a damaged file. Nothing is trained for one that is not `trusted` yet."""
    state, gone = project.state, damaged_blobs(project.files, project.state)
    if not gone:
        return
    scope = state.table, state.subset
    if state.table in gone:
        _read_table_again(project, gone)
    losses = [
        *_mend_table(state, gone),
        *_mend_row_sets(state, gone),
    ]
    if state.preparation in gone or scope != (state.table, state.subset):
        refit(project)
    losses += _mend_runs(project, damaged_blobs(project.files, state), trusted)
    state.losses += losses or ["All of it has been restored."] * (not state.losses)


def _read_table_again(project: Project, gone: set[Blob]) -> None:
    """Only a reading of the same shape will do, since groups refer to its rows."""
    state, files = project.state, project.files
    if not state.can_be_read_again or any(file.source in gone for file in (state, *state.added)):
        raise InputError(TABLE_GONE)
    frame = frame_from_originals(files, state)
    if (len(frame), list(frame.columns)) != (state.n_rows, [column.name for column in state.columns]):
        raise InputError(TABLE_GONE)
    for name in state.recipe.spellings:
        frame[name] = respelt(frame[name], state.recipe.spellings[name])
    state.table = files.put_frame(frame)
    gone.discard(state.table)


def _mend_table(state: State, gone: set[Blob]) -> list[str]:
    losses = []
    for file in filter(None, [state, *state.added, state.new_rows]):
        if file.source in gone:
            file.source = None
            losses.append(f"The original file of {quoted(file.name)} is gone, so it cannot be read with other options.")
        if file.excerpt in gone:
            file.excerpt = None
            losses.append(f"The preview of the lines of {quoted(file.name)} is gone.")
    for table in (state, state.new_rows):
        if table and table.written in gone:
            table.written = None
            losses.append(f"In {quoted(table.name)}, the wording of cells such as “<0.3” is gone; their values remain.")
    if state.new_rows and state.new_rows.table in gone:
        losses.append(f"The new rows from {quoted(state.new_rows.name)} are gone: drop that file again.")
        state.new_rows = None
    return losses


def _mend_row_sets(state: State, gone: set[Blob]) -> list[str]:
    def whole(groups: list[Group]) -> list[Group]:
        return without(groups, [group.id for group in groups if group.rows in gone])

    losses = []
    if names := [quoted(group.name) for group in state.groups if group not in whole(state.groups)]:
        losses.append(f"These groups are gone: {listed(names, len(names))}.")
    state.groups = whole(state.groups)
    state.earlier_groups, state.undone_groups = (
        list(map(whole, each)) for each in (state.earlier_groups, state.undone_groups)
    )
    if state.selection in gone or (state.new_selection and state.new_selection.rows in gone):
        state.selection = state.new_selection = None
        losses.append("The selection is gone.")
    broken = next((depth for depth, step in enumerate(state.trail) if step.rows in gone), len(state.trail))
    if broken < state.depth:
        losses.append(f"The drill-down into {quoted(state.step_names()[broken])} is gone.")
    state.trail, state.depth = state.trail[:broken], min(state.depth, broken)
    return losses


def _mend_runs(project: Project, gone: set[Blob], retrain: bool) -> list[str]:
    """A page trains its run again by itself. A pin is trained here, if its rows and columns are still known."""

    def is_lost(run: StoredRun) -> bool:
        return bool(gone & {run.record, *run.scope.model_dump().values()})

    state, losses = project.state, []
    for run in (pin.run for pin in state.pins):
        if retrain and run.record in gone and not run.by_hand and not gone & set(run.scope.model_dump().values()):
            run.record = project.files.put_record(project.dataset_for(run.scope).train(run.setting))
            gone = gone - {run.record}
            losses.append(f"The pinned {run.setting.declared.label} is trained again from its settings.")
    for page in state.pages():
        if any(map(is_lost, page.set_aside)):
            page.set_aside = [run for run in page.set_aside if not is_lost(run)]
            losses.append("A view made by hand at another depth of the drill-down is gone.")
        if page.run and is_lost(page.run):
            fate = (
                "view made by hand is gone"
                if page.run.by_hand
                else f"{page.chosen.family} is trained again from its settings"
            )
            losses.append(f"The {fate}.")
            page.run = None
    if names := [pin.run.setting.declared.label for pin in state.pins if is_lost(pin.run)]:
        losses.append(f"These pinned runs are gone: {listed(names, len(names))}.")
    state.pins = [pin for pin in state.pins if not is_lost(pin.run)]
    return losses


def _salvaged(files: ProjectFiles) -> State:
    """The state from those fields of project.json that can be read, or else a first one from the stored table."""
    fields = {}
    with suppress(ValueError, TypeError):
        fields = dict(from_json(read_bytes(files.state_path), allow_partial=True))
    if fields.get("format_version", 0) not in range(FORMAT_VERSION + 1):
        raise InputError("This project was saved by a newer Betascope. Update Betascope to open it.")
    whole = len(fields)
    while fields:
        try:
            state = State.model_validate(fields)
        except ValidationError as error:
            unsound = {str(each["loc"][0]) for each in error.errors() if each["loc"]} & set(fields) or {
                list(fields)[-1]
            }
            fields = {name: value for name, value in fields.items() if name not in unsound}
            continue
        lost = [words for field, words in _FIELDS.items() if field not in fields] or ["some settings"] * (
            len(fields) < whole
        )
        state.losses.append(f"What could not be read starts afresh: {', '.join(lost)}." if lost else "Nothing is lost.")
        return state
    state = first_state(files, table_from_frame(files.frame(_stored_table(files))), "Recovered table")
    state.losses.append("Only its table could be recovered: its settings, groups and pins are gone.")
    return state


_FIELDS = {
    "groups": "the groups",
    "trail": "the drill-down",
    "projection": "the projection",
    "map": "the map",
    "pins": "the pins",
}


def _stored_table(files: ProjectFiles) -> Blob:
    """The largest stored file that is neither a set of rows, a record nor an upload."""
    sizes = {}
    for path in (files.folder / "blobs").iterdir():
        with suppress(OSError, ValueError):
            facts = pq.read_metadata(path)
            if {b"pandas", LAYOUT} & set(facts.metadata or {}) and _is_sound(path):
                sizes[path.name] = sum(
                    facts.row_group(g).column(c).num_values
                    for g in range(facts.num_row_groups)
                    for c in range(facts.num_columns)
                )
    if not sizes:
        raise InputError(TABLE_GONE)
    return max(sizes, key=sizes.__getitem__)
