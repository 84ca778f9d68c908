"""Files that threads and processes share. A crash leaves either the old content or the new.

Windows refuses to replace or delete a file that is open, and to open one that is being replaced. Shared files are
only open for a moment, so whatever is refused here is tried again.
"""

import os
import random
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

ID_PATTERN = r"[0-9a-f]{32}"
PATIENCE_SECONDS = 5

Outcome = TypeVar("Outcome")


def new_id() -> str:
    return secrets.token_hex(16)


def patiently(action: Callable[[], Outcome]) -> Outcome:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(random.uniform(0.001, 0.02))  # at random, so as not to fall into step with a poll
    return action()


def read_bytes(path: Path) -> bytes:
    return patiently(path.read_bytes)


def remove(path: Path) -> None:
    """For a file whose absence means something."""
    patiently(lambda: path.unlink(missing_ok=True))


def discard(path: Path) -> None:
    """For a file that only takes up room. One that is still open stays until the next tidying."""
    with suppress(PermissionError):
        path.unlink(missing_ok=True)


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """A fresh path in `folder`, removed afterwards unless it was published."""
    draft = folder / f"{new_id()}.draft"
    try:
        yield draft
    finally:
        discard(draft)


def publish(draft: Path, path: Path, durable: bool = True) -> None:
    """What is `durable` also survives a power cut, at the cost of waiting for the disk."""
    if durable:
        with patiently(lambda: draft.open("rb+")) as file:
            os.fsync(file.fileno())
    patiently(lambda: draft.replace(path))


def write_atomically(path: Path, content: bytes, durable: bool = True) -> None:
    with draft_in(path.parent) as draft:
        draft.write_bytes(content)
        publish(draft, path, durable)


def changed_at(path: Path) -> int:
    """In nanoseconds; 0 for a file that is not there."""
    try:
        return patiently(path.stat).st_mtime_ns
    except FileNotFoundError:
        return 0


def older_than(seconds: float, paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        with suppress(FileNotFoundError, PermissionError):
            if path.stat().st_mtime <= time.time() - seconds:
                yield path


def size_of(path: Path) -> int:
    """The bytes in a file, or in all the files of a folder; 0 for what is not there."""
    total = 0
    for each in (path, *path.rglob("*")):
        with suppress(FileNotFoundError, PermissionError):
            total += each.stat().st_size if each.is_file() else 0
    return total
