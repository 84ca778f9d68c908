"""The Map page."""

from typing import Any

from dash import html

from core.project.project import Project
from core.project.state import COLUMN
from pages.map.tuning import tune_button, tuning_panel
from pages.scenes.map import MEASURES, UNIT_VIEWS
from pages.widgets.cards import data, figure_card, hint
from pages.widgets.controls import display_field, dropdown
from pages.widgets.workbench import workbench

BACKDROPS = {"principal": "The principal plane", "projection": "Your current projection"}


def content(project: Project, query: dict[str, Any]) -> html.Div:
    display = project.state.map.display
    views = UNIT_VIEWS | {COLUMN + name: f"Column: {name}" for name in project.dataset.preparation.columns}
    view = dropdown({"display": "units"}, views, display.units if display.units in views else "classes")
    measures = [
        html.Div([html.Dt(label), html.Dd(**data(text=key))], title=explanation)
        for key, (label, explanation) in MEASURES.items()
    ]
    units = [
        display_field("units", "Units show", view, "Click a unit to see its rows."),
        figure_card("units", "Unit map", kind="grow most"),
        html.Dl(measures, className="measures"),
        figure_card("rule", "How the rule treats your rows", kind="grow"),
    ]
    planes = [
        hint("Each column's value across the map, in its own units. Columns with like patterns go together."),
        figure_card("planes", "Component planes", kind="grow"),
    ]
    panels = {"units": ("Units", units), "planes": ("Columns", planes), "tuning": ("Tuning", tuning_panel())}
    backdrop = display_field(
        "backdrop", "Draw the grid over", dropdown({"display": "backdrop"}, BACKDROPS, display.backdrop)
    )
    return workbench(project, "map", tune_button(), [backdrop], panels, query.get("tab"))
