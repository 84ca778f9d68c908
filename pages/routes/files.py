"""Files on their way in and out: uploads, converted figures, and plotly.js."""

import shutil
from typing import Any, Literal

from flask import Blueprint, Response, request, send_file
from pydantic import NonNegativeInt

from core.project.atomic import discard, new_id
from core.project.table_state import Model
from core.tables import ReadOptions
from pages.figures.theme import PLOTLY_JS
from pages.services import access, uploads
from pages.services.conversion import MIME_TYPES, convert

MOST_SVG_BYTES = 100 * 2**20

routes = Blueprint("files", __name__)


@routes.post("/upload/room")
def room() -> dict[str, Any]:
    """Lets the page refuse a file before sending any of it."""
    uploads.admit(access.user_folder(), request.args.get("name", ""), request.args.get("size", 0, int))
    return {}


@routes.post("/upload")
def upload() -> dict[str, Any]:
    """A file as the raw body. With `more`, the reply names an `upload` for the next file, which belongs with it."""
    user_folder, name = access.user_folder(), uploads.display_name(request.args.get("name", ""))
    if "upload" in request.args:
        received = uploads.load(user_folder, request.args["upload"])
    else:
        project = user_folder.open(request.args["project"]).id if "project" in request.args else None
        purpose = "table" if not project else "added" if request.args.get("purpose") == "added" else "new-rows"
        received = uploads.Upload.model_validate(
            {"purpose": purpose, "project": project, "page": request.args.get("page", "/")}
        )
    size = request.content_length or 0
    uploads.admit(user_folder, name, size)
    request.max_content_length = size + 1  # werkzeug refuses a body that reaches its limit
    file = uploads.Received(id=new_id(), name=name, options=ReadOptions(language=request.accept_languages.best))
    received.files = [*received.files, file]
    path = uploads.path_of(user_folder, received, file)
    try:
        with path.open("wb") as target:
            shutil.copyfileobj(request.stream, target, 2**20)
    except BaseException:
        discard(path)
        uploads.dismiss(user_folder, received)
        raise
    if "more" in request.args:
        uploads.save(user_folder, received)
        return {"upload": received.id}
    return {"job": uploads.start_reading(user_folder, received).name}


class Pointing(Model):
    """The user's word that a line of a file is its names, its units, or the first or last of its data."""

    project: str
    target: str
    page: uploads.Page
    option: Literal["header_row", "units_row", "first_row", "last_row"]
    line: NonNegativeInt


@routes.post("/upload/point")
def point() -> dict[str, Any]:
    user_folder, said = access.user_folder(), Pointing.model_validate_json(request.get_data())
    received, number = uploads.of_target(user_folder, said.project, said.target, said.page)
    return {"job": uploads.read_otherwise(user_folder, received, number, {said.option: said.line}).name}


@routes.post("/figure/<kind>")
def figure(kind: str) -> Response:
    request.max_content_length = MOST_SVG_BYTES
    width, dpi = request.args.get("width_mm", 0.0, float), request.args.get("dpi", 300.0, float)
    return Response(convert(request.get_data(), kind, width, dpi), mimetype=MIME_TYPES[kind])


@routes.get("/plotly-<version>.js")
def plotly_js(version: str) -> Response:
    """The version is in the address only so that browsers may keep the file."""
    return send_file(str(PLOTLY_JS), max_age=365 * 24 * 3600)
