"""One project on disk: project.json, and the files that it refers to, named by their content."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from core.project.atomic import (
    changed_at,
    discard,
    draft_in,
    older_than,
    patiently,
    publish,
    read_bytes,
    write_atomically,
)
from core.project.frame_files import read_frame, write_frame
from core.project.record_files import Record, read_record, write_record
from core.project.state import State
from core.project.state_file import outline_of, state_from, text_of
from core.project.table_state import Blob

STATE_FILE = "project.json"
CREATING_LOCK = "creating.lock"
GRACE_SECONDS = 600
"""How long a file outlives its last use, since a request in flight may still read it."""

SMALL_BYTES = 2**20
"""Files up to this size are written whatever the quota, so that a user who is out of room can go on working."""


def _no_quota(size: int) -> None:
    """The `require_quota` of a project that is nobody's."""


@dataclass(frozen=True)
class ProjectFiles:
    """`require_quota` refuses a number of further bytes that its user has no room for."""

    folder: Path
    require_quota: Callable[[int], None] = field(default=_no_quota, compare=False, repr=False)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def state_path(self) -> Path:
        return self.folder / STATE_FILE

    def read(self) -> State:
        return state_from(read_bytes(self.state_path))

    def write(self, state: State) -> None:
        write_atomically(self.state_path, text_of(state))

    @contextmanager
    def editing(self) -> Iterator[State]:
        """The state, saved afterwards unless the edit raises. One edit runs at a time, across processes."""
        with FileLock(self.folder / "project.lock"):
            state = self.read()
            outline, blobs = outline_of(state), state.blobs()
            yield state
            if outline_of(state) != outline:
                for dropped in blobs - state.blobs():
                    with suppress(FileNotFoundError, PermissionError):
                        os.utime(self.path(dropped))
                self.write(state)
                self._remove_all_but(state.blobs())

    def remove_unused(self, urgently: bool = False) -> None:
        """`urgently` waives the grace for all that was stored before the last edit. A later file may await its own."""
        edited = changed_at(self.state_path)
        unused = self._remove_all_but(self.read().blobs())
        for path in unused if urgently else ():
            if path.suffix != ".draft" and changed_at(path) <= edited:
                discard(path)

    def _remove_all_but(self, blobs: set[Blob]) -> list[Path]:
        """Returns the files that are not among `blobs`, including those whose grace has kept them."""
        unused = [path for path in self.folder.glob("blobs/*") if path.name not in blobs]
        for path in older_than(GRACE_SECONDS, unused):
            discard(path)
        return unused

    def path(self, blob: Blob) -> Path:
        return self.folder / "blobs" / blob

    def put(self, write: Callable[[Path], object]) -> Blob:
        """Store the file that `write` makes at the path it is given. A sound copy stays, since it may be open."""
        with draft_in(self.folder / "blobs") as draft:
            write(draft)
            blob = _name_for(draft)
            with suppress(FileNotFoundError):
                if _name_for(self.path(blob)) == blob:
                    patiently(lambda: os.utime(self.path(blob)))
                    return blob
            if draft.stat().st_size > SMALL_BYTES:
                self.require_quota(0)  # the draft is counted already
            publish(draft, self.path(blob))
        return blob

    def put_file(self, path: Path) -> Blob:
        return self.put(lambda draft: shutil.copyfile(path, draft))

    def put_frame(self, frame: pd.DataFrame) -> Blob:
        return self.put(lambda draft: write_frame(frame, draft))

    def frame(self, blob: Blob) -> pd.DataFrame:
        with self._parquet(blob) as file:
            frame = read_frame(file)
        pa.default_memory_pool().release_unused()
        return frame

    def put_rows(self, rows: np.ndarray) -> Blob:
        table = pa.table({"row": np.sort(rows).astype(np.int64)})
        return self.put(
            lambda draft: pq.write_table(table, draft, use_dictionary=False, column_encoding="DELTA_BINARY_PACKED")
        )

    def rows(self, blob: Blob) -> np.ndarray:
        with self._parquet(blob) as file:
            return file.read()["row"].to_numpy()

    def _parquet(self, blob: Blob) -> pq.ParquetFile:
        """It is read through a small buffer, rather than held whole beside what is made of it."""
        return patiently(lambda: pq.ParquetFile(self.path(blob), pre_buffer=False, buffer_size=2**20))

    def put_record(self, record: Any) -> Blob:
        return self.put(lambda draft: write_record(record, draft))

    def record(self, kind: type[Record], blob: Blob) -> Record:
        return patiently(lambda: read_record(kind, self.path(blob)))


def _name_for(path: Path) -> Blob:
    with patiently(lambda: path.open("rb")) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
