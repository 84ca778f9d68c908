"""The way back to one's projects from another browser, or after clearing cookies."""

from dash import dcc, html

from pages.services import access
from pages.services.config import config
from pages.widgets.controls import folded


def personal_link() -> html.Details:
    link = access.personal_link()
    advice = "Keep this link: it opens your projects in another browser, or after cookies are cleared."
    elsewhere = (
        "Missing a project? Open the link that you kept from the browser in which you made it."
        if config().is_shared
        else "Missing a project? The address that Betascope prints when it starts leads to all of them."
    )
    copy = dcc.Clipboard(content=link, title="Copy the link", className="button")
    shown = html.Code(link, className="grow", style={"overflowWrap": "anywhere", "userSelect": "all"})
    return folded(
        "Your projects in another browser",
        html.P(f"{advice} Anyone who has it can open them.", className="help"),
        html.Div([shown, copy], className="row"),
        html.P(elsewhere, className="help"),
    )
