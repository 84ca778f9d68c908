"""Projections and pinned runs next to each other."""

from typing import Any

from dash import Output, callback, html

from core.project.project import Project
from pages.scenes.side_by_side import compared_keys
from pages.services import access
from pages.widgets.actions import PROJECT, SETTLED, action, button, effect
from pages.widgets.cards import data, figure_card, hint, live_text
from pages.widgets.labels import labels_menu
from pages.widgets.selecting import selected_rows, selection_bar
from pages.widgets.workbench import controls


def layout(project: Project) -> tuple[list[Any], Any]:
    rail = [
        controls("main"),
        html.Button("Save as one figure…", className="primary wide", **data(save="panels")),
        labels_menu(),
        hint(
            "Each method has the settings that it has on the Projection page. Press Pin there, or on the Map page, to "
            "keep a run here."
        ),
        hint(
            "Trustworthiness is how far neighbours in the picture are neighbours in the data. Class separation is how "
            "often a row's five nearest neighbours give its label. Both are 1 at best."
        ),
    ]
    pictures = html.Div(_cards(project), id="side-by-side", className="cards large")
    return rail, html.Div([selection_bar(project), selected_rows(), pictures])


def _cards(project: Project) -> list[Any]:
    def card(number: int, key: str) -> html.Section:
        tools = [button("Unpin", unpin, key.removeprefix("pin-"))] if key.startswith("pin-") else []
        notes = [
            live_text(f"verdict.{key}", "hint"),
            live_text(f"scope.{key}", "hint"),
            live_text(f"warning.{key}", "warning"),
        ]
        return figure_card(key if number else "main", key, tools=tools, below=notes, kind="taller")

    return [card(*numbered) for numbered in enumerate(compared_keys(project.state))] or [
        hint("Tick a method on the left.")
    ]


@callback(Output("side-by-side", "children"), SETTLED, PROJECT, prevent_initial_call=True)
def show(_: object, project_id: str) -> list[Any]:
    return _cards(access.project(project_id))


@action()
def unpin(project_id: str, pin_id: str) -> None:
    with access.editing(project_id) as project:
        project.state.pins = [pin for pin in project.state.pins if pin.id != pin_id]
    effect(visit="")
