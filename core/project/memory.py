"""Large values that can be worked out again from disk, kept in this process.

A project has one slot per kind of value, so memory follows the tables in use and not the edits made to them.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from cachetools import LRUCache

BUDGET = 4 * 2**30
SMALLEST = 4 * 2**20  # what a slot counts for at least, which bounds their number

Kept = TypeVar("Kept")


@dataclass(frozen=True)
class _Entry:
    key: Hashable
    value: Any
    size: int


_slots: LRUCache[tuple[Path, str], _Entry] = LRUCache(BUDGET, getsizeof=lambda entry: entry.size)
_guard = threading.Lock()


def remember(folder: Path, slot: str, key: Hashable, compute: Callable[[], Kept], size: Callable[[Kept], int]) -> Kept:
    """The value in the project's `slot` if it was made for `key`; otherwise a new one, which replaces it."""
    with _guard:
        entry = _slots.get((folder, slot))
        if entry and entry.key == key:
            return entry.value
        _slots.pop((folder, slot), None)
    del entry  # so that the old value is freed before the new one is built
    value = compute()
    with _guard:
        _slots[folder, slot] = _Entry(key, value, min(max(size(value), SMALLEST), BUDGET))
    return value


def forget(folder: Path) -> None:
    with _guard:
        for name in [name for name in _slots if name[0] == folder]:
            del _slots[name]
