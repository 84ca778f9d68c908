"""Tune: the search for a map's settings, and the trade-off to pick from."""

from typing import Any

from dash import Input, Output, callback, dcc, html, no_update

from core.analysis.tuning import TUNED, Trial, tune_map
from core.errors import InputError
from core.progress import Progress
from core.project.footprint import require_affordable
from core.project.project import Project
from core.project.state import Setting
from pages.figures.comparison import front_of, trade_off_figure
from pages.scenes.captions import value_texts
from pages.services import access
from pages.services.cache import key_of
from pages.services.jobs import Order
from pages.widgets.actions import FINISHED, PROJECT, SETTLED, action, button, effect, job_result, start_job
from pages.widgets.cards import figure_card, hint
from pages.widgets.workbench import open_tab


def tune_button() -> html.Button:
    return button("Tune", tune, kind="wide", title="Search α, β, learning rate and radius on held-out rows")


def tuning_panel() -> list[Any]:
    return [dcc.Store("picked-trial"), html.Div(id="trials", className="stack grow")]


def _key(project: Project) -> str:
    """The results stand while only what they tuned is changed."""
    setting = project.state.map.setting
    return key_of(
        project.scope, setting.method, {name: value for name, value in setting.values.items() if name not in TUNED}
    )


def _search(project: Project, progress: Progress) -> list[Trial]:
    setting = project.state.map.setting
    return tune_map(setting.method, setting.values, project.dataset.matrix, progress)


@action()
def tune(project_id: str, _: str) -> None:
    project = open_tab(project_id, "map", "tuning")
    require_affordable(project, project.state.map.setting)
    start_job(project, "tuning", Order(key=_key(project), label="Tuning the map"), _search, redraw=True)


@action()
def choose(project_id: str, number: int) -> None:
    with access.editing(project_id) as project:
        trials = job_result(project, "tuning", _key(project))
        if not trials:
            raise InputError("These results were for another map. Press Tune again.")
        project.state.map.setting = Setting.checked("map", project.state.map.setting.method, trials[number].values)
    effect(redraw=True)


@callback(Input("picked-trial", "data"), PROJECT, prevent_initial_call=True)
def choose_in_figure(picked: dict[str, Any], project_id: str) -> None:
    choose(project_id, picked["item"])


@callback(Output("trials", "children"), FINISHED, SETTLED, PROJECT)
def show(_: object, __: object, project_id: str) -> Any:
    project = access.project(project_id)
    if project.state.arrangement("map").tab != "tuning":
        return no_update
    trials: list[Trial] | None = job_result(project, "tuning", _key(project))
    if not trials:
        return hint(
            "Press Tune. It tries many settings for this grid on held-out rows, and lets you pick between a close fit "
            "and a tidy map."
        )
    figure = trade_off_figure(trials)
    figure["layout"]["meta"] = {"picks": "picked-trial"}
    best = [_trial_button(project.state.map.setting, number, trials[number]) for number in front_of(trials)]
    return [
        figure_card("trade-off", "Errors on held-out rows", figure, kind="tall"),
        hint("From the closest fit to the tidiest map:"),
        *best,
    ]


def _trial_button(current: Setting, number: int, trial: Trial) -> html.Button:
    setting = Setting.checked("map", current.method, trial.values)
    tuned = ", ".join(text for name, text in value_texts(setting).items() if name in TUNED)
    errors = f"Quantization {trial.quantization_error:.3f} · topographic {trial.topographic_error:.3f}"
    return button(
        [html.Strong(errors), html.Small(tuned)],
        choose,
        number,
        "tile open" if setting == current else "tile",
    )
