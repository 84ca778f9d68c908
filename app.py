"""Betascope: explore a table with Beta Hebbian Learning, live in the browser."""

import argparse
import gc
import logging
import os
import socket
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pages.services.config import Config

if TYPE_CHECKING:
    from flask import Flask

THREADS = 12


def create_server(config: Config | None = None) -> "Flask":
    """The WSGI application. Build it once per process: Dash registers callbacks globally."""
    # These imports compile the kernels, which --help should not have to wait for.
    import plotly
    from dash import Dash, Input, State
    from flask import Flask

    from pages import routes, site
    from pages.services import cache, guard, jobs
    from pages.widgets.actions import show_error

    config = config or Config()
    config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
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
    jobs.warm_up([site.__name__], after_seconds=2)
    return server


def _arguments(defaults: Config) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="betascope", description=__doc__)
    add = parser.add_argument
    add(
        "--host",
        default=defaults.host,
        help="the address to listen on; beyond loopback a token is required (default: %(default)s)",
    )
    add(
        "--port",
        type=int,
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
        type=float,
        default=defaults.quota_gb,
        help="storage for each browser (default: %(default)s)",
    )
    return parser.parse_args()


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

    from core.project.archive import MAX_PROJECT_BYTES
    from pages.services import addresses, identity

    try:
        listener = socket.create_server(
            (config.host, given.port), family=socket.AF_INET6 if ":" in config.host else socket.AF_INET
        )
        server = create_server(config)
    except OSError as error:
        raise SystemExit(f"Betascope cannot start: {error}. Try another --port, --host or --data-dir.") from error
    gc.freeze()
    gc.enable()
    origin = addresses.origin_of(config, listener.getsockname()[1])
    own = addresses.link(config, origin, key=identity.owner_key(config))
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
