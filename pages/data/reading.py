"""How the file was read, and reading it another way."""

from dataclasses import asdict
from typing import Any

from dash import ALL, State, dcc, html
from pydantic import TypeAdapter

from core.project import state as stored
from core.tables import ENCODINGS, SEPARATORS, ReadOptions
from pages.services import uploads
from pages.services.access import user_folder
from pages.widgets.actions import action, button, effect
from pages.widgets.cards import hint
from pages.widgets.controls import dropdown, field, folded

AUTOMATIC = "automatic"
LABELS = {
    "sheet": "Sheet",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "header_row": "Header row (0 for none)",
    "encoding": "Encoding",
    "missing_code": "Code for missing",
}


@action()
def answer(_: str, number: int) -> None:
    question = uploads.open_question(user_folder())
    if question and 0 <= number < len(question.choices):
        effect(job=uploads.start_reading(user_folder(), question.upload, question.choices[number][1]).name)
    else:
        uploads.dismiss_question(user_folder())
        effect(visit="")


def question_box() -> html.Div | None:
    question = uploads.open_question(user_folder())
    if not question:
        return None
    answers = [button(label, answer, number, "primary") for number, (label, _) in enumerate(question.choices)]
    return html.Div(
        [
            html.Strong(question.upload.name),
            html.P(question.text),
            html.Div([*answers, button("Cancel", answer, -1)], className="row"),
        ],
        className="question",
        role="alert",
    )


@action(State({"reading": ALL}, "id"), State({"reading": ALL}, "value"))
def read_again(project_id: str, _: str, ids: list[dict[str, str]], values: list[Any]) -> None:
    files = user_folder().open(project_id)
    before = asdict(files.read().reading.options)
    chosen = {id["reading"]: None if value in ("", AUTOMATIC) else value for id, value in zip(ids, values, strict=True)}
    # Another sheet or separator is another layout: what the user left alone is worked out afresh.
    if any(name in chosen and chosen[name] != before[name] for name in ("sheet", "separator")):
        chosen |= {name: None for name in ("header_row", "decimal") if chosen.get(name) == before[name]}
    effect(job=uploads.start_reading_again(user_folder(), files, TypeAdapter(ReadOptions).validate_python(chosen)).name)


def reading_section(state: stored.State) -> html.Div:
    reading = state.reading
    others = f" The workbook has {len(reading.sheets)} sheets." if len(reading.sheets) > 1 else ""
    parts: list[Any] = [html.P(f"{reading.summary}.{others}")]
    if reading.adjustable and state.source:
        fields = [field(label, _control(state, name)) for name, label in LABELS.items() if name in reading.adjustable]
        parts.append(
            folded(
                "Change how it is read",
                html.Div([*fields, button("Read again", read_again, kind="primary")], className="row form"),
            )
        )
    elif reading.adjustable:
        parts.append(
            hint("This project came from a project file. To read its table another way, drop the original file.")
        )
    if reading.notes:
        notes = html.Ul([html.Li(note) for note in reading.notes], className="notes")
        parts.append(folded(f"Notes on reading ({len(reading.notes)})", notes, open=len(reading.notes) <= 4))
    return html.Div(parts, className="reading")


def _control(state: stored.State, name: str) -> Any:
    id, value = {"reading": name}, getattr(state.reading.options, name)
    if name == "header_row":
        return dcc.Input(value, "number", id=id, min=0, step=1, placeholder="Automatic")
    if name == "missing_code":
        return dcc.Input(value or "", id=id, placeholder="e.g. -999")
    options = {
        "sheet": {sheet: sheet for sheet in state.reading.sheets},
        "separator": {mark: label.capitalize() for mark, label in SEPARATORS.items()},
        "decimal": {".": "Point (1.5)", ",": "Comma (1,5)"},
        "encoding": ENCODINGS,
    }[name]
    return dropdown(id, {AUTOMATIC: "Automatic", **({value: value} if value else {}), **options}, value or AUTOMATIC)
