"""The projects of one user."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from core.errors import InputError
from core.project import memory
from core.project.atomic import ID_PATTERN, changed_at, new_id, read_bytes, remove, size_of, write_atomically
from core.project.files import CREATING_LOCK, STATE_FILE, ProjectFiles
from core.project.leftovers import clear_leftovers

SPARE_BYTES = 100 * 2**20
"""Disk space that uploads and exports leave free, so that work on the projects already there can still be saved."""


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
            files = ProjectFiles(folder / "projects" / checked_id(project_id, missing), self.require_quota)
            if files.state_path.exists():
                return files
        raise InputError(missing)

    def recent(self) -> list[ProjectFiles]:
        states = [path for folder in self.folders for path in folder.glob(f"projects/*/{STATE_FILE}")]
        return [ProjectFiles(path.parent, self.require_quota) for path in sorted(states, key=changed_at, reverse=True)]

    def current(self, *preferred: object) -> ProjectFiles | None:
        """The first of the `preferred` projects that is here, or else the one last used."""
        last = self.folder / "current"
        for project_id in (*preferred, last.exists() and read_bytes(last).decode()):
            with suppress(InputError):
                return self.open(project_id)
        return None if last.exists() else next(iter(self.recent()), None)

    def make_current(self, files: ProjectFiles) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self.folder / "current", files.id.encode(), durable=False)

    @contextmanager
    def creating(self) -> Iterator[ProjectFiles]:
        """An empty project to fill and write. It becomes the current one, or vanishes if that fails."""
        files = ProjectFiles(self.subfolder("projects") / new_id(), self.require_quota)
        (files.folder / "blobs").mkdir(parents=True)
        try:
            with FileLock(files.folder / CREATING_LOCK):
                yield files
        except BaseException:
            shutil.rmtree(files.folder, ignore_errors=True)
            raise
        self.make_current(files)

    def delete(self, files: ProjectFiles) -> None:
        remove(files.state_path)
        shutil.rmtree(files.folder, ignore_errors=True)  # what is still open goes with the leftovers
        memory.forget(files.folder)

    def used(self) -> int:
        return sum(map(size_of, self.folders))

    def require_quota(self, size: int) -> None:
        """Refuse `size` more bytes if the quota has no room for them. No project is ever removed to make room."""
        quota = f"{self.quota / 1e9:g} GB" if self.quota >= 10**9 else f"{self.quota / 1e6:g} MB"
        self._require(lambda: self.used() + size <= self.quota, f"This would exceed your {quota} of storage.")

    def require_room(self, size: int) -> None:
        """As `require_quota`, and the disk must also keep some to spare."""
        self.require_quota(size)
        projects = self.subfolder("projects")
        self._require(lambda: shutil.disk_usage(projects).free >= size + SPARE_BYTES, "The server's disk is too full.")

    def _require(self, fits: Callable[[], bool], refusal: str) -> None:
        if fits():
            return
        for folder in self.folders:
            clear_leftovers(folder, urgently=True)
        if not fits():
            raise InputError(f"{refusal} Delete a project that you no longer need on the Data page, then try again.")
