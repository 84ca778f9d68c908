"""The projects of one user."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import InputError
from core.project import memory
from core.project.atomic import ID_PATTERN, new_id, older_than, read_bytes, size_of, write_atomically
from core.project.files import STATE_FILE, ProjectFiles

ABANDONED_SECONDS = 2 * 3600
SPARE_BYTES = 100 * 2**20
"""Disk space that uploads leave free, so that work on the projects already there can still be saved."""


def checked_id(name: object, missing: str) -> str:
    if not isinstance(name, str) or not re.fullmatch(ID_PATTERN, name):
        raise InputError(missing)
    return name


@dataclass(frozen=True)
class UserFolder:
    """New projects go into `folder`. Those in the `joined` folders, made in other browsers, are the user's too."""

    folder: Path
    quota: int
    joined: tuple[Path, ...] = ()

    @property
    def folders(self) -> tuple[Path, ...]:
        return self.folder, *self.joined

    def subfolder(self, name: str) -> Path:
        folder = self.folder / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def open(self, project_id: object) -> ProjectFiles:
        missing = "This project is not here any more. Open another on the Data page."
        for folder in self.folders:
            files = ProjectFiles(folder / "projects" / checked_id(project_id, missing))
            if files.state_path.exists():
                return files
        raise InputError(missing)

    def recent(self) -> list[ProjectFiles]:
        states = [path for folder in self.folders for path in folder.glob(f"projects/*/{STATE_FILE}")]
        return [ProjectFiles(path.parent) for path in sorted(states, key=lambda path: -path.stat().st_mtime)]

    def current(self, *preferred: object) -> ProjectFiles | None:
        """The first of the `preferred` projects that is here, or else the one last used."""
        last = self.folder / "current"
        for project_id in (*preferred, last.exists() and read_bytes(last).decode()):
            with suppress(InputError):
                return self.open(project_id)
        return None if last.exists() else next(iter(self.recent()), None)

    def make_current(self, files: ProjectFiles) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self.folder / "current", files.id.encode())

    @contextmanager
    def creating(self) -> Iterator[ProjectFiles]:
        """An empty project to fill and write. It becomes the current one, or vanishes if that fails."""
        files = ProjectFiles(self.subfolder("projects") / new_id())
        (files.folder / "blobs").mkdir(parents=True)
        try:
            yield files
        except BaseException:
            shutil.rmtree(files.folder, ignore_errors=True)
            raise
        self.make_current(files)

    def delete(self, files: ProjectFiles) -> None:
        files.state_path.unlink()
        shutil.rmtree(files.folder)
        memory.forget(files.folder)

    def require_room(self, size: int) -> None:
        """Refuse `size` more bytes if they do not fit. No stored project is removed to make room."""
        self._clear_abandoned()
        advice = "Delete a project that you no longer need on the Data page, then try again."
        if sum(map(size_of, self.folders)) + size > self.quota:
            raise InputError(f"This would exceed your {self.quota / 1e9:g} GB of storage. {advice}")
        if shutil.disk_usage(self.subfolder("projects")).free < size + SPARE_BYTES:
            raise InputError(f"The server's disk is too full for this file. {advice}")

    def _clear_abandoned(self) -> None:
        """Remove what an interrupted upload or import left behind."""
        for path in older_than(ABANDONED_SECONDS, self.folder.glob("uploads/*")):
            path.unlink(missing_ok=True)
        for folder in older_than(ABANDONED_SECONDS, self.folder.glob("projects/*")):
            if not (folder / STATE_FILE).exists():
                shutil.rmtree(folder, ignore_errors=True)
