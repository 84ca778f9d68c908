"""What the monitor's verdict adds to the pictures of other pages."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.project.cloud import Cloud
from core.project.memory import derived, fingerprint
from core.project.monitor_rows import watch_of
from core.project.monitoring import Verdict
from core.project.project import Project
from core.text import rounded_text
from pages.figures.colouring import Colouring, by_value
from pages.scenes.controls import Control
from pages.services.monitoring import ready_verdict, start_scoring

BY_SCORE = "score"
MOST_STOPS = 2000


def _is_wanted(project: Project) -> bool:
    return bool(project.state.new_rows) or project.state.colour == BY_SCORE or project.state.monitor.path


def verdict_at_hand(project: Project) -> Verdict | None:
    """None where no picture needs it, a job is still at work on it, or the reference is too small."""
    with suppress(InputError):
        return ready_verdict(project) if _is_wanted(project) else None
    return None


def scoring_jobs(project: Project) -> list[str]:
    """Starts the job that a picture waits for, if any."""
    with suppress(InputError):
        return [start_scoring(project).name] if _is_wanted(project) and not ready_verdict(project) else []
    return []


@derived()
def by_score(verdict: Verdict) -> Colouring:
    colouring = by_value(np.log10(verdict.scores.values), "Unusualness", tails=0.002)
    low, high = colouring.span or (0.0, 1.0)
    return replace(colouring, ticks=tuple(rounded_text(tick, 0) for tick in np.logspace(low, high, 5)))


@derived()
def path_through(cloud: Cloud, verdict: Verdict) -> Cloud:
    """The watched rows among a cloud's, in time order. Of many, every so-manyth will do."""
    ids = verdict.series.ids[verdict.watched]
    rows = np.searchsorted(cloud.ids, ids[np.isin(ids, cloud.ids, kind="table")])
    rows = rows[:: 1 + len(rows) // MOST_STOPS]
    return Cloud(cloud.folder, fingerprint(cloud, verdict), cloud.ids[rows], cloud.matrix[rows], cloud.far_out[rows], 0)


def path_controls(project: Project) -> list[Control]:
    """Only for a table that has times, or whose rows are said to be in time order."""
    state = project.state
    timed = any(column.role == "time" for column in state.columns) and watch_of(project).table.times
    if not (timed or state.monitor.ordered or state.monitor.path):
        return []
    options = {"path": "Join the watched rows in time order"}
    return [Control("ticks", "path", "Path", ["path"] * state.monitor.path, "display", options)]
