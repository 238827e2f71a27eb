"""Who may use the server: host names, the token, and requests made by other sites."""

import hmac
import ipaddress
import os
import re
import secrets
from pathlib import Path
from urllib.parse import quote, urlencode

from flask import Flask, Response, g, has_request_context, redirect, request
from werkzeug.sansio.utils import host_is_trusted
from werkzeug.wrappers import Response as BaseResponse

from varstar_dash.web.http.refusals import refuse, sign_in_page
from varstar_dash.web.settings import Settings, is_loopback

HEALTH_ENDPOINT = "healthz"

_VISITOR_COOKIE = "varstar-visitor"
_COOKIE_SECONDS = 30 * 24 * 3600
_FORM_BYTES = 4096


def visitor() -> str:
    """A name for the browser behind this request. It tells browsers apart and grants nothing."""
    name = request.cookies.get(_VISITOR_COOKIE, "") if has_request_context() else ""
    return name if re.fullmatch(r"[0-9a-f]{32}", name) else "anonymous"


def is_local() -> bool:
    """Whether this request began on this machine, as far as any proxy in between has told us."""
    hops = [request.remote_addr, request.headers.get("X-Real-IP"), *request.access_route]
    return all(map(is_loopback, filter(None, hops)))  # a Unix socket has no address


def guard(server: Flask, settings: Settings) -> None:
    """Check every request but the health check, before anything else sees it."""

    @server.before_request
    def check() -> BaseResponse | None:
        if request.endpoint == HEALTH_ENDPOINT:
            return None
        refusal = _check_host(settings) or _check_site() or _check_token(settings)
        g.admitted = refusal is None
        return refusal

    @server.after_request
    def name_visitor(response: Response) -> Response:
        if g.get("admitted") and response.mimetype == "text/html" and visitor() == "anonymous":
            _set_cookie(response, _VISITOR_COOKIE, secrets.token_hex(16), settings)
        return response


def _check_host(settings: Settings) -> Response | None:
    """Refuse names that a hostile page could point at this machine. Addresses cannot be."""
    host = request.host.lower()
    name = re.sub(r":\d+$", "", host).strip("[]")
    if _is_address(name) or host_is_trusted(host, [".localhost", *settings.allowed_hosts]):
        return None
    return refuse(
        400,
        f"This server does not answer to the name “{name}”. "
        "Whoever runs it can add the name to VARSTAR_ALLOWED_HOSTS.",
    )


def _check_site() -> Response | None:
    """Other sites may link to a view, but not make the browser send anything."""
    foreign = request.headers.get("Sec-Fetch-Site") in {"cross-site", "same-site"}
    if foreign and request.method not in {"GET", "HEAD"}:
        return refuse(403, "This request came from a page of another site.")
    return None


def _check_token(settings: Settings) -> BaseResponse | None:
    if settings.token is None:
        unshared = all(map(is_loopback, settings.allowed_hosts))
        if settings.no_token or (unshared and is_local() and _is_own_connection()):
            return None
        return refuse(
            403,
            "This server was started for its own account on its own machine. To share it, set "
            "VARSTAR_TOKEN, or VARSTAR_NO_TOKEN=1 behind a proxy that signs people in.",
        )
    name, value = _pass(settings.token)
    offered = _offered_token()
    if offered is not None and _same(offered.strip(), settings.token):
        response = redirect(_address_without_token(), 303)
        _set_cookie(response, name, value, settings)
        return response
    scheme, _, credential = request.headers.get("Authorization", "").partition(" ")
    by_header = scheme.lower() in {"bearer", "token"} and _same(credential, settings.token)
    if by_header or _same(request.cookies.get(name, ""), value):
        return None if offered is None else redirect(_address_without_token(), 303)
    return sign_in_page(_address_without_token(), wrong=offered is not None)


def _is_own_connection() -> bool:
    """Whether the account that runs the server opened this connection, which Linux can tell."""
    if not {"REMOTE_PORT", "SERVER_SOFTWARE"} & set(request.environ):
        return True  # no server is in between: the application was called in its own process
    ports = [str(request.environ.get(f"{end}_PORT")) for end in ("REMOTE", "SERVER")]
    owners = set()
    for table in Path("/proc/net").glob("tcp*"):
        for line in table.read_text().splitlines()[1:]:
            _, near, far, _, _, _, _, owner, _, inode, *_ = line.split()
            # A socket that has been closed has no inode, and is listed as root's.
            if inode != "0" and [str(int(end[-4:], 16)) for end in (near, far)] == ports:
                owners.add(int(owner))
    return owners == {os.getuid()}


def _offered_token() -> str | None:
    """The token in the address or in the sign-in form."""
    is_form = request.mimetype == "application/x-www-form-urlencoded"
    if is_form and 0 < (request.content_length or 0) < _FORM_BYTES and "token" in request.form:
        return request.form["token"]
    return request.args.get("token")


def _pass(token: str) -> tuple[str, str]:
    """The cookie's name and value. Browsers share cookies between ports, so the name has one."""
    port = "".join(re.findall(r":(\d+)$", request.host))
    return f"varstar-pass{port}", hmac.digest(token.encode(), b"cookie", "sha256").hex()


def _address_without_token() -> str:
    """The same view, in an address that is safe to keep in the history and to send on."""
    query = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
    return quote(request.path) + (f"?{query}" if query else "")


def _set_cookie(response: BaseResponse, name: str, value: str, settings: Settings) -> None:
    response.set_cookie(
        name,
        value,
        max_age=_COOKIE_SECONDS,
        path=settings.url_prefix,
        secure=request.is_secure or request.headers.get("X-Forwarded-Proto") == "https",
        httponly=True,
        samesite="Lax",
    )


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode(errors="replace"))


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
