"""Following and cancelling jobs, and fetching the files that they made."""

from typing import Any

from flask import Blueprint, Response, send_file

from core.errors import InputError
from pages.services.access import user_folder
from pages.services.jobs import job_named, running_jobs

routes = Blueprint("jobs", __name__, url_prefix="/jobs")


@routes.get("")
def running() -> list[str]:
    return running_jobs(user_folder())


@routes.get("/<name>")
def status(name: str) -> dict[str, Any]:
    job = job_named(user_folder(), name)
    job.note_interest()
    return job.status()


@routes.post("/<name>/cancel")
def cancel(name: str) -> dict[str, Any]:
    job = job_named(user_folder(), name)
    job.cancel()
    return job.status()


@routes.get("/<name>/file")
def file(name: str) -> Response:
    job = job_named(user_folder(), name)
    order = job.order
    file_name = order and order.then == "download" and job.result(order.key)
    if not order or not file_name or not job.file(order.key, "file").exists():
        raise InputError("That download is not here any more. Ask for it again.")
    return send_file(job.file(order.key, "file"), as_attachment=True, download_name=file_name, max_age=0)
