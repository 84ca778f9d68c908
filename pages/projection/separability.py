"""Can the classes be told apart in this view?"""

from typing import Any

import pandas as pd
from dash import Output, callback, html, no_update

from core.analysis.classifiers import CLASSIFIERS, Separability, compare_classifiers
from core.errors import InputError
from core.progress import Progress
from core.project.project import Project
from core.project.settings import current_run
from core.project.state import Display
from pages.scenes import ProjectionScene, stored_scene
from pages.services import access
from pages.services.jobs import Order
from pages.widgets.actions import FINISHED, PROJECT, SETTLED, action, button, job_result, start_job
from pages.widgets.cards import hint, plain_table
from pages.widgets.controls import display_field, dropdown
from pages.widgets.workbench import TAB

NO_REGIONS = "none"


def separability_panel(display: Display) -> list[Any]:
    options = {NO_REGIONS: "None", **CLASSIFIERS}
    regions = dropdown({"display": "regions"}, options, display.regions if display.regions in options else NO_REGIONS)
    return [
        html.H3("Can the classes be told apart?"),
        html.Div(id="separability", className="stack"),
        display_field("regions", "Draw the decision regions of", regions),
    ]


def _compare(project: Project, progress: Progress) -> Separability:
    scene = stored_scene(project, "projection")
    standard = scene.run.scaling.standardise(scene.sample.matrix)
    return compare_classifiers(scene.view, standard, scene.target().codes, progress)


@action()
def test(project_id: str, _: str) -> None:
    project = access.project(project_id)
    key = stored_scene(project, "projection").target_key()
    start_job(project, "classifiers", Order(key=key, label="Training six classifiers"), _compare)


@callback(Output("separability", "children"), FINISHED, SETTLED, TAB, PROJECT)
def show(_: object, __: object, tab: str, project_id: str) -> Any:
    if tab != "separability":
        return no_update
    project = access.project(project_id)
    try:
        scene = stored_scene(project, "projection")
        scene.target()
    except InputError as error:
        return hint(str(error))
    subject = "your groups" if scene.judges_groups else f"the classes of “{project.state.label}”"
    parts = [
        hint(f"Six classifiers try to tell {subject} apart, from this view and from all columns."),
        hint("Colour by the label or by your groups to choose which.")
        if project.state.groups and project.labels
        else None,
        _caveat(scene),
    ]
    found: Separability | None = job_result(project, "classifiers", scene.target_key())
    if not found:
        return [*parts, button("Test this view", test, kind="primary")]
    rows = [(score.label, f"{score.in_view:.0%}", f"{score.on_all_columns:.0%}") for score in found.scores]
    rows.append(("Chance", f"{found.chance:.0%}", f"{found.chance:.0%}"))
    table = plain_table(pd.DataFrame(rows, columns=["Classifier", "This view", "All columns"]))
    return [*parts, table, hint(f"Balanced accuracy, cross-validated on {found.n_rows:,} rows. {found.note}")]


def _caveat(scene: ProjectionScene) -> html.P | None:
    if not scene.judges_groups:
        return None
    here = current_run(scene.project, "projection").record
    drawn = [group.name for group in scene.project.state.groups if group.drawn_in == here]
    text = "These groups were made in a picture of the same rows, so a high score is partly built in."
    if drawn:
        text = f"Drawn in this very view: {', '.join(drawn)}. They separate here by construction, which proves nothing."
    return html.P(text, className="warning")
