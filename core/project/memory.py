"""The one way to remember a derived result: by its function and all of its inputs.

A `derived` function sees nothing but its inputs, so its result cannot go stale. Results are kept in this process,
a few for each function and project, so memory follows the tables in use and not the edits made to them.
"""

import hashlib
import io
import pickle
import threading
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, Protocol, TypeVar, cast

import numpy as np
import pandas as pd
from cachetools import LRUCache
from pydantic import BaseModel
from xxhash import xxh3_128

from core.project.state import State
from core.project.state_file import outline_of
from core.tables import Recipe

BUDGET = 4 * 2**30
SMALLEST = 2 * 2**20  # what a result counts for at least, which bounds their number


class OfProject(Protocol):
    @property
    def folder(self) -> Path: ...


class Keyed:
    """An input too large to hash each time. Its `key` is the fingerprint of what it was made from."""

    key: str


Owner = TypeVar("Owner", bound=OfProject)
Inputs = ParamSpec("Inputs")
Result = TypeVar("Result")

_results: LRUCache[tuple[Path, object, str], tuple[object, int]] = LRUCache(BUDGET, getsizeof=lambda kept: kept[1])
_guard = threading.Lock()


class _Fingerprinter(pickle.Pickler):
    """Writes equal inputs alike, however they came about. What it writes is only ever hashed."""

    def reducer_override(self, value: object) -> object:  # type: ignore[override]
        if isinstance(value, Keyed):
            return str, (value.key,)
        if isinstance(value, State):
            return str, (outline_of(value),)
        if isinstance(value, Recipe):
            return str, (value.digest,)
        if isinstance(value, BaseModel):
            return str, (value.model_dump_json(),)
        if isinstance(value, np.ndarray):
            return str, (value.dtype.str, value.shape, xxh3_128(np.ascontiguousarray(value).data).digest())
        return NotImplemented


def fingerprint(*inputs: object) -> str:
    """Projects store some fingerprints of models and of text, so those must never change. Arrays' may."""
    written = io.BytesIO()
    pickler = _Fingerprinter(written)
    pickler.fast = True  # or a value would be written differently the second time that it is met
    pickler.dump(inputs)
    return hashlib.sha256(written.getbuffer()).hexdigest()[:32]


def derived(
    keep: int = 1,
) -> Callable[[Callable[Concatenate[Owner, Inputs], Result]], Callable[Concatenate[Owner, Inputs], Result]]:
    """Remember a function's last `keep` results for each project. Its first input says which project that is."""

    def decorate(
        compute: Callable[Concatenate[Owner, Inputs], Result],
    ) -> Callable[Concatenate[Owner, Inputs], Result]:
        @wraps(compute)
        def remembered(owner: Owner, /, *inputs: Inputs.args, **named: Inputs.kwargs) -> Result:
            name = (owner.folder, compute, fingerprint(owner, inputs, named))
            with _guard:
                if name in _results:
                    _results[name] = kept = _results.pop(name)  # to the end of the line
                    return cast(Result, kept[0])
                earlier = [each for each in _results if each[:2] == name[:2]]
                for stale in earlier[: max(0, len(earlier) + 1 - keep)]:
                    del _results[stale]  # before the new one is built
            result = compute(owner, *inputs, **named)
            with _guard:
                _results[name] = result, min(max(_bytes_in(result), SMALLEST), BUDGET)
            return result

        return remembered

    return decorate


def _bytes_in(value: object) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, pd.DataFrame):  # asking each of its columns would be slow
        texts = value.select_dtypes(exclude="number")
        return 8 * (value.size - texts.size) + int(texts.memory_usage().sum())
    if isinstance(value, pd.Series):
        return int(value.memory_usage())
    return sum(part.nbytes for part in getattr(value, "__dict__", {}).values() if isinstance(part, np.ndarray))


def forget(folder: Path) -> None:
    with _guard:
        for name in [name for name in _results if name[0] == folder]:
            del _results[name]
