"""Labelled controls, and those that a method's declaration calls for."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

from dash import MATCH, Input, Output, clientside_callback, dcc, html

from core.declarations import Choice, Number, Parameter
from core.project.state import Setting
from pages.widgets.cards import data

LOG_STEP = 0.02


def field(label: str, control: Any, help: str = "", aside: Any = None, **attributes: str) -> html.Div:
    """A control under its label. `attributes` become the wrapper's data-* attributes."""
    parts = [html.Div([html.Span(label), aside], className="label"), control]
    return html.Div(
        [*parts, html.Div(help, className="help")] if help else parts,
        className="field",
        **data(label=label, help=help, **attributes),
    )


def options_of(options: Mapping[Any, str]) -> list[Any]:
    return [{"value": value, "label": label} for value, label in options.items()]


def dropdown(id: Any, options: Mapping[Any, str], value: Any, **more: Any) -> dcc.Dropdown:
    settings = {
        "clearable": False,
        "searchable": len(options) > 15,
        "maxHeight": 420,
        "optionHeight": 30,
        **more,
    }
    return dcc.Dropdown(options_of(options), value, id=id, **settings)


def switch(id: Any, options: Mapping[Any, str], value: Any, kind: str = "switch") -> dcc.RadioItems:
    return dcc.RadioItems(options_of(options), value, id=id, className=kind, inline=True)


def tick_boxes(id: Any, options: Mapping[Any, str], ticked: Sequence[Any] = ()) -> dcc.Checklist:
    return dcc.Checklist(options_of(options), list(ticked), id=id, className="ticks")


def slider(id: Any, low: float, high: float, step: float, value: float, **more: Any) -> dcc.Slider:
    return dcc.Slider(low, high, step, marks=None, value=value, id=id, updatemode="drag", **more)


def remembered(control: Any, scope: str = "browser") -> Any:
    """Have the browser keep the control's value, separately for each `scope`."""
    control.persistence = scope
    return control


def folded(title: Any, *children: Any, **more: Any) -> html.Details:
    return html.Details([html.Summary(title), *children], className="fold", **more)


def display_field(name: str, label: str, control: Any, help: str = "") -> html.Div:
    """A control for one field of the page's `Display`; its id must be {"display": name}."""
    return field(label, control, help, display=name, ids=json.dumps([control.id]))


def parameter_fields(setting: Setting, n_columns: int) -> list[Any]:
    """The method's summary, the controls that matter most, and the others folded away."""
    method = setting.declared

    def fields(prominent: bool) -> list[html.Div]:
        chosen = (p for p in method.parameters if p.prominent == prominent)
        return [_parameter_field(p, setting.values[p.name], n_columns) for p in chosen]

    more = ["More settings", html.Span(className="aside", **data(text="seed"))]
    return [
        dcc.Store("shown-method", data=method.key),
        html.P(method.summary, className="help"),
        *fields(True),
        folded(more, *fields(False)),
    ]


def _parameter_field(parameter: Parameter, value: Any, n_columns: int) -> html.Div:
    id = {"param": parameter.name}
    ids: list[Any] = [id]
    control: Any
    if isinstance(parameter, Choice):
        control = dropdown(id, parameter.options, value)
    elif parameter.log:
        ids = [{"log": parameter.name, "part": "slider"}, {"log": parameter.name, "part": "box"}]
        control = _log_slider(parameter, value)
    else:
        # No table has more components than columns, so the slider's length is not spent on them.
        high = max(min(parameter.high, n_columns), value, 2) if parameter.name == "sphere" else parameter.high
        control = slider(id, parameter.low, high, parameter.step, value)
    live_note = html.Span(className="aside", **data(text=parameter.name))
    return field(parameter.label, control, parameter.help, live_note, param=parameter.name, ids=json.dumps(ids))


def _log_slider(parameter: Number, value: float) -> html.Div:
    """The slider moves in powers of ten, and the box beside it holds the real value."""
    ends = math.log10(parameter.low), math.log10(parameter.high)
    return html.Div(
        [
            slider(
                {"log": parameter.name, "part": "slider"},
                *ends,
                LOG_STEP,
                math.log10(value),
                allow_direct_input=False,
            ),
            dcc.Input(
                value,
                "number",
                id={"log": parameter.name, "part": "box"},
                min=parameter.low,
                max=parameter.high,
                step="any",
            ),
        ],
        className="log-slider",
    )


clientside_callback(
    """(position, value) => {
        const { callback_context, no_update } = dash_clientside;
        const dragged = callback_context.triggered_id?.part === "slider";
        if (dragged) return [no_update, Number((10 ** position).toPrecision(2))];
        return [value > 0 ? Math.log10(value) : no_update, no_update];
    }""",
    Output({"log": MATCH, "part": "slider"}, "value"),
    Output({"log": MATCH, "part": "box"}, "value"),
    Input({"log": MATCH, "part": "slider"}, "value"),
    Input({"log": MATCH, "part": "box"}, "value"),
    prevent_initial_call=True,
)
