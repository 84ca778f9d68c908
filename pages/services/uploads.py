"""From uploaded files to a project, by way of a question where a file is ambiguous or cannot be read as it is.

Each upload has a record and a job of its own, so that those of several tabs leave each other alone.
"""

import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import Field, TypeAdapter

from core.errors import InputError
from core.progress import Progress
from core.project import importing
from core.project.archive import MAX_PROJECT_BYTES, SUFFIX, is_project_file, open_project
from core.project.atomic import discard, new_id, older_than, read_bytes, write_atomically
from core.project.files import ProjectFiles
from core.project.gathering import Incoming, Link, UnclearLink
from core.project.leftovers import ABANDONED_SECONDS
from core.project.table_state import Blob, Model
from core.project.user_folder import UserFolder, checked_id
from core.tables import MAX_BYTES, AmbiguousTable, Line, Reading, ReadOptions, UnreadTable
from core.tables.packed import first_bytes
from pages.services.jobs import Job, Order, job_named

QUICK_BYTES = 2**20
"""Text and workbooks up to this size are read while their request waits, which is sooner than a job can start."""

STORED_PER_BYTE = 3  # the upload, the project's copy of it, and the table
MOST_FILES = 200
GONE = "This upload is not here any more. Drop the file again."

Page = Literal["/", "/projection", "/map", "/monitor"]
Purpose = Literal["table", "added", "again", "new-rows"]


class Received(Model):
    """A file among the uploads or, if it is `stored`, in the project."""

    id: Blob
    name: str
    stored: bool = False
    options: ReadOptions = ReadOptions()
    link: Link | None = None


class Choice(Model):
    label: str
    options: ReadOptions
    link: Link | None = None


class Question(Model):
    """About the upload's file of this `number`. Without choices, it is a refusal that other options may lift."""

    number: int
    text: str
    choices: list[Choice]
    reading: Reading
    excerpt: tuple[Line, ...]


class Upload(Model):
    """`page` is where to go once it is read. Every purpose but a new "table" has a `project`."""

    id: Blob = Field(default_factory=new_id)
    purpose: Purpose = "table"
    project: str | None = None
    page: Page = "/"
    files: list[Received] = Field([], max_length=MOST_FILES)
    question: Question | None = None


def display_name(name: str) -> str:
    """A file's name is only ever shown. It never becomes part of a path."""
    return "".join(filter(str.isprintable, name))[:200].strip() or "table"


def admit(user_folder: UserFolder, name: str, size: int) -> None:
    kind, limit = ("project", MAX_PROJECT_BYTES) if name.endswith(SUFFIX) else ("table", MAX_BYTES)
    if size > limit:
        raise InputError(f"This file is too large: a {kind} may have at most {limit / 1e6:,.0f} MB.")
    user_folder.require_room(STORED_PER_BYTE * size)


def path_of(user_folder: UserFolder, upload: Upload, file: Received) -> Path:
    return user_folder.open(upload.project).path(file.id) if file.stored else user_folder.subfolder("uploads") / file.id


def _record(user_folder: UserFolder, upload_id: object) -> Path:
    return user_folder.subfolder("uploads") / f"{checked_id(upload_id, GONE)}.json"


def save(user_folder: UserFolder, upload: Upload) -> None:
    write_atomically(_record(user_folder, upload.id), upload.model_dump_json().encode())


def load(user_folder: UserFolder, upload_id: object) -> Upload:
    try:
        upload = Upload.model_validate_json(read_bytes(_record(user_folder, upload_id)))
    except FileNotFoundError:
        raise InputError(GONE) from None
    if not all(path_of(user_folder, upload, file).exists() for file in upload.files):
        raise InputError(GONE)
    return upload


def waiting(user_folder: UserFolder) -> list[Upload]:
    """The uploads with an open question, the latest first."""
    found = []
    for path in user_folder.folder.glob("uploads/*.json"):
        with suppress(InputError, FileNotFoundError):
            found.append((path.stat().st_mtime, load(user_folder, path.stem)))
    return [upload for _, upload in sorted(found, key=lambda each: -each[0]) if upload.question]


def _own_paths(user_folder: UserFolder, upload: Upload) -> list[Path]:
    return [_record(user_folder, upload.id), *(path_of(user_folder, upload, f) for f in upload.files if not f.stored)]


def dismiss(user_folder: UserFolder, upload: Upload) -> None:
    for path in _own_paths(user_folder, upload):
        discard(path)


