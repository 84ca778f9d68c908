"""The asking browser's own projects, and no others."""

import hashlib
from contextlib import AbstractContextManager

from flask import g

from core.project.shelf import Shelf
from core.project.workspace import Workspace
from pages.services.config import config


def shelf() -> Shelf:
    """The asking browser's projects. The folder's name does not give the cookie away."""
    name = hashlib.sha256(g.browser.encode()).hexdigest()[:32]
    return Shelf(config().data_dir / "browsers" / name, int(config().quota_gb * 1e9))


def workspace(project_id: object) -> Workspace:
    return Workspace(shelf().open(project_id))


def editing(project_id: object) -> AbstractContextManager[Workspace]:
    return Workspace.editing(shelf().open(project_id))
