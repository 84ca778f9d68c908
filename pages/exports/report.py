"""The report: one HTML file that needs nothing else."""

from collections.abc import Collection
from importlib.resources import files
from typing import Any

from jinja2 import Environment

from core.errors import InputError
from core.progress import Progress
from core.project.project import Project
from core.project.script import recomputing_script
from core.project.state import Group
from pages.exports.methods_text import methods_paragraph
from pages.figures.theme import PLOTLY_JS, Figure, to_json
from pages.scenes import MOVING, Scene, Viewing, pinned_scene, scene_of
from pages.scenes.captions import rows_used, setting_summary
from pages.scenes.group import GroupScene, default_rival
from pages.scenes.map import MEASURES

SECTIONS = {"projection": "Projection", "map": "Map", "pins": "Pinned runs", "groups": "Groups"}
COMPANIONS = {
    "rule": "The rule and the residuals",
    "weights": "Weights",
    "convergence": "Convergence",
    "units": "Units",
    "planes": "Component planes",
}
SCRIPTS = ("0-base.js", "painter.js", "figures.js", "player.js")
ON_THE_PAGE = Viewing(sharpness=2, aspects={"planes": 1.8})
COLUMNS_EXPLAINED = 3


def report_html(project: Project, sections: Collection[str], progress: Progress) -> str:
    project = Project(project.files, project.state.model_copy(update={"selection": None}))
    state = project.state
    settings = [page.setting for page in (state.projection, state.map) if page.setting.family in sections]
    scenes = [scene_of(project, setting, project.run(setting), ON_THE_PAGE) for setting in settings]
    runs = [_run_section(scene) for scene in scenes]
    progress(0.5)
    pins = [pinned_scene(project, pin) for pin in state.pins] if "pins" in sections else []
    groups = [_group_section(project, group) for group in state.groups] if "groups" in sections else []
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
            pins=[
                _panel(f"{setting_summary(scene.setting)}: {rows_used(scene.project)}", scene.main()) for scene in pins
            ],
            groups=groups,
            methods=methods_paragraph(project, [(scene.setting, scene.run) for scene in scenes]),
            script=recomputing_script(project),
            scripts=[path.read_text("utf-8") for path in (PLOTLY_JS, *(assets / name for name in SCRIPTS))],
        )
    )


def _panel(title: str, figure: Figure) -> dict[str, str]:
    return {"title": title, "spec": to_json(figure)}


def _run_section(scene: Scene) -> dict[str, Any]:
    project, setting, texts = scene.project, scene.setting, scene.texts()
    animation = ""
    companions = scene.companions()
    planes = companions.pop("planes", None)
    if setting.declared.has_frames:
        watched = scene.run if scene.steps else project.train(setting, watch=True)
        animation = to_json(scene_of(project, setting, watched, MOVING).animation())
    return {
        "heading": SECTIONS[setting.family],
        "main": _panel(texts["title"], scene.main()),
        "animation": animation,
        "warning": texts["warning"],
        "measures": [(label, texts[key]) for key, (label, _) in MEASURES.items() if key in texts],
        "companions": [
            _panel(COMPANIONS[name], drawn) for name, draw in companions.items() if (drawn := draw())["data"]
        ],
        "planes": planes and _panel(COMPANIONS["planes"], planes()),
    }


def _group_section(project: Project, group: Group) -> dict[str, Any]:
    try:
        scene = GroupScene(project, group, default_rival(project, group))
    except InputError as error:
        return {"name": group.name, "sentences": [str(error)], "panels": []}
    differences = scene.explanation.differences[:COLUMNS_EXPLAINED]
    panels = [_panel("What sets it apart", scene.effects()), _panel("Its make-up", scene.make_up())]
    panels += [_panel(each.summary, scene.distribution(each)) for each in differences]
    rule = scene.explanation.rule
    sentences = [scene.size(), *([f"Rule: {rule.text}"] if rule else []), scene.rule_quality()]
    return {"name": group.name, "sentences": sentences, "panels": panels}
