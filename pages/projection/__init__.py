"""The Projection page."""

from typing import Any

from dash import Input, Output, State, clientside_callback, dcc, html

from core.project.project import Project
from core.project.state import Display
from pages.projection.separability import separability_panel
from pages.projection.views import find_views_button, views_panel
from pages.widgets.cards import figure_card
from pages.widgets.controls import display_field, dropdown, slider, switch
from pages.widgets.workbench import workbench

LAYOUTS = {"pair": "Pair", "matrix": "Matrix", "3d": "3-D"}
OUTPUTS, LAYOUT = {"param": "n_components"}, {"display": "layout"}
AXES = {"across": "Across", "up": "Up", "depth": "Depth"}


def content(project: Project, query: dict[str, Any]) -> html.Div:
    page = project.state.projection
    learning = [
        figure_card("rule", "How the rule treats your rows", kind="grow"),
        figure_card("weights", "Weights (Hinton map)", kind="grow more"),
        figure_card("convergence", "Convergence", kind="grow less"),
    ]
    panels = {
        "learning": ("Learning", learning),
        "views": ("Views", views_panel()),
        "separability": ("Classes", separability_panel(page.display)),
    }
    fields = _layout_fields(page.display, int(page.setting.values["n_components"]))
    return workbench(project, "projection", find_views_button(), fields, panels, query.get("tab"))


def _layout_fields(display: Display, n_outputs: int) -> list[Any]:
    def axis_field(place: int, name: str) -> html.Div:
        outputs = {output: f"Output {output + 1}" for output in range(max(n_outputs, place + 1))}
        chosen = getattr(display, name)
        return display_field(
            name, AXES[name], dropdown({"display": name}, outputs, chosen if chosen in outputs else place)
        )

    across, up, depth = (axis_field(place, name) for place, name in enumerate(AXES))
    angles = [
        display_field("turn", "Turn", slider({"display": "turn"}, -180, 180, 1, display.turn)),
        display_field("tilt", "Tilt", slider({"display": "tilt"}, -90, 90, 1, display.tilt), "Or drag the cube."),
    ]
    return [
        dcc.Store("borrowed"),
        display_field("layout", "Show", switch(LAYOUT, LAYOUTS, display.layout)),
        html.Div([across, up], className="row even"),
        html.Div([depth, *angles], id="cube-fields", hidden=display.layout != "3d"),
    ]


# A matrix or a cube borrows a third output, and going back to a pair restores the view that it came from.
clientside_callback(
    """(layout, outputs, sphere, borrowed) => {
        const { set_props, no_update } = dash_clientside;
        const flat = layout !== "3d";
        if (layout !== "pair" && outputs < 3) {
            betascope.toast("This trains a third output. Pair brings your view back.", "notice");
            return [flat, 3, { outputs, sphere }];
        }
        if (layout !== "pair" || !borrowed || outputs !== 3) return [flat, no_update, no_update];
        if (sphere != null && borrowed.sphere != null) set_props({ param: "sphere" }, { value: borrowed.sphere });
        return [flat, borrowed.outputs, null];
    }""",
    Output("cube-fields", "hidden"),
    Output(OUTPUTS, "value"),
    Output("borrowed", "data"),
    Input(LAYOUT, "value"),
    State(OUTPUTS, "value"),
    State({"param": "sphere"}, "value", allow_optional=True),
    State("borrowed", "data"),
    prevent_initial_call=True,
)

# Each output can be an axis; and α and β need a sphered component more than there are outputs.
clientside_callback(
    """(outputs, sphere, alpha, p, ...axes) => {
        const { set_props } = dash_clientside;
        if ((alpha ?? p) && sphere > 0 && sphere <= outputs) set_props({ param: "sphere" }, { value: outputs + 1 });
        ["across", "up", "depth"].forEach((display, place) => {
            const count = Math.max(outputs, place + 1);
            const options = Array.from({ length: count }, (_, value) => ({ value, label: `Output ${value + 1}` }));
            set_props({ display }, axes[place] < count ? { options } : { options, value: place });
        });
    }""",
    Input(OUTPUTS, "value"),
    *(State({"param": name}, "value", allow_optional=True) for name in ("sphere", "alpha", "p")),
    *(State({"display": name}, "value") for name in AXES),
    prevent_initial_call=True,
)
