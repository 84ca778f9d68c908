"""Rows laid out along one axis from 0 to 1: a file's rows by their times, and a second file's after them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from core.monitor.episodes import stretches
from core.project.memory import Keyed, derived, fingerprint
from core.project.monitor_rows import Series, Watch
from pages.figures.theme import Range, axis
from pages.figures.ticks import place_ticks

WHOLE = (-0.012, 1.012)
GAP = 0.03
MOST_SPANS = 50
TICK_PIXELS, MARGIN_PIXELS = 75, 70


@dataclass(frozen=True)
class Leg:
    """The `rows` of a series, which fill the `span` of the axis."""

    series: Series
    rows: np.ndarray
    span: Range

    @property
    def ends(self) -> Range:
        first, last = self.series.places[self.rows[[0, -1]]].tolist()
        return (first, last) if first < last else (first - 0.5, last + 0.5)

    def x(self, places: np.ndarray) -> np.ndarray:
        return np.interp(places, self.ends, self.span)

    def ticks(self, visible: Range, pixels: float) -> dict[float, str]:
        left, right = np.clip(visible, *self.span)
        low, high = np.interp([left, right], self.span, self.ends)
        count = pixels * (right - left) / (visible[1] - visible[0]) / TICK_PIXELS
        if count < 0.5:
            return {}
        places, texts = place_ticks(low, high, max(count, 1.5 if self.series.times else 4), self.series.times)
        return dict(zip(self.x(places).tolist(), texts, strict=True))


@dataclass(frozen=True)
class Timeline(Keyed):
    """Row `ids[i]` lies at `x[i]`, which never falls. `normal` marks the rows of a clean reference."""

    folder: Path
    key: str
    legs: Sequence[Leg]
    ids: np.ndarray
    x: np.ndarray
    normal: np.ndarray

    def between(self, left: float, right: float) -> slice:
        """The rows in a range, and one more on each side for a line to run to."""
        first, last = np.searchsorted(self.x, [left, right], "left").tolist()
        return slice(max(first - 1, 0), last + 1)

    def spans(self, chosen: np.ndarray) -> list[Range]:
        """Where the ids of a mask lie, if that is in a few stretches."""
        starts, stops = stretches(chosen[self.ids], 0)
        few = len(starts) <= MOST_SPANS
        return list(zip(self.x[starts].tolist(), self.x[stops - 1].tolist(), strict=True)) if few else []

    def axis(self, visible: Range, figure_width: float) -> dict[str, Any]:
        pixels = max(figure_width - MARGIN_PIXELS, 100)
        ticks: dict[float, str] = {}
        for leg in reversed(self.legs):
            crowded = min(ticks, default=np.inf) - 0.8 * TICK_PIXELS / pixels * (visible[1] - visible[0])
            ticks |= {x: text for x, text in leg.ticks(visible, pixels).items() if x < crowded}
        names = [leg.series.times.title if leg.series.times else "Row" for leg in self.legs]
        title = names[0] if len(names) == 1 else f"{names[-1]}: the reference, then the second file"
        return axis(title, tickvals=list(ticks), ticktext=list(ticks.values()), tickangle=0, range=visible)


@derived(keep=2)
def timeline_of(watch: Watch, with_new_rows: bool) -> Timeline:
    """Beside new rows, only the reference is shown of the table."""
    legs = [Leg(watch.table, np.arange(len(watch.table.ids)), (0, 1))]
    if watch.new and with_new_rows:
        rows, later = np.flatnonzero(watch.reference), np.arange(len(watch.new.ids))
        split = float(np.clip(len(rows) / (len(rows) + 2 * len(later)), 0.2, 0.75))
        legs = [Leg(watch.table, rows, (0, split - GAP)), Leg(watch.new, later, (split, 1))]
    ids = np.concatenate([leg.series.ids[leg.rows] for leg in legs])
    x = np.concatenate([leg.x(leg.series.places[leg.rows]) for leg in legs])
    normal = np.pad(watch.normal[legs[0].rows], (0, len(ids) - len(legs[0].rows)))
    return Timeline(watch.folder, fingerprint(watch, with_new_rows), legs, ids, x, normal)


def highest_in_cells(x: np.ndarray, y: np.ndarray, across: Range, up: Range, shape: tuple[int, int]) -> np.ndarray:
    """The positions of the highest point in each cell of a grid, so that no point is far from one that is kept."""
    width, height = shape
    columns = ((x - across[0]) * (width / (across[1] - across[0]))).clip(-1, width).astype(np.int32) + 1
    steps = np.fmin(np.fmax((y - up[0]) * (height / (up[1] - up[0])), 0), height - 1).astype(np.int32)
    cells = columns * height + steps
    tops, keepers = np.full((width + 2) * height, -np.inf), np.full((width + 2) * height, -1)
    np.fmax.at(tops, cells, y)
    highest = np.flatnonzero(y == tops[cells])
    keepers[cells[highest]] = highest
    return np.sort(keepers[keepers >= 0])


def extremes(x: np.ndarray, y: np.ndarray, across: Range, width: int) -> np.ndarray:
    """The positions of the lowest and the highest point in each of `width` columns: a line's envelope."""
    return np.union1d(*(highest_in_cells(x, each, across, (0, 1), (width, 1)) for each in (y, -y)))
