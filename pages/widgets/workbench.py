"""The frame of the Projection and Map pages: controls on the left, the live figure, and panels on the right."""

from collections.abc import Mapping, Sequence
from typing import Any

from dash import ALL, Input, Output, callback, clientside_callback, ctx, dcc, html, set_props

from core.families import METHODS, Family
from core.project import settings
from core.project.atomic import new_id
from core.project.project import Project
from core.project.state import Setting
from pages.scenes.captions import setting_summary
from pages.scenes.colours import colour_options
from pages.services import access
from pages.widgets.actions import PROJECT, action, button, effect
from pages.widgets.breadcrumb import breadcrumb
from pages.widgets.cards import data, figure_card
from pages.widgets.controls import dropdown, field, parameter_fields, switch
from pages.widgets.downloads import csv_button
from pages.widgets.new_rows import new_rows_panel
from pages.widgets.selecting import FAMILY, selection_bar
from pages.widgets.starting import ALL_EXAMPLES

TAB = Input("tab", "value")

Panels = Mapping[str, tuple[str, Sequence[Any]]]
"""Each side panel's key, label and content."""


def workbench(
    project: Project,
    family: Family,
    search: Any,
    display_fields: Sequence[Any],
    panels: Panels,
    tab: object,
) -> html.Div:
    state, page = project.state, project.state.page(family)
    colours = colour_options(state)
    rail = [
        field(
            "Method",
            dropdown("method", {key: each.label for key, each in METHODS[family].items()}, page.setting.method),
        ),
        html.Div(_fields(project, page.setting), id="parameters"),
        search,
        field("Colour by", dropdown("colour", colours, state.colour if state.colour in colours else "none")),
        *display_fields,
    ]
    stores = [
        dcc.Store("family", data=family),
        dcc.Store("settled"),
        dcc.Store("controls"),
        dcc.Store("chosen-setting"),
    ]
    skip = html.Button("Skip to the figure", className="skip")
    columns = [html.Aside([skip, *rail], className="rail"), _stage(project, family), _side(panels, tab)]
    return html.Div([*stores, *columns], className="workbench", **data(live=family, busy="true"))


def _fields(project: Project, setting: Setting) -> list[Any]:
    return parameter_fields(setting, project.dataset.matrix.shape[1])


def _stage(project: Project, family: Family) -> html.Div:
    page, example = project.state.page(family), ALL_EXAMPLES.get(project.state.example or "")
    title = setting_summary(page.setting)
    card = figure_card(
        "main",
        title,
        title_field=dcc.Input(
            page.display.title, id={"display": "title"}, placeholder=title, debounce=0.4, maxLength=200
        ),
        tools=[csv_button(), button("Pin", pin, title="Keep this run on the Compare page")],
        below=[
            html.Button(className="zoomed", title="Zoom out (or double-click the figure)", **data(text="zoom")),
            html.Div(className="advice overlay", role="status", **data(text="waiting")),
            html.Div(className="warning overlay", role="status", **data(text="warning")),
            html.Div(className="bar player", **data(player="")),
            selection_bar(),
        ],
        kind="grow",
    )
    notes = [html.P(**data(text="rows_used")), html.P(className="note", **data(text="note"))]
    advice = example and example.page == family and not project.state.trail
    look_for = (
        html.P([html.Strong("Look for: "), example.description], className="advice") if example and advice else None
    )
    return html.Div(
        [breadcrumb(project), look_for, card, html.Div(notes, className="status")],
        className="stage",
    )


def _side(panels: Panels, tab: object) -> html.Aside:
    panels = {**panels, "new": ("New rows", new_rows_panel())}
    shown = tab if isinstance(tab, str) and tab in panels else next(iter(panels))
    tabs = html.Div(
        switch("tab", {key: label for key, (label, _) in panels.items()}, shown, "tabs"),
        **data(label="Side panel"),
    )
    contents = [
        html.Div(list(content), id={"panel": key}, className="panel", hidden=key != shown)
        for key, (_, content) in panels.items()
    ]
    return html.Aside([tabs, *contents], className="side")


def show_setting(setting: Setting) -> None:
    """Move the page's controls to `setting`."""
    set_props("chosen-setting", {"data": {**setting.model_dump(), "id": new_id()}})


@action(FAMILY)
def pin(project_id: str, _: str, family: Family) -> None:
    with access.editing(project_id) as project:
        settings.pin(project, family)
    effect(notice="Pinned. It is on the Compare page.")


@callback(
    Output("parameters", "children"),
    Output("method", "value"),
    Input("method", "value"),
    Input("chosen-setting", "data"),
    PROJECT,
    FAMILY,
    prevent_initial_call=True,
)
def replace_controls(key: str, chosen: dict[str, Any], project_id: str, family: Family) -> tuple[Any, str]:
    with access.editing(project_id) as project:
        if ctx.triggered_id == "method":
            setting = settings.setting_for(project.state, family, key)
        else:
            setting = Setting.checked(family, chosen["method"], chosen["values"])
        settings.adopt(project.state, setting)
        if family == "projection":  # a map's backdrop stays where it is
            project.state.projection.display.zoom = None
    return _fields(project, setting), setting.method


clientside_callback(
    "(tab) => dash_clientside.callback_context.outputs_list.map(({ id }) => id.panel !== tab)",
    Output({"panel": ALL}, "hidden"),
    TAB,
    prevent_initial_call=True,
)

clientside_callback(
    """(method, colour) => {
        const [plain, boxes, shown] = dash_clientside.callback_context.inputs_list.slice(2);
        const entry = ({ id, value }) => [id.param ?? id.log ?? id.display, value];
        const named = (inputs) => Object.fromEntries(inputs.map(entry));
        const values = named([...plain, ...boxes]);
        const typed = [...Object.values(values), ...Object.values(named(shown))];
        const halfTyped = typed.some((value) => value == null || Number.isNaN(value));
        if (!halfTyped) betascope.live.update({ method, values, colour }, named(shown));
        return dash_clientside.no_update;
    }""",
    Output("controls", "data"),  # without an output on the page, Dash would not call this when the page opens
    Input("shown-method", "data"),
    Input("colour", "value"),
    Input({"param": ALL}, "value"),
    Input({"log": ALL, "part": "box"}, "value"),
    Input({"display": ALL}, "value"),
)
