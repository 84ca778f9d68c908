"""Results that can be recomputed, shared between workers through flask-caching.

A result goes into one of a fixed number of slots, chosen by its key. That bounds any backend, with no pruning
under a slider. A cache that is empty or down only costs time.
"""

import hashlib
import json
import logging
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Flask
from flask_caching import Cache
from pydantic import BaseModel
from redis import RedisError

import core
from pages.services.config import Config

SLOTS = 2048
LARGEST_BYTES = 2**20
KEPT_SECONDS = 7 * 24 * 3600

# Results are keyed by the code that made them, so that an upgrade never serves an old one.
_CODE = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(core.__file__).parent.rglob("*.py"))))).hexdigest()
_cache = Cache(with_jinja2_ext=False)
_log = logging.getLogger(__name__)


def connect(server: Flask, config: Config) -> None:
    backend: dict[str, Any] = {
        "CACHE_TYPE": "FileSystemCache",
        "CACHE_DIR": str(config.data_dir / "cache"),
        "CACHE_THRESHOLD": 0,
    }
    if config.redis_url:
        timeouts = "socket_timeout=0.25&socket_connect_timeout=0.25"
        url = config.redis_url + ("&" if "?" in config.redis_url else "?") + timeouts
        backend = {"CACHE_TYPE": "RedisCache", "CACHE_REDIS_URL": url, "CACHE_KEY_PREFIX": "betascope:"}
    _cache.init_app(server, {**backend, "CACHE_DEFAULT_TIMEOUT": KEPT_SECONDS})


def key_of(*parts: object) -> str:
    """A hash of plain values and pydantic models. Arrays are refused: name them by their stored file."""
    text = json.dumps([_CODE, *parts], sort_keys=True, default=BaseModel.model_dump)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _ask(action: Callable[..., Any], *arguments: object) -> Any:
    try:
        return action(*arguments)
    except (RedisError, OSError) as error:
        _log.warning("The cache is not available: %s", error)
        return None


def _slot(key: str) -> str:
    return str(int(key, 16) % SLOTS)


def get(key: str) -> Any:
    held_key, content = _ask(_cache.get, _slot(key)) or (None, b"")
    return pickle.loads(content) if held_key == key else None


def put(key: str, result: object) -> None:
    arrays: list[pickle.PickleBuffer] = []
    outline = pickle.dumps(result, 5, buffer_callback=arrays.append)  # weighs it without copying its arrays
    if len(outline) + sum(array.raw().nbytes for array in arrays) <= LARGEST_BYTES:
        _ask(_cache.set, _slot(key), (key, pickle.dumps(result)))


def clear() -> None:
    _ask(_cache.clear)
