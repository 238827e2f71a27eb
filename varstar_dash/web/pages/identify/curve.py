"""The plots of the light curve in view."""

from typing import Any, get_args

import numpy as np
from dash import Dash, Input, Output, State, html, no_update

from varstar_dash.analysis.columns.quantities import describe, quantity
from varstar_dash.analysis.identify.identification import Identification
from varstar_dash.analysis.shapes.analysis import analyse
from varstar_dash.classes import UNKNOWN
from varstar_dash.errors import VarstarError
from varstar_dash.science.periods.search import refine_period, residual_periodogram
from varstar_dash.store.opening import open_curves
from varstar_dash.web.cache.shelves import cached
from varstar_dash.web.figures.base import Figure, figure, message_figure
from varstar_dash.web.figures.light_curve import folded_figure, series_figure
from varstar_dash.web.figures.palette import GREY
from varstar_dash.web.figures.periodogram import periodogram_figure
from varstar_dash.web.pages.identify import results
from varstar_dash.web.pages.identify.figures import among_figure, clickable_periodogram
from varstar_dash.web.pages.identify.uploads import FILES, Upload, chosen
from varstar_dash.web.pages.identify.view import FORM, READING, RESULT, Quantity, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.gallery import class_colours
from varstar_dash.web.parts.panels import grid, plot_panel

COMPONENTS = 3
_HEIGHT = "var(--plot-height)"
_AFTER_THE_FOLD = Input(FORM.id("shown"), "data")
"""Makes Dash wait for the fold and the class, which is what the user is waiting for."""


def curve_plots(view: View) -> html.Div:
    labels = {name: describe(name).label for name in get_args(Quantity)}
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


def folded(result: Identification) -> Figure:
    curve, shape = result.light_curve, result.shape
    if shape is None:
        unfolded = series_figure(curve.photometry, **_style(result))
        words = "Not folded: click a peak to fold it anyway"
        note = figure([], simulated=curve.simulated, note=words)["layout"]["annotations"]
        return {**unfolded, "layout": {**unfolded["layout"], "annotations": note}}
    return folded_figure(curve.photometry, shape.period, shape.epoch, shape=shape, **_style(result))


def _style(result: Identification) -> dict[str, Any]:
    colour = class_colours(open_curves(result.reference)).get(result.star_class or "", GREY)
    curve = result.light_curve
    return {"band": curve.band or UNKNOWN, "colour": colour, "simulated": curve.simulated}


def register_curve(app: Dash) -> None:
    def plot(name: str, *more: str) -> Any:
        """Register `draw(view, upload, result)`, called only while a light curve is in view."""

        def register(draw: Any) -> None:
            output = Output(FORM.id(name), "figure")

            @FORM.callback(app, output, on=[*RESULT, *more], extra=[FILES, _AFTER_THE_FOLD])
            def respond(view: View, files: Any, shown: Any) -> Figure:
                upload = chosen(view, files)
                result = upload and results.identified(upload, view, view)
                return draw(view, upload, result) if result else message_figure("")

        return register

    @plot("periodogram")
    def periodogram(view: View, upload: Upload, result: Identification) -> Figure:
        search = results.search(upload, view, view)
        revision = f"{view.file} {search.period}"  # the zoom survives a refold
        simulated = result.light_curve.simulated
        return clickable_periodogram(
            search.periodogram, result.period, revision, simulated=simulated
        )

    @plot("residuals")
    def residuals(view: View, upload: Upload, result: Identification) -> Figure:
        if result.period is None:
            return message_figure("Without a period there are no residuals.")
        left = residual_periodogram(result.light_curve.photometry, result.period)
        return periodogram_figure(left, simulated=result.light_curve.simulated)

    @plot("series")
    def series(view: View, upload: Upload, result: Identification) -> Figure:
        return series_figure(result.light_curve.photometry, **_style(result))

    plot("place", "method", "x", "y")(_place)

    @FORM.callback(
        app,
        FORM.output("period"),
        reads=[*READING, "file"],
        extra=[Input(FORM.id("periodogram"), "clickData"), State(FILES.component_id, "data")],
        prevent_initial_call=True,
    )
    def refold(view: View, click: Any, files: Any) -> Any:
        upload = chosen(view, files)
        curve = upload and results.light_curve(upload, view)
        if not click or not curve:
            return no_update
        return results.rounded(refine_period(curve.photometry, _clicked(click)))


def _clicked(click: Any) -> float:
    match click:
        case {"points": [{"x": float() | int() as period}, *_]} if period > 0:
            return period
    raise VarstarError("Click on one of the periodogram's peaks.")


def _place(view: View, upload: Upload, result: Identification) -> Figure:
    if result.shape is None:
        return message_figure("Without a period the star has no shape to place.")
    collection = open_curves(view.collection)
    fit = cached(analyse, collection.select(), method=view.method, components=COMPONENTS)
    scores, _ = fit.project(result.shape.curve(view.method))
    own = {
        "log_period": np.log10(result.shape.period),
        "amplitude": result.shape.amplitude,
        **{f"pc{n}": score for n, score in enumerate(scores, start=1)},
    }
    axes = [(describe(name).title, quantity(fit, name)) for name in (view.x, view.y)]
    place = float(own[view.x]), float(own[view.y])
    simulated = collection.simulated or result.light_curve.simulated
    return among_figure(collection.stars, axes, place, upload.name, simulated=simulated)
