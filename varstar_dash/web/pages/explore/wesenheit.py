"""The form that makes a Wesenheit index of any two bands the magnitude to fit and to plot."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html

from varstar_dash.analysis.cepheids.luminosity import wesenheit
from varstar_dash.errors import VarstarError
from varstar_dash.store.opening import open_curves
from varstar_dash.web.pages.explore.view import FORM, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.panels import attributes

_RED, _BLUE, _COEFFICIENT, _USE = (
    FORM.id(f"index-{part}") for part in ("red", "blue", "ratio", "use")
)


def wesenheit_form() -> html.Div:
    red, blue = (
        controls.select({"id": id, "placeholder": label}, label, {}, help=help, labelled=False)
        for id, label, help in (
            (_RED, "Band", "The band of the index, which is also the colour's redder one."),
            (_BLUE, "Bluer", "The bluer band of the colour."),
        )
    )
    ratio = dmc.NumberInput(
        id=_COEFFICIENT,
        size="xs",
        placeholder="R",
        hideControls=True,
        **attributes(aria_label="Coefficient"),
    )
    parts: list[Any] = [
        "Another Wesenheit index:",
        red,
        "−",
        controls.helped(ratio, "The extinction in the band, over the colour's reddening."),
        "× (",
        blue,
        "− that band )",
        controls.button("Fit it", help="Fit this index, and show it in the third plot.", id=_USE),
    ]
    return html.Div(parts, className="toolbar index")


def register_wesenheit(app: Dash) -> None:
    @FORM.callback(
        app,
        Output(_RED, "data"),
        Output(_BLUE, "data"),
        on=["collection"],
        failed=lambda _: [[], []],
    )
    def offer_bands(view: View) -> list[Any]:
        columns = open_curves(view.collection).columns
        bands = {name: columns[name].label for name in columns.magnitudes if name != "W"}
        return [controls.options(bands)] * 2

    @FORM.callback(
        app,
        *map(FORM.output, ("band", "x3", "y3")),
        extra=[
            Input(_USE, "n_clicks"),
            *(State(id, "value") for id in (_RED, _BLUE, _COEFFICIENT)),
        ],
        prevent_initial_call=True,
    )
    def use(view: View, _: Any, red: Any, blue: Any, ratio: Any) -> tuple[str, str, str]:
        if not (red and blue and red != blue and isinstance(ratio, int | float)):
            raise VarstarError("A Wesenheit index needs two different bands and a coefficient.")
        index = wesenheit(str(red), str(blue), ratio)
        return index, "log_period", index
