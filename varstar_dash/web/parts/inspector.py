"""The inspector: one star's curves, values and neighbours.

A page that shows it has the fields `collection`, `method`, `star` and `detail`.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, no_update

from varstar_dash.analysis.cepheids.luminosity import parse_moduli
from varstar_dash.analysis.discovery import nearest
from varstar_dash.analysis.search import find_star
from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.analysis.star import Star, open_star
from varstar_dash.errors import VarstarError
from varstar_dash.science.periods.search import residual_periodogram
from varstar_dash.store.columns.description import by_wavelength
from varstar_dash.store.opening import open_curves
from varstar_dash.web.cache.shelves import cached, in_turn
from varstar_dash.web.figures.base import Figure, message_figure
from varstar_dash.web.figures.light_curve import bands_figure, folded_figure, series_figure
from varstar_dash.web.figures.periodogram import periodogram_figure
from varstar_dash.web.form import Form
from varstar_dash.web.parts.controls import button, helped
from varstar_dash.web.parts.gallery import class_colours, thumbnails
from varstar_dash.web.parts.panels import attributes, plot_panel, sentence, tabs
from varstar_dash.web.parts.star_facts import star_facts
from varstar_dash.web.views import defaults

Detail = Literal["values", "series", "colour", "residuals", "similar"]

_DETAILS = {
    "values": "Values",
    "series": "Series",
    "colour": "Bands",
    "residuals": "Residuals",
    "similar": "Similar",
}
_PLOTTED = {
    "series": "Unfolded",
    "colour": "Every band, folded",
    "residuals": "Periodogram of the residuals",
}
_NO_STAR = "No star chosen"
_INVITATION = "Click a point in any plot, or search above, to see that star's light curve."


def inspector(form: Form[Any], view: Any) -> list[Any]:
    search = dmc.TextInput(
        id=form.id("search"),
        placeholder="Find an id or a position, then Enter",
        size="xs",
        debounce=True,
        **attributes(aria_label="Find a star"),
    )
    help = "Type an id, part of one, or a J2000 position in degrees or as 05:20:31 -69:14:05."
    link = button(
        "Copy link", help="Copy the address of this view.", **attributes(data_copy="address")
    )
    title = html.H2(id=form.id("star-name"), className="waits")
    return [
        html.Div(
            [helped(search, help), html.Div(id=form.id("search-result"))], className="section"
        ),
        plot_panel(form.id("folded"), title, height="clamp(270px, 38vh, 420px)", tools=[link]),
        tabs(
            form.bind(view, "detail"),
            {name: (label, None) for name, label in _DETAILS.items()},
            mounted=False,
        ),
        html.Div(id=form.id("details"), className="waits"),
        form.hidden(view, "star"),
        dcc.Store(id=form.id("search-hit")),
        form.gate("folded"),
    ]


def register_inspector(
    app: Dash,
    form: Form[Any],
    fields: Sequence[str],
    fit: Callable[[Any, Star], Analysis],
    *,
    after: Sequence[str] = (),
) -> None:
    """`fit(view, star)` is the fit that rebuilds the star's curve. It depends on `fields`."""

    settings = [name for name in defaults(form.view) if name == "moduli"]

    def fit_if_any(view: Any, star: Star) -> Analysis | None:
        try:
            return fit(view, star)
        except VarstarError:
            return None  # the plots say why

    @form.callback(
        app,
        Output(form.id("search-result"), "children"),
        form.output("star"),
        Output(form.id("search-hit"), "data"),
        reads=["collection"],
        extra=[Input(form.id("search"), "n_submit"), State(form.id("search"), "value")],
        prevent_initial_call=True,
    )
    def search(view: Any, submitted: Any, text: Any) -> tuple[Any, Any, Any]:
        if not text:
            return None, no_update, None
        match = find_star(open_curves(view.collection), str(text))
        if match.separation is None:
            return None, match.id, match.id
        return sentence(f"{match.id} is {match.separation:.1f}″ away.", "note"), match.id, match.id

    @form.callback(
        app,
        Output(form.id("star-name"), "children"),
        Output(form.id("folded"), "figure"),
        on=[*fields, "star"],
        after=after,
        failed=lambda text: [_NO_STAR, message_figure(text)],
    )
    def fold(view: Any) -> tuple[str, Figure]:
        if not view.star:
            return _NO_STAR, message_figure(_INVITATION)
        star = open_star(open_curves(view.collection), view.star)
        result = fit_if_any(view, star)
        rebuilt = [(f"{result.components} PCs", star.rebuilt(result))] if result else []
        return star.values["id"], _titled(star, _folded(star, rebuilt))

    form.hold(app, "folded", Input(form.id("star-name"), "children"))

    @form.callback(
        app,
        Output(form.id("details"), "children"),
        on=[*fields, "star", "detail", *settings],
        after=["folded"],
    )
    def detail(view: Any) -> Any:
        if not view.star:
            return None
        star = open_star(open_curves(view.collection), view.star)
        if view.detail in _PLOTTED:
            figure = _titled(star, _detail_figure(star, view.detail))
            return plot_panel(
                form.id("detail-plot"), _PLOTTED[view.detail], height=270, figure=figure
            )
        if view.detail == "values":
            return star_facts(
                star, fit_if_any(view, star), parse_moduli(getattr(view, "moduli", ""))
            )
        rows = cached(in_turn, nearest, star.collection.select(), star.row, 12).index
        words = html.P("The nearest shapes in the whole collection.", className="caption")
        gallery = html.Div(thumbnails(star.collection, rows), className="gallery")
        return [words, gallery]


def _style(star: Star) -> dict[str, Any]:
    colour = class_colours(star.collection)[star.values["class"]]
    return {"colour": colour, "simulated": star.collection.simulated}


def _titled(star: Star, figure: Figure) -> Figure:
    """Name the star and its ephemeris in the saved file."""
    values = star.values
    title = (
        f"{values['id']}, {values['class']}, P = {values['period']} d, epoch {values['epoch']:.5f}"
    )
    return {**figure, "layout": {**figure["layout"], "meta": {"title": title}}}


def _folded(star: Star, rebuilt: list[Any]) -> Figure:
    ephemeris = star.values["period"], star.values["epoch"]
    return folded_figure(
        star.photometry, *ephemeris, band=star.band, shape=star.shape, extra=rebuilt, **_style(star)
    )


def _detail_figure(star: Star, detail: str) -> Figure:
    if detail == "series":
        return series_figure(star.photometry, band=star.band, **_style(star))
    if detail == "residuals":
        residuals = residual_periodogram(star.photometry, star.values["period"])
        return periodogram_figure(residuals, simulated=star.collection.simulated)
    bands = {band: star.bands[band] for band in by_wavelength(star.bands)}
    ephemeris = star.values["period"], star.values["epoch"]
    return bands_figure(bands, *ephemeris, simulated=star.collection.simulated)
