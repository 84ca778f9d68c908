"""The project's one verdict on which rows are unusual, and the edits that change it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from core.errors import InputError
from core.monitor import Episode, Monitor
from core.monitor.chance import Tally, tally
from core.monitor.columns import FEWEST_ROWS
from core.monitor.episodes import BRIEF_DIP, blamed_rows, stretches
from core.monitor.tables import findings, table_scores
from core.progress import Progress, unwatched
from core.project.memory import Keyed, derived, fingerprint
from core.project.monitor_rows import Series, Watch, reference_of, references, table_order, watch_of
from core.project.monitor_state import STRETCH
from core.project.project import Project
from core.sampling import sample_rows
from core.tables.bands import leading_names
from core.text import counted

MOST_EPISODES = 100
EXPLAINED_CELLS = 100_000


@dataclass(frozen=True)
class Scores:
    """The unusualness of every id. It is NaN for a row without a verdict."""

    monitor: Monitor
    values: np.ndarray


def require_reference(watch: Watch) -> None:
    if (size := int(watch.reference.sum())) < FEWEST_ROWS:
        raise InputError(f"The reference has {counted(size, 'row')}. Choose one with at least {FEWEST_ROWS}.")


def score(watch: Watch, progress: Progress = unwatched) -> Scores:
    require_reference(watch)
    table, values = watch.table, np.full(watch.n_ids, np.nan)
    reference = table.cells if watch.reference.all() else table.cells[watch.reference]
    monitor = Monitor(ordered=watch.ordered, clean=watch.clean, logarithms=watch.logarithms)
    monitor.fit(reference, progress=lambda share: progress(share * len(reference) / watch.n_ids))
    values[table.ids] = table_scores(monitor, table.cells, watch.reference)
    if watch.new:
        values[watch.new.ids] = monitor.unusualness(watch.new.cells)
    return Scores(monitor, values)


@derived(keep=2)
def scores_of(watch: Watch) -> Scores:
    return score(watch)


@dataclass(frozen=True)
class Explanation:
    """Each feature's share of the blame for the rows at these `positions` of a `series`."""

    series: Series
    positions: np.ndarray
    shares: np.ndarray


@dataclass(frozen=True)
class Verdict(Keyed):
    """The scores against the limit. The watched rows are the new ones, or the table's outside a clean reference."""

    watch: Watch
    scores: Scores
    false_alarms: float
    watches_new_rows: bool

    @classmethod
    def of(cls, project: Project, watch: Watch, scores: Scores) -> "Verdict":
        asked = project.state.monitor
        new = bool(watch.new) and (asked.watches_new_rows or bool(watch.normal.all()))
        return cls(watch, scores, asked.false_alarms, new)

    def at(self, false_alarms: float) -> "Verdict":
        return self if false_alarms == self.false_alarms else replace(self, false_alarms=false_alarms)

    @property
    def folder(self) -> Path:
        return self.watch.folder

    @property
    def key(self) -> str:  # type: ignore[override]
        return fingerprint(self.watch, self.false_alarms, self.watches_new_rows)

    @property
    def limit(self) -> float:
        return self.scores.monitor.limit(self.false_alarms)

    @property
    def flags(self) -> np.ndarray:
        """For each id, whether it is unusual."""
        return _flags(self)

    @property
    def series(self) -> Series:
        return self.watch.new if self.watch.new and self.watches_new_rows else self.watch.table

    @cached_property
    def watched(self) -> np.ndarray:
        """A mask of the `series`."""
        return np.ones(len(self.series.ids), bool) if self.watches_new_rows else ~self.watch.normal

    @cached_property
    def watched_scores(self) -> np.ndarray:
        """Along the `series`, with NaN where it is not watched."""
        return np.where(self.watched, self.scores.values[self.series.ids], np.nan)

    @cached_property
    def tally(self) -> Tally:
        return tally(self.scores.monitor, self.watched_scores, self.false_alarms)

    @property
    def starts(self) -> np.ndarray:
        """Where each episode starts in the `series`, listed or not."""
        return stretches(self.watched_scores > self.limit, BRIEF_DIP if self.watch.ordered else -1)[0]

    @property
    def episodes(self) -> list[Episode]:
        """The gravest, gravest first."""
        return _episodes(self)

    def names(self, episode: Episode) -> list[str]:
        """Of its leading columns; or, since a spectrum's neighbours say the same, of its peak's leading bands."""
        if self.watch.spectrum:
            return _band_names(self)[episode.peak]
        return [self.series.cells.columns[column] for column in episode.columns]

    def explain(self, selected: np.ndarray | None) -> Explanation | None:
        """Why the `selected` ids differ from the reference; without any, the gravest episode."""
        return _explained(self, selected)

    def findings(self, new_rows: bool = False) -> pd.DataFrame:
        """A row for each of the table's rows in use, or each new row, indexed by its position in its file."""
        return _findings(self, new_rows)


