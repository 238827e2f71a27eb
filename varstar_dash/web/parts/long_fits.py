"""The bar, above any page, that follows a fit too long to be made inside a request."""

from dataclasses import dataclass

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from varstar_dash.web.form import Form
from varstar_dash.web.jobs.polling import Job
from varstar_dash.web.parts.progress import job_box, register_job
from varstar_dash.web.selection import WANTED_FIT, Fit, fit_job
from varstar_dash.web.views import from_query


@dataclass(frozen=True)
class _Awaited:
    """`fit` is a `Fit` as a query."""

    fit: str = ""


_FORM = Form("long", _Awaited)
_JOB = _FORM.id("job")


def long_fit_bar() -> html.Div:
    parts = [job_box(_JOB), _FORM.hidden(_Awaited(), "fit"), dcc.Store(id=WANTED_FIT)]
    return html.Div(parts, id="long-fits")


def register_long_fits(app: Dash) -> None:
    def start(awaited: _Awaited) -> Job | None:
        return fit_job(from_query(Fit, awaited.fit)[0]) if awaited.fit else None

    register_job(app, _FORM, _JOB, on=["fit"], start=start, show=lambda *_: [])
    app.clientside_callback(
        ClientsideFunction("jobs", "awaitFit"),
        Output(_FORM.id("fit"), "value"),
        Input(WANTED_FIT, "data"),
        State(_FORM.id("fit"), "value"),
        prevent_initial_call=True,
    )
    app.clientside_callback(
        ClientsideFunction("jobs", "fitMoved"), Input(f"{_JOB}-problem", "children")
    )
