"""Maps compared by cross-validation, and against the number of training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from dash import Input, Output, State, callback, html

from core.analysis.crossvalidation import cross_validate, learning_curve
from core.analysis.significance import SETTINGS, summary_table
from core.errors import InputError
from core.maps import MAPS
from core.progress import Progress
from core.project.project import Project
from core.project.settings import setting_for
from core.project.state import Setting
from core.tables.preparation_text import step_names
from pages.figures.comparison import box_figure, learning_curve_figure
from pages.scenes.captions import setting_summary, value_texts
from pages.services import access
from pages.services.cache import key_of
from pages.services.jobs import Order
from pages.widgets.actions import FINISHED, action, button, job_result, start_job
from pages.widgets.cards import figure_card, hint, plain_table
from pages.widgets.controls import dropdown, field, options_of, remembered, switch
from pages.widgets.downloads import start_download

MEASURES = {
    "CE": "Classification error (CE)",
    "MQE": "Quantization error (MQE)",
    "TE": "Topographic error (TE)",
}
STUDIES = {
    "folds": ("Cross-validating", cross_validate),
    "curve": ("Varying the training rows", learning_curve),
}
CONTROLS = ("contenders", "n-folds", "subject")
CHOICES = [State(name, "value") for name in CONTROLS]
NO_SUBJECT = -1


@dataclass(frozen=True)
class Plan:
    contenders: dict[str, Setting]
    n_folds: int
    subject: str | None

    def key(self, project: Project) -> str:
        return key_of(project.scope, project.state.label, self.contenders, self.n_folds, self.subject)

    def settings(self) -> dict[str, str]:
        return {name: ", ".join(value_texts(setting).values()) for name, setting in self.contenders.items()}


def _offered(project: Project) -> dict[str, tuple[str, Setting]]:
    state = project.state
    offered = {key: (method.label, setting_for(state, "map", key)) for key, method in MAPS.items()}
    pins = [pin.run for pin in state.pins if pin.run.setting.family == "map"]
    return offered | {
        pin.record: (f"Pin {n}: {setting_summary(pin.setting)}", pin.setting) for n, pin in enumerate(pins, 1)
    }


def _plan(project: Project, keys: list[str], n_folds: int, subject: int) -> Plan:
    if n_folds not in (3, 5, 10):
        raise InputError("Choose 3, 5 or 10 folds.")
    columns = project.state.columns
    contenders = dict(entry for key, entry in _offered(project).items() if key in keys)
    return Plan(contenders, n_folds, columns[subject].name if 0 <= subject < len(columns) else None)


def layout(project: Project) -> tuple[list[Any], Any]:
    scope, labels = project.files.id, {key: label for key, (label, _) in _offered(project).items()}
    offered = {column.name for column in project.state.offered_columns()}
    names = (column.name for column in project.state.columns)
    subjects = {NO_SUBJECT: "Nothing"} | {place: name for place, name in enumerate(names) if name in offered}
    maps = dropdown("contenders", labels, ["beta_sim", "sim", "som", "wevos_beta_sim"], multi=True)
    controls = [
        field("Maps", remembered(maps, scope), "Each has the settings that it has on the Map page."),
        field("Folds", remembered(switch("n-folds", {3: "3", 5: "5", 10: "10"}, 10), scope)),
        field(
            "Keep rows together by",
            remembered(dropdown("subject", subjects, NO_SUBJECT), scope),
            "Rows of one subject then stay in one fold.",
        ),
        button("Cross-validate", run, "folds", "primary wide"),
        button("Vary the number of training rows", run, "curve", "wide"),
        field("Test the others against", dropdown("reference", {}, None)),
    ]
    return controls, html.Div(id="validation", className="stack")


def _study(project: Project, study: str, plan: Plan, progress: Progress) -> pd.DataFrame:
    state = project.state
    rows = project.files.rows(state.subset) if state.subset else np.s_[:]
    labels = project.labels.codes[rows] if project.labels else None
    subjects = None if plan.subject is None else project.classes(plan.subject).codes[rows]
    contenders = {name: (setting.method, setting.values) for name, setting in plan.contenders.items()}
    frame = project.frame.iloc[rows]
    return STUDIES[study][1](frame, state.recipe, labels, contenders, plan.n_folds, subjects, progress=progress)


@action(*CHOICES)
def run(project_id: str, study: str, *choices: Any) -> None:
    project = access.project(project_id)
    plan = _plan(project, *choices)
    if not plan.contenders:
        raise InputError("Choose at least one map.")
    start_job(project, study, Order(key=plan.key(project), label=STUDIES[study][0]), _study, study, plan)


@action(State("reference", "value"), *CHOICES)
def download(project_id: str, kind: str, reference: str, *choices: Any) -> None:
    project = access.project(project_id)
    study = "curve" if kind == "curve" else "folds"
    plan = _plan(project, *choices)
    folds = job_result(project, study, plan.key(project))
    if folds is None:
        raise InputError("These results are out of date. Run the comparison again.")
    table = folds if kind in STUDIES else summary_table(folds, reference)
    settings = table["method" if kind in STUDIES else "Method"].map(plan.settings())
    table = table.assign(**{SETTINGS.lower() if kind in STUDIES else SETTINGS: settings})
    if kind == "latex":
        table.attrs["remarks"] = _remarks(project, plan, folds, reference)
    start_download(project, kind, table)


def _remarks(project: Project, plan: Plan, folds: pd.DataFrame, reference: str) -> list[str]:
    """What a reader of the table alone must be told."""
    preparation = project.dataset.preparation
    steps = step_names(preparation.recipe, preparation.curves, len(preparation.features))
    together = f" Rows of one {plan.subject} stayed in one fold." * bool(plan.subject)
    measured = ", ".join(title for measure, title in MEASURES.items() if folds[measure].notna().any())
    data = f"Data: {', '.join(filter(None, steps.values()))}."
    return [f"{measured}. {_method(folds, reference)}{together}", data]


def _method(folds: pd.DataFrame, reference: str) -> str:
    return (
        f"Mean ± standard deviation over {folds['fold'].nunique()} folds of {folds.attrs['n_rows']:,} rows. "
        f"Lower is better. Each p is for the difference from {reference}: a corrected paired t-test "
        "(Nadeau and Bengio), with Holm's correction within each measure."
    )


@callback(
    Output("validation", "children"),
    Output("reference", "options"),
    Output("reference", "value"),
    FINISHED,
    Input("reference", "value"),
    Input("project", "data"),
    *(Input(name, "value") for name in CONTROLS),
)
def show(_: object, reference: str | None, project_id: str, *choices: Any) -> tuple[Any, Any, Any]:
    project = access.project(project_id)
    plan = _plan(project, *choices)
    reference = reference if reference in plan.contenders else next(iter(plan.contenders), "")
    folds, curve = (job_result(project, study, plan.key(project)) for study in STUDIES)
    parts = []
    if folds is not None:
        parts += _fold_results(folds, str(reference))
    if curve is not None:
        heading = html.Div(
            [
                html.H2("Against the number of training rows", className="grow"),
                button("CSV", download, "curve"),
            ],
            className="row",
        )
        parts += [
            heading,
            _cards(curve, learning_curve_figure, "curve" if parts else "main", "taller", "by training rows"),
        ]
    if parts:
        stated = [hint(html.Strong(name), f": {settings}") for name, settings in plan.settings().items()]
        parts += [html.H2("Their settings"), *stated]
    advice = hint(
        "Choose some maps and press Cross-validate. Each is trained on part of the rows and measured on the others, "
        "fold by fold."
    )
    return parts or advice, options_of({name: name for name in plan.contenders}), reference


def _fold_results(folds: pd.DataFrame, reference: str) -> list[Any]:
    offers = {"summary": "CSV", "latex": "LaTeX", "folds": "Each fold (CSV)"}
    heading = [
        html.H2("Errors on held-out rows", className="grow"),
        *(button(label, download, kind) for kind, label in offers.items()),
    ]
    return [
        html.Div(heading, className="row"),
        plain_table(summary_table(folds, reference)),
        hint(_method(folds, reference)),
        _cards(folds, box_figure, "main", "tall", "by fold"),
    ]


def _cards(folds: pd.DataFrame, draw: Any, first_name: str, kind: str, by: str) -> html.Div:
    measured = {measure: title for measure, title in MEASURES.items() if folds[measure].notna().any()}
    names = [first_name, *(f"{draw.__name__}-{measure}" for measure in list(measured)[1:])]
    cards = [
        figure_card(name, f"{title} {by}", draw(folds, measure, title), kind=kind)
        for name, (measure, title) in zip(names, measured.items(), strict=True)
    ]
    return html.Div(cards, className="cards")
