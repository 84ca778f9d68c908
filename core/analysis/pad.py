"""What lies where on the plane of α and β: the numbers behind the pad beside the sliders.

Each cell is trained exactly as the sliders would train it, so it shows what moving there gives.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TypeVar, cast

import numpy as np

from core.declarations import Method, Values, method_named
from core.errors import InputError
from core.flaws import Flaw
from core.maps import MAPS, train_map
from core.maps.measures import quantization_error, topographic_error
from core.maps.tiles import Tiles
from core.progress import Progress, in_parallel, unwatched
from core.projections import PROJECTIONS, LinearRun, train_projection
from core.projections.interest import whitened
from core.training_set import LEADING_AXES, TrainingSet

Cell = TypeVar("Cell")

TICKS = (1.1, 1.5, 2.0, 3.0, 4.0, 6.0, 9.0, 13.0, 20.0)
"""The values of α, and of β, about evenly spaced on a logarithmic scale."""

SAME_PICTURE_DEGREES = 25
JUDGED_ROWS = 1_000


@dataclass(frozen=True)
class Region:
    """The `size` cells that show the picture of `run`, whose `values` are the setting that stands for them."""

    run: LinearRun
    size: int


@dataclass(frozen=True)
class ProjectionPad:
    """`cells` (betas × alphas, over `TICKS`) index `regions`, largest first, or are -1 where the view collapses."""

    cells: np.ndarray
    regions: list[Region]


@dataclass(frozen=True)
class MapPad:
    """Each field is betas × alphas, over `TICKS`. The errors are those of training rows, and NaN where collapsed."""

    quantization_error: np.ndarray
    topographic_error: np.ndarray
    flaws: list[list[Flaw | None]]

    @property
    def cost(self) -> np.ndarray:
        """One figure for both errors, where lower is better."""
        return self.quantization_error * (1 + self.topographic_error)


def require_alpha_and_beta(method: Method, values: Values) -> None:
    if "alpha" not in values:
        raise InputError(f"{method.label} has no α and β to vary. Choose a Beta method.")
    if reason := method.inapplicable(values).get("alpha"):
        raise InputError(f"α and β change nothing here. {reason}")


def projection_pad(
    key: str,
    values: Mapping[str, object],
    training: TrainingSet,
    outputs: Sequence[int] = (0, 1),
    progress: Progress = unwatched,
) -> ProjectionPad:
    """Which settings of α and β give the same picture of `outputs`, with the other `values` as they are."""
    method = method_named(PROJECTIONS, key)
    checked = method.values_for(training, values)
    searched = training.narrowed if 0 < int(checked.get("sphere", 0)) < LEADING_AXES else training
    trained = _every_cell(method, checked, searched, lambda cell: train_projection(key, cell, searched), progress)
    runs = {cell: run for cell, run in enumerate(trained) if isinstance(run, LinearRun) and not run.flaw}
    cells = np.full(len(trained), -1)
    regions: list[Region] = []
    if runs:
        sample, sound = searched.sample(JUDGED_ROWS), np.array(list(runs))
        shown = [output for output in dict.fromkeys(outputs) if output < trained[0].n_outputs] or [0]
        agreement = _agreement(np.array([whitened(sample @ run.weights[shown].T) for run in runs.values()]))
        for centre, members in _regions(agreement):
            cells[sound[members]] = len(regions)
            run = runs[sound[centre]]
            if searched is not training:
                run = cast(LinearRun, train_projection(key, run.values, training))
            regions.append(Region(run, len(members)))
    return ProjectionPad(cells.reshape(len(TICKS), -1), regions)


def map_pad(key: str, values: Mapping[str, object], training: TrainingSet, progress: Progress = unwatched) -> MapPad:
    """How well a map fits and how well it is ordered at each α and β, with the other `values` as they are."""
    spanned = training.spanned
    sample = spanned.sample(JUDGED_ROWS)

    def judge(cell: Values) -> tuple[float, float, Flaw | None]:
        run = train_map(key, cell, spanned)
        if run.flaw is Flaw.COLLAPSED:
            return np.nan, np.nan, run.flaw
        found = Tiles(run.lattice, run.standard_weights).assign(sample, str(cell["winner"]))
        return training.span_unit * quantization_error(found), topographic_error(found, run.lattice), run.flaw

    judged = np.array(_every_cell(method_named(MAPS, key), values, training, judge, progress), object)
    quantization, topographic, flaws = judged.T.reshape(3, len(TICKS), -1)
    return MapPad(quantization.astype(float), topographic.astype(float), flaws.tolist())


def _every_cell(
    method: Method,
    given: Mapping[str, object],
    training: TrainingSet,
    work: Callable[[Values], Cell],
    progress: Progress,
) -> list[Cell]:
    values = method.values_for(training, given)
    require_alpha_and_beta(method, values)
    return in_parallel(
        work, [values | {"alpha": alpha, "beta": beta} for beta, alpha in product(TICKS, TICKS)], progress
    )


def _agreement(planes: np.ndarray) -> np.ndarray:
    """For each pair of whitened views, the cosine of the widest angle between them."""
    n_views, n_rows, n_outputs = planes.shape
    axes = planes.transpose(0, 2, 1).reshape(-1, n_rows)
    correlations = (axes @ axes.T / n_rows).reshape(n_views, n_outputs, n_views, n_outputs)
    return np.linalg.svd(correlations.transpose(0, 2, 1, 3), compute_uv=False)[..., -1]


def _regions(agreement: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """Each region's centre and members. The view with the most others close to it takes them, and so on."""
    closeness = np.maximum(agreement - np.cos(np.radians(SAME_PICTURE_DEGREES)), 0) + np.eye(len(agreement))
    free, regions = np.arange(len(agreement)), []
    while len(free):
        centre = free[closeness[np.ix_(free, free)].sum(axis=1).argmax()]
        regions.append((int(centre), free[closeness[centre, free] > 0]))
        free = free[closeness[centre, free] == 0]
    return sorted(regions, key=lambda region: -len(region[1]))
