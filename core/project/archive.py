"""The project file: a zip of project.json and Parquet files. docs/project-file.md describes it."""

import json
import shutil
import zipfile
from pathlib import Path

from core.errors import InputError
from core.progress import Progress, unwatched
from core.project.files import STATE_FILE, ProjectFiles
from core.project.inspection import check_sizes, inspect
from core.project.project import Project
from core.project.repair import mend
from core.project.state import FORMAT_VERSION, State
from core.project.table_state import Blob
from core.project.user_folder import UserFolder

SUFFIX = ".betascope"
MAX_PROJECT_BYTES = 4 * 10**9
MAX_STATE_BYTES = 150 * 10**6
NOT_TOUCHED = "Your current work is unchanged."


def save_project(files: ProjectFiles, path: Path, progress: Progress = unwatched) -> None:
    state = files.read()
    state.drop_originals()
    blobs = sorted(state.blobs())
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(STATE_FILE, state.model_dump_json(indent=1), zipfile.ZIP_DEFLATED)
        for done, blob in enumerate(blobs, 1):
            archive.write(files.path(blob), f"{blob}.parquet")
            progress(done / len(blobs))


def is_project_file(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return STATE_FILE in archive.namelist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return False


def open_project(user_folder: UserFolder, path: Path) -> ProjectFiles:
    """Add the file's project to the user's folder, without its damaged parts, once the others have proved sound."""
    try:
        with zipfile.ZipFile(path) as archive:
            state = _read_state(archive)
            members = set(archive.namelist())
            blobs = {blob for blob in state.blobs() if f"{blob}.parquet" in members}
            size = sum(archive.getinfo(f"{blob}.parquet").file_size for blob in blobs)
            if size > MAX_PROJECT_BYTES:
                raise InputError(f"This project unpacks to more than {MAX_PROJECT_BYTES / 1e9:g} GB.")
            user_folder.require_room(size)
            with user_folder.creating() as files:
                check_sizes(files, [blob for blob in blobs if _unpacked(archive, blob, files)])
                mend(Project(files, state), trusted=False)
                inspect(Project(files, state))
                files.write(state)
    except InputError as error:
        raise InputError(f"{error} {NOT_TOUCHED}") from error
    except Exception as error:  # zip, JSON and Parquet readers each fail in their own ways
        raise InputError(f"This project file is damaged and cannot be opened. {NOT_TOUCHED}") from error
    return files


def _read_state(archive: zipfile.ZipFile) -> State:
    if archive.getinfo(STATE_FILE).file_size > MAX_STATE_BYTES:
        raise InputError(f"This project's settings take more than {MAX_STATE_BYTES / 1e6:g} MB.")
    with archive.open(STATE_FILE) as file:
        text = file.read(MAX_STATE_BYTES)
    if json.loads(text)["format_version"] > FORMAT_VERSION:
        raise InputError("This project was saved by a newer Betascope. Update Betascope to open it.")
    state = State.model_validate_json(text)
    state.drop_originals()
    return state


def _unpacked(archive: zipfile.ZipFile, blob: Blob, files: ProjectFiles) -> bool:
    def write(draft: Path) -> None:
        with archive.open(f"{blob}.parquet") as packed, draft.open("wb") as file:
            shutil.copyfileobj(packed, file)

    try:
        return files.put(write) == blob
    except zipfile.BadZipFile:
        return False
