"""Labelled Dash controls, for choices that are not part of a live page's state."""

from collections.abc import Mapping, Sequence
from typing import Any

from dash import dcc, html

from pages.widgets.cards import data


def field(label: str, control: Any, help: str = "") -> html.Div:
    parts = [html.Div(label, className="label"), control]
    return html.Div(
        [*parts, html.Div(help, className="help")] if help else parts,
        className="field",
        **data(label=label, help=help),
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


def remembered(control: Any, scope: str = "browser") -> Any:
    """Have the browser keep the control's value, separately for each `scope`."""
    control.persistence = scope
    return control


def folded(title: Any, *children: Any, **more: Any) -> html.Details:
    return html.Details([html.Summary(title), *children], className="fold", **more)
