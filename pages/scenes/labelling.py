"""The menu of a figure's labels: its controls, and the changes that they stand for."""

from collections.abc import Sequence

import numpy as np

from core.errors import InputError
from core.project.labelling import MOST_NAMES, Labelling
from core.project.project import Project
from core.project.state import Display
from core.text import listed, quoted
from pages.scenes.colours import chosen_colouring, colour_keys
from pages.scenes.controls import Control
from pages.scenes.naming import names_column, unknown_names

OUTLINES = {"none": "None", "ellipse": "Ellipses", "hull": "Hulls"}
NAMED = {"selected": "Selected rows", "outlying": "Outlying rows", "all": "All that fit"}
KEPT, ROW_NUMBER = "kept", ""


def labelling_controls(project: Project) -> list[Control]:
    return [*name_controls(project), *_class_controls(project)]


def axis_controls(project: Project, display: Display, names: Sequence[str]) -> list[Control]:
    titles = display.axis_titles
    ticked = ["shares"] * project.state.labelling.shares
    shares = Control(
        "ticks", "labels.shares", "Linear axes", ticked, "axis-titles", {"shares": "Share of the variance"}
    )
    fields = [
        Control("text", f"axis_title.{name}", f"Title of {name}", titles.get(name, ""), "axis-titles", {name: name})
        for name in names
    ]
    return [*fields, shares]


def name_controls(project: Project) -> list[Control]:
    state, labelling, column = project.state, project.state.labelling, names_column(project)
    offered = sorted(state.offered_columns(column), key=lambda c: (c.name != column, c.role == "feature"))
    columns = {ROW_NUMBER: "Row number"} | {each.name: each.name for each in offered}
    kept = f"Those you kept ({len(state.named_rows):,})" if state.named_rows else "Keep those now selected"
    ticked = [*labelling.named, *[KEPT] * bool(state.named_rows)]
    example, unknown = {"": "Separated by commas"}, unknown_names(project)
    missed = f"No row is called {listed(map(quoted, unknown), len(unknown))}." * bool(unknown)
    return [
        Control("ticks", "labels.named", "Put names on", ticked, "row-names", NAMED | {KEPT: kept}),
        Control("choice", "labels.names_from", "Names from", column or ROW_NUMBER, "row-names", columns),
        Control("text", "labels.typed", "Also name these rows", labelling.typed, "row-names", example, help=missed),
    ]


def _class_controls(project: Project) -> list[Control]:
    labelling, colouring, keys = project.state.labelling, chosen_colouring(project), colour_keys(project)
    styles = [style for style in colouring.styles if style.name in keys] if colouring else []
    reason = "" if styles else "Colour by classes or groups first."
    told = "An ellipse holds about 95%."
    controls = [
        Control(
            "switch", "labels.outlines", "Around classes", labelling.outlines, "legend", OUTLINES, None, told, reason
        )
    ]
    if colouring:
        typed = labelling.legend_titles.get(project.state.colour, "")
        controls.append(Control("text", "labels.legend", "Legend's title", typed, "legend", {"": colouring.title}))
    controls += [Control("colour", f"labels.colour.{s.name}", s.name, s.colour, "class-colours") for s in styles]
    if styles and labelling.class_colours.get(keys[styles[0].name][0]):
        controls.append(Control("button", "labels.usual_colours", "Usual colours", None, "class-colours"))
    return controls


def change_labelling(project: Project, name: str, value: object) -> None:
    state, (field, _, class_name) = project.state, name.partition(".")
    fields, keys = state.labelling.model_dump(), colour_keys(project) if "colour" in field else {}
    if field == "named" and isinstance(value, list):
        state.named_rows = (state.named_rows or _selected_rows(project)) if KEPT in value else []
        fields[field] = [each for each in value if each != KEPT]
    elif field == "shares":
        fields[field] = bool(value)
    elif field == "legend":
        fields["legend_titles"] = retitled(fields["legend_titles"], state.colour, value)
    elif field == "colour" and class_name in keys:
        scheme, key = keys[class_name]
        fields["class_colours"].setdefault(scheme, {})[key] = value
    elif field == "usual_colours":
        for scheme, _ in keys.values():
            fields["class_colours"].pop(scheme, None)
    elif field in ("names_from", "typed", "outlines", "value_name"):
        fields[field] = value
    else:
        raise InputError("The figure has no such label or class.")
    state.labelling = Labelling.model_validate(fields)


def retitled(titles: dict[str, str], key: str, typed: object) -> dict[str, object]:
    """An empty title brings back the usual one."""
    return {name: title for name, title in (titles | {key: typed}).items() if str(title).strip()}


def _selected_rows(project: Project) -> list[int]:
    rows = np.flatnonzero([] if project.selected is None else project.selected[: project.state.n_rows])
    if not 0 < len(rows) <= MOST_NAMES:
        raise InputError(f"Select the rows of your table whose names should stay first, up to {MOST_NAMES} of them.")
    return [*rows.tolist()]
