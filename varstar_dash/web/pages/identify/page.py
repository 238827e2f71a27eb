"""Puts the Identify page together."""

from contextlib import suppress

import numpy as np
from dash import Dash, Output, dcc, html

from varstar_dash.analysis.identify.cv_score import CvModel, cv_model
from varstar_dash.analysis.identify.identification import Identification
from varstar_dash.analysis.identify.pipeline import Pipeline
from varstar_dash.analysis.identify.spectrum import SpectrumIdentification
from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import ONE_FILE
from varstar_dash.formats.spectra.reader import Spectrum
from varstar_dash.web.figures.base import message_figure
from varstar_dash.web.jobs.polling import Job, poll
from varstar_dash.web.page import Page
from varstar_dash.web.pages.identify import verdict
from varstar_dash.web.pages.identify.batch import batch_table, register_batch
from varstar_dash.web.pages.identify.curve import curve_plots, folded, register_curve
from varstar_dash.web.pages.identify.figures import among_figure, captioned, spectrum_figure
from varstar_dash.web.pages.identify.results import identified, pipeline_of, rounded, subject_of
from varstar_dash.web.pages.identify.sidebar import register_sidebar, sidebar
from varstar_dash.web.pages.identify.uploads import (
    FILES,
    EditedFile,
    files_of,
    in_view,
    register_uploads,
)
from varstar_dash.web.pages.identify.view import FORM, RESULT, View
from varstar_dash.web.parts.downloads import python_button, table_menu
from varstar_dash.web.parts.panels import panel, plot_panel, sentence, workspace
from varstar_dash.web.parts.progress import job_box, register_job

_NUDGE = 0.02
"""Cycles by which one nudge of the period moves the last point against the first."""
_UNFOLDED = (None, message_figure(""), "", "", None)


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
        dcc.Store(id=FORM.id("peak")),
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
    return html.Button(words, className="drop invitation")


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
        Output(FORM.id("epoch"), "placeholder"),
        Output(FORM.id("shown"), "data"),
        on=RESULT,
        extra=[FILES],
        failed=lambda text: [sentence(text), "failed", *_UNFOLDED],
    )
    def show(view: View, stored: object) -> list[object]:
        file = in_view(view, stored)
        if file is None:
            return [None, "empty", *_UNFOLDED]
        try:
            kind, words, answer = _answer(pipeline_of(view), file)
        except VarstarError as error:
            kind, words, answer = "failed", sentence(str(error)), _UNFOLDED
        many = len(files_of(stored)) > 1
        return [[html.H2(file.upload.name), words], f"{kind} many" if many else kind, *answer]

    @FORM.callback(app, Output(FORM.id("confusion"), "children"), on=["collection"])
    def confusion(view: View) -> object:
        return verdict.confusion_table(pipeline_of(view).reference)

    register_job(
        app,
        FORM,
        FORM.id("scoring"),
        Output(FORM.id("score"), "children"),
        Output(FORM.id("spectrum"), "figure"),
        Output(FORM.id("plane"), "figure"),
        on=RESULT,
        extra=[FILES],
        start=_start_scoring,
        show=_show_score,
    )


def _answer(pipeline: Pipeline, file: EditedFile) -> tuple[str, object, tuple[object, ...]]:
    """Return what kind of file this is, words on how it was read, and the outputs of its fold."""
    subject = subject_of(pipeline, file)
    if isinstance(subject.content, Spectrum):
        pipeline.spectra_for(subject)  # their absence is said here; a job gives the score
        return "spectrum", None, _UNFOLDED
    result, curve, search = identified(pipeline, file), subject.curve, None
    assert isinstance(result, Identification)
    with suppress(VarstarError):  # a typed period may fold a light curve that cannot be searched
        search = pipeline.search(subject)
    period = rounded(result.period or (search.period if search else 1))
    step = 10 ** np.floor(np.log10(_NUDGE * period**2 / np.ptp(curve.photometry.time)))
    outputs = (
        verdict.curve_verdict(result, search, pipeline.reference),
        folded(result, pipeline.reference),
        str(period),
        "" if result.epoch is None else f"{result.epoch:.5f}",
        {"ticket": file.upload.ticket, "period": period, "step": float(step)},
    )
    return "curve", html.Span(" ".join([curve.summary(), *curve.notes])), outputs


def _start_scoring(view: View, stored: object) -> Job | None:
    with suppress(VarstarError):  # shown in place of the plots
        if file := in_view(view, stored):
            pipeline = pipeline_of(view)
            subject = subject_of(pipeline, file)
            if isinstance(subject.content, Spectrum):
                return poll(cv_model, pipeline.spectra_for(subject))
    return None


def _show_score(view: View, model: CvModel, stored: object) -> list[object]:
    file = in_view(view, stored)
    assert file is not None
    result = identified(pipeline_of(view), file)
    assert isinstance(result, SpectrumIdentification)
    known = model.reference.astype({"class": "category"})
    axes = [(f"SPC{n}", known[f"spc{n}"].to_numpy()) for n in (1, 2)]
    place = result.score.spc[:2].tolist()
    plane = among_figure(known, axes, place, result.file, simulated=result.simulated)
    figures = (captioned(one, result) for one in (spectrum_figure(result.score), plane))
    return [verdict.spectrum_verdict(result), *figures]


PAGE = Page("Identify", FORM, layout, register, kinds=("curves",))
