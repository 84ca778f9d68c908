"""The table's files: how each was read, further ones, and uploads that wait for an answer."""

from typing import Any

from dash import State, dcc, html

from core.project import importing
from core.project.project import Project
from core.tables import Join
from pages.services import access, uploads
from pages.services.access import user_folder
from pages.widgets.actions import action, button, effect
from pages.widgets.cards import data
from pages.widgets.controls import folded
from pages.widgets.file_reading import file_reading, reading_options

MOST_UNFOLDED = 2


@action()
def answer(_: str, argument: str) -> None:
    upload_id, number = argument.split(" ")
    upload = uploads.load(user_folder(), upload_id)
    if upload.question:
        choice, file = upload.question.choices[int(number)], upload.files[upload.question.number]
        # Files that came together mostly have the same answer.
        for other in upload.files[upload.question.number + 1 :]:
            if choice.options.decimal and not other.options.decimal and other.name[-4:] == file.name[-4:]:
                other.options = other.options.changed({"decimal": choice.options.decimal})
        file.options, file.link = choice.options, choice.link
        effect(job=uploads.start_reading(user_folder(), upload).name)


@action()
def cancel(_: str, upload_id: str) -> None:
    upload = uploads.load(user_folder(), upload_id)
    uploads.dismiss(user_folder(), upload)
    effect(visit=upload.page)


@action()
def leave_out(project_id: str, target: str) -> None:
    effect(job=uploads.leave_out(user_folder(), *uploads.of_target(user_folder(), project_id, target, "/")).name)


def question_box(upload: uploads.Upload, question: uploads.Question) -> html.Div:
    buttons = [button(each.label, answer, f"{upload.id} {k}", "primary") for k, each in enumerate(question.choices)]
    if len(upload.files) > 1 and (question.number or upload.purpose != "again"):
        buttons.append(button("Leave this file out", leave_out, upload.id))
    parts = [
        html.H2(upload.files[question.number].name),
        html.P(question.text, className="" if question.choices else "warning", role="alert"),
        html.Div([*buttons, button("Cancel", cancel, upload.id)], className="row"),
    ]
    if question.reading.adjustable:
        parts.append(reading_options(question.reading, question.excerpt, upload.id, upload.page))
    return html.Div(parts, className="question")


def reminder(upload: uploads.Upload, question: uploads.Question) -> html.P:
    name = upload.files[question.number].name
    link = dcc.Link("Have a look", f"/?upload={upload.id}")
    return html.P(
        [html.Strong(name), " has not been read yet. ", link, " ", button("Discard", cancel, upload.id, "link")],
        className="advice",
    )


@action(State("project-name", "value"))
def rename(project_id: str, _: str, name: str | None) -> None:
    with access.editing(project_id) as project:
        importing.rename(project.state, name or "")
    effect(visit="")


def title(name: str) -> html.Div:
    named: dict[str, Any] = {"aria-label": "Rename the project"}
    form = html.Div(
        [dcc.Input(name, id="project-name", maxLength=200), button("Rename", rename, kind="primary")],
        **data(label="Name of the project", submits=""),
    )
    menu = html.Details([html.Summary("✎", title="Rename", **named), form], className="menu small renaming")
    return html.Div([html.H1(name), menu], className="bar grow")


def add_file_button() -> html.Button:
    help = "Stack a file with the same columns below the table, or join one that shares an ID with it"
    return html.Button("Add a file", title=help, **data(add=""))


def reading_section(project: Project) -> html.Div:
    state, files = project.state, project.files
    held = state.can_be_read_again
    first = file_reading(state.reading, importing.excerpt_of(files, state), "0" if held else None)
    if not state.added:
        return first
    further = []
    for number, added in enumerate(state.added, 1):
        target = str(number) if held else None
        heading = [html.H3(added.name), *([button("Remove", leave_out, str(number), "link")] if held else [])]
        reading = file_reading(added.reading, importing.excerpt_of(files, added), target, more_notes=added.report)
        further.append(html.Div([html.Div(heading, className="row"), reading], className="file"))
    listing: list[Any] = further
    if len(further) > MOST_UNFOLDED:
        n_joined = sum(isinstance(added.link, Join) for added in state.added)
        n_noted = sum(len(added.report) > 1 or bool(added.reading.notes) for added in state.added)
        counts = {"stacked": len(further) - n_joined, "joined": n_joined, "with notes": n_noted}
        facts = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        listing = [folded(f"{len(further)} further files: {facts}", *further)]
    return html.Div(
        [html.Div([html.H3(state.file_name or state.name), first], className="file"), *listing], className="stack"
    )
