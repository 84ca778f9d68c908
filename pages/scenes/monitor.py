"""The scene of the monitor, with its figures."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from core.project.dataset import mask_of
from core.project.memory import derived, fingerprint
from core.project.monitor_rows import Watch, watch_of
from core.project.monitor_state import FEWEST_ALARMS
from core.project.monitoring import Explanation, Verdict
from core.project.project import Project
from core.project.state import Zoom
from core.tables.bands import leading_bands
from core.text import counted
from pages.figures import monitor as figures
from pages.figures.colouring import Colouring, Style
from pages.figures.curves import curves_figure
from pages.figures.layers import Layer, Part, packed
from pages.figures.looks import Looks, Mark, Marking
from pages.figures.monitor_timeline import WHOLE, Timeline, highest_in_cells, timeline_of
from pages.figures.theme import ACCENT, GREY, Figure, Range, noted, notice
from pages.scenes import monitor_texts as words
from pages.scenes.captions import value_note
from pages.scenes.colours import by_label, chosen_colouring
from pages.scenes.controls import Control
from pages.scenes.gestures import Gesture
from pages.scenes.labelling import name_controls
from pages.scenes.monitor_marks import BY_SCORE, by_score
from pages.scenes.monitor_tracks import leading_tracks, unexplained
from pages.scenes.naming import MOST_OUTLYING, row_names
from pages.scenes.run import selection_text
from pages.scenes.scene import ON_A_PAGE, Declared, Scene, Viewing

ALL_DRAWN = 30_000
"""Of more rows in view, only the highest in each of CELLS is drawn, and that is smaller than a marker."""

CELLS = (480, 140)
MOST_JOINED = 4000
MOST_BLAMED, MOST_CAUGHT = 10, 30


class MonitorScene(Scene):
    """While a slider is held, the limit follows it, and what is explained stays as the `rested` verdict has it."""

    key = "scores"

    def __init__(self, project: Project, verdict: Verdict, viewing: Viewing) -> None:
        super().__init__(project, "monitor", viewing)
        self.rested, self.verdict = verdict, verdict.at(project.state.monitor.false_alarms)
        self.timeline = timeline_of(verdict.watch, verdict.watches_new_rows)

    def figures(self) -> Sequence[Declared[Self]]:
        return FIGURES

    def picture(self, key: str) -> str:
        return self.timeline.key

    @cached_property
    def heights(self) -> np.ndarray:
        return _heights(self.rested)

    @cached_property
    def up(self) -> Range:
        """There is room for the limit wherever the slider goes."""
        strictest = np.log10(self.verdict.scores.monitor.limit(FEWEST_ALARMS))
        low, high = np.nanmin(self.heights), max(np.nanmax(self.heights), strictest, 0.3)
        return float(low - 0.03 * (high - low)), float(high + 0.04 * (high - low))

    @property
    def axes(self) -> str:
        return fingerprint(self.timeline, self.up)

    @property
    def zoom(self) -> Zoom | None:
        zoom = self.arrangement.zooms.get(self.key)
        return zoom if zoom and zoom.axes == self.axes and 1e-12 < zoom.x[1] - zoom.x[0] < 1e6 else None

    @property
    def visible(self) -> Range:
        return self.zoom.x if self.zoom else WHOLE

    def _size(self, key: str) -> Range:
        return self.viewing.sizes.get(key, (ON_A_PAGE[0], 300))

    def _marking(self, rows: np.ndarray | slice) -> Marking:
        """Of some of the timeline's rows. The reference is grey, whatever colours the others."""
        ids, selected, own = self.timeline.ids[rows], self.project.selected, self._colouring
        unusual = self.verdict.flags[ids]
        own = own.of(ids) if own else Colouring(unusual.astype(np.int8) - 1, figures.BY_VERDICT)
        *styles, last = own.styles
        codes = np.where(self.timeline.normal[rows], len(styles), own.codes)
        colouring = replace(own, codes=codes, styles=(*styles, figures.REFERENCE, last))
        return Marking(colouring, unusual * np.int8(Mark.UNUSUAL), None if selected is None else selected[ids])

    @cached_property
    def _colouring(self) -> Colouring | None:
        """None unless it says something of the watched rows."""
        chosen = by_score(self.rested) if self.project.state.colour == BY_SCORE else chosen_colouring(self.project)
        return chosen if chosen and not chosen.is_plain and (chosen.codes[self.verdict.series.ids] >= 0).any() else None

    def _backdrop(self) -> list[Layer]:
        """The reference's shade follows its sliders before the scores do."""
        watch, timeline, selected = watch_of(self.project), self.timeline, self.project.selected
        layers = figures.shades(_normal_spans(timeline, watch), self.up, figures.REFERENCE_TINT)
        if selected is not None:
            layers += figures.shades(timeline.spans(selected), self.up, figures.SELECTED_TINT)
        part = timeline.between(*self.visible)
        if watch.ordered and len(timeline.x[part]) <= MOST_JOINED:
            part = slice(None) if len(timeline.x) <= MOST_JOINED else part
            layers += figures.leg_lines(timeline, np.column_stack([timeline.x[part], self.heights[part]]), GREY, 0.8)
        return layers

    def scores_figure(self) -> Figure:
        timeline, rows = self.timeline, _drawn(self.rested, self.up, self.visible, self.project.selected)
        marking, thinned = self._marking(rows), len(timeline.ids) > ALL_DRAWN
        middle = float(np.mean(self.visible)) * thinned  # around which a float32 is most precise
        ids = Part(packed, timeline.ids[rows], "i4")
        points = {
            "kind": "points",
            "name": ids.key,
            "columns": [Part(packed, timeline.x[rows] - middle), Part(packed, self.heights[rows])],
            "basis": [(1, 0), (0, 1), (middle, 0)],
            "ids": ids,
            "looks": Part(_looks, marking),
            "runsOn": True,
        }
        counting = not (thinned and self.viewing.moving)
        key = (self._marking(np.flatnonzero(~np.isnan(self.heights))) if counting else marking).key(counting)
        layers = [*self._backdrop(), points, figures.limit_line(self.verdict.limit, self.visible)]
        across = timeline.axis(self.visible, self._size(self.key)[0])
        drawn = figures.scores_figure(across, self.up, layers, key, marking.colouring)
        return drawn | {"axes": self.axes, "names": self._names(rows)}

    def _names(self, rows: np.ndarray) -> list[tuple[int, str]]:
        """Of these rows of the timeline. The outlying ones are the most unusual."""
        ids = np.sort(self.timeline.ids[rows])

        def most_unusual() -> np.ndarray:
            unusual = np.flatnonzero(self.verdict.flags[ids])
            return unusual[np.argsort(-self.verdict.scores.values[ids[unusual]])[:MOST_OUTLYING]]

        return row_names(self.project, ids, most_unusual)

    def controls(self) -> list[Control]:
        return name_controls(self.project)

    def rows_at(self, gesture: Gesture) -> np.ndarray:
        rows = np.flatnonzero(~np.isnan(self.heights))
        rows = rows[self._marking(rows).shown(self.arrangement.hidden)]
        if not len(rows):
            return rows
        taken = gesture.takes(np.column_stack([self.timeline.x[rows], self.heights[rows]]), edge_marked=False)
        return self.timeline.ids[rows[taken]]

    def score_numbers(self) -> pd.DataFrame:
        series, verdict = self.verdict.series, self.verdict
        found = verdict.findings(verdict.watches_new_rows)
        when = {series.times.title: list(map(series.times.text, series.places))} if series.times else {}
        return pd.concat([pd.DataFrame({"Row": found.index + 1, **when}, found.index), found], axis=1).assign(
            Limit=verdict.limit
        )

    @cached_property
    def explanation(self) -> Explanation | None:
        return self.rested.explain(self.project.selected)

    def subject(self) -> str:
        if self.project.selected is None:
            return "the gravest episode" if self.verdict.watch.ordered else "the most unusual row"
        if self.explanation and len(positions := self.explanation.positions) == 1:
            series = self.explanation.series
            return f"{'new ' * (series is self.verdict.watch.new)}row {series.cells.index[positions[0]] + 1:,}"
        return "the " + counted(len(self.explanation.positions) if self.explanation else 0, "selected row")

    def blame_numbers(self) -> pd.DataFrame:
        shares = self.explanation.shares if self.explanation else np.nan
        low, high = self.verdict.scores.monitor.bands_.T
        columns = {"Column": self.verdict.series.cells.columns, "Share": shares, "Normal from": low, "Normal to": high}
        return pd.DataFrame(columns).sort_values("Share", ascending=False, kind="stable")

    def blame_figure(self) -> Figure:
        if not self.explanation:
            return unexplained(self.project.selected)
        shares = pd.Series(self.explanation.shares, self.verdict.series.cells.columns)
        if (spectrum := self.verdict.watch.spectrum) and shares.idxmax() in spectrum.channels:
            return curves_figure(spectrum, [(Style("", ACCENT), shares)], "Share", leading_bands(spectrum, shares))
        first = shares.nlargest(MOST_BLAMED)
        return figures.blame_figure(list(first.index), first.to_numpy())

    def tracks_figure(self) -> Figure:
        zoom = self.zoom.x if self.zoom else None
        drawn = leading_tracks(self.rested, self.project.selected, zoom, self._size("tracks"))
        return noted(drawn, value_note(self.project))

    def _caught(self) -> tuple[Colouring, np.ndarray, np.ndarray, np.ndarray] | None:
        """The classes, those among the watched rows by size, and for these the unusual rows and all rows."""
        ids = self.verdict.series.ids[np.isfinite(self.verdict.watched_scores)]
        classes = by_label(self.project)
        if not classes or not (classes.codes[ids] >= 0).any():
            return None
        sizes, unusual = classes.of(ids).counts(), classes.of(ids[self.verdict.flags[ids]]).counts()
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        return classes, order, unusual[order], sizes[order]

    def caught_figure(self) -> Figure:
        if not (caught := self._caught()):
            return notice("The watched rows have no label with classes.<br>Choose one on the Data page.")
        classes, *counts = caught
        order, unusual, sizes = (each[:MOST_CAUGHT] for each in counts)
        return figures.caught_figure([classes.styles[code] for code in order], unusual, sizes)

    def caught_numbers(self) -> pd.DataFrame:
        if not (caught := self._caught()):
            return pd.DataFrame(columns=["Class", "Rows", "Unusual"])
        classes, order, unusual, sizes = caught
        return pd.DataFrame({"Class": [classes.styles[n].name for n in order], "Rows": sizes, "Unusual": unusual})

    def texts(self) -> dict[str, str]:
        verdict, note = self.verdict, ""
        if self.project.state.new_rows and not verdict.watch.new:
            note = "The second file is not watched: it lacks a column that is now a feature."
        elif len(self.timeline.ids) > ALL_DRAWN:
            note = "Where rows crowd, the highest stands for those beside it: zoom in to see each."
        return {
            "verdict": words.headline(verdict),
            "detail": words.detail(self.project, verdict, self.rested),
            "rows_used": " · ".join(filter(None, [words.status_text(self.project, verdict), value_note(self.project)])),
            "note": note,
            "selection": selection_text(self.project),
            "param.false_alarms": f"limit {verdict.limit:.3g}",
            "waiting": "",
        } | words.stretch_ends(watch_of(self.project))


