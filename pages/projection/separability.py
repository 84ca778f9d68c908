"""Can the classes be told apart in this view?"""

from typing import Any

import pandas as pd
from dash import Output, callback, html, no_update

from core.analysis.classifiers import Separability, compare_classifiers
from core.errors import InputError
from core.progress import Progress
from core.project.project import Project
from core.project.settings import current_run
from pages.scenes.projection import judges_groups, target
from pages.scenes.runs import projection_scene
from pages.services import access
from pages.services.jobs import Order
from pages.widgets.actions import FINISHED, PROJECT, SETTLED, action, button, job_result, start_job
from pages.widgets.cards import hint, plain_table
from pages.widgets.workbench import controls


def separability_panel() -> list[Any]:
    return [
        html.H3("Can the classes be told apart?"),
        html.Div(id="separability", className="stack"),
        controls("regions"),
    ]


def _compare(project: Project, progress: Progress) -> Separability:
    scene = projection_scene(project)
    standard = scene.run.scaling.standardise(project.dataset.matrix)
    return compare_classifiers(scene.view, standard, target(project)[0].codes, progress)


@action()
def test(project_id: str, _: str) -> None:
    project = access.project(project_id)
    key = projection_scene(project).target_key()
    start_job(project, "classifiers", Order(key=key, label="Training six classifiers"), _compare)


@callback(Output("separability", "children"), FINISHED, SETTLED, PROJECT)
def show(_: object, __: object, project_id: str) -> Any:
    project = access.project(project_id)
    if project.state.arrangement("projection").tab != "separability":
        return no_update
    try:
        scene = projection_scene(project)
        target(project)
    except InputError as error:
        return hint(str(error))
    subject = "your groups" if judges_groups(project) else f"the classes of “{project.state.label}”"
    parts = [
        hint(f"Six classifiers try to tell {subject} apart, from this view and from all columns."),
        hint("Colour by the label or by your groups to choose which.")
        if project.state.groups and project.labels
        else None,
        _caveat(project),
    ]
    found: Separability | None = job_result(project, "classifiers", scene.target_key())
    if not found:
        return [*parts, button("Test this view", test, kind="primary")]
    rows = [(score.label, f"{score.in_view:.0%}", f"{score.on_all_columns:.0%}") for score in found.scores]
    rows.append(("Chance", f"{found.chance:.0%}", f"{found.chance:.0%}"))
    table = plain_table(pd.DataFrame(rows, columns=["Classifier", "This view", "All columns"]))
    return [*parts, table, hint(f"Balanced accuracy, cross-validated on {found.n_rows:,} rows. {found.note}")]


def _caveat(project: Project) -> html.P | None:
    if not judges_groups(project):
        return None
    here = current_run(project, "projection").record
    drawn = [group.name for group in project.state.groups if group.drawn_in == here]
    text = "These groups were made in a picture of the same rows, so a high score is partly built in."
    if drawn:
        text = f"Drawn in this very view: {', '.join(drawn)}. They separate here by construction, which proves nothing."
    return html.P(text, className="warning")
