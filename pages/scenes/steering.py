"""Turning a linear view by hand: its arrows, its controls, and the plans that assets/steering.js plays."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from pydantic import FiniteFloat, StrictInt, TypeAdapter

from core.errors import InputError
from core.project import by_hand
from core.project.arrows import arrows_of
from core.project.dataset import Dataset
from core.project.project import Project
from core.project.state import COLUMN
from core.project.table_state import MOST_OFFERED
from core.projections import LinearRun
from core.projections.framing import frame_of
from core.projections.interest import whitened
from core.projections.linear import project as projected
from core.projections.steering import plan_glide, unit_axes
from core.sampling import sample_rows
from pages.figures.layers import Packed, Part, packed
from pages.figures.layouts import PADDING
from pages.scenes.controls import Control
from pages.scenes.points import MOST_DRAWN
from pages.scenes.run import change_run

AXES = ("across", "up")
MIX = "mix"
MOST_TO_DROP = 30
FRAMING_ROWS = 1500
COVARIANCE_ROWS = 5000

Plan = dict[str, object]
_WEIGHTS = TypeAdapter(tuple[list[FiniteFloat], list[FiniteFloat]])
_INDEX = TypeAdapter(StrictInt)


def arrows(dataset: Dataset, weights: np.ndarray) -> dict[str, object]:
    """For assets/arrows.js, which picks the leading columns, since they change while the view turns."""
    along_axes, bands = arrows_of(dataset).weights(unit_axes(weights)), bool(dataset.preparation.spectrum)
    return {"names": Part(_names, dataset), "weights": [packed(axis) for axis in along_axes], "bands": bands}


def _names(dataset: Dataset) -> Sequence[str]:
    return arrows_of(dataset).captions


def axis_names(dataset: Dataset, run: LinearRun) -> tuple[str, ...]:
    """An axis that is one column has that column's name."""
    columns = map(by_hand.raw_column, run.weights)
    return tuple(
        name if column is None else f"{dataset.preparation.axis_names[column]}, standardised"
        for name, column in zip(run.axis_names, columns, strict=True)
    )


def controls(project: Project) -> list[Control]:
    pair = _axis_controls(project) if project.state.projection.display.layout == "pair" else []
    return [*pair, *_bar_controls(project)]


def _axis_controls(project: Project) -> list[Control]:
    """What goes across and up: an output of the trained view, or any column."""
    page, names = project.state.projection, project.dataset.preparation.axis_names
    n_outputs, axis = int(page.setting.values["n_components"]), page.setting.declared.build().axis_name
    offered: dict[int | str, str] = {output: f"{axis} {output + 1}" for output in range(n_outputs)}
    listed, coloured = [*range(min(len(names), MOST_OFFERED))], project.state.colour.removeprefix(COLUMN)
    listed += [names.index(coloured)] if coloured in names else []
    chosen: list[int | str] = [*page.display.outputs(n_outputs)]
    if by_hand.is_by_hand(project) and (weights := by_hand.shown_weights(project)) is not None:
        chosen = [MIX if column is None else f"{COLUMN}{column}" for column in map(by_hand.raw_column, weights)]
        listed += [column for column in map(by_hand.raw_column, weights) if column is not None]
    offered.update((f"{COLUMN}{column}", names[column]) for column in listed)
    choices = []
    for axis, value in zip(AXES, chosen, strict=False):
        options = {MIX: "A mix", **offered} if value == MIX else offered
        choices.append(Control("choice", f"display.{axis}", axis.title(), value, "axes", options))
    return choices if len(choices) == len(AXES) else []


def _bar_controls(project: Project) -> list[Control]:
    page, offered = project.state.projection, arrows_of(project.dataset)
    weights, turned = by_hand.shown_weights(project), by_hand.is_by_hand(project)
    bar = [Control("button", "hand.back", "↩ Back to the trained view", None, "steering")] * turned
    if turned or (page.setting.declared.linear and int(page.setting.values["n_components"]) > 1):
        shown = ["arrows"] * page.display.arrows
        bar.append(Control("ticks", "hand.arrows", "Arrows", shown, "steering", {"arrows": "Arrows"}))
    if weights is not None and len(offered.names) > 2:
        lengths = np.hypot(*offered.sums(np.abs(weights)))
        leading = [arrow for arrow in np.argsort(-lengths)[:MOST_TO_DROP].tolist() if lengths[arrow]]
        prompt = "Drop a band…" if project.dataset.preparation.spectrum else "Drop a column…"
        options = {-1: prompt} | {arrow: offered.names[arrow] for arrow in leading}
        bar.append(Control("choice", "hand.drop", "Drop a column out of the view", -1, "steering", options))
    return bar


