"""Figures with their titles and download buttons, and other small pieces of a page."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from dash import html

from pages.figures.layers import to_json
from pages.figures.theme import Figure

FILE_KINDS = ("png", "svg", "pdf")


def data(**attributes: str) -> dict[str, Any]:
    return {f"data-{name}": value for name, value in attributes.items()}


def figure_area(name: str, figure: Figure | None = None, label: str = "") -> html.Div:
    """Shows `figure`; without one, it is a live page's slot of that name."""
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
    kind: str = "",
    room: float | None = None,
    exports_numbers: bool = False,
) -> html.Section:
    """A title typed over the given one goes into downloaded files. The page's large figure is named "main".

    With `exports_numbers`, the page's CSV export is the table behind this figure.
    """
    large = name == "main"
    saving: list[Any] = [
        html.Button(
            file.upper(), title=f"Download as {file.upper()}", **data(save=file, **{"export": file} if large else {})
        )
        for file in FILE_KINDS
    ]
    saving.insert(0, html.Button("Preview", title="See the file at its size on paper", **data(save="preview")))
    numbers = data(save="csv", **{"export": "csv"} if exports_numbers else {})
    saving.append(html.Button("Numbers", className="numbers", title="Download its numbers as CSV", **numbers))
    if not large:
        named: dict[str, Any] = {"aria-label": f"Download “{title}”"}
        saving = [
            html.Details([html.Summary("↓", title="Download", **named), html.Div(saving)], className="menu small")
        ]
    enlarge: dict[str, Any] = {"aria-label": "Enlarge or shrink the figure", **data(enlarge="")}
    heading = html.Div(className="title", title="Type a title for the downloaded figure", **data(title=title))
    bar = [heading, *saving, *tools, html.Button("⤢", className="quiet", title="Enlarge", **enlarge)]
    return html.Section(
        [html.Div(bar, className="bar"), figure_area(name, figure, title), *below],
        className=f"card {kind}",
        style={"flexGrow": room},
        key=f"{name} {title}",
    )


def live_text(name: str, kind: str = "", **more: Any) -> html.P:
    """Shows the live page's text of that name."""
    return html.P(className=kind, **data(text=name), **more)


def plain_table(frame: pd.DataFrame) -> html.Table:
    head = html.Thead(html.Tr([html.Th(name) for name in frame.columns]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in frame.to_numpy().tolist()])
    return html.Table([head, body], className="plain")


def hint(*text: Any) -> html.P:
    return html.P(list(text), className="hint")


def drop_zone(purpose: str, *text: Any) -> html.Div:
    """A script adds the file input. `purpose` is "table" or "new-rows"."""
    return html.Div(html.Div(list(text)), className="drop", **data(upload=purpose))
