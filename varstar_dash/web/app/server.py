"""The Flask server that carries the dashboard."""

from collections.abc import Callable

from dash import Dash
from flask import Flask, Response, redirect
from werkzeug.exceptions import RequestEntityTooLarge

from varstar_dash.web.cache.shelves import Caches
from varstar_dash.web.http.access import HEALTH_ENDPOINT, guard
from varstar_dash.web.http.outbox import serve_outbox
from varstar_dash.web.http.refusals import refuse
from varstar_dash.web.http.responses import finish_responses
from varstar_dash.web.http.uploads import UPLOAD_MB, serve_uploads
from varstar_dash.web.jobs.polling import Jobs, serve_leaving
from varstar_dash.web.jobs.tidying import tidy_regularly
from varstar_dash.web.settings import Settings


def create_server(
    settings: Settings | None = None, *, mount: Callable[[Flask, str], Dash] | None = None
) -> Flask:
    """Build the WSGI application. Settings default to the environment's, `mount` to the pages."""
    if mount is None:
        from varstar_dash.web.app import dashboard

        mount = dashboard.mount
    settings = settings or Settings.from_environment()
    server = Flask(__name__, static_folder=None)
    server.config["MAX_CONTENT_LENGTH"] = UPLOAD_MB * 2**20
    server.register_error_handler(RequestEntityTooLarge, _too_large)
    guard(server, settings)
    caches = Caches(server, settings)
    Jobs(server, settings, caches)
    for path in {"/healthz", f"{settings.url_prefix}healthz"}:
        server.add_url_rule(path, HEALTH_ENDPOINT, _health)
    serve_outbox(server, settings.url_prefix)
    serve_leaving(server, settings.url_prefix)
    serve_uploads(server, settings.url_prefix)
    if settings.url_prefix != "/":
        server.add_url_rule("/", "root", lambda: redirect(settings.url_prefix))
    finish_responses(server, mount(server, settings.url_prefix))
    tidy_regularly(caches)
    return server


def _health() -> Response:
    return Response("ok\n", mimetype="text/plain")


def _too_large(error: RequestEntityTooLarge) -> Response:
    return refuse(
        413, f"That is more than the {UPLOAD_MB} MB the server takes at once. Send less at a time."
    )
