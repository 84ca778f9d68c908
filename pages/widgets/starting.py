"""Ways to get a table: drop a file, pick an example, or go back to a project."""

from datetime import datetime
from itertools import groupby
from typing import Any

from dash import html
from pydantic import ValidationError

from core.errors import InputError
from core.examples import EXAMPLES, EXPERIMENTS, Example
from core.project.files import ProjectFiles
from core.project.importing import import_example
from core.tables import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from core.text import counted
from pages.services import cache, jobs
from pages.services.access import user_folder
from pages.widgets.actions import action, button, effect
from pages.widgets.cards import drop_zone, hint
from pages.widgets.controls import folded
from pages.widgets.personal_link import personal_link

ALL_EXAMPLES = EXAMPLES | EXPERIMENTS
EXAMPLE_BYTES = 5 * 2**20


@action()
def open_example(_: str, key: str) -> None:
    if key not in ALL_EXAMPLES:
        raise InputError("There is no such example.")
    user_folder().require_room(EXAMPLE_BYTES)
    files = import_example(user_folder(), ALL_EXAMPLES[key])
    effect(visit=f"/{ALL_EXAMPLES[key].page}?project={files.id}")


@action()
def reopen(_: str, project_id: str) -> None:
    user_folder().make_current(user_folder().open(project_id))
    effect(visit=f"?project={project_id}")


@action()
def delete_for_good(_: str, project_id: str) -> None:
    files = user_folder().open(project_id)
    jobs.remove_jobs(user_folder(), files.id)
    user_folder().delete(files)
    cache.clear()  # the cache cannot list one project's results, and all of them can be recomputed
    effect(visit="", notice="The project is deleted.")


def table_drop_zone() -> html.Div:
    limits = f"Up to {MAX_BYTES / 1e6:,.0f} MB, {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns."
    return drop_zone(
        "table",
        html.Strong("Drop a table here, or choose a file"),
        html.Small(
            f"Text, spreadsheets, most data formats, or a saved project. Several files are stacked or joined. {limits}"
        ),
    )


def example_tiles() -> html.Div:
    return _tiles(list(EXAMPLES.values()))


def _tiles(examples: list[Example]) -> html.Div:
    tiles = [
        button(
            [html.Strong(each.title), html.Small(each.description)],
            open_example,
            each.key,
            "tile",
            title=each.description,
        )
        for each in examples
    ]
    return html.Div(tiles, className="tiles")


def experiment_tiles() -> html.Details:
    families = groupby(EXPERIMENTS.values(), lambda example: example.family)
    parts = [part for family, examples in families for part in (html.H3(family), _tiles(list(examples)))]
    return folded("The thesis's experiments", *parts)


def recent_projects(current: ProjectFiles | None) -> list[Any]:
    projects = user_folder().recent()
    items = [_recent_item(files, files == current) for files in projects]
    return [*([html.H2("Your projects"), html.Ul(items, className="recent")] if items else []), personal_link()]


def _name_and_facts(files: ProjectFiles) -> tuple[str, list[str]]:
    try:
        state = files.read()
    except ValidationError:
        return "A project that cannot be read", []
    groups = [counted(len(state.groups), "group")] if state.groups else []
    return state.name, [counted(state.n_rows, "row"), *groups]


def _recent_item(files: ProjectFiles, is_open: bool) -> html.Li:
    name, facts = _name_and_facts(files)
    facts.append(f"{datetime.fromtimestamp(files.state_path.stat().st_mtime):%d %b, %H:%M}")
    named: dict[str, Any] = {"aria-label": f"Delete {name}"}
    confirm = html.Div(
        [
            html.P(["Delete ", html.Strong(name), "? This cannot be undone."]),
            button("Delete for good", delete_for_good, files.id, "danger"),
        ],
        className="confirm",
    )
    return html.Li(
        [
            button(
                [html.Strong(name), html.Small(" · ".join(facts))],
                reopen,
                files.id,
                "tile open" if is_open else "tile",
            ),
            html.Details([html.Summary("✕", title="Delete", **named), confirm], className="menu small"),
        ]
    )


def welcome(*more: Any) -> html.Div:
    return html.Div(
        html.Div(
            [
                html.H1("See the groups in your table"),
                hint("Drop in a table, drag the sliders, and watch the picture adapt. Your data stays on this server."),
                *more,
                table_drop_zone(),
                *recent_projects(None),
                html.H2("Or try an example"),
                example_tiles(),
                experiment_tiles(),
            ],
            className="welcome",
        ),
        className="scrolls",
    )
