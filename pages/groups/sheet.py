"""The cards of the overview, and those of one group or class."""

from typing import Any

from dash import html

from core.project.project import Project
from pages.scenes.group import GroupScene
from pages.scenes.groups import Overview, evidence_table, scene_of_groups
from pages.scenes.scene import Viewing
from pages.widgets.cards import figure_card, hint, live_text, plain_table
from pages.widgets.downloads import csv_button
from pages.widgets.row_grid import rows_grid
from pages.widgets.workbench import controls

ROW_PIXELS = 20
RULE_PARTS = (("", "rule"), ("_note", "hint"))


def sheet(project: Project) -> html.Div:
    """It is built anew for each subject, so that it starts at the top and no text of the last one lingers."""
    scene = scene_of_groups(project, Viewing())
    if isinstance(scene, GroupScene):
        return html.Div(_explanation(scene), className="stack scrolls", key=scene.subject.key)
    return html.Div(_overview(scene), className="stack scrolls", key=" ".join(each.key for each in scene.figures()))


def _overview(scene: Overview) -> list[Any]:
    project, parts = scene.project, list[Any]()
    if not project.state.groups:
        advice = (
            "Press Find groups to search the table and learn whether its groups are real. To make a group yourself, "
            "draw around points or select rows by value."
        )
        parts.append(html.Div([html.H1("No groups yet"), hint(advice)], className="invitation"))
    if not scene.compared:
        parts.append(html.Div(figure_card("main", "", tools=[csv_button()]), className="fills", style={"height": 480}))
    else:
        rows = ROW_PIXELS * len(scene.compared.names)
        heat_map = figure_card("main", "", below=[live_text("overview", "hint")], exports_numbers=True)
        pair = [heat_map, figure_card("picture", "")]
        parts.append(html.Div(pair, className="cards two", style={"height": max(400, 210 + rows)}))
        if scene.declared("by-label"):
            parts.append(html.Div(figure_card("by-label", ""), className="fills", style={"height": 150 + rows}))
    if project.state.groups:
        parts += [html.H2("Are they real?"), html.Div(plain_table(evidence_table(project)), className="evidence")]
    return parts


def _explanation(scene: GroupScene) -> list[Any]:
    subject, (_, *companions) = scene.subject, scene.figures()
    beside = [figure_card(each.key, "", kind="tall") for each in companions if not each.tab]
    columns = [
        figure_card(each.key, "", below=[live_text(f"column.{rank}", "hint")], kind="short")
        for rank, each in enumerate(each for each in companions if each.tab)
    ]
    name = subject.style.name if subject.group else subject.origin.detail
    rules = [live_text(f"{which}{part}", kind) for which in ("other_rule", "rule") for part, kind in RULE_PARTS]
    main = figure_card("main", "", kind="tall", exports_numbers=True)
    parts: list[Any] = [
        html.Div([html.H1(name, className="grow"), controls("rival")], className="bar heading"),
        html.Div([live_text("evidence", "gap-verdict"), live_text("size", "hint")], className="advice"),
        html.Div(rules, className="rules"),
        html.Div([main, *beside], className="cards two" if beside else "fills"),
        html.Div(columns, className="cards"),
    ]
    if subject.group:
        parts += [html.H2("Its rows"), html.Div(rows_grid(scene.project, subject.group.rows), className="rows")]
    return parts
