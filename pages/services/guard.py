"""Who may ask: a known Host, no other site, and beyond loopback a token. A cookie holds the browser's key."""

import re
import secrets
from urllib.parse import urlencode, urlsplit

from flask import Flask, abort, g, make_response, redirect, request
from werkzeug import Response

from core.project.atomic import ID_PATTERN, new_id
from core.text import counted
from pages.services import identity
from pages.services.addresses import host_name, own_names
from pages.services.config import Config, is_loopback

BROWSER_COOKIE = "betascope_browser"
TOKEN_COOKIE = "betascope_token"
COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; every visit renews it
HEADERS = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
WHOSE_LINK = """<!doctype html>
<html lang="en"><title>Betascope</title><link rel="stylesheet" href="/assets/base.css">
<link rel="icon" href="/assets/favicon.ico">
<form method="post" class="question" style="max-width: 520px; margin: 20vh auto">
<h1>Is this your own link?</h1>
<p>This browser holds {projects} that the link does not lead to. If the link is yours, it can lead to all of your
projects from now on. Anyone who has the link can open them.</p>
<div class="row"><button class="primary">It is mine: join the projects</button>
<a class="button" href="/">It is not mine: change nothing</a></div></form></html>"""


def guard(server: Flask, config: Config) -> None:
    names, token = own_names(config), identity.access_token(config)

    @server.before_request
    def admit() -> Response | None:
        if host_name(_host()) not in names:
            abort(400, "Betascope does not go by this name. Start it with --allow-host to add one.")
        _refuse_other_sites()
        if config.is_shared or not is_loopback(request.remote_addr):
            if not any(_matches(offered, token) for offered in (request.args.get("token"), _cookie(TOKEN_COOKIE))):
                abort(401, "Open the full address, with its token, that Betascope printed when it started.")
            g.token = token
        known = _cookie(BROWSER_COOKIE)
        g.browser = known if re.fullmatch(ID_PATTERN, known) else new_id()
        is_link = request.path == "/" and {"key", "token"} & set(request.args)
        return _follow_link(config, request.args.get("key", g.browser)) if is_link else None

    @server.after_request
    def finish(response: Response) -> Response:
        response.headers.update(HEADERS)
        if "browser" in g and response.mimetype == "text/html" and response.status_code in (200, 303):
            response.headers["Cache-Control"] = "no-store"
            _set_cookie(response, BROWSER_COOKIE, g.browser)
            if "token" in g:
                _set_cookie(response, TOKEN_COOKIE, g.token)
        return response


def _follow_link(config: Config, key: str) -> Response:
    """Give the browser the link's key, and take the secrets out of its address bar.

    Projects that it would lose sight of are joined to that key, but only with consent: the link may be a stranger's.
    """
    if not re.fullmatch(ID_PATTERN, key):
        abort(400, "This link is incomplete. Copy the whole of it, and try again.")
    held, offered = (set(identity.folder_of(config, each).recent()) for each in (g.browser, key))
    if held - offered and request.method != "POST":
        return make_response(WHOSE_LINK.format(projects=counted(len(held - offered), "project")))
    if held and key != g.browser:
        identity.join(config, g.browser, into=key)
    g.browser = key
    rest = urlencode({name: value for name, value in request.args.items() if name not in ("key", "token")})
    return redirect(f"/?{rest}" if rest else "/", 303)


def origin() -> str:
    """This server, as the asking browser calls it."""
    return f"{'https' if _is_secure() else 'http'}://{_host()}"


def _host() -> str:
    return request.headers.get("Host", "").lower()


def _is_secure() -> bool:
    """A proxy's word is taken unchecked: whoever forges it only makes their own cookies stricter."""
    return request.is_secure or request.headers.get("X-Forwarded-Proto", "").lower().startswith("https")


def _refuse_other_sites() -> None:
    if request.method in ("GET", "HEAD"):
        return
    same_origin = urlsplit(request.origin).netloc == _host() if request.origin else True
    if not same_origin or request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        abort(403, "Requests from other sites are refused.")


def _matches(offered: str | None, token: str) -> bool:
    return secrets.compare_digest((offered or "").encode(), token.encode())


def _cookie(name: str) -> str:
    return request.cookies.get(name, "")


def _set_cookie(response: Response, name: str, value: str) -> None:
    response.set_cookie(name, value, COOKIE_SECONDS, httponly=True, samesite="Lax", secure=_is_secure())
