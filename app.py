"""Betascope: explore a table with Beta Hebbian Learning, live in the browser."""

import argparse
import gc
import logging
import math
import mimetypes
import os
import socket
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pages.services.config import Config

if TYPE_CHECKING:
    from flask import Flask

THREADS = 12
MIME_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
"""Python takes these from Windows' registry, which is often wrong, and browsers then refuse the page's scripts."""


def create_server(config: Config | None = None) -> "Flask":
    """The WSGI application. Build it once per process: Dash registers callbacks globally."""
    # These imports compile the kernels, which --help should not have to wait for.
    import plotly
    from dash import Dash, Input, State
    from flask import Flask

    from pages import routes, site
    from pages.services import cache, guard, housekeeping, jobs
    from pages.widgets.actions import show_error

    config = config or Config()
    config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    for ending, kind in MIME_TYPES.items():
        mimetypes.add_type(kind, ending)
    server = Flask(__name__, static_folder=None)
    server.config.update(BETASCOPE=config, MAX_CONTENT_LENGTH=20 * 2**20)
    guard.guard(server, config)
    cache.connect(server, config)
    routes.register(server)
    app = Dash(
        __name__,
        server,  # type: ignore[arg-type]  # Dash's annotation leaves out the Flask app that it documents
        title="Betascope",
        update_title=None,
        use_pages=True,
        pages_folder="",
        include_pages_meta=False,
        assets_folder=str(Path(__file__).with_name("assets")),
        external_scripts=[f"/api/plotly-{plotly.__version__}.js"],
        routing_callback_inputs={"revision": Input("revision", "data"), "tab_project": State("tab-project", "data")},
        suppress_callback_exceptions=True,
        on_error=show_error,
        shared_storage=None,
        enable_mcp=False,
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    app.layout = site.build_layout()
    jobs.workers.modules = [site.__name__]
    jobs.workers.warm_up(after_seconds=2)  # the first picture comes first
    housekeeping.keep_tidy(config.data_dir)
    return server


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"{text} is not a port, which is a number from 0 to 65535")
    return int(text)


def _gigabytes(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text} is not a number above 0")


def _file(text: str) -> Path:
    path = Path(text).expanduser()
    if not path.is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return path


def _arguments(defaults: Config) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="betascope", description=__doc__)
    add = parser.add_argument
    add("file", nargs="?", type=_file, metavar="FILE", help="a table or project file to open")
    add(
        "--host",
        default=defaults.host,
        help="the address to listen on; beyond loopback a token is required (default: %(default)s)",
    )
    add(
        "--port",
        type=_port,
        default=8050,
        help="the port to listen on; 0 picks a free one (default: %(default)s)",
    )
    add(
        "--data-dir",
        type=Path,
        default=defaults.data_dir,
        help="where projects are kept (default: %(default)s)",
    )
    add(
        "--allow-host",
        action="append",
        default=defaults.allowed_hosts,
        metavar="NAME",
        help="a further name by which users reach this server; may be repeated",
    )
    add(
        "--quota-gb",
        type=_gigabytes,
        default=defaults.quota_gb,
        help="storage for each user (default: %(default)s)",
    )
    add("--no-browser", action="store_true", help="do not open the browser")
    return parser.parse_args()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server(
        (host, port), family=family, dualstack_ipv6=host == "::" and socket.has_dualstack_ipv6()
    )


def main() -> None:
    defaults = Config()
    given = _arguments(defaults)
    data_dir = given.data_dir.expanduser().resolve()
    config = replace(
        defaults, host=given.host, data_dir=data_dir, allowed_hosts=given.allow_host, quota_gb=given.quota_gb
    )
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    os.umask(0o077)
    print("Starting Betascope. The first start compiles its kernels, which can take up to a minute.", flush=True)

    gc.disable()  # importing makes millions of objects and no garbage
    import waitress

    from core.errors import InputError
    from core.project.archive import MAX_PROJECT_BYTES
    from pages.services import addresses, identity, launching

    try:
        listener = _listen(config.host, given.port)
        server = create_server(config)
    except OSError as error:
        raise SystemExit(f"Betascope cannot start: {error}. Try another --port, --host or --data-dir.") from error
    gc.freeze()
    gc.enable()
    origin = addresses.origin_of(config, listener.getsockname()[1])
    own = addresses.link(config, origin, key=identity.owner_key(config))
    if given.file:
        try:
            own += f"#job={launching.start_reading(server, own, given.file)}"
        except (InputError, OSError) as error:
            raise SystemExit(f"Betascope cannot open {given.file}. {error}") from error
    if launching.has_a_desktop() and not given.no_browser:
        launching.open_browser(own)
    for_all = f"{addresses.link(config, origin)}\nHand out that address. Keep this one, to your own projects: "
    print(f"Betascope is running at {for_all if config.is_shared else ''}{own}", flush=True)
    waitress.serve(
        server,
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=MAX_PROJECT_BYTES,
        clear_untrusted_proxy_headers=False,  # the guard reads X-Forwarded-Proto
    )


if __name__ == "__main__":
    main()
