"""The Monitor page's controls, and the changes that they stand for."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd
from pydantic import TypeAdapter

from core.errors import InputError
from core.project import grouping, monitoring
from core.project.monitor_rows import reference_of, references, watch_of
from core.project.monitor_state import FEWEST_ALARMS, MOST_ALARMS, STRETCH, UNCLEAN, Position
from core.project.project import Project
from core.project.timing import set_date_order
from core.tables.dates import ORDERS
from core.tables.times import Times
from core.text import quoted
from pages.scenes.colours import colour_control
from pages.scenes.controls import Control, Scale
from pages.scenes.monitor import MonitorScene
from pages.scenes.monitor_texts import episode_text
from pages.scenes.scene import LivePage, Scene, Viewing, Waiting
from pages.services.monitoring import ready_verdict, start_scoring

TABS = {"episodes": "Episodes", "classes": "Classes"}
ORDERINGS = {"ordered": "In time order", "independent": "Independent"}
PERCENT = Scale(100 * FEWEST_ALARMS, 100 * MOST_ALARMS, 0.01, origin=0)


def _reference_controls(project: Project) -> list[Control]:
    state, chosen = project.state, reference_of(project)
    said = "Rows are ranked against the table's bulk, so a common fault counts as normal." if chosen == UNCLEAN else ""
    said += " If a stretch is normal, drag across it on the chart." * (chosen in (UNCLEAN, STRETCH))
    controls = [
        Control("choice", "reference", "What is normal", chosen, "main", references(project), help=said.strip())
    ]
    if chosen == STRETCH:
        rows = Scale(1, state.n_rows, 1)
        controls += [
            Control("slider", "first", "From row", state.monitor.start + 1, "main", scale=rows),
            Control("slider", "last", "To row", min(state.monitor.stop, state.n_rows), "main", scale=rows),
        ]
    return controls


def _ambiguous(project: Project) -> tuple[Times, pd.DataFrame] | None:
    """The times that may be day first or month first, and the file that holds them."""
    watch = watch_of(project)
    for series in filter(None, (watch.table, watch.new)):
        if series.times and series.times.ambiguous:
            return series.times, project.new_frame if series is watch.new else project.frame
    return None


def _date_question(project: Project) -> list[Control]:
    if not (asked := _ambiguous(project)):
        return []
    times, frame = asked
    days = {order: pd.Timestamp(round(number), unit="s") for order, number in times.choices.items()}
    options = {
        order: f"{day.day} {day.month_name()}{f' {day.year}' * (not times.yearless)}\n{ORDERS[order]}"
        for order, day in days.items()
    }
    question = f"Which date is {quoted(str(frame[times.columns[0]].iat[times.example]))}?"
    said = f"Until you say, dates are read {ORDERS[times.order]}."
    return [Control("switch", "date_order", question, None, "question", options, help=said)]


def _episode_list(project: Project) -> list[Control]:
    with suppress(InputError):
        if (verdict := ready_verdict(project)) and (episodes := verdict.episodes):
            total, chosen = len(verdict.starts), monitoring.selected_episode(verdict, project.selected)
            count = f"{len(episodes)} of {total:,}" if total > len(episodes) else f"{total:,}"
            kind = "Episodes, gravest first" if verdict.watch.ordered else "Most unusual rows"
            label = f"{kind if verdict.tally.beyond_chance else 'Over the limit, as by chance'} ({count})"
            options = {episode.start: episode_text(project, verdict, episode) for episode in episodes}
            return [Control("switch", "episode", label, chosen and chosen.start, "episodes", options)]
    return []


def _controls(project: Project) -> list[Control]:
    asked, watch = project.state.monitor, watch_of(project)
    controls = [*_date_question(project), *_reference_controls(project)]
    if watch.new and not watch.normal.all():
        options = {"new": "The second file", "table": "The rest" if watch.clean else "The table"}
        controls.append(
            Control("switch", "watch", "Watch", "new" if asked.watches_new_rows else "table", "main", options)
        )
    percent = round(100 * asked.false_alarms, 6)
    about_alarms = "The share of normal rows that may be called unusual. More lowers the limit, and catches more."
    about_order = "In time order a row is judged with those just before it, which finds small lasting shifts."
    ordering, colour = "ordered" if watch.ordered else "independent", colour_control(project.state)
    colours = {str(key): label for key, label in colour.options.items() if key not in ("unit", "error")}
    return [
        *controls,
        Control("slider", "param.false_alarms", "False alarms (%)", percent, "main", {}, PERCENT, about_alarms),
        Control("switch", "ordered", "Rows are", ordering, "main", ORDERINGS, help=about_order),
        replace(colour, options=colours, value=colour.value if colour.value in colours else "none"),
        *_episode_list(project),
    ]


def _select_episode(project: Project, start: object) -> None:
    verdict = ready_verdict(project)
    episode = next((each for each in verdict.episodes if each.start == start), None) if verdict else None
    if not verdict or not episode:
        raise InputError("The episodes had changed, so nothing was selected.")
    grouping.select(project, verdict.series.ids[episode.start : episode.stop])
    scene = MonitorScene(project, verdict, Viewing())
    if (zoom := scene.zoom) and project.selected is not None:  # the zoom goes along
        [(left, right)], width = scene.timeline.spans(project.selected), zoom.x[1] - zoom.x[0]
        if left < zoom.x[0] or right > zoom.x[1]:
            reach = max(width / 2, 0.75 * (right - left))
            zoom.x = ((left + right) / 2 - reach, (left + right) / 2 + reach)


def _change(project: Project, name: str, value: object) -> None:
    asked = project.state.monitor
    if name == "param.false_alarms":
        asked.false_alarms = round(TypeAdapter(float).validate_python(value) / 100, 8)
    elif name == "reference":
        monitoring.set_reference(project, value)
    elif name == "first":
        monitoring.set_stretch(project, start=TypeAdapter(Position).validate_python(value) - 1)
    elif name == "last":
        monitoring.set_stretch(project, stop=TypeAdapter(Position).validate_python(value))
    elif name == "watch":
        asked.watches_new_rows = value == "new"
    elif name == "ordered":
        asked.ordered = value == "ordered"
    elif name == "episode":
        _select_episode(project, value)
    elif name == "date_order" and (ambiguous := _ambiguous(project)):
        set_date_order(project, ambiguous[0].columns[0], str(value))
    else:
        raise InputError("There is no such control.")


def _scene(project: Project, viewing: Viewing) -> Scene:
    """Nothing is fitted under a moving hand."""
    try:
        verdict = ready_verdict(Project(project.files) if viewing.moving else project)
    except InputError as error:
        return Waiting(project, "monitor", str(error))
    if verdict:
        return MonitorScene(project, verdict, viewing)
    jobs = [] if viewing.moving else [start_scoring(project).name]
    return Waiting(project, "monitor", "Scoring the rows…", *jobs)


PAGE = LivePage("monitor", _scene, _controls, _change, tabs=TABS)
