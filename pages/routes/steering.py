"""What the browser needs to steer a view by itself: the α × β pad, and the plans of a turn and of a tour."""

from flask import Blueprint, Response, request

from core.errors import InputError
from core.families import Family
from core.project.table_state import Model
from pages.figures.layers import to_json
from pages.projection.views import offers
from pages.scenes.pad import pad_reply
from pages.scenes.steering import tour_plan, turn_plan
from pages.services import access

routes = Blueprint("steering", __name__)


class AskPad(Model):
    """A pad that takes long is worked out only if the user `asked`."""

    project: str
    page: Family
    asked: bool = False


class AskTurn(Model):
    project: str
    arrow: int


class AskTour(Model):
    project: str
    by_label: bool = False


@routes.post("/pad")
def pad() -> Response:
    ask = AskPad.model_validate_json(request.get_data())
    project = access.project(ask.project)
    return _json(pad_reply(project, project.state.page(ask.page), ask.asked))


@routes.post("/turn")
def turn() -> Response:
    ask = AskTurn.model_validate_json(request.get_data())
    return _json(turn_plan(access.project(ask.project), ask.arrow))


@routes.post("/tour")
def tour() -> Response:
    ask = AskTour.model_validate_json(request.get_data())
    project = access.project(ask.project)
    if not (found := offers(project, ask.by_label)):
        raise InputError("There are no views to tour. Press Find views first.")
    return _json(tour_plan(project, [offer.run.weights[:2] for offer in found]))


def _json(content: object) -> Response:
    return Response(to_json(content), mimetype="application/json")
