"""Whose projects are whose. There are no accounts: a secret key, held in a cookie or a link, names a folder."""

import hashlib
from pathlib import Path

from filelock import FileLock

from core.project.atomic import new_id, read_bytes, write_atomically
from core.project.user_folder import UserFolder
from pages.services.config import Config

JOINED_FILE = "joined"
"""Lists the further folders whose projects a key opens."""


def _kept_secret(path: Path) -> str:
    """Made once and kept in the data folder, so that restarts and workers agree on it."""
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                write_atomically(path, new_id().encode())
    return read_bytes(path).decode().strip()


def access_token(config: Config) -> str:
    """Lets a browser use a shared server. It opens nobody's projects."""
    return config.token or _kept_secret(config.data_dir / "token")


def owner_key(config: Config) -> str:
    """The key of whoever starts the server."""
    return _kept_secret(config.data_dir / "owner")


def folder_of(config: Config, key: str) -> UserFolder:
    """The projects that `key` opens. A folder's name does not give its key away.

    A server that is not shared has one user, so its owner's key opens the projects made in any browser.
    """
    browsers = config.data_dir / "browsers"
    own = browsers / hashlib.sha256(key.encode()).hexdigest()[:32]
    if not config.is_shared and key == owner_key(config):
        joined = {projects.parent for projects in browsers.glob("*/projects")}
    else:
        joined = {browsers / name for name in _joined_names(own)}
    return UserFolder(own, int(config.quota_gb * 1e9), tuple(sorted(joined - {own})))


def join(config: Config, key: str, into: str) -> None:
    """Let the key `into` open all that `key` opens. Nothing moves, so `key` goes on working and gains nothing."""
    folder = folder_of(config, into).folder
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f"{JOINED_FILE}.lock"):
        names = {*_joined_names(folder), *(each.name for each in folder_of(config, key).folders)}
        write_atomically(folder / JOINED_FILE, "\n".join(sorted(names)).encode())


def _joined_names(folder: Path) -> list[str]:
    try:
        return read_bytes(folder / JOINED_FILE).decode().split()
    except FileNotFoundError:
        return []
