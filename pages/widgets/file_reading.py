"""How a file was read: its notes, its own lines, and the options to read it another way."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, get_args

from dash import ALL, State, dcc, html

from core.project.importing import excerpt_of
from core.project.project import Project
from core.tables import ENCODINGS, SEPARATORS, Line, Reading
from core.text import counted
from pages.services import uploads
from pages.services.access import user_folder
from pages.widgets.actions import action, button, effect
from pages.widgets.cards import data, hint
from pages.widgets.controls import dropdown, field, folded

MOST_NOTES = 4
AUTOMATIC = "automatic"
LABELS = {
    "member": "File in the archive",
    "sheet": "Sheet",
    "turned": "Samples are in",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "header_row": "Names on line",
    "last_row": "Data up to line",
    "unnamed": "Unnamed columns",
    "encoding": "Encoding",
    "missing_code": "Text for a gap",
}
CONTROLS = {"reading": ALL, "of": ALL}


def _asked(project_id: str, argument: str) -> tuple[uploads.Upload, int]:
    target, page = argument.split(" ")
    return uploads.of_target(user_folder(), project_id, target, next(p for p in get_args(uploads.Page) if p == page))


@action(State(CONTROLS, "id"), State(CONTROLS, "value"))
def read_again(project_id: str, argument: str, ids: list[dict[str, str]], values: list[Any]) -> None:
    upload, number = _asked(project_id, argument)
    shown = asdict(upload.question.reading.options if upload.question else upload.files[number].options)
    change = {
        id["reading"]: None if value in ("", AUTOMATIC) else value
        for id, value in zip(ids, values, strict=True)
        if id["of"] == argument and value != _as_shown(id["reading"], shown[id["reading"]])
    }
    effect(job=uploads.read_otherwise(user_folder(), upload, number, change).name)


@action()
def start_afresh(project_id: str, argument: str) -> None:
    effect(job=uploads.read_otherwise(user_folder(), *_asked(project_id, argument), None).name)


def new_rows_reading(project: Project, page: uploads.Page) -> html.Div | None:
    """For a page that shows the new rows: how their file was read. Reading it again leads back to `page`."""
    new_rows = project.state.new_rows
    if not new_rows or not new_rows.reading:
        return None
    lines = excerpt_of(project.files, new_rows)
    return file_reading(new_rows.reading, lines, "new-rows" if new_rows.source else None, page)


def file_reading(
    reading: Reading,
    lines: Sequence[Line],
    target: str | None,
    page: uploads.Page = "/",
    more_notes: Sequence[str] = (),
) -> html.Div:
    """`target` is as `uploads.of_target` takes it, or None if the file is no longer held."""
    notes = [html.Li(note) for note in [*more_notes, *reading.notes]]
    parts: list[Any] = [html.P(f"{reading.summary}.")]
    if notes:
        parts.append(html.Ul(notes[:MOST_NOTES], className="notes"))
    if rest := notes[MOST_NOTES:]:
        parts.append(folded(counted(len(rest), "more note"), html.Ul(rest, className="notes")))
    if target and reading.adjustable:
        deserves_a_look = page == "/" and target == "0" and any(line.use == "ignored" for line in lines)
        parts.append(
            folded("Change how it is read", reading_options(reading, lines, target, page), open=deserves_a_look)
        )
    elif reading.adjustable:
        parts.append(hint("The original file is not held here. To read it another way, drop it again."))
    return html.Div(parts, className="reading")


def reading_options(reading: Reading, lines: Sequence[Line], target: str, page: uploads.Page) -> html.Div:
    argument = f"{target} {page}"
    fields = [
        field(label, _control(reading, name, argument)) for name, label in LABELS.items() if name in reading.adjustable
    ]
    buttons = [
        button("Read again", read_again, argument, "primary"),
        button("Reset", start_afresh, argument, title="Undo your corrections, and work everything out again"),
    ]
    parts = [html.Div([*fields, html.Div(buttons, className="row")], className="reading-form")]
    if lines:
        content = json.dumps({"target": target, "page": page, "lines": [asdict(line) for line in lines]})
        excerpt = html.Div(className="excerpt", key=str(hash(content)), **data(excerpt=content))
        parts.insert(
            0, html.Div([hint("The file's own lines. Click one to say what it is."), excerpt], className="own-lines")
        )
    return html.Div(parts, className="reading-options")


def _as_shown(name: str, value: object) -> object:
    if name == "turned":
        return str(bool(value)).lower()
    return value if value is not None or name.endswith("_row") else "" if name == "missing_code" else AUTOMATIC


def _control(reading: Reading, name: str, argument: str) -> Any:
    id, value = {"reading": name, "of": argument}, _as_shown(name, getattr(reading.options, name))
    if name.endswith("_row"):
        return dcc.Input(getattr(reading.options, name), "number", id=id, min=0, step=1, placeholder="Automatic")
    if name == "missing_code":
        return dcc.Input(str(value), id=id, placeholder="e.g. none")
    if name == "turned":
        return dropdown(id, {"false": "Rows", "true": "Columns (turn round)"}, value)
    options = {
        "member": {member: member for member in reading.members},
        "sheet": {sheet: sheet for sheet in reading.sheets},
        "separator": {mark: label.capitalize() for mark, label in SEPARATORS.items()},
        "decimal": {".": "Point (1.5)", ",": "Comma (1,5)"},
        "unnamed": {"first": "Come first", "last": "Come last"},
        "encoding": ENCODINGS,
    }[name]
    return dropdown(
        id, {AUTOMATIC: "Automatic", **options, value: options.get(str(value), str(value).capitalize())}, value
    )
