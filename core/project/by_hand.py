"""Edits that put a view made by hand in the place of the trained one."""

import numpy as np

from core.errors import InputError
from core.project.arrows import arrows_of
from core.project.dataset import Dataset
from core.project.project import Project, as_projection
from core.project.settings import current_run, show_by_hand
from core.project.state import Display
from core.projections import LinearRun, ProjectionRun
from core.projections.run import BY_HAND
from core.projections.steering import Turn, plan_turn, unit_axes, without_columns

MOST_NAMED = 3
LONGEST_NAME = 100


def is_by_hand(project: Project) -> bool:
    stored = project.stored(project.state.projection.setting)
    return bool(stored and stored.by_hand)


def shown_outputs(run: ProjectionRun, display: Display) -> list[int]:
    """A view by hand leaves the choice of outputs to the trained one."""
    return list(range(min(2, run.n_outputs))) if run.method == BY_HAND else display.outputs(run.n_outputs)


def shown_weights(project: Project) -> np.ndarray | None:
    """Those across and up, if the page has come to rest on a pair of linear axes."""
    page = project.state.projection
    stored = project.stored(page.setting)
    run = as_projection(project.load(stored)) if stored else None
    if not isinstance(run, LinearRun) or page.display.layout != "pair" or run.n_outputs < 2:
        return None
    return unit_axes(run.weights[shown_outputs(run, page.display)])


def raw_column(axis: np.ndarray) -> int | None:
    """The column that an axis is, if it is just one."""
    return int(axis.argmax()) if np.count_nonzero(axis) == 1 and axis.max() > 0 else None


def show_weights(project: Project, weights: np.ndarray) -> None:
    """`weights` are those across, then those up."""
    page, dataset = project.state.projection, project.dataset
    run = LinearRun.by_hand(dataset.training(page.setting.scale), unit_axes(weights))
    if run.flaw:
        raise InputError("That view would be flat: an axis would never vary, or would repeat the other.")
    show_by_hand(project, run, _caption(dataset, weights))


def turn_of(project: Project, arrow: int) -> Turn:
    return plan_turn(_turnable(project), arrows_of(project.dataset).direction(arrow), _spare(project))


def drop(project: Project, arrow: int) -> None:
    columns = arrows_of(project.dataset).columns(arrow)
    show_weights(project, without_columns(_turnable(project), columns, _spare(project)))


def _turnable(project: Project) -> np.ndarray:
    current_run(project, "projection")
    if (weights := shown_weights(project)) is None:
        raise InputError("Only a pair of linear axes can be turned. Choose a linear method, and show a pair.")
    return weights


def _spare(project: Project) -> np.ndarray:
    return project.dataset.training(project.state.projection.setting.scale).principal(3).axes


def use_column(project: Project, axis: int, column: int) -> None:
    """Make a column the `axis`, 0 across or 1 up. If it is the other axis, the two change places."""
    n_columns, weights = project.dataset.matrix.shape[1], shown_weights(project)
    if not 0 <= column < n_columns:
        raise InputError("There is no such column.")
    if weights is None:
        weights = np.eye(2, n_columns)
    if raw_column(weights[1 - axis]) == column:
        weights = weights[::-1]
    weights[axis] = np.arange(n_columns) == column
    show_weights(project, weights)


def back_to_trained(project: Project) -> None:
    if is_by_hand(project):
        project.state.projection.run = None


def as_trained(project: Project) -> Project:
    """The project to be read as if no view by hand stood in for its setting."""
    if not is_by_hand(project):
        return project
    page = project.state.projection.model_copy(update={"run": None})
    return Project(project.files, project.state.model_copy(update={"projection": page}))


def _caption(dataset: Dataset, weights: np.ndarray) -> str:
    names, arrows = dataset.preparation.axis_names, arrows_of(dataset)
    raw = [raw_column(axis) for axis in weights]
    if raw != [None, None]:
        across, up = ("a mix of columns" if column is None else names[column][:LONGEST_NAME] for column in raw)
        return f"View by hand: {up} against {across}"
    low, high = dataset.limits
    used, varying = arrows.sums(np.array([weights.any(axis=0), low < high])) > 0
    dropped = [arrows.names[arrow][:LONGEST_NAME] for arrow in np.flatnonzero(varying & ~used)]
    more = f" and {len(dropped) - MOST_NAMED:,} more" * (len(dropped) > MOST_NAMED)
    return f"View by hand, without {', '.join(dropped[:MOST_NAMED])}{more}" if dropped else "View by hand"
