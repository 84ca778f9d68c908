"""The Flask routes that the scripts in assets/ call directly, since Dash's callbacks are too slow for them."""

from flask import Blueprint, Flask
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from core.errors import InputError
from pages.routes import files, hover_card, jobs, live, steering
from pages.services.failures import plain_message


def register(server: Flask) -> None:
    api = Blueprint("api", __name__, url_prefix="/api")
    for module in (files, hover_card, jobs, live, steering):
        api.register_blueprint(module.routes)
    api.register_error_handler(Exception, _refusal)
    server.register_blueprint(api)


def _refusal(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        return {"error": error.description}, error.code or 500
    return {"error": plain_message(error)}, 400 if isinstance(error, InputError | ValidationError) else 500
