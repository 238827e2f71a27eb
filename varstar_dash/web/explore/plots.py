"""The four linked plots, the line that sums up the fit, and what is drawn over the plots."""

from contextlib import suppress
from typing import Any

import numpy as np
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update

from varstar_dash.analysis.luminosity import BANDS
from varstar_dash.analysis.quantities import QUANTITIES
from varstar_dash.errors import VarstarError
from varstar_dash.science.classes import GROUPS
from varstar_dash.web.explore.colouring import NAMED, colouring, legend
from varstar_dash.web.explore.fit import fitted, selected
from varstar_dash.web.explore.scatter import Plane, lit_layers, scatter_figure
from varstar_dash.web.explore.view import FIT, FORM, PLOTS, View
from varstar_dash.web.figures.base import Figure
from varstar_dash.web.figures.scatter import BUDGET
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import register_figure
from varstar_dash.web.parts.panels import menu, plot_panel, sentence

_PRESETS = {
    "PCA": ("log_period", "pc1"),
    "ICA": ("log_period", "ic1"),
    "Fourier": ("log_period", "phi21"),
    "Period–luminosity": ("log_period", "W"),
    "P–L residuals": ("log_period", "residual"),
    "Colour–magnitude": ("colour", "I"),
    "Bailey diagram": ("log_period", "amplitude"),
    "Sky": ("ra", "dec"),
}
_LABELS = {name: quantity.label for name, quantity in QUANTITIES.items()}
_AXES = [f"{axis}{plot}" for plot in PLOTS for axis in "xy"]
_PLANES = [*_AXES, *(f"zoom{plot}" for plot in PLOTS), "moduli"]


def _graph(plot: int) -> str:
    return FORM.id(f"plot{plot}")


def _menu(value: str, others: dict[str, str]) -> dict[str, str]:
    """A select's first choices; `explore.js` adds the components once they are fitted."""
    return others if value in others else {value: value.upper(), **others}


def colour_picker(view: View) -> html.Div:
    return controls.select(
        FORM.bind(view, "colour"),
        "Colour by",
        _menu(view.colour, NAMED | _LABELS),
        help="What colours the points. “Class + cluster marker” is the paper's view.",
        labelled=False,
    )


def plot_grid(view: View) -> html.Div:
    stores = [dcc.Store(id=FORM.id(name)) for name in ("lit", "placed", "count")]
    return html.Div([*(_plot(view, plot) for plot in PLOTS), *stores], className="plots")


def _plot(view: View, plot: int) -> html.Div:
    presets = [
        html.Button(title, **controls.sets({f"x{plot}": x, f"y{plot}": y}))
        for title, (x, y) in _PRESETS.items()
    ]
    title = html.Span(id=FORM.id(f"title{plot}"))
    y, x = (
        controls.select(
            FORM.bind(view, f"{axis}{plot}"),
            f"{direction} axis of plot {plot}",
            _menu(getattr(view, f"{axis}{plot}"), _LABELS),
            help=f"The quantity on the {direction.lower()} axis.",
            labelled=False,
        )
        for axis, direction in (("y", "Vertical"), ("x", "Horizontal"))
    )
    return plot_panel(
        _graph(plot),
        menu(title, presets, help="Choose what this plot shows: the sky, the Bailey diagram…"),
        tools=[y, html.Span("vs", className="quiet"), x],
        linked=True,
        redrawn=True,
    )


def _title(plane: Plane) -> str:
    """Name a plot by the preset that it is a variant of."""
    y = {"pc": "pc1", "ic": "ic1", "ph": "phi21", "r2": "phi21", "r3": "phi21"}.get(plane.y[:2])
    x = "log_period" if y or plane.x == "period" else plane.x
    y = y or (plane.y if plane.y not in BANDS else "I" if x == "colour" else "W")
    return next((title for title, axes in _PRESETS.items() if axes == (x, y)), "Custom")


def register_plots(app: Dash) -> None:
    for plot in PLOTS:
        _register_plot(app, plot)
    _register_summary(app)
    _register_overlays(app)


