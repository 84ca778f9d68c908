"""The menu on a figure of rows: names, outlines, titles and colours. pages/scenes/labelling.py fills it."""

from dash import html

from pages.widgets.cards import data

PLACES = ("row-names", "axis-titles", "legend", "class-colours")


def labels_menu() -> html.Details:
    places = html.Div([html.Div(**data(controls=place)) for place in PLACES])
    summary = html.Summary("Labels", title="Names on rows, outlines around classes, titles and colours")
    return html.Details([summary, places], className="menu labels")
