"""The plots of the light curve in view."""

from collections.abc import Callable
from typing import get_args

import numpy as np
from dash import ClientsideFunction, Dash, Input, Output, State, html, no_update

from varstar_dash.analysis.columns.quantities import quantity
from varstar_dash.analysis.identify.identification import Identification
from varstar_dash.analysis.identify.pipeline import Pipeline
from varstar_dash.analysis.identify.reference import Reference
from varstar_dash.analysis.shapes.analysis import analyse
from varstar_dash.classes import UNKNOWN
from varstar_dash.formats.spectra.reader import Spectrum
from varstar_dash.science.periods.search import refine_period, residual_periodogram
from varstar_dash.store.columns.description import standard_column
from varstar_dash.web.cache.shelves import cached
from varstar_dash.web.figures.base import Figure, figure, message_figure
from varstar_dash.web.figures.light_curve import folded_figure, series_figure
from varstar_dash.web.figures.palette import GREY
from varstar_dash.web.figures.periodogram import periodogram_figure
from varstar_dash.web.pages.identify.figures import among_figure, captioned, clickable_periodogram
from varstar_dash.web.pages.identify.results import identified, pipeline_of, rounded, subject_of
from varstar_dash.web.pages.identify.uploads import FILES, EditedFile, files_of, in_view
from varstar_dash.web.pages.identify.view import FORM, RESULT, Quantity, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.gallery import class_colours
from varstar_dash.web.parts.panels import grid, plot_panel

COMPONENTS = 3
_HEIGHT = "var(--plot-height)"
_AFTER_THE_FOLD = Input(FORM.id("shown"), "data")
"""Makes Dash wait for the fold and the class, which is what the user is waiting for."""
_Drawing = Callable[[View, Pipeline, EditedFile, Identification], Figure]


def curve_plots(view: View) -> html.Div:
    labels = {name: standard_column(name).label for name in get_args(Quantity)}
    axes = [
        controls.select(FORM.bind(view, name), label, labels, help=help, labelled=False)
        for name, label, help in (
            ("y", "Vertical axis", "What is plotted upward."),
            ("x", "Horizontal axis", "What is plotted across."),
        )
    ]
    return grid(
        plot_panel(FORM.id("folded"), "Folded light curve", height=_HEIGHT),
        plot_panel(FORM.id("periodogram"), "Periodogram: click a peak to fold", height=_HEIGHT),
        plot_panel(FORM.id("place"), "Components", height=_HEIGHT, tools=axes),
        plot_panel(FORM.id("residuals"), "Periodogram of the residuals", height=_HEIGHT),
    )


def folded(result: Identification, reference: Reference) -> Figure:
    curve, shape = result.light_curve, result.shape
    if shape is None:
        drawn = _unfolded(result, reference)
        words = "Not folded: click a peak to fold it anyway"
        note = figure([], simulated=curve.simulated, note=words)["layout"]["annotations"]
        return captioned({**drawn, "layout": {**drawn["layout"], "annotations": note}}, result)
    drawn = folded_figure(
        curve.photometry,
        shape.period,
        shape.epoch,
        shape=shape,
        band=curve.band or UNKNOWN,
        colour=_class_colour(result, reference),
        simulated=curve.simulated,
    )
    return captioned(drawn, result)


def _unfolded(result: Identification, reference: Reference) -> Figure:
    curve, colour = result.light_curve, _class_colour(result, reference)
    band = curve.band or UNKNOWN
    return series_figure(curve.photometry, band=band, colour=colour, simulated=curve.simulated)


def _class_colour(result: Identification, reference: Reference) -> str:
    return class_colours(reference.collection).get(result.star_class or "", GREY)


def register_curve(app: Dash) -> None:
    def plot(name: str, draw: _Drawing, *more: str) -> None:
        output = Output(FORM.id(name), "figure")

        @FORM.callback(app, output, on=[*RESULT, *more], extra=[FILES, _AFTER_THE_FOLD])
        def respond(view: View, stored: object, _: object) -> Figure:
            file, pipeline = in_view(view, stored), pipeline_of(view)
            if file is None or isinstance(subject_of(pipeline, file).content, Spectrum):
                return message_figure("")
            result = identified(pipeline, file)
            assert isinstance(result, Identification)
            method = f"{view.method} curves" if "method" in more else ""
            return captioned(draw(view, pipeline, file, result), result, method)

    plot("periodogram", _periodogram)
    plot("residuals", _residuals)
    plot("series", lambda view, pipeline, file, result: _unfolded(result, pipeline.reference))
    plot("place", _place, "method", "x", "y")

    @FORM.callback(
        app,
        Output(FORM.id("peak"), "data"),
        extra=[Input(FORM.id("periodogram"), "clickData"), State(FILES.component_id, "data")],
        prevent_initial_call=True,
    )
    def refine(view: View, click: object, stored: object) -> object:
        """The peak names its file, since another may be in view by now."""
        match click:
            case {"points": [{"x": float() | int() as period, "customdata": ticket}, *_]}:
                for file in files_of(stored):
                    if file.upload.ticket == ticket and period > 0:
                        points = subject_of(pipeline_of(view), file).curve.photometry
                        return {"ticket": ticket, "period": rounded(refine_period(points, period))}
        return no_update

    app.clientside_callback(
        ClientsideFunction("identify", "foldOnPeak"), Input(FORM.id("peak"), "data")
    )


def _periodogram(
    view: View, pipeline: Pipeline, file: EditedFile, result: Identification
) -> Figure:
    search = pipeline.search(subject_of(pipeline, file))
    simulated = result.light_curve.simulated
    return clickable_periodogram(search, result.period, file.upload.ticket, simulated=simulated)


def _residuals(view: View, pipeline: Pipeline, file: EditedFile, result: Identification) -> Figure:
    if result.period is None:
        return message_figure("Without a period there are no residuals.")
    left = residual_periodogram(result.light_curve.photometry, result.period)
    return periodogram_figure(left, simulated=result.light_curve.simulated)


def _place(view: View, pipeline: Pipeline, file: EditedFile, result: Identification) -> Figure:
    if result.shape is None:
        return message_figure("Without a period the star has no shape to place.")
    collection = pipeline.reference.collection
    fit = cached(analyse, collection.select(), method=view.method, components=COMPONENTS)
    scores, _ = fit.project(result.shape.curve(view.method))
    own = {
        "log_period": np.log10(result.shape.period),
        "amplitude": result.shape.amplitude,
        **{f"pc{n}": score for n, score in enumerate(scores, start=1)},
    }
    axes = [(standard_column(name).title, quantity(fit, name)) for name in (view.x, view.y)]
    place = float(own[view.x]), float(own[view.y])
    simulated = collection.simulated or result.light_curve.simulated
    return among_figure(collection.stars, axes, place, result.file, simulated=simulated)