def _tracks_title(scene: MonitorScene) -> str:
    return "Leading columns against their normal bands" + f", for {scene.subject()}" * bool(scene.explanation)


def _blame_title(scene: MonitorScene) -> str:
    by_chance = scene.project.selected is None and scene.explanation and not scene.rested.tally.beyond_chance
    return "Columns astray by chance" if by_chance else "Columns to blame"


FIGURES: Sequence[Declared[MonitorScene]] = (
    Declared(
        MonitorScene.key,
        "How unusual each row is (1: typical)",
        MonitorScene.scores_figure,
        MonitorScene.rows_at,
        MonitorScene.score_numbers,
        paper=0.45,
    ),
    Declared("tracks", _tracks_title, MonitorScene.tracks_figure, paper=0.45),
    Declared(
        "blame",
        _blame_title,
        MonitorScene.blame_figure,
        numbers=MonitorScene.blame_numbers,
        tab="episodes",
        paper=0.7,
    ),
    Declared(
        "caught",
        "What was caught of each class",
        MonitorScene.caught_figure,
        numbers=MonitorScene.caught_numbers,
        tab="classes",
    ),
)


@derived(keep=2)
def _heights(verdict: Verdict) -> np.ndarray:
    return np.log10(verdict.scores.values[timeline_of(verdict.watch, verdict.watches_new_rows).ids])


