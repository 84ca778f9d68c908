"""Find views: the search, and its results as thumbnails."""

from dataclasses import dataclass
from typing import Any

from dash import Input, Output, State, callback, html, no_update

from core.errors import InputError
from core.groups import Evidence
from core.progress import Progress
from core.project.judging import gap_test
from core.project.project import Project
from core.project.settings import show_view
from core.project.state import Display, Setting
from core.projections import LinearRun, search_views
from pages.figures.scatter import as_thumbnail
from pages.scenes.captions import setting_summary
from pages.scenes.groups import VIEW_VERDICTS
from pages.scenes.runs import scene_of
from pages.scenes.scene import Viewing
from pages.scenes.weights import strongest
from pages.services import access
from pages.services.cache import key_of
from pages.services.jobs import Order
from pages.widgets.actions import FINISHED, PROJECT, SETTLED, action, button, effect, job_result, start_job
from pages.widgets.cards import data, figure_area, hint
from pages.widgets.controls import tick_boxes
from pages.widgets.workbench import open_tab

BY_LABEL = State("by-label", "value")

THUMBNAIL_ROWS = 5000


@dataclass(frozen=True)
class Offer:
    """`score` is the class separation of held-out rows, where the search was ranked by the label."""

    setting: Setting
    run: LinearRun
    evidence: Evidence
    score: float


def find_views_button() -> html.Button:
    return button("Find views", find, kind="wide", title="Search for six different views that show structure")


def views_panel() -> list[Any]:
    ranking = tick_boxes("by-label", {"label": "Rank by how well they separate the label"})
    states = [html.Span("▶ Tour these views", className="while-off"), html.Span("■ Stop here", className="while-on")]
    tour = html.Button(states, title="Glide from view to view. Any click or key stops it there.", **data(tour=""))
    return [ranking, tour, html.Div(id="views", className="grow stack")]


def _scale(project: Project) -> str:
    return str(project.state.projection.setting.values["scale"])


def _key(project: Project, by_label: object) -> str:
    return key_of(project.scope, _scale(project), project.state.label if by_label else None)


def _kind(by_label: object) -> str:
    return "views-by-label" if by_label else "views"


def offers(project: Project, by_label: object) -> list[Offer]:
    return job_result(project, _kind(by_label), _key(project, by_label)) or []


def chosen_by_label(project: Project) -> Offer | None:
    """The view on screen, if the label had a part in choosing it."""
    return next((offer for offer in offers(project, True) if _is_shown(project, offer)), None)


def _is_shown(project: Project, offer: Offer) -> bool:
    page = project.state.projection
    return offer.setting == page.setting and not (page.run and page.run.by_hand)


def _search(project: Project, by_label: bool, progress: Progress) -> list[Offer]:
    labels = project.label_codes if by_label else None
    scale = _scale(project)
    views = search_views(project.dataset.training(scale), scale, labels=labels, progress=progress)
    dataset, found = project.dataset, []
    for view in views:
        setting = Setting.checked("projection", view.method, view.values)
        if isinstance(run := dataset.train(setting), LinearRun):
            evidence = gap_test(dataset, scale).of_view(run.project(dataset.matrix)[:, :2])
            found.append(Offer(setting, run, evidence, view.score))
    return found


@action(BY_LABEL)
def find(project_id: str, _: str, by_label: list[str]) -> None:
    project = open_tab(project_id, "projection", "views")
    if by_label and not project.labels:
        raise InputError(
            "This table has no label with classes to rank by. Choose one on the Data page, or untick the box."
        )
    start_job(
        project,
        _kind(by_label),
        Order(key=_key(project, by_label), label="Finding views"),
        _search,
        bool(by_label),
        redraw=True,
    )


@callback(Input("by-label", "value"), PROJECT, prevent_initial_call=True)
def rank_anew(by_label: list[str], project_id: str) -> None:
    find(project_id, "", by_label)


@action(BY_LABEL)
def choose(project_id: str, number: int, by_label: list[str]) -> None:
    with access.editing(project_id) as project:
        found = offers(project, by_label)
        if not found:
            raise InputError("These views were for other data. Press Find views again.")
        show_view(project.state.projection, found[number].setting)
        project.state.arrangement("projection").zooms.pop("projection", None)
    effect(redraw=True)


@callback(Output("views", "children"), FINISHED, SETTLED, Input("by-label", "value"), PROJECT)
def show(_: object, __: object, by_label: list[str], project_id: str) -> Any:
    project = access.project(project_id)
    if project.state.arrangement("projection").tab != "views":
        return no_update
    found = offers(project, by_label)
    if not found:
        return hint(
            "Press Find views. It tries linear methods with many settings: cluster and neighbour pursuit, linear "
            "t-SNE, FastICA, Beta Hebbian Learning and PCA. It shows up to six different views, best first, and does "
            "not look at your labels unless you ask."
        )
    tiles = [_thumbnail(project, number, offer, bool(by_label)) for number, offer in enumerate(found)]
    scored = hint("%: class separation on rows that did not choose the view.")
    return [scored if by_label else None, html.Div(tiles, className="thumbnails")]


def _thumbnail(project: Project, number: int, offer: Offer, by_label: bool) -> html.Button:
    setting, run, evidence = offer.setting, offer.run, offer.evidence
    verdict = html.Span(VIEW_VERDICTS[evidence.verdict], className="real" if evidence.is_real else "")
    scene = scene_of(project, setting, run, Viewing(moving=True, thumbnail_rows=THUMBNAIL_ROWS), Display())
    figure, summary = as_thumbnail(scene.rows_figure()), setting_summary(setting)
    leading = strongest(project.dataset.preparation, run.weights[:2])
    parts = [
        figure_area(f"view-{number}", figure),
        html.Small(f"{number + 1}. {setting.declared.label}"),
        html.Small([verdict, f" · {offer.score:.0%}" * by_label]),
        html.Small(leading, className="note"),
    ]
    return button(
        parts,
        choose,
        number,
        "thumbnail open" if _is_shown(project, offer) else "thumbnail",
        title=f"{summary}. Strongest: {leading}. {evidence.sentence}",
    )
