"""The pages, put together."""

from typing import Any

from dash import html, page_container

from pages import compare, data, groups, monitor, projection
from pages import map as map_page
from pages.widgets import shell
from pages.widgets.actions import app_stores


def build_layout() -> Any:
    shell.register("/", data.content, data.without_a_table)
    shell.register("/projection", projection.content)
    shell.register("/map", map_page.content)
    shell.register("/groups", groups.content)
    shell.register("/monitor", monitor.content)
    shell.register("/compare", compare.content)
    return html.Div([*app_stores(), page_container], id="app")
