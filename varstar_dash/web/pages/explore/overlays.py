"""What `linked.js` draws over the plots: the selected stars, and the ring of the inspected one."""

from contextlib import suppress
from typing import Any

import numpy as np
from dash import ClientsideFunction, Dash, Input, Output, dcc, html
from numpy.typing import NDArray

from varstar_dash.errors import VarstarError
from varstar_dash.web.figures.base import typed
from varstar_dash.web.figures.histogram import bin_edges, outlines
from varstar_dash.web.figures.palette import SCALE
from varstar_dash.web.figures.scatter import BUDGET, Colouring, choose, layers
from varstar_dash.web.pages.explore.planes import Plane
from varstar_dash.web.pages.explore.scatter import plot_colouring
from varstar_dash.web.pages.explore.selection import selection_mask
from varstar_dash.web.pages.explore.view import AXES, FORM, PLOTS, ZOOMS, View, graph_id
from varstar_dash.web.selection import FIT, fitted


def overlay_stores() -> html.Div:
    stores = [dcc.Store(id=FORM.id(name)) for name in ("lit", "placed")]
    return html.Div([*stores, FORM.gate("lit")], hidden=True)


def _lit(view: View) -> dict[str, Any]:
    """Return the selected stars of each plot, as layers of one marker or of one outline."""
    result, among = fitted(view), selection_mask(view)
    lit = {}
    for plot in PLOTS:
        with suppress(VarstarError):
            plane = Plane.of(view, result.sample.collection.columns, plot)
            draw = _counted if plane.is_histogram else _marked
            scheme = plot_colouring(view, result, plane)
            x, y = plane.values(view, result)
            lit[graph_id(plot)] = draw(plane, x, y, scheme, among)
    return lit


def _marked(plane: Plane, x: NDArray, y: NDArray, scheme: Colouring, among: NDArray) -> list[Any]:
    drawn, _ = choose(x, y, scheme.codes, among=among, window=plane.window)
    marks = []
    for code, at in layers(scheme, drawn):
        group = scheme.groups[code]
        mark = {
            "x": typed(x[at]),
            "y": typed(y[at]),
            "colour": group.colour,
            "symbol": group.symbol,
        }
        if scheme.values is not None and code == 0:
            shades = np.interp(scheme.values[at], scheme.limits, [0, 1])
            mark |= {"shades": typed(shades), "scale": SCALE}
        marks.append(mark)
    return marks


def _counted(plane: Plane, x: NDArray, y: NDArray, scheme: Colouring, among: NDArray) -> list[Any]:
    if not (known := np.isfinite(x)).any():
        return []
    parts = outlines(x, bin_edges(x[known], plane.window), scheme, np.flatnonzero(known & among))
    return [{"x": typed(a), "y": typed(b), "colour": group.colour} for group, a, b in parts]


def _places(view: View) -> dict[str, Any]:
    """Return where the inspected star is in each plot that may not have drawn it."""
    result = fitted(view)
    at = result.sample.position(result.sample.collection.find(view.star))
    places: dict[str, Any] = {}
    for plot in PLOTS if at is not None else ():
        with suppress(VarstarError):
            plane = Plane.of(view, result.sample.collection.columns, plot)
            if plane.is_histogram or len(result.sample) > BUDGET:
                place = [float(values[at]) for values in plane.values(view, result)]
                places |= {graph_id(plot): place} if np.isfinite(place).all() else {}
    return places


def register_overlays(app: Dash) -> None:
    # Whatever is wrong with a view, the plots, the list or the inspector say it.
    @FORM.callback(
        app,
        Output(FORM.id("lit"), "data"),
        on=[*FIT, *AXES, *ZOOMS, "moduli", "colour", "lasso"],
        after=["plots"],
    )
    def light(view: View) -> dict[str, Any]:
        with suppress(VarstarError):
            return _lit(view) if view.lasso else {}
        return {}

    @FORM.callback(
        app, Output(FORM.id("placed"), "data"), on=[*FIT, *AXES, "moduli", "star"], after=["folded"]
    )
    def place(view: View) -> dict[str, Any]:
        with suppress(VarstarError):
            return {"star": view.star, "at": _places(view) if view.star else {}}
        return {}

    FORM.hold(app, "lit", Input(FORM.id("lit"), "data"))
    for store, function in (("lit", "light"), ("placed", "place")):
        app.clientside_callback(
            ClientsideFunction("linked", function), Input(FORM.id(store), "data")
        )