def of_target(user_folder: UserFolder, project_id: object, target: str, page: Page) -> tuple[Upload, int]:
    """What to read again, and which of its files is meant. A target is "new-rows", a file's number, or an upload."""
    if target != "new-rows" and not (target.isdecimal() and len(target) < 4):
        upload = load(user_folder, target)
        return upload, upload.question.number if upload.question else 0
    files = user_folder.open(project_id)
    state, new_rows = files.read(), target == "new-rows"
    if not new_rows:
        incoming = importing.original_files(files, state)
    elif state.new_rows and state.new_rows.source and state.new_rows.reading:
        incoming = [Incoming(files.path(state.new_rows.source), state.new_rows.name, state.new_rows.reading.options)]
    else:
        raise InputError(importing.NO_ORIGINAL)
    number = 0 if new_rows else int(target)
    if number >= len(incoming):
        raise InputError("That file is no longer part of the table. Reload the page.")
    stored = [Received(id=f.path.name, name=f.name, stored=True, options=f.options, link=f.link) for f in incoming]
    return Upload(purpose="new-rows" if new_rows else "again", project=files.id, page=page, files=stored), number


def read_otherwise(user_folder: UserFolder, upload: Upload, number: int, change: Mapping[str, object] | None) -> Job:
    """Read again with a `change` to one file's options. With None, all of them are worked out afresh."""
    file = upload.files[number]
    if change is None:
        file.options = ReadOptions(language=file.options.language, sheet=file.options.sheet, member=file.options.member)
    else:
        checked = TypeAdapter(ReadOptions).validate_python(change)
        file.options = file.options.changed({name: value for name, value in vars(checked).items() if name in change})
    return start_reading(user_folder, upload)


def leave_out(user_folder: UserFolder, upload: Upload, number: int) -> Job:
    file = upload.files.pop(number)
    if not file.stored:
        discard(path_of(user_folder, upload, file))
    return start_reading(user_folder, upload)


def start_reading(user_folder: UserFolder, upload: Upload) -> Job:
    for folder in older_than(ABANDONED_SECONDS, user_folder.folder.glob("jobs/reading*")):
        shutil.rmtree(folder, ignore_errors=True)
    upload.question = None
    save(user_folder, upload)
    paths = [path_of(user_folder, upload, file) for file in upload.files]
    name = upload.files[0].name if len(paths) == 1 else f"{len(paths)} files"
    is_small = sum(path.stat().st_size for path in paths) <= QUICK_BYTES and upload.purpose != "added"
    job, order = (
        job_named(user_folder, f"reading-{upload.id}"),
        Order(key=new_id(), label=f"Reading {name}", then="visit"),
    )
    quick = is_small and not any(map(_may_grow, paths))
    job.start(order, _read, user_folder, upload, quick=quick, leftovers=_own_paths(user_folder, upload))
    return job


def _may_grow(path: Path) -> bool:
    """Whether the file is of a packed kind, whose size says little about the work."""
    start = first_bytes(path)
    is_archive = start.startswith(b"PK") and not re.search(rb"Content_Types|mimetype|xl/|_rels/|docProps/", start)
    return is_archive or start.startswith((b"\x1f\x8b", b"BZh", b"\xfd7z", b"PAR1", b"$FL", b"MATLAB"))


def _read(user_folder: UserFolder, upload: Upload, progress: Progress) -> str:
    try:
        files = _imported(user_folder, upload)
    except UnreadTable as doubt:
        upload.question = _question(doubt, upload.files[doubt.number])
        save(user_folder, upload)
        return f"/?upload={upload.id}" + f"&project={upload.project}" * bool(upload.project)
    dismiss(user_folder, upload)
    return f"{upload.page}?project={files.id}" + "&tab=new" * (upload.purpose == "new-rows")


def _imported(user_folder: UserFolder, upload: Upload) -> ProjectFiles:
    incoming = [Incoming(path_of(user_folder, upload, f), f.name, f.options, f.link) for f in upload.files]
    first = incoming[0]
    if any(file.name.endswith(SUFFIX) or is_project_file(file.path) for file in incoming):
        if len(incoming) > 1 or upload.purpose != "table":
            raise InputError("A saved project opens by itself. Drop it alone on the Data page.")
        return open_project(user_folder, first.path)
    if upload.purpose == "table":
        return importing.import_files(user_folder, incoming)
    files = user_folder.open(upload.project)
    if upload.purpose == "added":
        return importing.add_files(user_folder, files, incoming)
    if upload.purpose == "again":
        return importing.read_files_again(user_folder, files, incoming)
    if len(incoming) > 1:
        raise InputError("New rows come from one file at a time.")
    importing.add_new_rows(files, first.path, first.name, first.options)
    return files


def _question(doubt: UnreadTable, file: Received) -> Question:
    choices = []
    if isinstance(doubt, AmbiguousTable):
        choices = [Choice(label=label, options=options, link=file.link) for label, options in doubt.choices]
    if isinstance(doubt, UnclearLink):
        choices = [Choice(label=label, options=file.options, link=link) for label, link in doubt.links]
    return Question(number=doubt.number, text=str(doubt), choices=choices, reading=doubt.reading, excerpt=doubt.excerpt)
