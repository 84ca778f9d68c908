"""Files on their way in and out: uploads, converted figures, and plotly.js."""

import shutil
from typing import Any

from flask import Blueprint, Response, request, send_file

from core.project.atomic import new_id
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
    """A table or project file as the raw body. With `project`, it holds new rows for that one."""
    user_folder, name = access.user_folder(), uploads.display_name(request.args.get("name", ""))
    project = user_folder.open(request.args["project"]).id if "project" in request.args else None
    size = request.content_length or 0
    uploads.admit(user_folder, name, size)
    request.max_content_length = size + 1  # werkzeug refuses a body that reaches its limit
    page: Any = request.args.get("page", "/")
    received = uploads.Upload(id=new_id(), name=name, project=project, page=page)
    path = received.path(user_folder)
    try:
        with path.open("wb") as file:
            shutil.copyfileobj(request.stream, file, 2**20)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return {"job": uploads.start_reading(user_folder, received).name}


@routes.post("/figure/<kind>")
def figure(kind: str) -> Response:
    request.max_content_length = MOST_SVG_BYTES
    width, dpi = request.args.get("width_mm", 0.0, float), request.args.get("dpi", 300.0, float)
    return Response(convert(request.get_data(), kind, width, dpi), mimetype=MIME_TYPES[kind])


@routes.get("/plotly-<version>.js")
def plotly_js(version: str) -> Response:
    """The version is in the address only so that browsers may keep the file."""
    return send_file(str(PLOTLY_JS), max_age=365 * 24 * 3600)
