"""Writing files so that a crash leaves either the old content or the new."""

import os
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

ID_PATTERN = r"[0-9a-f]{32}"


def new_id() -> str:
    return secrets.token_hex(16)


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """A fresh path in `folder`, removed afterwards unless it was published."""
    draft = folder / f"{new_id()}.draft"
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def publish(draft: Path, path: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(path)


def write_atomically(path: Path, content: bytes) -> None:
    with draft_in(path.parent) as draft:
        draft.write_bytes(content)
        publish(draft, path)


def older_than(seconds: float, paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - seconds:
                yield path


def size_of(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total
