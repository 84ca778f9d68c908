"""The names by which the server is reached, and the addresses that it hands out."""

import socket
from contextlib import suppress
from urllib.parse import urlencode, urlsplit

import psutil

from pages.services.config import Config, is_loopback
from pages.services.identity import access_token

LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1"]


def _in_url(host: str) -> str:
    return f"[{host}]" if host.count(":") > 1 and "[" not in host else host


def host_name(host: str) -> str | None:
    """A host as browsers spell it: in lower case and ASCII, here without its port or brackets."""
    with suppress(ValueError):
        return (urlsplit(f"//{_in_url(host)}").hostname or "").encode("idna").decode() or None
    return None


def own_names(config: Config) -> set[str]:
    names = [*LOOPBACK_NAMES, config.host, *config.allowed_hosts]
    if not is_loopback(config.host):
        interfaces = [address for addresses in psutil.net_if_addrs().values() for address in addresses]
        names += [each.address for each in interfaces if each.family in (socket.AF_INET, socket.AF_INET6)]
        names += [socket.gethostname(), f"{socket.gethostname()}.local"]
    return set(filter(None, map(host_name, names)))


def origin_of(config: Config, port: int) -> str:
    host = socket.gethostname() if config.host in ("0.0.0.0", "::") else config.host
    return f"http://{_in_url(host.lower())}:{port}"


def link(config: Config, origin: str, **query: str) -> str:
    """An address that admits a browser. With a `key`, it also leads to that key's projects."""
    token = {"token": access_token(config)} if config.is_shared else {}
    return f"{origin}/?{urlencode(token | query)}"
