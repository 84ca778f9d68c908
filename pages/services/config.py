"""How this server is set up. Each setting has an environment variable, which a flag may override."""

import ipaddress
import os
from dataclasses import dataclass, field
from pathlib import Path

from flask import current_app
from platformdirs import user_data_path


def _environment(name: str, default: object = "") -> str:
    return os.environ.get(name) or str(default)


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return (host or "").lower() == "localhost"


@dataclass(frozen=True)
class Config:
    host: str = field(default_factory=lambda: _environment("BETASCOPE_HOST", "127.0.0.1"))
    data_dir: Path = field(
        default_factory=lambda: Path(_environment("BETASCOPE_DATA_DIR", user_data_path("betascope", False)))
    )
    allowed_hosts: list[str] = field(
        default_factory=lambda: _environment("BETASCOPE_ALLOW_HOST").replace(",", " ").split()
    )
    quota_gb: float = field(default_factory=lambda: float(_environment("BETASCOPE_QUOTA_GB", 20)))
    token: str = field(default_factory=lambda: _environment("BETASCOPE_TOKEN"))
    redis_url: str = field(default_factory=lambda: _environment("CACHE_REDIS_URL"))

    @property
    def is_shared(self) -> bool:
        """Whether other machines reach this server, directly or through a proxy."""
        return not is_loopback(self.host) or bool(self.allowed_hosts)


def config() -> Config:
    return current_app.config["BETASCOPE"]
