"""Puts the Identify page together."""

from typing import Any

import numpy as np
from dash import Dash, Output, dcc, html, no_update

from varstar_dash.analysis.identify.cv_score import CvModel, cv_model
from varstar_dash.analysis.identify.identification import Identification
from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import ONE_FILE
from varstar_dash.web.figures.base import message_figure
from varstar_dash.web.jobs.polling import Job, poll
from varstar_dash.web.page import Page
from varstar_dash.web.pages.identify import results, verdict
from varstar_dash.web.pages.identify.batch import batch_table, register_batch
from varstar_dash.web.pages.identify.curve import curve_plots, folded, register_curve
from varstar_dash.web.pages.identify.figures import among_figure, spectrum_figure
from varstar_dash.web.pages.identify.sidebar import register_sidebar, sidebar
from varstar_dash.web.pages.identify.uploads import (
    FILES,
    Upload,
    chosen,
    register_uploads,
    uploads_of,
)
from varstar_dash.web.pages.identify.view import FORM, READING, RESULT, View
from varstar_dash.web.parts.downloads import python_button, table_menu
from varstar_dash.web.parts.panels import attributes, panel, plot_panel, sentence, workspace
from varstar_dash.web.parts.progress import job_box, register_job

_NUDGE = 0.02
"""Cycles by which one step of the period box moves the last point against the first."""


def layout(view: View) -> html.Div:
    bar = [
        html.Div(id=FORM.id("read"), className="push waits"),
        html.Div(
            table_menu(FORM.id("results"), "Results", help="Download a row for every file."),
            className="with-files",
        ),
        python_button(FORM),
    ]
    spectrum = [
        job_box(FORM.id("scoring")),
        plot_panel(FORM.id("spectrum"), "Spectrum", height="var(--plot-height)"),
        plot_panel(FORM.id("plane"), "Sparse components", height="var(--plot-height)"),
    ]
    series = plot_panel(FORM.id("series"), "Light curve", height=240)
    confusion = html.Div(id=FORM.id("confusion"), className="confusion waits")
    centre = [
        batch_table(),
        html.Div(bar, className="toolbar reading"),
        _invitation(),
        html.Div([curve_plots(view), series], className="stack with-curve"),
        html.Div(spectrum, className="stack with-spectrum"),
        html.Div(panel("How well the classifier does", confusion), className="without-spectrum"),
        dcc.Store(id=FORM.id("shown")),
    ]
    side = [
        html.Div(id=FORM.id("verdict"), className="waits without-spectrum"),
        html.Div(id=FORM.id("score"), className="with-spectrum"),
    ]
    # The class name says what is in view, and identify.css shows the parts that belong to it.
    return html.Div(workspace(sidebar(view), centre, side), id=FORM.id("page"), className="empty")


def _invitation() -> html.Button:
    words = [
        html.B("Drop a light curve here to find its period and class"),
        html.Span(
            "ZTF, Gaia, ASAS-SN, ATLAS, Catalina, AAVSO, Kepler, TESS, OGLE, or plain columns of "
            "time and magnitude, as text, VOTable, FITS or Parquet. A spectrum gets a CV score."
        ),
        html.Span(
            f"One file or many, each up to {ONE_FILE.megabytes} MB and {ONE_FILE.rows:,} rows. "
            "Only this tab can see them.",
            className="quiet",
        ),
    ]
    return html.Button(words, className="drop invitation", **attributes(data_choose=""))


def register(app: Dash) -> None:
    for part in (register_uploads, register_sidebar, register_curve, register_batch):
        part(app)

    @FORM.callback(
        app,
        Output(FORM.id("read"), "children"),
        Output(FORM.id("page"), "className"),
        Output(FORM.id("verdict"), "children"),
        Output(FORM.id("folded"), "figure"),
        Output(FORM.id("period"), "placeholder"),
        Output(FORM.id("period"), "startValue"),
        Output(FORM.id("period"), "step"),
        Output(FORM.id("epoch"), "placeholder"),
        Output(FORM.id("shown"), "data"),
        on=RESULT,
        extra=[FILES],
    )
    def show(view: View, files: Any) -> list[Any]:
        upload, many = chosen(view, files), " many" * (len(uploads_of(files)) > 1)
        blank = [None, message_figure(""), "", 1, 1, "", no_update]
        if upload is None:
            return [None, "empty", *blank]
        try:
            result = results.identified(upload, view, view)
        except VarstarError as error:
            return [[html.H2(upload.name), sentence(str(error))], f"failed{many}", *blank]
        if result is None:
            return [html.H2(upload.name), f"spectrum{many}", *blank]
        curve = result.light_curve
        read = [html.H2(upload.name), html.Span(" ".join([curve.summary(), *curve.notes]))]
        return [read, f"curve{many}", *_curve_answer(view, upload, result), no_update]

    @FORM.callback(app, Output(FORM.id("confusion"), "children"), on=["collection"])
    def confusion(view: View) -> list[Any]:
        return verdict.confusion_table(results.reference(view))

    register_job(
        app,
        FORM,
        FORM.id("scoring"),
        Output(FORM.id("score"), "children"),
        Output(FORM.id("spectrum"), "figure"),
        Output(FORM.id("plane"), "figure"),
        on=[*READING, "file", "spectra"],
        extra=[FILES],
        start=_start_scoring,
        show=_show_score,
    )


def _curve_answer(view: View, upload: Upload, result: Identification) -> list[Any]:
    search = results.search_if_any(upload, view, view)
    period = result.period or (search.period if search else 1)
    step = 10 ** np.floor(np.log10(_NUDGE * period**2 / np.ptp(result.light_curve.photometry.time)))
    return [
        verdict.curve_verdict(result, search, results.reference(view)),
        folded(result),
        str(results.rounded(period)),
        results.rounded(period),
        float(step),
        "" if result.epoch is None else f"{result.epoch:.5f}",
    ]


def _start_scoring(view: View, files: Any) -> Job | None:
    upload = chosen(view, files)
    try:
        if upload is None or results.light_curve(upload, view):
            return None
    except VarstarError:
        return None  # shown in place of the plots
    return poll(cv_model, results.spectra(view))


def _show_score(view: View, model: CvModel, files: Any) -> list[Any]:
    upload = chosen(view, files)
    assert upload is not None
    result = results.scored(upload, model)
    known = model.reference.astype({"class": "category"})
    axes = [(f"SPC{n}", known[f"spc{n}"].to_numpy()) for n in (1, 2)]
    place = result.score.spc[:2].tolist()
    plane = among_figure(known, axes, place, upload.name, simulated=result.simulated)
    return [verdict.spectrum_verdict(result), spectrum_figure(result.score), plane]


PAGE = Page("Identify", FORM, layout, register, kinds=("curves",))
