"""How the server is run, read from `VARSTAR_*` environment variables."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from varstar_dash.errors import VarstarError

HOST_NAME = re.compile(r"\.?[\w-]+(\.[\w-]+)*", re.ASCII)

_SHORTEST_TOKEN = 8
_SMALLEST_CACHE_MB = 8


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field is the variable of the same name in capitals, after `VARSTAR_`."""

    url_prefix: str = "/"
    token: str | None = field(default=None, repr=False)
    no_token: bool = False
    allowed_hosts: tuple[str, ...] = ()
    cache_dir: Path = field(default_factory=platformdirs.user_cache_path)
    cache_mb: int = 2000
    redis_url: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"(/[\w~-][\w.~@-]*)*/", self.url_prefix, re.ASCII):
            raise VarstarError(
                f"The URL prefix {self.url_prefix!r} is not a plain path. Give one like /varstar/."
            )
        if self.token and self.no_token:
            raise VarstarError(
                "VARSTAR_TOKEN is set, but so is --no-token or VARSTAR_NO_TOKEN. Drop one of them."
            )
        if self.token and len(self.token) < _SHORTEST_TOKEN:
            raise VarstarError(
                f"VARSTAR_TOKEN is easy to guess. Use at least {_SHORTEST_TOKEN} characters, "
                "or unset it to have one generated."
            )
        for name in self.allowed_hosts:
            if not HOST_NAME.fullmatch(name):
                raise VarstarError(
                    f"VARSTAR_ALLOWED_HOSTS holds {name!r}. List bare host names, such as "
                    "stars.example.org, or .example.org for a whole domain."
                )
        if self.cache_mb < _SMALLEST_CACHE_MB:
            raise VarstarError(f"VARSTAR_CACHE_MB must be at least {_SMALLEST_CACHE_MB}.")

    @classmethod
    def from_environment(cls) -> "Settings":
        size = _variable("CACHE_MB") or str(cls.cache_mb)
        if not size.isdecimal():
            raise VarstarError(f"VARSTAR_CACHE_MB is {size!r}. Give a whole number of megabytes.")
        return cls(
            url_prefix=with_slashes(_variable("URL_PREFIX")),
            token=_variable("TOKEN") or None,
            no_token=_switch("NO_TOKEN"),
            allowed_hosts=tuple(_variable("ALLOWED_HOSTS").lower().replace(",", " ").split()),
            cache_dir=Path(_variable("CACHE_DIR") or platformdirs.user_cache_path()).expanduser(),
            cache_mb=int(size),
            redis_url=_variable("REDIS_URL") or None,
        )


def with_slashes(prefix: str) -> str:
    """Turn `varstar`, `/varstar` or `varstar/` into `/varstar/`."""
    inner = prefix.strip("/")
    return f"/{inner}/" if inner else "/"


def is_loopback(host: str) -> bool:
    """Whether a host name or an IP address can only mean this machine."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _variable(name: str) -> str:
    return os.environ.get(f"VARSTAR_{name}", "").strip()


def _switch(name: str) -> bool:
    text = _variable(name).lower()
    if text in {"1", "true", "yes", "on"}:
        return True
    if text in {"", "0", "false", "no", "off"}:
        return False
    raise VarstarError(f"VARSTAR_{name} is {text!r}. Set it to 1 or 0.")
