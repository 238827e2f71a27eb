"""What is done to every response: security headers, browser caching and compression."""

import functools
import re

from dash import Dash
from flask import Flask, Response, request
from isal import igzip

from varstar_dash.web.http.access import is_local

_YEAR = 365 * 24 * 3600
_COMPRESSIBLE = re.compile(r"text/.*|.*(javascript|json|xml)")
_SMALLEST_COMPRESSED = 500
# Large replies are mostly base64 floats, which shrink by only a quarter. That pays on a network,
# but on loopback the packing and unpacking cost more than the transfer.
_LARGEST_COMPRESSED_LOCALLY = 200_000


def finish_responses(server: Flask, dashboard: Dash) -> None:
    prefix = dashboard.config.routes_pathname_prefix
    static_paths = (f"{prefix}_dash-component-suites/", f"{prefix}assets/")
    headers = {
        "Content-Security-Policy": _content_policy(" ".join(dashboard.csp_hashes())),
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }

    @server.after_request
    def finish(response: Response) -> Response:
        response.headers.update(headers)
        static = request.path.startswith(static_paths) and response.status_code in {200, 304}
        response.headers["Cache-Control"] = _cache_control(response) if static else "no-store"
        if response.status_code == 200 and _COMPRESSIBLE.fullmatch(response.mimetype or ""):
            _compress(response, static=static)
        return response


def _content_policy(hashes: str) -> str:
    """Nothing is loaded from, or sent to, another host."""
    return "; ".join(
        [
            "default-src 'self' data: blob:",
            # plotly.js generates its WebGL drawing code at run time.
            f"script-src 'self' 'unsafe-eval' {hashes}",
            "style-src 'self' 'unsafe-inline'",
            "frame-src 'none'",
            "object-src 'none'",
            "base-uri 'none'",
            "form-action 'self'",
            "frame-ancestors 'self'",
        ]
    )


def _cache_control(response: Response) -> str:
    """Dash puts a version in the address of most static files; the others are revalidated."""
    versioned = "m" in request.args or response.cache_control.max_age
    return f"private, max-age={_YEAR}, immutable" if versioned else "private, no-cache"


def _compress(response: Response, *, static: bool) -> None:
    response.vary.add("Accept-Encoding")
    if not request.accept_encodings["gzip"] or (response.is_streamed and not static):
        return
    response.direct_passthrough = False
    data = response.get_data()
    if len(data) < _SMALLEST_COMPRESSED:
        return
    if not static and len(data) > _LARGEST_COMPRESSED_LOCALLY and is_local():
        return
    response.set_data(_compress_once(data) if static else igzip.compress(data, 1))
    response.content_encoding = "gzip"


@functools.lru_cache(maxsize=64)
def _compress_once(data: bytes) -> bytes:
    return igzip.compress(data, 3)
