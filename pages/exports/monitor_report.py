"""What the report and the methods text say of the monitor."""

from typing import Any

from core.project.monitoring import Verdict
from core.project.project import Project
from core.text import counted, quoted, rounded_text
from pages.figures.layers import to_json
from pages.scenes import monitor_texts as words
from pages.scenes.colours import by_label
from pages.scenes.monitor import MonitorScene
from pages.scenes.scene import Viewing

MOST_LISTED = 25
SIZES = {"tracks": (1040.0, 360.0)}


def monitor_section(project: Project, verdict: Verdict) -> dict[str, Any]:
    scene, series = MonitorScene(project, verdict, Viewing(sizes=SIZES)), verdict.series
    wanted = {"tracks": scene.explanation, "blame": scene.explanation, "caught": by_label(project)}
    view = {"zoom": scene.zoom and scene.zoom.model_dump(), "hidden": scene.arrangement.hidden}
    panels = {
        each.key: {"title": scene.title(each), "spec": to_json(each.draw(scene) | {"view": view})}
        for each in scene.figures()
        if wanted.get(each.key, True)
    }
    episodes, total = verdict.episodes[:MOST_LISTED], len(verdict.starts)
    listed = [
        {"Start": series.moment(each.start), "Length": words.length_text(series, each)}
        if verdict.watch.ordered
        else {"Row": words.row_name(project, verdict, each)}
        for each in episodes
    ]
    for row, each in zip(listed, episodes, strict=True):
        row |= {"Unusualness": rounded_text(each.unusualness, 0), "Leading columns": ", ".join(verdict.names(each))}
    return {
        "sentences": [
            f"{words.headline(verdict)} {words.detail(project, verdict)}",
            words.status_text(project, verdict),
        ],
        "wide": [panels[key] for key in ("scores", "tracks") if key in panels],
        "narrow": [panels[key] for key in ("blame", "caught") if key in panels],
        "episodes": listed,
        "more": f"These are the gravest {len(episodes)} of {total:,}." if total > len(episodes) else "",
    }


def monitor_sentences(project: Project, verdict: Verdict) -> list[str]:
    watch, tally, new_rows = verdict.watch, verdict.tally, project.state.new_rows
    watched = f"The rows of {quoted(new_rows.name)}" if new_rows and verdict.watches_new_rows else "Rows"
    if watch.ordered:
        how = (
            "Rows were taken in time order, and unusualness combined the Mahalanobis distances of their values, their "
            "steps and their moving average (weight 0.1 on the newest row)"
        )
    elif watch.clean:
        how = "Unusualness was the distance to the nearest of a sample of reference rows, on principal axes"
    else:
        how = "Unusualness combined the distance to the eighth nearest sampled row and the Mahalanobis distance"
    episodes = f", in {counted(len(verdict.starts), 'episode')}" if watch.ordered and tally.unusual else ""
    return [
        f"{watched} were scored for unusualness against {words.reference_text(project, verdict)}.",
        f"{how}, with a further term for single values beyond the reference's range.",
        f"The limit of {verdict.limit:.3g} was set on held-out reference rows for {100 * verdict.false_alarms:g}% "
        f"false alarms; {tally.unusual:,} of {counted(tally.judged, 'row')} exceeded it{episodes}.",
    ]