def change(project: Project, name: str, value: object) -> None:
    axis = name.removeprefix("display.")
    if name == "hand.weights":
        across, up = _WEIGHTS.validate_python(value)
        if not len(across) == len(up) == project.dataset.matrix.shape[1]:
            raise InputError("The columns have changed since this view was made.")
        by_hand.show_weights(project, np.array([across, up]))
    elif name == "hand.drop":
        if value != -1:
            by_hand.drop(project, _INDEX.validate_python(value))
    elif name == "hand.back":
        by_hand.back_to_trained(project)
    elif name == "hand.arrows":
        change_run("projection", project, "display.arrows", bool(value))
    elif axis in AXES and isinstance(value, str):
        if (column := value.removeprefix(COLUMN)).isdecimal():
            by_hand.use_column(project, AXES.index(axis), int(column))
    else:
        if axis in AXES:
            by_hand.back_to_trained(project)
        change_run("projection", project, name, value)


def turn_plan(project: Project, arrow: int) -> Plan:
    """See `Turn`. Its directions are the two of its `rest`, and then the arrow's."""
    turn = by_hand.turn_of(project, arrow)
    directions = np.vstack([turn.rest, arrows_of(project.dataset).direction(arrow)])
    scores, far_out = _scores(project, directions)
    plan = {"skew": turn.skew, "unskew": np.linalg.inv(turn.skew), "start": turn.start.tolist()}
    return _plan(project, directions, scores) | plan | {"rim": _rim(scores[~far_out])}


def tour_plan(project: Project, views: Sequence[np.ndarray]) -> Plan:
    """A leg to each of the `views` and round again, after an opening one from the view on screen."""
    shown = by_hand.shown_weights(project)
    stops = [*map(unit_axes, views), *([] if shown is None else [shown])]
    directions = np.vstack(stops)
    scores, far_out = _scores(project, directions)
    scores_in = scores[~far_out]
    covariance = np.cov(scores_in[sample_rows(len(scores_in), COVARIANCE_ROWS)].T)

    def leg(start: int, end: int) -> Plan:
        among = [2 * start, 2 * start + 1, 2 * end, 2 * end + 1]
        glide = plan_glide(covariance[np.ix_(among, among)])
        mixes = glide.mixes.transpose(0, 2, 1).tolist()
        return {"to": end, "among": among, "mixes": mixes, "angle": glide.angle, "rim": _rim(scores_in[:, among])}

    sound = shown is not None and np.linalg.matrix_rank(covariance[-2:, -2:]) == 2
    opening = leg(len(views) if sound else 0, 0)
    legs = [leg(start, end) for start, end in pairwise([*range(len(views)), 0])]
    return _plan(project, directions, scores) | {"opening": opening, "legs": legs}


def _plan(project: Project, directions: np.ndarray, scores: np.ndarray) -> Plan:
    shown = arrows(project.dataset, directions) if project.state.projection.display.arrows else None
    columns = [packed(column) for column in scores.T]
    return {"directions": directions.tolist(), "columns": columns, "arrows": shown, "padding": PADDING}


def _scores(project: Project, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the rows that the browser holds lie along the `directions`, and which of them are far out."""
    scale = project.state.projection.setting.scale
    cloud, scaling = project.cloud(scale).sample(MOST_DRAWN), project.dataset.training(scale).scaling
    return projected(cloud.matrix, scaling.centre, directions / scaling.spread), cloud.far_out


def _rim(scores: np.ndarray) -> list[Packed]:
    """Some rows of the bulk, the outermost among them, around which the browser keeps the frame as the view turns."""
    low, high = frame_of(scores)
    bulk = scores[((scores >= low) & (scores <= high)).all(axis=1)]
    outermost = np.argsort(np.linalg.norm(whitened(bulk), axis=1))[-FRAMING_ROWS:]
    return [packed(column) for column in bulk[np.union1d(outermost, sample_rows(len(bulk), FRAMING_ROWS))].T]
