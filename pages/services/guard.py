"""Who may ask: a known Host, no other site, and beyond loopback a token. A cookie tells browsers apart."""

import ipaddress
import re
import secrets
import socket
from typing import Any
from urllib.parse import urlsplit

import psutil
from filelock import FileLock
from flask import Flask, abort, g, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from core.project.atomic import ID_PATTERN, new_id, write_atomically
from pages.services.config import Config

BROWSER_COOKIE = "betascope_browser"
TOKEN_COOKIE = "betascope_token"
COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; every visit renews it
LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"]
HEADERS = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def _is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def _is_shared(config: Config) -> bool:
    """Whether other machines reach this server, directly or through a proxy."""
    return not _is_loopback(config.host) or bool(config.allowed_hosts)


def _access_token(config: Config) -> str:
    """The configured token, or one kept in the data folder so that restarts and workers agree on it."""
    if config.token:
        return config.token
    path = config.data_dir / "token"
    with FileLock(config.data_dir / "token.lock"):
        if not path.exists():
            write_atomically(path, new_id().encode())
    return path.read_text().strip()


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def address_of(config: Config, port: int) -> str:
    """The address to give to users."""
    host = socket.gethostname() if config.host in ("0.0.0.0", "::") else _in_url(config.host)
    return f"http://{host}:{port}/" + (f"?token={_access_token(config)}" if _is_shared(config) else "")


def guard(server: Flask, config: Config) -> None:
    names = [*LOOPBACK_NAMES, _in_url(config.host), *config.allowed_hosts]
    if not _is_loopback(config.host):
        interfaces = [address for addresses in psutil.net_if_addrs().values() for address in addresses]
        own = [a.address for a in interfaces if a.family in (socket.AF_INET, socket.AF_INET6) and "%" not in a.address]
        names += [socket.gethostname(), f"{socket.gethostname()}.local", *map(_in_url, own)]
    server.config["TRUSTED_HOSTS"] = names
    token = _access_token(config)

    @server.before_request
    def admit() -> ResponseReturnValue | None:
        _refuse_other_sites(request.host)  # reading the host is what checks it
        if _is_shared(config) or not _is_loopback(request.remote_addr):
            if _matches(request.args.get("token"), token):
                return _with_cookie(redirect("/"), TOKEN_COOKIE, token)
            if not _matches(request.cookies.get(TOKEN_COOKIE), token):
                abort(401, "Open the full address, with its token, that Betascope printed when it started.")
        known = request.cookies.get(BROWSER_COOKIE, "")
        g.browser = known if re.fullmatch(ID_PATTERN, known) else new_id()
        return None

    @server.after_request
    def finish(response: Any) -> Any:
        response.headers.update(HEADERS)
        if "browser" in g and response.mimetype == "text/html" and response.status_code == 200:
            response.headers["Cache-Control"] = "no-store"
            _with_cookie(response, BROWSER_COOKIE, g.browser)
        return response


def _refuse_other_sites(host: str) -> None:
    if request.method in ("GET", "HEAD"):
        return
    same_origin = urlsplit(request.origin).netloc == host if request.origin else True
    if not same_origin or request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        abort(403, "Requests from other sites are refused.")


def _matches(offered: str | None, token: str) -> bool:
    return secrets.compare_digest((offered or "").encode(), token.encode())


def _with_cookie(response: Response, name: str, value: str) -> Response:
    response.set_cookie(name, value, COOKIE_SECONDS, httponly=True, samesite="Lax", secure=request.is_secure)
    return response
