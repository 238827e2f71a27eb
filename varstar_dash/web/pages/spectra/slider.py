"""The ρ slider and what it moves. The server sends its track once; `spectra.js` does the rest."""

from functools import partial
from typing import Any

import numpy as np
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from varstar_dash.analysis.spectra.sparse import SparseFit, SparseSpectra
from varstar_dash.science.dcpca.paths import SparseVectors
from varstar_dash.web.figures.base import Figure, typed
from varstar_dash.web.jobs.polling import finished
from varstar_dash.web.pages.spectra import figures
from varstar_dash.web.pages.spectra.fit import fitted
from varstar_dash.web.pages.spectra.track import Track, track_job
from varstar_dash.web.pages.spectra.view import FIT, FORM, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import register_figure
from varstar_dash.web.parts.panels import grid, plot_panel, sentence
from varstar_dash.web.parts.progress import register_job

_PLOTS = ("eigenspectra", "sparsity", "survival")
_FIELDS = (*FIT, "steps", "moved")
_LEVELS = 30_000  # a loading is sent as a whole number of these parts of the largest


def slider_bar(view: View) -> html.Div:
    moved = controls.segments(
        FORM.bind(view, "moved"),
        "Components that the slider moves",
        {"all": "All", "1": "1", "2": "2", "3": "3"},
        help="Move the three components together through their optima, or one alone.",
        labelled=False,
    )
    slider = html.Div(
        id=FORM.id("slider"),
        className="rho",
        title="The penalty on each non-zero loading. The notch is the optimum.",
    )
    back = controls.button(
        "Optimum",
        help="Return each component to the ρ whose sparsity is nearest the middle of 0.95–0.98.",
        **controls.sets({"steps": []}),
    )
    children = [html.B("ρ"), moved, slider, back, dcc.Store(id=FORM.id("paths"))]
    return html.Div(children, className="rho-bar")


def eigenspectra_panel() -> html.Div:
    readout = html.Div(id=FORM.id("readout"), className="readout")
    title = html.H2(id=FORM.id("heading"))
    plot = plot_panel(FORM.id("eigenspectra"), title, redrawn=True)
    return html.Div([plot, readout], className="eigenspectra")


def path_tab() -> html.Div:
    return grid(
        plot_panel(FORM.id("sparsity"), "Sparsity against ρ", height=300, redrawn=True),
        plot_panel(FORM.id("survival"), "What survives at each ρ", height=300, redrawn=True),
    )


def paths_data(fit: SparseFit, track: Track, steps: list[int]) -> dict[str, Any]:
    """Return each component at each of the track's stops, with the non-zero loadings alone.

    If `steps` are not among them, they follow as one more stop, which the slider cannot reach.
    """
    parts = [track] if steps in track else [track, Track.of(fit, [steps], track.moved)]
    stops = np.vstack([part.stops for part in parts])
    components = []
    for index, path in enumerate(fit.paths):
        # Many stops share the steps up to this component, and so its vector.
        _, first, rows = np.unique(
            stops[:, : index + 1], axis=0, return_index=True, return_inverse=True
        )
        columns = zip(*(vars(part.components[index]).values() for part in parts), strict=True)
        shown = SparseVectors(*(np.concatenate(column)[first] for column in columns))
        at, pixels = np.nonzero(shown.vectors)
        levels = figures.to_peak(shown.vectors)[at, pixels] * _LEVELS
        weights = fit.weights(shown.vectors)
        components.append(
            {
                "name": figures.component_name(fit, index),
                "colour": figures.COLOURS[index],
                "optimum": path.optimum,
                "best": "nearest" if path.caveat(index + 1) else "optimum",
                "pca": fit.pca_explained[index],
                "rows": rows.ravel().tolist(),
                "rho": shown.rho.tolist(),
                "nonzero": shown.nonzero.tolist(),
                "explained": shown.explained.tolist(),
                "converged": shown.converged.tolist(),
                "height": figures.stretched(shown.sparsity).tolist(),
                "pixels": typed(pixels, np.uint16),
                "levels": typed(np.copysign(np.ceil(abs(levels)), levels), np.int16),
                "shares": typed(weights.to_numpy().ravel()),
            }
        )
    return {
        "axis": typed(fit.axis),
        "levels": _LEVELS,
        "features": list(weights),
        "feature": "Line" if isinstance(fit, SparseSpectra) else "Phase",
        "stops": stops.tolist(),
        "places": len(track.stops),
        "moved": track.moved,
        "components": components,
    }


def register_slider(app: Dash) -> None:
    register_job(
        app,
        FORM,
        FORM.id("fit"),
        *(Output(FORM.id(name), "figure") for name in _PLOTS),
        Output(FORM.id("paths"), "data"),
        *(Output(FORM.id(name), "children") for name in ("summary", "heading", "notes")),
        on=[*FIT, "moved"],
        reads=["steps"],  # `spectra.js` asks again if they leave the track that it holds
        start=track_job,
        show=_show,
    )
    app.clientside_callback(
        ClientsideFunction("spectra", "show"),
        Input(FORM.id("paths"), "data"),
        *(Input(FORM.id(name), "figure") for name in _PLOTS),
        Input(FORM.id("steps"), "value"),
        Input(FORM.id("moved"), "value"),
    )
    for name in _PLOTS[1:]:
        app.clientside_callback(
            ClientsideFunction("spectra", "jump"),
            Input(FORM.id(name), "clickData"),
            State(FORM.id(name), "id"),
            prevent_initial_call=True,
        )
    for index, name in enumerate(_PLOTS):
        register_figure(app, FORM, FORM.id(name), _FIELDS, partial(_saved, index))


def _figures(view: View, fit: SparseFit, track: Track) -> list[Figure]:
    first = figures.eigenspectra_figure(fit, track, view.at)
    return [first, figures.sparsity_figure(fit, track), figures.survival_figure(fit, track)]


def _saved(index: int, view: View) -> tuple[str, Figure]:
    drawing = _figures(view, fitted(view), finished(track_job(view)))[index]
    return f"{view.collection}-{_PLOTS[index]}", drawing


def _show(view: View, track: Track) -> tuple[Any, ...]:
    fit = fitted(view)
    if isinstance(fit, SparseSpectra):
        heading = "Sparse eigenspectra"
        fitted_to = f"{fit.count:,} {', '.join(fit.options.classes or ())} spectra"
        rest = f" of {len(fit.collection):,}, on {len(fit.axis):,} pixels"
    else:
        heading, fitted_to = "Sparse eigencurves", f"{fit.count:,} light curves"
        rest = f" of {len(fit.collection):,}, on {len(fit.axis):,} phases"
    return (
        *_figures(view, fit, track),
        paths_data(fit, track, fit.steps(view.at)),
        [html.B(fitted_to), rest],
        [heading, html.Span(" over PCA's, in grey", className="quiet hint")],
        [sentence(note, "note") for note in fit.notes],
    )
