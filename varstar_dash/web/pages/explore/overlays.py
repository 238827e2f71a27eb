"""What `linked.js` draws over the plots: the selected stars, and the ring of the inspected one."""

from contextlib import suppress
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, dcc, html

from varstar_dash.errors import VarstarError
from varstar_dash.web.figures.base import typed
from varstar_dash.web.figures.scatter import BUDGET, choose, layers
from varstar_dash.web.pages.explore.colouring import colouring
from varstar_dash.web.pages.explore.scatter import Plane
from varstar_dash.web.pages.explore.selection import selection_mask
from varstar_dash.web.pages.explore.view import AXES, FORM, PLOTS, ZOOMS, View, graph_id
from varstar_dash.web.selection import FIT, fitted


def overlay_stores() -> html.Div:
    stores = [dcc.Store(id=FORM.id(name)) for name in ("lit", "placed")]
    return html.Div([*stores, FORM.gate("lit")], hidden=True)


def _lit(view: View) -> dict[str, Any]:
    """Return the selected stars of each plot, as layers of one colour."""
    result = fitted(view)
    among = selection_mask(view)
    scheme = colouring(view, result)
    lit = {}
    for plot in PLOTS:
        plane = Plane.of(view, plot)
        with suppress(VarstarError):
            x, y = plane.values(view, result)
            drawn, _ = choose(x, y, scheme.codes, among=among, window=plane.window)
            lit[graph_id(plot)] = [
                {"x": typed(x[at]), "y": typed(y[at]), "colour": scheme.groups[code].colour}
                for code, at in layers(scheme, drawn)
            ]
    return lit


def _places(view: View) -> dict[str, Any]:
    """Return where the inspected star is in each plot, if the plots may have thinned it out."""
    result = fitted(view)
    at = result.sample.position(result.sample.collection.find(view.star))
    places = {}
    for plot in PLOTS if at is not None and len(result.sample) > BUDGET else ():
        with suppress(VarstarError):
            places[graph_id(plot)] = [
                float(v[at]) for v in Plane.of(view, plot).values(view, result)
            ]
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
