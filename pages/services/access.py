"""The asking browser's own projects, and no others."""

from contextlib import AbstractContextManager

from flask import g

from core.project.project import Project
from core.project.user_folder import UserFolder
from pages.services import addresses, guard, identity
from pages.services.config import config


def user_folder() -> UserFolder:
    if "user_folder" not in g:
        g.user_folder = identity.folder_of(config(), g.browser)
    return g.user_folder


def personal_link() -> str:
    """The address that opens these projects in any browser."""
    return addresses.link(config(), guard.origin(), key=g.browser)


def project(project_id: object) -> Project:
    return Project(user_folder().open(project_id))


def editing(project_id: object) -> AbstractContextManager[Project]:
    return Project.editing(user_folder().open(project_id))
