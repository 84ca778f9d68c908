"""The tree of groups, and what can be done with the one that is explained."""

from typing import Any

from dash import Input, State, callback, dcc, html

from core.errors import InputError
from core.project import grouping
from core.project.drilling import drill_down
from core.project.group_state import Group, Step
from core.project.judging import evidence_of_groups
from core.project.project import Project
from core.text import counted, quoted
from pages.scenes.colours import group_style
from pages.scenes.group import GROUP, Subject, subject_of
from pages.scenes.groups import VERDICTS, explain
from pages.services import access
from pages.widgets.actions import PROJECT, action, button, effect
from pages.widgets.breadcrumb import address_of
from pages.widgets.cards import hint
from pages.widgets.controls import dropdown, field

EDITED = State("edited", "data")
"""What the panel was built for. An edit is to that, whatever another click or tab has brought up since."""

INDENT_PIXELS = 14


def tree(project: Project) -> list[Any]:
    state, evidence = project.state, evidence_of_groups(project)
    subject = subject_of(project, state.explained)

    def tile(label: list[Any], key: str, depth: int = 0, **more: Any) -> html.Button:
        kind = "tile open" if key == (subject.key if subject else "") else "tile"
        return button(label, choose, key, kind, style={"marginLeft": INDENT_PIXELS * min(depth, 6)}, **more)

    def branch(group: Group) -> html.Button:
        swatch = html.Span(className="swatch", style={"background": group_style(state, group).colour})
        found = evidence[group.id]
        verdict = html.Span(VERDICTS[found.verdict], className="real" if found.is_real else "")
        size = html.Small([counted(len(project.files.rows(group.rows)), "row"), " · ", verdict])
        label = [html.Strong([swatch, group.name]), size]
        return tile(label, GROUP + group.id, len(state.lineage(group.parent)), title=found.sentence)

    return [tile([html.B("Overview")], ""), *(map(branch, state.groups) if state.groups else [hint("No groups yet.")])]


def editing_panel(project: Project) -> list[Any]:
    """Always the same controls in the same places. Those that do not apply are disabled."""
    subject = subject_of(project, project.state.explained)
    group = subject.group if subject else None
    others = {each.name: each.name for each in project.state.subgroups(group.parent) if each != group} if group else {}
    why = {} if group else {"title": "Choose a group above first"}
    name = dcc.Input(group.name if group else "", id="new-name", maxLength=100, disabled=not group)
    merging = dropdown("merge-into", others, None, disabled=not others, placeholder="Choose…")
    acts = [
        button("Select", select, title="Select its rows in every view", disabled=not subject),
        button("Drill down", drill, title="Train again on its rows only, and look for subgroups", disabled=not subject),
        button("Delete", delete, kind="danger", disabled=not group, **why),
    ]
    return [
        dcc.Store("edited", data=subject.key if subject else ""),
        html.Div([field("Name", name), button("Rename", rename, disabled=not group, **why)], className="row form"),
        html.Div(
            [field("Merge into", merging), button("Merge", merge, kind="once", disabled=not others, **why)],
            className="row form",
        ),
        html.Div(acts, className="row"),
    ]


def _subject(project: Project, key: str) -> Subject:
    if not (subject := subject_of(project, key)):
        raise InputError("That group is not there any more.")
    return subject


@action()
def choose(project_id: str, key: str) -> None:
    with access.editing(project_id) as project:
        explain(project, key)
    effect(redraw=True)


@action(EDITED, State("new-name", "value"))
def rename(project_id: str, _: str, key: str, name: str | None) -> None:
    with access.editing(project_id) as project:
        grouping.rename(project.state, _subject(project, key).style.name, name or "")
    effect(redraw=True)


@callback(Input("new-name", "n_submit"), PROJECT, EDITED, State("new-name", "value"), prevent_initial_call=True)
def rename_on_enter(n_submit: int | None, project_id: str, key: str, name: str | None) -> None:
    if n_submit:
        rename(project_id, "", key, name)


@action(EDITED, State("merge-into", "value"))
def merge(project_id: str, _: str, key: str, into: str | None) -> None:
    if not into:
        raise InputError("Choose the group to merge it into first.")
    with access.editing(project_id) as project:
        grouping.merge(project, _subject(project, key).style.name, into)
        explain(project, GROUP + grouping.group_named(project.state, into).id)
    effect(redraw=True)


@action(EDITED)
def delete(project_id: str, _: str, key: str) -> None:
    with access.editing(project_id) as project:
        name, before = _subject(project, key).style.name, len(project.state.groups)
        grouping.delete(project.state, name)
    inside = before - len(project.state.groups) - 1
    along = f", with {counted(inside, 'subgroup')}" if inside else ""
    effect(redraw=True, notice=f"{quoted(name)} is deleted{along}. Undo brings it back.")


@action(EDITED)
def select(project_id: str, _: str, key: str) -> None:
    with access.editing(project_id) as project:
        subject = _subject(project, key)
        grouping.select(project, subject.rows, subject.origin if subject.origin.way == "value" else None)
    effect(visit=address_of(project, "/projection"))


@action(EDITED)
def drill(project_id: str, _: str, key: str) -> None:
    with access.editing(project_id) as project:
        subject = _subject(project, key)
        group, rows = subject.group, project.files.put_rows(subject.rows)
        name = group.name if group else subject.origin.detail
        drill_down(project, Step(name=name, rows=rows, group=group.id if group else None, origin=subject.origin))
    effect(visit=address_of(project, "/projection"))
