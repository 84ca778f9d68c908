"""Projections and pinned runs next to each other, in the same colours."""

from typing import Any

from dash import Input, Output, callback, ctx, html

from core.families import Run
from core.progress import Progress
from core.project.project import Project
from core.project.settings import setting_for
from core.project.state import Setting
from core.projections import PROJECTIONS
from pages.scenes import Scene, Viewing, pinned_scene, plain_scene
from pages.scenes.captions import rows_used, setting_summary
from pages.scenes.colours import colour_options
from pages.services import access, training
from pages.services.cache import key_of
from pages.services.jobs import Order
from pages.widgets.actions import FINISHED, PROJECT, action, button, effect, job_result, start_job
from pages.widgets.cards import figure_card, hint
from pages.widgets.controls import dropdown, field, remembered, tick_boxes


def layout(project: Project) -> tuple[list[Any], Any]:
    state = project.state
    methods = {key: method.label + (" (slow)" if method.slow else "") for key, method in PROJECTIONS.items()}
    colours = {key: label for key, label in colour_options(state).items() if key not in ("unit", "error")}
    controls = [
        field(
            "Projections",
            remembered(tick_boxes("compared", methods, ["bhl", "pca", "fastica"]), project.files.id),
        ),
        field(
            "Colour by",
            dropdown("compared-colour", colours, state.colour if state.colour in colours else "none"),
        ),
        hint(
            "Each method has the settings that it has on the Projection page. Press Pin there, or on the Map page, to "
            "keep a run here."
        ),
        hint(
            "Trustworthiness is how far neighbours in the picture are neighbours in the data. Class separation is how "
            "often a row's five nearest neighbours give its label. Both are 1 at best."
        ),
    ]
    return controls, html.Div(hint("Drawing…"), id="side-by-side", className="cards large")


def _settings(project: Project, keys: list[str]) -> list[Setting]:
    return [setting_for(project.state, "projection", key) for key in PROJECTIONS if key in keys]


def _train(project: Project, settings: list[Setting], progress: Progress) -> list[Run]:
    runs: list[Run] = []
    for setting in settings:
        runs.append(project.run(setting, lambda share: progress((len(runs) + share) / len(settings))))
    return runs


@callback(
    Output("side-by-side", "children"),
    Input("compared", "value"),
    Input("compared-colour", "value"),
    FINISHED,
    PROJECT,
)
def show(keys: list[str], colour: str, _: object, project_id: str) -> Any:
    if ctx.triggered_id == "compared-colour":
        with access.editing(project_id) as project:
            project.state.colour = colour
    project = access.project(project_id)
    project.state.colour = colour
    settings = _settings(project, keys)
    runs = [training.ready_run(project, setting) for setting in settings]
    slow = [setting for setting, run in zip(settings, runs, strict=True) if run is None]
    if slow:
        key = key_of(project.scope, slow)
        trained = job_result(project, "side-by-side", key)
        if trained is None:
            start_job(project, "side-by-side", Order(key=key, label="Training the slow methods"), _train, slow)
        for setting, run in zip(slow, trained or [], strict=False):
            runs[settings.index(setting)] = training.keep(project, setting, run)

    pins = project.state.pins
    shown = [
        (pinned_scene(project, pin), [button("Unpin", unpin, pin.record, place=str(n))]) for n, pin in enumerate(pins)
    ]
    shown += [
        (plain_scene(project, each, run, project.scope, Viewing(sharpness=2)), [])
        for each, run in zip(settings, runs, strict=True)
        if run
    ]
    cards = [_card(number, scene, tools) for number, (scene, tools) in enumerate(shown)]
    waiting = [
        hint(f"{each.declared.label} appears here once it is trained.")
        for each, run in zip(settings, runs, strict=True)
        if not run
    ]
    return [*cards, *waiting] or hint("Tick a method on the left.")


def _card(number: int, scene: Scene, tools: list[Any]) -> html.Section:
    figure = scene.main()
    figure["layout"]["dragmode"] = "zoom"
    scope = hint(rows_used(scene.project)) if tools else None
    notes = [hint(scene.verdict()), scope, html.P(scene.run.warning, className="warning")]
    name, title = f"compared-{number}" if number else "main", setting_summary(scene.setting)
    return figure_card(name, f"Pinned: {title}" if tools else title, figure, tools=tools, below=notes, kind="taller")


@action()
def unpin(project_id: str, record: str) -> None:
    with access.editing(project_id) as project:
        project.state.pins = [pin for pin in project.state.pins if pin.record != record]
    effect(visit="")
