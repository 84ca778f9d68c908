"""What the runs say about each row, and their weights, as tables in the user's terms."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin

from core.analysis.assign import nearest_groups
from core.families import Run
from core.maps import MapRun
from core.maps.measures import class_hits
from core.project.dataset import Dataset, Sample
from core.project.project import Project
from core.projections import ProjectionRun
from core.projections.linear import project
from core.training_set import LEADING_AXES

UNUSUAL = "Unlike training"


def embedded(dataset: Dataset, run: ProjectionRun) -> tuple[Sample, np.ndarray]:
    """The rows that a projection places, and their coordinates."""
    if run.embedded_rows is None or run.embedding is None:
        return dataset.whole, run.project(dataset.matrix)
    return dataset.sample(run.embedded_rows), run.embedding


def leaders(dataset: Dataset, run: ProjectionRun) -> np.ndarray:
    """For each row of the dataset, the place in the embedding of the row that it is most like."""
    placed, _ = embedded(dataset, run)
    if len(placed.ids) == len(dataset.ids):
        return placed.positions
    axes = dataset.training(run.values["scale"]).principal(LEADING_AXES).axes / run.scaling.spread
    rows, candidates = (
        project(X, run.scaling.centre, axes).astype(np.float32) for X in (dataset.matrix, placed.matrix)
    )
    nearest = pairwise_distances_argmin(rows, candidates)
    nearest[placed.positions] = np.arange(len(placed.positions))
    return nearest


def annotated_table(project: Project, projection: ProjectionRun, grid: MapRun) -> pd.DataFrame:
    """Every row and column of the table, in order, followed by what was found for each row."""
    dataset = project.dataset
    placed, coordinates = embedded(dataset, projection)
    found = pd.DataFrame(coordinates, placed.ids, projection.axis_names)
    if projection.components is not None:
        found["Projection error"] = projection.errors(dataset.matrix)
    mapped = _unit_columns(grid, dataset.matrix).set_axis(dataset.ids)
    added = pd.concat([part.reindex(project.frame.index) for part in (found, mapped)], axis=1)
    added["Group"] = project.groups.names_of(project.groups.codes)
    unplaced = np.setdiff1d(dataset.ids, placed.ids, assume_unique=True)
    reasons = {
        "used, but outside the projection's sample": unplaced,
        "far out: placed, but not trained on": dataset.ids[dataset.wild],
        **{f"left out: {reason}": rows for reason, rows in dataset.left_out.items()},
    }
    added["Status"] = _statuses(len(added), reasons)
    return side_by_side(project.frame, added)


def are_unusual(run: Run, matrix: np.ndarray) -> np.ndarray:
    """Which rows are unlike those that the run was trained on."""
    errors = run.assign(matrix).errors if isinstance(run, MapRun) else run.errors(matrix)
    return (errors > run.error_limit) | run.scaling.wild(matrix)


def placed_new_rows(project: Project, run: Run, outputs: Sequence[int]) -> pd.DataFrame:
    """For each new row: its place, its group there (judged on `outputs`), and whether it is unusual."""
    frame, dataset = project.new_frame, project.dataset
    prepared = dataset.preparation.transform(frame)
    if isinstance(run, MapRun):
        added = _unit_columns(run, prepared.matrix)
        weights = run.standard_weights
        units, new_units = run.assign(dataset.matrix).units, added["Map unit"].to_numpy(int) - 1
        groups = _groups_by_unit(weights, units, project.groups.codes[dataset.ids])[new_units]
    else:
        added = pd.DataFrame(run.project(prepared.matrix), columns=run.axis_names)
        added["Projection error"] = run.errors(prepared.matrix)
        known, new = run.project(dataset.matrix)[:, outputs], added.to_numpy()[:, outputs]
        spread = known[~dataset.wild].std(axis=0).clip(1e-12)
        groups = nearest_groups(known / spread, project.groups.codes[dataset.ids], new / spread)
    added["Group"] = project.groups.names_of(groups)
    added[UNUSUAL] = np.where(are_unusual(run, prepared.matrix), "yes", "no")
    added = added.set_axis(prepared.rows).reindex(range(len(frame)))
    added["Status"] = _statuses(len(added), {f"left out: {why}": rows for why, rows in prepared.left_out.items()})
    return added


def annotated_new_rows(project: Project, run: Run, outputs: Sequence[int]) -> pd.DataFrame:
    return side_by_side(project.new_frame, placed_new_rows(project, run, outputs))


def weights_table(dataset: Dataset, run: ProjectionRun) -> pd.DataFrame:
    """An output is the sum, over the columns, of (value − centre) × weight."""
    if run.components is None or run.weights is None:
        return pd.DataFrame({"Note": ["This method has no weights."]})
    per_unit = {f"{name} per unit": row for name, row in zip(run.axis_names, run.components, strict=True)}
    per_spread = {f"{name} per deviation": row for name, row in zip(run.axis_names, run.weights, strict=True)}
    return pd.DataFrame({"Column": dataset.preparation.columns, "Centre": run.scaling.centre} | per_unit | per_spread)


def codebook_table(dataset: Dataset, run: MapRun) -> pd.DataFrame:
    """Each unit's place on the grid, its hits, and its typical row in the user's units."""
    units = np.arange(len(run.weights))
    hits = np.bincount(run.assign(dataset.matrix).units, minlength=len(units))
    x, y = run.lattice.positions.T
    places = pd.DataFrame({"Map unit": units + 1, "Map x": x, "Map y": y, "Rows": hits})
    values = dataset.preparation.in_user_units(possible_weights(dataset, run.weights))
    return side_by_side(places, pd.DataFrame(values, columns=dataset.preparation.columns))


def possible_weights(dataset: Dataset, weights: np.ndarray) -> np.ndarray:
    """A map's weights within the range of each column. A rule that overshoots would show negative amounts."""
    return weights.clip(*dataset.limits)


def _unit_columns(run: MapRun, matrix: np.ndarray) -> pd.DataFrame:
    found = run.assign(matrix)
    x, y = run.lattice.positions[found.units].T
    units = pd.array(found.units + 1, "Int64")
    return pd.DataFrame({"Map unit": units, "Map x": x, "Map y": y, "Map error": found.errors})


def _groups_by_unit(weights: np.ndarray, units: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Each unit's commonest group; a unit without rows takes that of the nearest one with some."""
    hits = class_hits(units, codes + 1, len(weights), codes.max() + 2)
    used = hits.any(axis=1)
    return nearest_groups(weights[used], hits[used].argmax(axis=1) - 1, weights)


def _statuses(n_rows: int, reasons: Mapping[str, np.ndarray]) -> Any:
    codes = np.zeros(n_rows, np.int16)
    for code, rows in enumerate(reasons.values(), 1):
        codes[rows] = code
    return pd.Categorical.from_codes(codes, ["used", *reasons])


def side_by_side(first: pd.DataFrame, second: pd.DataFrame, source: str = "Betascope") -> pd.DataFrame:
    """A name that `first` has already is marked with its `source` in `second`, so that no column is lost."""

    def unused(name: str) -> str:
        return unused(f"{name} ({source})") if name in first.columns else name

    return pd.concat([first, second.rename(columns=unused)], axis=1)
