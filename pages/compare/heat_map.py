"""Any measure over a grid of α and β."""

from typing import Any

import numpy as np
from dash import Input, Output, State, callback, dcc, html

from core.analysis.sweep import NEEDS_LABELS, SWEEP_MEASURES, Sweep, sweep
from core.errors import InputError
from core.families import METHODS
from core.flaws import Flaw
from core.progress import Progress
from core.project import settings
from core.project.project import Project
from core.project.state import Setting
from pages.figures.comparison import FLAW_MARK, sweep_figure
from pages.services import access
from pages.services.cache import key_of
from pages.services.jobs import Order
from pages.widgets.actions import FINISHED, PROJECT, action, button, effect, job_result, start_job
from pages.widgets.cards import figure_card, hint
from pages.widgets.controls import dropdown, field, options_of, remembered

BETA_METHODS = {
    key: (family, method.label)
    for family, methods in METHODS.items()
    for key, method in methods.items()
    if any(parameter.name == "alpha" for parameter in method.parameters)
}
FLAW_NOTES = {
    Flaw.COLLAPSED: "A collapsed picture is not measured.",
    Flaw.WORSE_THAN_UNTRAINED: f"{FLAW_MARK} marks a map that fits the rows worse than an untrained one.",
}
METHOD = State("swept", "value")


def layout(project: Project) -> tuple[list[Any], Any]:
    methods = dropdown("swept", {key: label for key, (_, label) in BETA_METHODS.items()}, next(iter(BETA_METHODS)))
    controls = [
        dcc.Store("picked-cell"),
        field("Method", remembered(methods, project.files.id), "Its other settings are those of its page."),
        button("Try every α and β", run, kind="primary wide"),
        field("Measure", dropdown("swept-measure", {}, None)),
    ]
    return controls, html.Div(id="heat-map", className="stack grow")


def _setting(project: Project, key: str, alpha: object = 3, beta: object = 4) -> Setting:
    if key not in BETA_METHODS:
        raise InputError("Choose a method that has α and β.")
    family = BETA_METHODS[key][0]
    values = settings.setting_for(project.state, family, key).values
    return Setting.checked(family, key, {**values, "alpha": alpha, "beta": beta})


def _key(project: Project, setting: Setting) -> str:
    return key_of(project.scope, project.state.label, setting)


def _sweep(project: Project, setting: Setting, progress: Progress) -> Sweep:
    matrix = project.dataset.matrix
    return sweep(setting.family, setting.method, setting.values, matrix, project.label_codes, progress)


@action(METHOD)
def run(project_id: str, _: str, key: str) -> None:
    project = access.project(project_id)
    setting = _setting(project, key)
    start_job(
        project,
        f"sweep-{key}",
        Order(key=_key(project, setting), label="Trying α and β"),
        _sweep,
        setting,
    )


@callback(Input("picked-cell", "data"), METHOD, PROJECT, prevent_initial_call=True)
def open_cell(picked: dict[str, Any], key: str, project_id: str) -> None:
    with access.editing(project_id) as project:
        setting = _setting(project, key, *picked["item"])
        project.state.page(setting.family).setting = setting
    effect(visit=f"/{setting.family}")


@callback(
    Output("heat-map", "children"),
    Output("swept-measure", "options"),
    Output("swept-measure", "value"),
    FINISHED,
    Input("swept", "value"),
    Input("swept-measure", "value"),
    PROJECT,
)
def show(_: object, key: str, measure: str, project_id: str) -> tuple[Any, Any, str]:
    project = access.project(project_id)
    setting = _setting(project, key)
    measures = SWEEP_MEASURES[setting.family]
    measure = measure if measure in measures else next(iter(measures))
    found: Sweep | None = job_result(project, f"sweep-{key}", _key(project, setting))
    return (
        _result(found, measure, f"{measures[measure]} of {setting.declared.label}"),
        options_of(measures),
        measure,
    )


def _result(found: Sweep | None, measure: str, title: str) -> Any:
    if not found:
        return hint("Press Try every α and β to see how a measure changes with them.")
    flaws = {flaw for line in found.flaws for flaw in line}
    if flaws == {Flaw.COLLAPSED}:
        return hint("Every setting collapsed.")
    if np.isnan(found.scores[measure]).all():
        return hint("This measure needs " + ("a label with classes." if measure in NEEDS_LABELS else "more rows."))
    figure = sweep_figure(found, measure, title)
    figure["layout"]["meta"] = {"picks": "picked-cell"}
    notes = [note for flaw, note in FLAW_NOTES.items() if flaw in flaws]
    note = hint(" ".join(["Yellow is best.", *notes, "Click a cell to open that setting."]))
    return figure_card("main", title, figure, below=[note], kind="grow taller")