@derived(keep=2)
def _drawn(verdict: Verdict, up: Range, visible: Range, selected: np.ndarray | None) -> np.ndarray:
    """Positions in the timeline. Those out of view stay as they are unzoomed, ready for the hand to move."""
    timeline, heights = timeline_of(verdict.watch, verdict.watches_new_rows), _heights(verdict)
    part = timeline.between(*visible) if len(heights) > ALL_DRAWN else slice(None)
    rows = np.arange(len(heights))[part]
    if len(rows) > ALL_DRAWN:
        kinds = [rows] if selected is None else [rows, rows[selected[timeline.ids[part]]]]
        kept = (each[highest_in_cells(timeline.x[each], heights[each], visible, up, CELLS)] for each in kinds)
        rows = np.unique(np.concatenate(list(kept)))
    if visible != WHOLE and len(heights) > ALL_DRAWN:
        overview = _drawn(verdict, up, WHOLE, selected)
        rows = np.concatenate([overview[overview < part.start], rows, overview[overview >= part.stop]])
    return rows[~np.isnan(heights[rows])]


def _looks(marking: Marking) -> dict[str, object]:
    count = len(marking.marks)
    return Looks(marking, np.full(count, -1, np.int32), np.arange(0)).of(np.arange(count))


@derived(keep=2)
def _normal_spans(timeline: Timeline, watch: Watch) -> list[Range]:
    return timeline.spans(mask_of(watch.table.ids[watch.normal], watch.n_ids))