def verdict_of(project: Project) -> Verdict:
    watch = watch_of(project)
    return Verdict.of(project, watch, scores_of(watch))


def possible_verdict(project: Project) -> Verdict | None:
    """None if the reference is too small to give one."""
    with suppress(InputError):
        return verdict_of(project)
    return None


@derived()
def _findings(verdict: Verdict, new_rows: bool) -> pd.DataFrame:
    watch, scores = verdict.watch, verdict.scores
    series, normal = (watch.new, False) if new_rows and watch.new else (watch.table, watch.normal)
    return findings(scores.monitor, series.cells, scores.values[series.ids], verdict.limit, normal)


@derived(keep=2)
def _flags(verdict: Verdict) -> np.ndarray:
    flags = verdict.scores.values > verdict.limit
    flags[verdict.watch.table.ids[verdict.watch.normal]] = False
    return flags


@derived(keep=2)
def _episodes(verdict: Verdict) -> list[Episode]:
    scores, cells = verdict.watched_scores, verdict.series.cells
    found = verdict.scores.monitor.episodes(cells, verdict.false_alarms, scores, MOST_EPISODES)
    return sorted(found, key=lambda each: -np.fmax(scores[each.start : each.stop] - verdict.limit, 0).sum())


@derived()
def _band_names(verdict: Verdict) -> dict[int, list[str]]:
    cells, peaks = verdict.series.cells, [episode.peak for episode in verdict.episodes]
    blame = pd.DataFrame(verdict.scores.monitor.contributions(cells, peaks), peaks, cells.columns)
    return {peak: leading_names(verdict.watch.spectrum, row) for peak, row in blame.iterrows()}


@derived(keep=2)
def _explained(verdict: Verdict, selected: np.ndarray | None) -> Explanation | None:
    series, known = verdict.series, np.isfinite(verdict.scores.values)
    if selected is None:
        episode = next(iter(verdict.episodes), None)
        positions = np.arange(episode.start, episode.stop) if episode else np.arange(0)
    else:
        episode, chosen = selected_episode(verdict, selected), selected & known
        files = [each for each in (series, verdict.watch.new, verdict.watch.table) if each]
        series = next((each for each in files if chosen[each.ids].any()), series)
        positions = np.flatnonzero(chosen[series.ids])
    if not len(positions):
        return None
    if episode:
        rows = blamed_rows(positions[verdict.flags[series.ids[positions]]], episode.peak)
    else:
        some = sample_rows(len(positions), 100 + EXPLAINED_CELLS // series.cells.shape[1])
        rows = np.union1d(positions[some], positions[np.argmax(verdict.scores.values[series.ids[positions]])])
    blame = verdict.scores.monitor.contributions(series.cells, rows).sum(axis=0)
    return Explanation(series, positions, blame / blame.sum())


def selected_episode(verdict: Verdict, selected: np.ndarray | None) -> Episode | None:
    """The episode whose rows are just those selected."""
    if selected is None:
        return None
    size, ids = np.count_nonzero(selected), verdict.series.ids
    alike = (each for each in verdict.episodes if each.length == size)
    return next((each for each in alike if selected[ids[each.start : each.stop]].all()), None)


def set_reference(project: Project, choice: object) -> None:
    """A stretch starts as it was, or else as the first third of the table."""
    state = project.state
    if not isinstance(choice, str) or choice not in references(project):
        raise InputError("Those rows are not there to be the reference any more.")
    if choice == STRETCH and state.monitor.stop == 0:
        state.monitor.stop = max(state.n_rows // 3, FEWEST_ROWS)
    state.monitor.reference = choice


def set_stretch(project: Project, start: int | None = None, stop: int | None = None) -> None:
    """The end that is moved pushes the other ahead of it."""
    asked, n_rows = project.state.monitor, project.state.n_rows
    if start is not None:
        asked.start = max(min(start, n_rows - FEWEST_ROWS), 0)
        asked.stop = max(asked.stop, asked.start + FEWEST_ROWS)
    if stop is not None:
        asked.stop = max(min(stop, n_rows), FEWEST_ROWS)
        asked.start = min(asked.start, asked.stop - FEWEST_ROWS)


def take_selection_as_reference(project: Project) -> None:
    """The stretch from the first selected row of the table to the last."""
    state, selected = project.state, project.selected
    if not state.selection or selected is None:
        raise InputError("Drag across a stretch of the table's own rows first.")
    positions = np.flatnonzero(selected[table_order(project)])
    if positions[-1] + 1 - positions[0] < FEWEST_ROWS:
        raise InputError(f"A reference needs at least {FEWEST_ROWS} rows. Drag across a longer stretch.")
    set_stretch(project, int(positions[0]), int(positions[-1]) + 1)
    state.monitor.reference, state.selection, state.new_selection = STRETCH, None, None


def reference_name(project: Project) -> str:
    return references(project)[reference_of(project)]
