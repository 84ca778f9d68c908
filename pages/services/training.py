"""Getting a setting's run the quickest way: from the project, the cache, training it now, or a job."""

from core.families import Run
from core.progress import Progress
from core.project.state import Setting
from core.project.workspace import Workspace
from pages.services import cache
from pages.services.access import shelf
from pages.services.jobs import Job, Order, job_of


def training_job(workspace: Workspace, setting: Setting, watch: bool = False) -> Job:
    return job_of(shelf(), workspace.project.id, setting.family + "-frames" * watch)


def _key(workspace: Workspace, setting: Setting, watch: bool) -> str:
    return cache.key_of(workspace.project.id, workspace.scope, setting, watch)


def ready_run(workspace: Workspace, setting: Setting, watch: bool = False) -> Run | None:
    """The run, with its frames if `watch` is set; or None if that takes a job, which has not finished."""
    if not watch and (stored := workspace.stored(setting)):
        return workspace.load(stored)
    key = _key(workspace, setting, watch)
    if (run := cache.get(key)) is not None:
        return run
    if workspace.is_slow(setting):
        run = training_job(workspace, setting, watch).result(key)
    else:
        run = workspace.train(setting, watch=watch)
    return run and keep(workspace, setting, run, watch)


def keep(workspace: Workspace, setting: Setting, run: Run, watch: bool = False) -> Run:
    cache.put(_key(workspace, setting, watch), run)
    return run


def start_training(workspace: Workspace, setting: Setting, watch: bool = False) -> Job:
    job = training_job(workspace, setting, watch)
    order = Order(key=_key(workspace, setting, watch), label=f"Training {setting.declared.label}")
    job.start(order, _train, workspace, setting, watch)
    return job


def _train(workspace: Workspace, setting: Setting, watch: bool, progress: Progress) -> Run:
    return workspace.train(setting, progress, watch)
