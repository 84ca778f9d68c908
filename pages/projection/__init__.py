"""The Projection page."""

from typing import Any

from dash import html

from core.project.project import Project
from pages.projection.separability import separability_panel
from pages.projection.views import find_views_button, views_panel
from pages.scenes.projection import FIGURES, PAGE
from pages.widgets.new_rows import new_rows_panel
from pages.widgets.workbench import cards, run_workbench


def content(project: Project, query: dict[str, Any]) -> html.Div:
    panels = {
        "learning": cards(FIGURES, "learning"),
        "views": views_panel(),
        "separability": separability_panel(),
        "new": new_rows_panel(),
    }
    return run_workbench(project, PAGE, find_views_button(), panels, query.get("tab"))
