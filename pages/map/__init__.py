"""The Map page."""

from typing import Any

from dash import html

from core.project.project import Project
from pages.map.tuning import tune_button, tuning_panel
from pages.scenes.map import FIGURES, MEASURES, PAGE
from pages.widgets.cards import data, hint
from pages.widgets.new_rows import new_rows_panel
from pages.widgets.workbench import cards, controls, run_workbench


def content(project: Project, query: dict[str, Any]) -> html.Div:
    measures = [
        html.Div([html.Dt(label), html.Dd(**data(text=key))], title=explanation)
        for key, (label, explanation) in MEASURES.items()
    ]
    about_planes = hint("Each column's value across the map. Columns with like patterns go together.")
    panels = {
        "units": [controls("units"), *cards(FIGURES, "units"), html.Dl(measures, className="measures")],
        "planes": [about_planes, controls("planes"), *cards(FIGURES, "planes")],
        "tuning": tuning_panel(),
        "new": new_rows_panel(),
    }
    return run_workbench(project, PAGE, tune_button(), panels, query.get("tab"))
