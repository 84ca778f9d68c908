"""What starting the server does for its owner: open their file, and their browser."""

import os
import sys
import threading
import webbrowser
from pathlib import Path

from flask import Flask

from core.errors import InputError


def start_reading(server: Flask, own_link: str, path: Path) -> str:
    """Send the file as the owner's browser would, and return the name of the job that reads it."""
    client, origin = server.test_client(), own_link.partition("/?")[0]
    client.post(own_link)
    with path.open("rb") as file:
        reply = client.post(f"{origin}/api/upload", query_string={"name": path.name}, input_stream=file).get_json()
    if "error" in reply:
        raise InputError(reply["error"])
    return reply["job"]


def has_a_desktop() -> bool:
    """Whether a person started the server, at a screen of this machine. A service or a test has no terminal."""
    if not sys.stdout.isatty() or "SSH_CONNECTION" in os.environ:
        return False
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def open_browser(address: str) -> None:
    """Some browsers do not return until they are closed."""
    threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
