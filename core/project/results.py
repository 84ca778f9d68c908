"""What the runs say about each row, and their weights, as tables in the user's terms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from core.families import Run
from core.maps import MapRun
from core.project.dataset import Dataset
from core.project.judging import groups_of_new_rows
from core.project.monitoring import possible_verdict
from core.project.nesting import group_columns
from core.project.project import Project
from core.project.written import as_written
from core.projections import LinearRun, ProjectionRun

FILLED = "used, with gaps filled"


def annotated_table(project: Project, projection: ProjectionRun, grid: MapRun) -> pd.DataFrame:
    """Every row and column of the table, in order, followed by what was found for each row."""
    dataset = project.dataset
    found = _axis_columns(projection, dataset.matrix).set_axis(dataset.ids)
    mapped = _unit_columns(grid, dataset.matrix).set_axis(dataset.ids)
    added = pd.concat([part.reindex(project.frame.index) for part in (found, mapped)], axis=1)
    added = added.assign(**group_columns(project, project.groups.codes))
    added = _with_findings(project, added)
    filled = dataset.preparation.gaps_per_row(project.frame)[dataset.ids]
    reasons = {
        FILLED: dataset.ids[filled > 0],
        "far out: placed, but not trained on": dataset.ids[dataset.far_out(projection.values["scale"])],
        **{f"left out: {reason}": rows for reason, rows in dataset.left_out.items()},
    }
    added["Status"] = _statuses(len(added), reasons)
    if filled.any():
        added["Filled features"] = pd.Series(filled, dataset.ids, "Int64")
    return side_by_side(as_written(project), added)


def placed_new_rows(project: Project, run: Run) -> pd.DataFrame:
    """For each new row: its place and its group."""
    frame, dataset = project.new_frame, project.dataset
    prepared = dataset.preparation.transform(frame)
    added = _unit_columns(run, prepared.matrix) if isinstance(run, MapRun) else _axis_columns(run, prepared.matrix)
    added = added.assign(**group_columns(project, groups_of_new_rows(project)[prepared.rows]))
    added = added.set_axis(prepared.rows).reindex(range(len(frame)))
    reasons = {
        FILLED: prepared.rows[prepared.filled_features > 0],
        "used, with a category that the table lacks": prepared.rows[prepared.unseen],
        "no group: more than half of its features are gaps": prepared.rows[prepared.too_empty],
        **{f"left out: {reason}": rows for reason, rows in prepared.left_out.items()},
    }
    added["Status"] = _statuses(len(added), reasons)
    if prepared.filled:
        added["Filled features"] = pd.Series(prepared.filled_features, prepared.rows, "Int64")
    return added


def annotated_new_rows(project: Project, run: Run) -> pd.DataFrame:
    added = _with_findings(project, placed_new_rows(project, run), new_rows=True)
    return side_by_side(as_written(project, new_rows=True), added)


def _with_findings(project: Project, added: pd.DataFrame, new_rows: bool = False) -> pd.DataFrame:
    verdict = possible_verdict(project)
    return added.join(verdict.findings(new_rows)) if verdict else added


def weights_table(dataset: Dataset, run: ProjectionRun) -> pd.DataFrame:
    """An output is the sum, over the columns, of (value − centre) × weight."""
    if not isinstance(run, LinearRun):
        return pd.DataFrame({"Note": ["This method has no weights."]})
    per_unit = {f"{name} per unit": row for name, row in zip(run.axis_names, run.components, strict=True)}
    per_spread = {f"{name} per deviation": row for name, row in zip(run.axis_names, run.weights, strict=True)}
    columns = {"Column": dataset.preparation.axis_names, "Centre": run.scaling.centre}
    return pd.DataFrame(columns | per_unit | per_spread)


def codebook_table(dataset: Dataset, run: MapRun) -> pd.DataFrame:
    """Each unit's place on the grid, its hits, and its typical row in the user's units."""
    units = np.arange(len(run.weights))
    hits = np.bincount(run.assign(dataset.matrix).units, minlength=len(units))
    x, y = run.lattice.positions.T
    places = pd.DataFrame({"Map unit": units + 1, "Map x": x, "Map y": y, "Rows": hits})
    values = dataset.preparation.in_user_units(possible_weights(dataset, run.weights))
    return side_by_side(places, pd.DataFrame(values, columns=dataset.preparation.unit_names))


def possible_weights(dataset: Dataset, weights: np.ndarray) -> np.ndarray:
    """A map's weights within the range of each column. A rule that overshoots would show negative amounts."""
    return weights.clip(*dataset.limits)


def _axis_columns(run: ProjectionRun, matrix: np.ndarray) -> pd.DataFrame:
    columns = pd.DataFrame(run.project(matrix), columns=run.axis_names)
    return columns.assign(**{"Projection error": run.errors(matrix)})


def _unit_columns(run: MapRun, matrix: np.ndarray) -> pd.DataFrame:
    found = run.assign(matrix)
    x, y = run.lattice.positions[found.units].T
    units = pd.array(found.units + 1, "Int64")
    return pd.DataFrame({"Map unit": units, "Map x": x, "Map y": y, "Map error": found.errors})


def _statuses(n_rows: int, reasons: Mapping[str, np.ndarray]) -> Any:
    """Of several reasons for one row, the last is given."""
    codes = np.zeros(n_rows, np.int16)
    for code, rows in enumerate(reasons.values(), 1):
        codes[rows] = code
    return pd.Categorical.from_codes(codes, ["used", *reasons])


def side_by_side(first: pd.DataFrame, second: pd.DataFrame, source: str = "Betascope") -> pd.DataFrame:
    """A name that `first` has already is marked with its `source` in `second`, so that no column is lost."""

    def unused(name: str) -> str:
        return unused(f"{name} ({source})") if name in first.columns else name

    return pd.concat([first, second.rename(columns=unused)], axis=1)
