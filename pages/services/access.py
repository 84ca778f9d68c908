"""The asking browser's own projects, and no others."""

import hashlib
from contextlib import AbstractContextManager

from flask import g

from core.project.project import Project
from core.project.user_folder import UserFolder
from pages.services.config import config


def user_folder() -> UserFolder:
    """The asking browser's projects. The folder's name does not give the cookie away."""
    name = hashlib.sha256(g.browser.encode()).hexdigest()[:32]
    return UserFolder(config().data_dir / "browsers" / name, int(config().quota_gb * 1e9))


def project(project_id: object) -> Project:
    return Project(user_folder().open(project_id))


def editing(project_id: object) -> AbstractContextManager[Project]:
    return Project.editing(user_folder().open(project_id))
