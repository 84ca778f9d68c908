"""From an uploaded file to a project, by way of a question where the file is ambiguous."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from core.errors import InputError
from core.progress import Progress
from core.project import importing
from core.project.archive import MAX_PROJECT_BYTES, SUFFIX, is_project_file, open_project
from core.project.atomic import new_id, write_atomically
from core.project.files import ProjectFiles
from core.project.table_state import Blob, Model
from core.project.user_folder import UserFolder
from core.tables import MAX_BYTES, AmbiguousTable, ReadOptions
from pages.services.jobs import Job, Order, job_named

QUICK_BYTES = 2**20
"""A file up to this size is read while its request waits, which is sooner than a job can start."""

STORED_PER_BYTE = 3  # the upload, the project's copy of it, and the table


class Upload(Model):
    """With a `project`, the file holds new rows for it, and `page` is where to go back to."""

    id: Blob
    name: str
    project: str | None = None
    page: Literal["/", "/projection", "/map"] = "/"

    def path(self, user_folder: UserFolder) -> Path:
        return user_folder.subfolder("uploads") / self.id


class Question(Model):
    upload: Upload
    text: str
    choices: list[tuple[str, ReadOptions]]


def display_name(name: str) -> str:
    """A file's name is only ever shown. It never becomes part of a path."""
    return "".join(filter(str.isprintable, name))[:200].strip() or "table"


def admit(user_folder: UserFolder, name: str, size: int) -> None:
    kind, limit = ("project", MAX_PROJECT_BYTES) if name.endswith(SUFFIX) else ("table", MAX_BYTES)
    if size > limit:
        raise InputError(f"This file has {size / 1e6:,.0f} MB, and a {kind} may have at most {limit / 1e6:,.0f} MB.")
    user_folder.require_room(STORED_PER_BYTE * size)


def start_reading(user_folder: UserFolder, upload: Upload, options: ReadOptions | None = None) -> Job:
    dismiss_question(user_folder, keep=upload)
    return _start(user_folder, upload.name, upload.path(user_folder), _read, user_folder, upload, options)


def start_reading_again(user_folder: UserFolder, files: ProjectFiles, options: ReadOptions) -> Job:
    state = files.read()
    return _start(
        user_folder, state.name, files.path(state.source or state.table), _read_again, user_folder, files, options
    )


def _start(user_folder: UserFolder, name: str, path: Path, work: Callable[..., str], *arguments: object) -> Job:
    job, order = job_named(user_folder, "reading"), Order(key=new_id(), label=f"Reading {name}", then="visit")
    job.start(order, work, *arguments, quick=path.stat().st_size <= QUICK_BYTES)
    return job


def _read(user_folder: UserFolder, upload: Upload, options: ReadOptions | None, progress: Progress) -> str:
    path = upload.path(user_folder)
    try:
        if upload.project:
            files = user_folder.open(upload.project)
            importing.add_new_rows(files, path, upload.name, options)
        elif upload.name.endswith(SUFFIX) or is_project_file(path):
            files = open_project(user_folder, path)
        else:
            files = importing.import_file(user_folder, path, upload.name, options)
    except AmbiguousTable as doubt:
        question = Question(upload=upload, text=str(doubt), choices=doubt.choices)
        write_atomically(user_folder.folder / "question", question.model_dump_json().encode())
        return "/"
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    path.unlink()
    return f"{upload.page}?project={files.id}" + "&tab=new" * bool(upload.project)


def _read_again(user_folder: UserFolder, files: ProjectFiles, options: ReadOptions, progress: Progress) -> str:
    return f"/?project={importing.read_again(user_folder, files, options).id}"


def open_question(user_folder: UserFolder) -> Question | None:
    try:
        question = Question.model_validate_json((user_folder.folder / "question").read_bytes())
    except FileNotFoundError:
        return None
    return question if question.upload.path(user_folder).exists() else None


def dismiss_question(user_folder: UserFolder, keep: Upload | None = None) -> None:
    question = open_question(user_folder)
    if question and question.upload != keep:
        question.upload.path(user_folder).unlink()
    (user_folder.folder / "question").unlink(missing_ok=True)
