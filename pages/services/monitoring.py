"""Getting the monitor's verdict the quickest way: from memory, by scoring now, or through a job."""

from contextlib import suppress
from pathlib import Path

from flask import has_request_context

from core.progress import Progress
from core.project.memory import derived
from core.project.monitor_rows import Watch, watch_of
from core.project.monitoring import Scores, Verdict, require_reference, score, verdict_of
from core.project.project import Project
from pages.services import cache
from pages.services.access import user_folder
from pages.services.jobs import Job, Order, job_of

QUICK_CELLS = 1_200_000
QUICK_REFERENCE = 200_000_000  # rows × columns², which the time to fit a wide table follows


def _is_slow(watch: Watch) -> bool:
    width = watch.table.cells.shape[1]
    return watch.n_ids * width > QUICK_CELLS or int(watch.reference.sum()) * width**2 > QUICK_REFERENCE


def _job(project: Project) -> Job:
    return job_of(user_folder(), project.files.id, "monitor")


def ready_verdict(project: Project) -> Verdict | None:
    """None if it takes a job that has not finished. Work that is itself in a job does not wait for another."""
    watch = watch_of(project)
    require_reference(watch)
    if not (_is_slow(watch) and has_request_context()):
        return verdict_of(project)
    with suppress(LookupError):
        return Verdict.of(project, watch, _finished(watch, _job(project).folder))
    return None


@derived(keep=2)
def _finished(watch: Watch, job_folder: Path) -> Scores:
    """Raises where there is nothing to remember yet."""
    scores: Scores | None = Job(job_folder).result(cache.key_of(watch.key))
    if not scores:
        raise LookupError
    return scores


def start_scoring(project: Project) -> Job:
    job = _job(project)
    job.start(Order(key=cache.key_of(watch_of(project).key), label="Scoring the rows"), _score, project)
    return job


def _score(project: Project, progress: Progress) -> Scores:
    return score(watch_of(project), progress)
