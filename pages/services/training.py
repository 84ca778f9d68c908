"""Getting a setting's run the quickest way: from the project, the cache, training it now, or a job."""

from core.families import Run
from core.progress import Progress
from core.project.project import Project
from core.project.state import Setting
from pages.services import cache
from pages.services.access import user_folder
from pages.services.jobs import Job, Order, job_of


def training_job(project: Project, setting: Setting, watch: bool = False) -> Job:
    return job_of(user_folder(), project.files.id, setting.family + "-frames" * watch)


def _key(project: Project, setting: Setting, watch: bool) -> str:
    return cache.key_of(project.files.id, project.scope, setting, watch)


def ready_run(project: Project, setting: Setting, watch: bool = False) -> Run | None:
    """The run, with its frames if `watch` is set; or None if that takes a job, which has not finished."""
    if not watch and (stored := project.stored(setting)):
        return project.load(stored)
    key = _key(project, setting, watch)
    if (run := cache.get(key)) is not None:
        return run
    if project.is_slow(setting):
        run = training_job(project, setting, watch).result(key)
    else:
        run = project.train(setting, watch=watch)
    return run and keep(project, setting, run, watch)


def keep(project: Project, setting: Setting, run: Run, watch: bool = False) -> Run:
    cache.put(_key(project, setting, watch), run)
    return run


def start_training(project: Project, setting: Setting, watch: bool = False) -> Job:
    job = training_job(project, setting, watch)
    order = Order(key=_key(project, setting, watch), label=f"Training {setting.declared.label}")
    job.start(order, _train, project, setting, watch)
    return job


def _train(project: Project, setting: Setting, watch: bool, progress: Progress) -> Run:
    return project.train(setting, progress, watch)
