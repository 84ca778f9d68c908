"""The monitor's verdict in words."""

from itertools import pairwise

import numpy as np
import pandas as pd

from core.monitor import Episode
from core.project.monitor_rows import Series, Watch, reference_of
from core.project.monitor_state import CLASS, GROUP, STRETCH
from core.project.monitoring import Verdict, reference_name
from core.project.project import Project
from core.tables.dates import DAY
from core.text import cell_text, counted, percent_text, quoted, rounded_text
from pages.scenes.naming import row_title

UNITS = {"d": DAY, "h": 3600, "min": 60, "s": 1}


def headline(verdict: Verdict) -> str:
    tally, kind = verdict.tally, "new row" if verdict.watches_new_rows else "watched " * verdict.watch.clean + "row"
    rows = counted(tally.judged, kind)
    if not tally.judged:
        watched = verdict.watched.any()
        return "No row has enough values for a verdict." if watched else "No rows are left to watch: all are reference."
    if tally.judged == 1:
        return f"The one {kind} is {'not ' * (not tally.unusual)}unusual."
    if not tally.beyond_chance:
        return f"Nothing stands out among the {rows}."
    found = f"{tally.unusual:,} of {rows} {'is' if tally.unusual == 1 else 'are'} unusual"
    if tally.too_many:
        return f"{found}; chance alone would give {_expected(verdict)}."
    return f"{found}." if 2 * tally.far > tally.unusual else f"{found}: {tally.far:,} by far, the rest maybe by chance."


def _expected(verdict: Verdict) -> str:
    expected = verdict.false_alarms * verdict.tally.judged
    return f"about {expected:,.0f}" if expected >= 1 else "hardly any"


def detail(project: Project, verdict: Verdict, rested: Verdict | None = None) -> str:
    """What follows the headline. Episodes may be taken from the verdict as it `rested`, which knows them already."""
    tally, rested = verdict.tally, rested or verdict
    if not tally.beyond_chance and tally.judged > 1:
        if not verdict.watch.clean and not verdict.watches_new_rows:
            return "They set their own limit, so a common fault would not show. To find one, say what is normal."
        passing = f"{counted(tally.unusual, 'row')} {'passes' if tally.unusual == 1 else 'pass'} the limit"
        return (
            f"{passing if tally.unusual else 'No row passes the limit'}; chance alone would give {_expected(verdict)}."
        )
    if not tally.unusual or not rested.episodes:
        return ""
    episode = rested.episodes[0]
    start, names = verdict.series.moment(episode.start), ", ".join(verdict.names(episode))
    if verdict.watch.ordered:
        return f"The gravest episode starts at {start} and is led by {names}."
    return f"The most unusual is {row_name(project, verdict, episode)}, because of {names}."


def row_name(project: Project, verdict: Verdict, episode: Episode) -> str:
    return row_title(project, int(verdict.series.ids[episode.start]))


def length_text(series: Series, episode: Episode) -> str:
    """Its last row lasts as long as its others do."""
    rows = counted(episode.length, "row")
    places = series.places[episode.start : episode.stop]
    if not series.times or series.times.kind == "number" or places[0] == places[-1]:
        return rows
    seconds = places[-1] - places[0] + np.median(np.diff(places))
    return f"{duration_text(seconds)} ({rows})"


def duration_text(seconds: float) -> str:
    """In its two largest units."""
    for (large, size), (small, step) in pairwise(UNITS.items()):
        if seconds >= size:
            whole, rest = divmod(round(seconds / step), size // step)
            return f"{whole:,} {large}" + f" {rest} {small}" * bool(rest)
    return f"{seconds:.3g} s"


def episode_text(project: Project, verdict: Verdict, episode: Episode) -> str:
    """When, then why."""
    names = ", ".join(verdict.names(episode))
    if verdict.watch.ordered:
        return f"{_capital(verdict.series.moment(episode.start))} · {length_text(verdict.series, episode)}\n{names}"
    row = _capital(row_name(project, verdict, episode))
    return f"{row} · unusualness {rounded_text(episode.unusualness, 0)}\n{names}"


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def reference_text(project: Project, verdict: Verdict) -> str:
    """The reference, as it would follow "against"."""
    watch, choice = verdict.watch, reference_of(project)
    rows = counted(int(watch.reference.sum()), "row")
    if choice == STRETCH:
        first, last = np.flatnonzero(watch.reference)[[0, -1]]
        return f"the {rows} from {watch.table.moment(first)} to {watch.table.moment(last)}"
    if choice.startswith(GROUP):
        return f"the {rows} of the group {quoted(reference_name(project).removeprefix('Group: '))}"
    if choice.startswith(CLASS):
        return f"the {rows} whose {project.state.label} is {quoted(choice.removeprefix(CLASS))}"
    return f"the table's {rows}" if watch.clean else f"the bulk of the table's {rows}"


def stretch_ends(watch: Watch) -> dict[str, str]:
    """The times beside the sliders for the reference's first and last row."""
    if not (watch.table.times and watch.reference.any()):
        return {}
    first, last = int(watch.reference.argmax()), -1 - int(watch.reference[::-1].argmax())
    return {"first": watch.table.moment(first), "last": watch.table.moment(last)}


def status_text(project: Project, verdict: Verdict) -> str:
    parts = [f"Judged against {reference_text(project, verdict)}", counted(verdict.series.cells.shape[1], "feature")]
    if without := int(verdict.watched.sum()) - verdict.tally.judged:
        parts.append(f"{counted(without, 'row')} with too few values for a verdict")
    if outside := project.state.n_rows - len(verdict.watch.table.ids):
        parts.append(f"{outside:,} left out (outside the drill-down)")
    return " · ".join(parts)


def measurement_text(name: str, values: np.ndarray, band: np.ndarray) -> str:
    """A column's values in some rows, against its normal band."""
    known, (low, high) = values[np.isfinite(values)], band
    if not len(known):
        return f"{name}: no value here"
    here, lowest, highest = (rounded_text(each, (high - low) / 3) for each in (known.mean(), low, high))
    normally = f"{lowest} to {highest}" if low < high else lowest
    outside = float(np.mean((known < low) | (known > high)))
    text = f"{name}: {'on average ' * (len(known) > 1)}{here}, normally {normally}"
    if len(known) > 1 and outside:
        return f"{text} ({percent_text(outside)} of the rows outside)"
    return text + " (in range, so see it with the other columns)" * (not outside)


def category_text(name: str, cells: pd.Series, shares: np.ndarray) -> str:
    """`shares` are those of the reference that have each cell's category."""
    if not cells.notna().any():
        return f"{name}: no value here"
    commonest = cells.mode().iloc[0]
    share = shares[np.argmax((cells == commonest).to_numpy(bool, na_value=False))]
    normally = f"as in {percent_text(share)} of the reference" if share else "which the reference never has"
    return f"{name}: {'mostly ' * (cells.nunique() > 1)}{quoted(cell_text(commonest))}, {normally}"
