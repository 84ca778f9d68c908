"""Figures with their titles and download buttons, and other small pieces of a page."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from dash import dcc, html

from pages.figures.theme import Figure, to_json

FILE_KINDS = ("png", "svg", "pdf")


def data(**attributes: str) -> dict[str, Any]:
    return {f"data-{name}": value for name, value in attributes.items()}


def figure_area(name: str, figure: Figure | None = None, label: str = "") -> html.Div:
    """Shows `figure`; without one, it follows the live page's figure of that name."""
    content = data(follows="") if figure is None else data(spec=to_json(figure))
    # A new key makes React build a new element, which is the script's cue to draw.
    key = name if figure is None else str(hash(content["data-spec"]))
    described: dict[str, Any] = {"aria-label": label, "role": "figure"} if label else {}
    return html.Div(className="figure", key=key, **data(figure=name), **content, **described)


def figure_card(
    name: str,
    title: str,
    figure: Figure | None = None,
    *,
    tools: Sequence[Any] = (),
    below: Sequence[Any] = (),
    title_field: dcc.Input | None = None,
    kind: str = "",
) -> html.Section:
    """A title typed over the given one goes into downloaded files. The page's main figure is named "main"."""
    saving: list[Any] = [
        html.Button(
            file.upper(),
            title=f"Download as {file.upper()}",
            **data(save=file),
            **(data(export=file) if name == "main" else {}),
        )
        for file in FILE_KINDS
    ]
    if name != "main":
        named: dict[str, Any] = {"aria-label": f"Download “{title}”"}
        saving = [
            html.Details([html.Summary("↓", title="Download", **named), html.Div(saving)], className="menu small")
        ]
    enlarge: dict[str, Any] = {"aria-label": "Enlarge or shrink the figure", **data(enlarge="")}
    heading = html.Div(
        dcc.Input("", placeholder=title) if title_field is None else title_field,
        className="title",
        title="Type a title for the downloaded figure",
        **data(label=f"Title of “{title}”"),
    )
    return html.Section(
        [
            html.Div(
                [heading, *saving, *tools, html.Button("⤢", className="quiet", title="Enlarge", **enlarge)],
                className="bar",
            ),
            figure_area(name, figure, title),
            *below,
        ],
        className=f"card {kind}",
    )


def plain_table(frame: pd.DataFrame) -> html.Table:
    head = html.Thead(html.Tr([html.Th(name) for name in frame.columns]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in frame.to_numpy().tolist()])
    return html.Table([head, body], className="plain")


def hint(*text: Any) -> html.P:
    return html.P(list(text), className="hint")


def drop_zone(purpose: str, *text: Any) -> html.Div:
    """A script adds the file input. `purpose` is "table" or "new-rows"."""
    return html.Div(html.Div(list(text)), className="drop", **data(upload=purpose))
