"""The Dash application: a header, a router and the pages."""

import logging
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs
from uuid import uuid4

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, _dash_renderer, dcc, html
from flask import Flask

from varstar_dash.resources import bundled
from varstar_dash.web.editions import EDITIONS, edition_stores, editions, serve_editions
from varstar_dash.web.figures.base import FONTS
from varstar_dash.web.form import alert
from varstar_dash.web.page import Page
from varstar_dash.web.pages.cepheids.page import PAGE as CEPHEIDS
from varstar_dash.web.pages.data.page import PAGE as DATA
from varstar_dash.web.pages.explore.page import PAGE as EXPLORE
from varstar_dash.web.pages.identify.page import PAGE as IDENTIFY
from varstar_dash.web.pages.spectra.page import PAGE as SPECTRA
from varstar_dash.web.parts.collection import collections_of, register_collection
from varstar_dash.web.parts.downloads import register_screen, screen_store
from varstar_dash.web.parts.long_fits import long_fit_bar, register_long_fits
from varstar_dash.web.parts.panels import attributes, sentence
from varstar_dash.web.views import defaults, from_query, to_query

PAGES: dict[str, Page[Any]] = {
    "": EXPLORE,
    "cepheids": CEPHEIDS,
    "spectra": SPECTRA,
    "identify": IDENTIFY,
    "data": DATA,
}

_THEME: Any = {
    "primaryColor": "indigo",
    "primaryShade": 8,
    "defaultRadius": "sm",
    "fontFamily": FONTS,
    "cursorType": "pointer",
}

_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="ICON">{%css%}</head>
<body>{%app_entry%}{%config%}{%scripts%}{%renderer%}</body>
</html>"""


def mount(server: Flask, url_prefix: str) -> Dash:
    """Add the dashboard to `server`, under a prefix that begins and ends with a slash."""
    _dash_renderer._set_react_version("19.2.4")  # as dash-mantine-components requires
    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        url_base_pathname=url_prefix,
        assets_folder=str(bundled("assets")),
        title="varstar-dash",
        update_title=None,
        index_string=_INDEX.replace("ICON", f"{url_prefix}assets/icon.svg"),
        on_error=_report_fault,
        shared_storage=None,
        enable_mcp=False,
    )
    shell = _shell(url_prefix)
    app.layout = shell
    app.validation_layout = html.Div(  # type: ignore[assignment]
        [shell, *(_body(page, page.form.view()) for page in PAGES.values())]
    )
    app.clientside_callback(
        ClientsideFunction("shell", "start"),
        Output("route", "data"),
        Output("webgl", "data"),
        Input("prefix", "data"),
    )
    app.callback(
        Output("page", "children"),
        Output("alert", "children"),
        Output("alert", "hide"),
        Output(EDITIONS, "data"),
        Input("route", "data"),
    )(_route)
    app.clientside_callback(ClientsideFunction("editions", "adopt"), Input(EDITIONS, "data"))
    serve_editions(server, url_prefix)
    register_long_fits(app)
    for page in PAGES.values():
        page.form.mirror_in_url(app)
        if page.kinds:
            register_collection(app, page.form, page.kinds)
        register_screen(app, page.form)
        page.register(app)
    return app


def _shell(prefix: str) -> dmc.MantineProvider:
    links = [
        html.A(page.title, href=prefix + path, className="route") for path, page in PAGES.items()
    ]
    theme = dmc.ColorSchemeToggle(
        lightIcon="☀",
        darkIcon="☾",
        variant="default",
        id="theme",
        **attributes(aria_label="Switch between the light and the dark theme"),
    )
    header = html.Header(
        [html.H1(["varstar", html.Span("-dash")]), html.Nav(links), theme], className="masthead"
    )
    return dmc.MantineProvider(
        [
            header,
            dmc.Alert(
                id="alert",
                hide=True,
                withCloseButton=True,
                closeButtonLabel="Dismiss",
                color="red",
                variant="filled",
            ),
            long_fit_bar(),
            html.Main(id="page"),
            html.Footer(id="help"),
            html.Div("Preparing your file…", id="saving", hidden=True, role="status"),
            dcc.Store(id="prefix", data=prefix),
            dcc.Store(id="route"),
            dcc.Store(id="webgl"),
            *edition_stores(),
        ],
        theme=_THEME,
        defaultColorScheme="auto",
    )


def _body(page: Page[Any], view: Any) -> html.Div:
    children = [page.layout(view), page.form.description(), screen_store(page.form)]
    if page.kinds:
        children.insert(0, html.Div(id=page.form.id("banner")))
    # A new key, so that nothing of the last page lives on, even if it was this one.
    return html.Div(children, className="page", key=uuid4().hex)


def _route(route: Any) -> tuple[Any, str, bool, Any]:
    """Build the page that the browser's address names."""
    path, query, last, carried = (
        str(route.get(key, "")) for key in ("path", "query", "last", "carried")
    )
    page = PAGES.get(path.strip("/"))
    if page is None:
        return (
            sentence(f"There is no page called “{path[:60]}”. Pick one above."),
            "",
            True,
            editions(),
        )
    view, problems = from_query(page.form.view, query or _resumed(page, last, carried))
    if page.kinds and not view.collection:
        view = replace(view, collection=next(iter(collections_of(page.kinds)), ""))
    message = " ".join(["Part of this address was ignored.", *problems[:5]])
    return _body(page, view), message, not problems, editions()


def _resumed(page: Page[Any], last: str, carried: str) -> str:
    """Return the query of a page's last view, with the fields that it carries as chosen since."""
    form = page.form
    before, hints = (from_query(form.view, text)[0] for text in (last, carried))
    given = [name for name in form.carries if name in parse_qs(carried)]
    suits = not page.kinds or hints.collection in collections_of(page.kinds[:1])
    if "collection" in given and suits and hints.collection != before.collection:
        before = form.view(collection=hints.collection)
    elif before.collection in collections_of(page.kinds[1:]):
        before = form.view()  # a link to the Spectra page should show spectra
    before = replace(
        before, **{name: getattr(hints, name) for name in given if name != "collection"}
    )
    return to_query(before, defaults(before))


def _report_fault(error: Exception) -> None:
    logging.getLogger(__name__).error("A callback failed", exc_info=error)
    alert(
        "Something went wrong on the server, so part of this page may be out of date. "
        "Reload to try again; the server's log has the details."
    )
