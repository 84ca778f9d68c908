"""Drilling down into some rows, and coming back."""

from itertools import takewhile

import numpy as np

from core.errors import InputError
from core.project.group_state import Step
from core.project.preparing import refit
from core.project.project import Project

FEWEST_ROWS = 3
MOST_SET_ASIDE = 8


def drill_down(project: Project, step: Step) -> None:
    """Enter some rows, from the deepest step taken that holds them all."""
    state, rows_of = project.state, project.files.rows
    rows = rows_of(step.rows)
    if len(rows) < FEWEST_ROWS:
        raise InputError(f"Select at least {FEWEST_ROWS} rows to drill down into.")
    state.trail = [*takewhile(lambda earlier: np.isin(rows, rows_of(earlier.rows)).all(), state.steps), step]
    go_to_depth(project, len(state.trail))
    if not state.preparation:
        raise InputError(f"These rows cannot be trained on alone. {state.problem}")


def go_to_depth(project: Project, depth: int) -> None:
    state = project.state
    state.depth = min(depth, len(state.trail))
    state.selection = state.new_selection = None
    refit(project)
    if state.preparation:
        _swap_views_by_hand(project)


def _swap_views_by_hand(project: Project) -> None:
    """No setting would train such a view again, so the one that is left waits for its rows to come back."""
    page = project.state.projection
    views = [run for run in page.runs() if run.by_hand]
    here = next((run for run in views if (run.scope, run.setting) == (project.scope, page.setting)), None)
    page.set_aside = [run for run in views if run.scope != project.scope][:MOST_SET_ASIDE]
    if here or page.run in views:
        page.run = here
