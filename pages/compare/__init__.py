"""The Compare page."""

from typing import Any

from dash import dcc, html

from core.project.project import Project
from pages.compare import side_by_side, validation
from pages.scenes.captions import rows_used
from pages.scenes.side_by_side import PAGE
from pages.widgets.breadcrumb import breadcrumb
from pages.widgets.workbench import live_root

PARTS = {
    "views": ("Side by side", side_by_side.layout),
    "maps": ("Cross-validation", validation.layout),
}


def content(project: Project, query: dict[str, Any]) -> html.Div:
    shown = str(query.get("part")) if str(query.get("part")) in PARTS else "views"
    controls, results = PARTS[shown][1](project)
    links = [
        dcc.Link(label, f"/compare?part={key}", className="here" if key == shown else "")
        for key, (label, _) in PARTS.items()
    ]
    sheet = [breadcrumb(project), html.P(rows_used(project), className="status"), results]
    rail = html.Aside([html.Nav(links, className="tabs"), *controls], className="rail")
    columns = [rail, html.Div(sheet, className="sheet")]
    return (
        live_root(project, PAGE, columns, "with-rail") if shown == "views" else html.Div(columns, className="with-rail")
    )
