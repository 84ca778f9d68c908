"""Can the label's classes be told apart in this view? Groups cut from these columns always can."""

from typing import Any

import numpy as np
import pandas as pd
from dash import Output, callback, html, no_update

from core.analysis.classifiers import Separability, compare_classifiers
from core.errors import InputError
from core.progress import Progress
from core.project.memory import fingerprint
from core.project.project import Project
from pages.projection.views import chosen_by_label
from pages.scenes.runs import projection_scene
from pages.services import access
from pages.services.jobs import Order
from pages.widgets.actions import FINISHED, PROJECT, SETTLED, action, button, job_result, start_job
from pages.widgets.cards import hint, plain_table
from pages.widgets.workbench import controls

NOT_FOR_GROUPS = (
    "Your groups are not scored here: classifiers tell apart any groups that were cut from the same columns, even in "
    "noise. The Groups page says whether they are real."
)


def separability_panel() -> list[Any]:
    return [
        html.H3("Can the classes be told apart?"),
        html.Div(id="separability", className="stack"),
        controls("regions"),
    ]


def _classes(project: Project) -> np.ndarray:
    if (codes := project.label_codes) is None:
        raise InputError("Choose a label with classes on the Data page first.")
    return codes


def _key(project: Project) -> str:
    scene = projection_scene(project)
    return fingerprint(scene.picture(scene.key), _classes(project))


def _compare(project: Project, progress: Progress) -> Separability:
    scene = projection_scene(project)
    standard = scene.run.scaling.standardise(project.dataset.matrix)
    return compare_classifiers(scene.view, standard, _classes(project), progress)


@action()
def test(project_id: str, _: str) -> None:
    project = access.project(project_id)
    start_job(project, "classifiers", Order(key=_key(project), label="Training six classifiers"), _compare)


@callback(Output("separability", "children"), FINISHED, SETTLED, PROJECT)
def show(_: object, __: object, project_id: str) -> Any:
    project = access.project(project_id)
    if project.state.arrangement("projection").tab != "separability":
        return no_update
    try:
        parts = _scores(project)
    except InputError as error:
        parts = [hint(str(error))]
    return [*parts, hint(NOT_FOR_GROUPS) if project.state.groups else None]


def _scores(project: Project) -> list[Any]:
    found: Separability | None = job_result(project, "classifiers", _key(project))
    subject = f"the classes of “{project.state.label}”"
    opening = hint(f"Six classifiers try to tell {subject} apart, from this view and from all columns.")
    if not found:
        return [opening, button("Test this view", test, kind="primary")]
    rows = [(score.label, f"{score.in_view:.0%}", f"{score.on_all_columns:.0%}") for score in found.scores]
    rows.append(("Chance", f"{found.chance:.0%}", f"{found.chance:.0%}"))
    table = pd.DataFrame(rows, columns=["Classifier", "This view", "All columns"])
    method = hint(f"Balanced accuracy, cross-validated on {found.n_rows:,} rows. {found.note}")
    if not (view := chosen_by_label(project)):
        return [opening, plain_table(table), method]
    why = (
        "This view was picked for separating these classes, so classifiers would flatter it. On rows that did not "
        f"choose it, a row's neighbours give its class {view.score:.0%} of the time."
    )
    return [html.P(why, className="advice"), plain_table(table.drop(columns="This view")), method]
