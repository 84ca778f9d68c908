"""The columns that lead some rows, along time and against their normal bands."""

import numpy as np
import pandas as pd

from core.monitor.episodes import leading
from core.project.dataset import mask_of
from core.project.memory import derived
from core.project.monitoring import Explanation, Verdict
from core.tables.bands import leading_bands
from core.text import cell_text
from pages.figures.monitor import Track, tracks_figure
from pages.figures.monitor_timeline import WHOLE, Timeline, timeline_of
from pages.figures.theme import Figure, Range, notice
from pages.scenes.monitor_texts import category_text, measurement_text

SHORT_SERIES = 4000
CONTEXT_ROWS = 200


@derived()
def leading_tracks(verdict: Verdict, selected: np.ndarray | None, zoom: Range | None, size: Range) -> Figure:
    if not (found := verdict.explain(selected)):
        return unexplained(selected)
    timeline, ordered = timeline_of(verdict.watch, verdict.watches_new_rows), verdict.watch.ordered
    explained = mask_of(found.series.ids[found.positions], verdict.watch.n_ids)[timeline.ids]
    window = _window(timeline.x, np.flatnonzero(explained), zoom, ordered)
    part = timeline.between(*window)
    tracks = [_track(verdict, timeline, found, column, part) for column in _leading(verdict, found)]
    return tracks_figure(timeline, window, tracks, explained[part], verdict.flags[timeline.ids[part]], ordered, size)


def unexplained(selected: np.ndarray | None) -> Figure:
    return notice("No row is unusual.<br>Select any rows to explain them." if selected is None else "No verdict.")


def _leading(verdict: Verdict, found: Explanation) -> list[int]:
    """Of a spectrum's neighbouring channels, only the strongest."""
    shares = pd.Series(found.shares, found.series.cells.columns)
    if spectrum := verdict.watch.spectrum:
        peaks = [band.column for band in leading_bands(spectrum, shares)]
        shares = shares.mask(shares.index.isin(spectrum.channels) & ~shares.index.isin(peaks), 0)
    return list(leading(shares.to_numpy())[0])


def _window(x: np.ndarray, rows: np.ndarray, zoom: Range | None, ordered: bool) -> Range:
    """The chart's own, unless a long series would make a speck of the explained `rows`."""
    if zoom and ((x[rows] >= zoom[0]) & (x[rows] <= zoom[1])).any():
        return zoom
    if not (ordered and len(rows) and len(x) > max(SHORT_SERIES, 20 * np.ptp(rows))):
        return WHOLE
    context = max(2 * np.ptp(rows), CONTEXT_ROWS)
    left, right = x[np.clip([rows[0] - context, rows[-1] + context], 0, len(x) - 1)].tolist()
    return (left, right) if left < right else WHOLE


def _track(verdict: Verdict, timeline: Timeline, found: Explanation, column: int, part: slice) -> Track:
    """A category is drawn as high as it is common in the reference."""
    watch, band = verdict.watch, verdict.scores.monitor.bands_[column]
    name, own = found.series.cells.columns[column], found.series.cells.iloc[found.positions, column]
    measured = bool(np.isfinite(band).all())

    def numbers(cells: pd.Series) -> np.ndarray:
        if measured:
            return pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
        shares = watch.table.cells[name][watch.reference].value_counts(normalize=True).rename(cell_text)
        codes, categories = pd.factorize(cells)
        return np.append([shares.get(cell_text(each), 0.0) for each in categories], np.nan)[codes]

    values = np.concatenate([numbers(leg.series.cells[name])[leg.rows] for leg in timeline.legs])[part]
    if measured:
        name = watch.spectrum.name_of(name) if watch.spectrum else name
        return Track(measurement_text(name, numbers(own), band), values, (band[0], band[1]))
    return Track(f"{category_text(name, own, numbers(own))} (height: that share)", values)