def _register_plot(app: Dash, plot: int) -> None:
    axes = [f"x{plot}", f"y{plot}"]
    fields = [*FIT, *axes, f"zoom{plot}", "colour", "relations", "all_classes", "moduli"]

    @FORM.callback(app, Output(_graph(plot), "figure"), on=fields)
    def draw(view: View) -> Figure:
        return scatter_figure(view, fitted(view), plot)

    @FORM.callback(app, Output(FORM.id(f"title{plot}"), "children"), on=axes)
    def name(view: View) -> str:
        return _title(Plane.of(view, plot))

    def for_file(view: View) -> tuple[str, Figure]:
        plane = Plane.of(view, plot)
        figure = scatter_figure(view, fitted(view), plot, whole=True)
        return f"{view.collection}-{plane.y}-{plane.x}", figure

    register_figure(app, FORM, _graph(plot), fields, for_file)


def _register_summary(app: Dash) -> None:
    @FORM.callback(
        app,
        Output(FORM.id("notes"), "children"),
        Output(FORM.id("summary"), "children"),
        Output(FORM.id("legend"), "children"),
        Output(FORM.id("count"), "data"),
        on=[*FIT, "colour", "moduli"],
        extra=[State(FORM.id("count"), "data")],
    )
    def summarise(view: View, before: Any) -> tuple[Any, ...]:
        result = fitted(view)
        count, share = result.components, result.explained[: result.components].sum()
        words = f" · {count} component{'s' * (count > 1)} ({share:.1%}) · K = {len(result.cluster_names)}"
        groups = {GROUPS.get(name, name) for name in result.crosstab.index}
        if len(result.crosstab) > 1 and np.isfinite(result.ari):
            ari, against = (
                (result.ari, "groups") if len(groups) > 1 else (result.ari_classes, "classes")
            )
            words += f" · ARI {ari:.2f} with the {against}"
        stars = html.B(f"{len(result.sample):,} {'selected ' * bool(view.within)}stars")
        notes = [sentence(note, "note") for note in result.notes]
        return notes, [stars, words], legend(view, result), no_update if count == before else count

    app.clientside_callback(
        ClientsideFunction("explore", "offerComponents"),
        *(Output(FORM.id(name), "data") for name in ("colour", *_AXES)),
        Input(FORM.id("count"), "data"),
        *(Input(FORM.id(name), "value") for name in ("colour", *_AXES)),
        *(State(FORM.id(name), "data") for name in ("colour", *_AXES)),
        prevent_initial_call=True,
    )


def _register_overlays(app: Dash) -> None:
    @FORM.callback(app, Output(FORM.id("lit"), "data"), on=[*FIT, *_PLANES, "colour", "lasso"])
    def light(view: View) -> dict[str, Any]:
        lit = {}
        with suppress(VarstarError):  # the plots and the list of stars say what is wrong
            if view.lasso:
                result = fitted(view)
                among = np.isin(result.sample.rows, selected(view).rows, kind="table")
                scheme = colouring(view, result)
                for plot in PLOTS:
                    with suppress(VarstarError):
                        lit[_graph(plot)] = lit_layers(view, result, plot, scheme, among)
        return lit

    @FORM.callback(
        app,
        Output(FORM.id("placed"), "data"),
        on=[*FIT, *_AXES, "moduli", "star"],
        extra=[Input(FORM.id("folded-first"), "data")],
    )
    def place(view: View, first: None) -> dict[str, Any]:
        """Say where the inspected star is, in case a plot thinned it out."""
        places = {}
        with suppress(VarstarError):
            result = fitted(view) if view.star else None
            if result and len(result.sample) > BUDGET:
                at = result.sample.position(result.sample.collection.find(view.star))
                for plot in PLOTS if at is not None else ():
                    x, y = Plane.of(view, plot).values(view, result)
                    places[_graph(plot)] = [float(x[at]), float(y[at])]
        return {"star": view.star, "at": places}

    for store, function in (("lit", "light"), ("placed", "place")):
        app.clientside_callback(
            ClientsideFunction("linked", function), Input(FORM.id(store), "data")
        )
