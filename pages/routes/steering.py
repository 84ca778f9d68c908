"""What the browser needs to steer a view by itself: the α × β pad."""

from flask import Blueprint, Response, request

from core.families import Family
from core.project.table_state import Model
from pages.figures.layers import to_json
from pages.scenes.pad import pad_reply
from pages.services import access

routes = Blueprint("steering", __name__)


class AskPad(Model):
    """A pad that takes long is worked out only if the user `asked`."""

    project: str
    page: Family
    asked: bool = False


@routes.post("/pad")
def pad() -> Response:
    ask = AskPad.model_validate_json(request.get_data())
    project = access.project(ask.project)
    return _json(pad_reply(project, project.state.page(ask.page), ask.asked))


def _json(content: object) -> Response:
    return Response(to_json(content), mimetype="application/json")
