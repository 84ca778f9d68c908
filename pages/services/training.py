"""Getting a setting's run the quickest way: from the project, the cache, training it now, or a job."""

from core.families import Run
from core.progress import Progress
from core.project.footprint import require_affordable
from core.project.project import Project
from core.project.state import Setting
from pages.services import cache
from pages.services.access import user_folder
from pages.services.jobs import Job, Order, job_of


def training_job(project: Project, setting: Setting, watch: bool = False, kind: str = "") -> Job:
    """A project has one job of each `kind` at a time: by default, one for each page's run and one for its frames."""
    return job_of(user_folder(), project.files.id, kind or setting.family + "-frames" * watch)


def _key(project: Project, setting: Setting, watch: bool) -> str:
    return cache.key_of(project.files.id, project.scope, setting, watch)


def ready_run(project: Project, setting: Setting, watch: bool = False, kind: str = "") -> Run | None:
    """The run, with its frames if `watch` is set; or None if that takes a job, which has not finished."""
    if not watch and (stored := project.stored(setting)):
        return project.load(stored)
    key = _key(project, setting, watch)
    if (run := cache.get(key)) is not None:
        return run
    require_affordable(project, setting, watch)
    if project.is_slow(setting):
        run = training_job(project, setting, watch, kind).result(key)
    else:
        run = project.dataset.train(setting, watch=watch)
    if run:
        cache.put(key, run)
    return run


def start_training(project: Project, setting: Setting, watch: bool = False, kind: str = "") -> Job:
    job = training_job(project, setting, watch, kind)
    order = Order(key=_key(project, setting, watch), label=f"Training {setting.declared.label}")
    job.start(order, _train, project, setting, watch)
    return job


def _train(project: Project, setting: Setting, watch: bool, progress: Progress) -> Run:
    return project.dataset.train(setting, progress, watch)
