"""The Monitor page."""

from typing import Any

from dash import html

from core.project.monitoring import take_selection_as_reference
from core.project.project import Project
from pages.scenes.monitor import FIGURES
from pages.scenes.monitor_controls import PAGE
from pages.services import access
from pages.widgets.actions import action, button, effect
from pages.widgets.cards import figure_card, live_text
from pages.widgets.labels import labels_menu
from pages.widgets.new_rows import second_file
from pages.widgets.workbench import cards, controls, large_card, workbench


@action()
def use_as_reference(project_id: str, _: str) -> None:
    with access.editing(project_id) as project:
        take_selection_as_reference(project)
    effect(redraw=True)


def content(project: Project, query: dict[str, Any]) -> html.Div:
    said = "Take the stretch from the first selected row to the last as normal"
    taking = button("Use as normal", use_as_reference, kind="with-selection", title=said)
    verdict = html.Div([live_text("verdict", role="status"), live_text("detail")], className="monitor-verdict grow")
    figures = [
        html.Div([verdict, taking], className="bar"),
        large_card(project, [labels_menu()]),
        figure_card("tracks", "", kind="grow"),
    ]
    panels: dict[str, list[Any]] = {
        "episodes": [controls("episodes"), *cards(FIGURES, "episodes")],
        "classes": cards(FIGURES, "classes"),
    }
    rail = [controls("question"), controls("main"), *second_file(project)]
    return workbench(project, PAGE, rail, html.Section(figures, className="monitor grow"), panels)
