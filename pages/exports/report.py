"""The report: one HTML file that needs nothing else."""

from collections.abc import Collection
from importlib.resources import files
from typing import Any

from jinja2 import Environment

from core.progress import Progress
from core.project.monitoring import possible_verdict
from core.project.project import Project, as_map
from core.project.script import recomputing_script
from core.project.suggesting import current_finding
from pages.exports.groups_text import groups_sentences
from pages.exports.methods_text import methods_paragraph
from pages.exports.monitor_report import monitor_section, monitor_sentences
from pages.figures.layers import to_json
from pages.figures.theme import PLOTLY_JS, Figure
from pages.scenes.captions import rows_used
from pages.scenes.group import GROUP, GroupScene, subject_of
from pages.scenes.group_spectra import group_scene
from pages.scenes.groups import Overview, evidence_table
from pages.scenes.map import MEASURES, MapScene
from pages.scenes.naming import picked_rows
from pages.scenes.projection import ProjectionScene
from pages.scenes.runs import pinned_scene, scene_of
from pages.scenes.scene import Scene, Viewing

SECTIONS = {"projection": "Projection", "map": "Map", "pins": "Pinned runs", "groups": "Groups", "monitor": "Monitor"}
SCRIPTS = (
    "0-base.js",
    "geometry.js",
    "arrows.js",
    "survey.js",
    "painter.js",
    "lettering.js",
    "outlines.js",
    "remarks.js",
    "picture.js",
    "gestures.js",
    "hover.js",
    "player.js",
)
COLUMNS_EXPLAINED = 3


def report_html(project: Project, sections: Collection[str], progress: Progress) -> str:
    unselected = {"selection": None, "new_selection": None, "named_rows": picked_rows(project).tolist()}
    project = Project(project.files, project.state.model_copy(update=unselected))
    state = project.state
    settings = [page.setting for page in (state.projection, state.map) if page.setting.family in sections]
    scenes = [scene_of(project, setting, project.run(setting), Viewing(watch=True)) for setting in settings]
    runs = [_run_section(scene) for scene in scenes]
    progress(0.5)
    pins = [pinned_scene(project, pin) for pin in state.pins] if "pins" in sections else []
    subjects = [subject_of(project, GROUP + group.id) for group in state.groups if "groups" in sections]
    groups = [_group_section(group_scene(project, Viewing(), subject)) for subject in subjects if subject]
    on_groups = groups_sentences(project, with_view="projection" in sections)
    verdict = possible_verdict(project) if "monitor" in sections else None
    further = on_groups + (monitor_sentences(project, verdict) if verdict else [])
    progress(0.9)
    assets = files("assets")
    template = (files("pages.exports") / "report.html.jinja").read_text("utf-8")
    return (
        Environment(autoescape=True)
        .from_string(template)
        .render(
            state=state,
            rows_used=rows_used(project),
            runs=runs,
            pins=[_rows_panel(scene, f": {rows_used(scene.project, scene.setting.scale)}") for scene in pins],
            styles=(assets / "figures.css").read_text("utf-8"),
            groups=groups,
            overview=_overview(project) if groups else None,
            finding=current_finding(project),
            methods=methods_paragraph(project, [(scene.setting, scene.run) for scene in scenes], further),
            monitor=monitor_section(project, verdict) if verdict else None,
            script=recomputing_script(project),
            scripts=[path.read_text("utf-8") for path in (PLOTLY_JS, *(assets / name for name in SCRIPTS))],
        )
    )


def _panel(title: str, figure: Figure) -> dict[str, str]:
    return {"title": title, "spec": to_json(figure)}


def _rows_panel(scene: MapScene | ProjectionScene, remark: str = "") -> dict[str, str]:
    view: dict[str, object] = {"zoom": scene.zoom and scene.zoom.model_dump(), "hidden": scene.arrangement.hidden}
    view |= {"turn": scene.display.turn, "tilt": scene.display.tilt}
    return _panel(scene.summary() + remark, scene.rows_figure() | {"view": view})


def _run_section(scene: MapScene | ProjectionScene) -> dict[str, Any]:
    """A figure that is alone in its tab is as wide as the page."""
    if isinstance(scene, MapScene):
        scene.watched = as_map(scene.dataset.train(scene.setting, watch=True))
    shown: Scene = scene
    texts, companions = scene.texts(), shown.figures()[1:]
    panels = [
        _panel(shown.title(each), drawn) | {"wide": sum(other.tab == each.tab for other in companions) == 1}
        for each in companions
        if (drawn := each.draw(shown))["layers"]
    ]
    return {
        "heading": SECTIONS[scene.family],
        "main": _rows_panel(scene),
        "plays": bool(scene.steps),
        "warning": texts["warning"],
        "measures": [(label, texts[key]) for key, (label, _) in MEASURES.items() if key in texts],
        "companions": panels,
    }


def _overview(project: Project) -> dict[str, Any]:
    scene = Overview(project, Viewing())
    panels = [_panel(scene.title(each), each.draw(scene)) for each in scene.figures() if each.numbers]
    return {"table": evidence_table(project), "panels": panels, "key": scene.texts()["overview"]}


def _group_section(scene: GroupScene) -> dict[str, Any]:
    texts, figures = scene.texts(), scene.figures() if scene.differences else []
    panels = [_panel(scene.title(each), each.draw(scene)) for each in figures if not each.tab]
    columns = enumerate([each for each in figures if each.tab][: min(COLUMNS_EXPLAINED, len(scene.differences))])
    panels += [_panel(f"{scene.title(each)}. {texts[f'column.{rank}']}", each.draw(scene)) for rank, each in columns]
    rules = [f"Rule: {texts[rule]}. {texts[f'{rule}_note']}" for rule in ("other_rule", "rule") if rule in texts]
    return {"name": scene.subject.style.name, "sentences": [texts["evidence"], texts["size"], *rules], "panels": panels}
