"""Clearing away what takes up a user's storage without being their work."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from core.project.atomic import discard, older_than, size_of
from core.project.files import CREATING_LOCK, GRACE_SECONDS, SMALL_BYTES, ProjectFiles

ABANDONED_SECONDS = 2 * 3600
MOMENT_SECONDS = 2
"""Long enough for a new folder to be locked, and for a page to come for a finished job."""


def is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    try:
        with FileLock(lock).acquire(blocking=False):
            return False
    except Timeout:
        return True


def clear_leftovers(folder: Path, urgently: bool = False) -> None:
    """Tidy one user's folder. When room is short, nothing is kept just in case a request comes back for it."""
    for path in older_than(ABANDONED_SECONDS, [*folder.glob("uploads/*"), *folder.glob("*.draft")]):
        discard(path)
    products = list(_job_products(folder, urgently))
    partial = [path for path in products if path.suffix == ".file" and not path.with_suffix(".outcome").exists()]
    for path in (*partial, *older_than(MOMENT_SECONDS if urgently else GRACE_SECONDS, products)):
        discard(path)
    for project in folder.glob("projects/*"):
        _tidy_project(ProjectFiles(project), urgently)


def _job_products(folder: Path, urgently: bool) -> Iterator[Path]:
    """Downloads and large results of jobs that have ended. Pages go on showing a result that is still wanted."""
    for path in folder.glob("jobs/*/*.*"):
        is_shown = path.suffix == ".outcome" and path.with_name("wanted").exists() and not urgently
        is_bulk = path.suffix == ".file" or (size_of(path) > SMALL_BYTES and not is_shown)
        if is_bulk and not is_held(path.with_suffix(".lock")):
            yield path


def _tidy_project(files: ProjectFiles, urgently: bool) -> None:
    """A project that cannot be read is left whole, since nothing says which of its files it needs."""
    if not files.state_path.exists():
        if any(older_than(MOMENT_SECONDS, [files.folder])) and not _is_being_created(files):
            shutil.rmtree(files.folder, ignore_errors=True)
        return
    with suppress(OSError, ValueError):
        files.remove_unused(urgently)


def _is_being_created(files: ProjectFiles) -> bool:
    return is_held(files.folder / CREATING_LOCK) or files.state_path.exists()
