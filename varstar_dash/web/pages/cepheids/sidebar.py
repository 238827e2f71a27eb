"""The column of controls, and the choices in it that depend on the collection."""

from dataclasses import replace
from typing import Any

from dash import Dash, Output, html, no_update

from varstar_dash.analysis.cepheids.breaks import FOURIER
from varstar_dash.classes import in_order
from varstar_dash.science.components.pca import MOST_AUTOMATIC
from varstar_dash.store.columns.description import standard_column
from varstar_dash.store.opening import open_curves
from varstar_dash.web.pages.cepheids.fit import class_shown
from varstar_dash.web.pages.cepheids.view import FORM, NO_ROW, STARS, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.collection import collection_picker, name_boxes, name_picker
from varstar_dash.web.parts.panels import section
from varstar_dash.web.selection import Stars, sample_of

_MODES = {"FU": "FU: fundamental mode", "FO": "FO: first overtone"}


def sidebar(view: View) -> list[Any]:
    stars = section(
        "Stars",
        collection_picker(FORM, view),
        controls.select(
            FORM.bind(view, "mode"),
            "Class",
            {view.mode: _MODES.get(view.mode, view.mode)},
            help="Each mode has its own resonances. Any other class can be searched too.",
        ),
        name_picker(FORM, view, "galaxies", "Galaxies", help="Each gets a column and its own fit."),
        controls.period_range(FORM, view),
        controls.filter_box(FORM, view),
    )
    fit = section(
        "PCA and ICA",
        controls.method_switch(FORM.bind(view, "method")),
        controls.components_and_seed(FORM, view),
    )
    return [stars, fit, _rows(view), _marks(view)]


def _rows(view: View) -> html.Div:
    def picker(field: str, label: str, names: list[str], help: str) -> html.Div:
        shown = [name for name in (*names, getattr(view, field)) if name != NO_ROW]
        choices = {name: standard_column(name).label for name in shown} | {NO_ROW: "Hidden"}
        return controls.select(FORM.bind(view, field), label, choices, help=help)

    numbers = range(1, MOST_AUTOMATIC + 1)
    pc = picker("pc", "PCA", [f"pc{n}" for n in numbers], "The principal component to plot.")
    ic = picker(
        "ic",
        "ICA",
        [f"ic{n}" for n in numbers],
        "The independent component to plot. IC1 explains the most variance in the curves.",
    )
    fourier = picker(
        "fourier",
        "Fourier",
        [*FOURIER, "amplitude"],
        "R is a harmonic's amplitude over the first's, and φ is its phase, as OGLE defines them.",
    )
    across = controls.segments(
        FORM.bind(view, "across"),
        "Against",
        {"log_period": "log P", "period": "P"},
        help="The horizontal axis. The search for breaks always works in log P.",
    )
    return section("Rows", controls.row(pc, ic), controls.row(fourier, across))


def _marks(view: View) -> html.Div:
    marks = {
        "median": ("Running median", "The median of the stars nearby in period, at least 15."),
        "found": ("Breaks found", "Each significant break, in a band that is its 95% interval."),
        "quoted": ("Periods in the literature", "Where papers have reported a change of shape."),
    }
    toggles = (
        controls.toggle(FORM.bind(view, name), label, help=help)
        for name, (label, help) in marks.items()
    )
    return section("Draw", *toggles)


def register_sidebar(app: Dash) -> None:
    @FORM.callback(app, Output(FORM.id("galaxies"), "children"), on=STARS)
    def count(view: View) -> list[Any]:
        everywhere = replace(Stars.of(view), galaxies=(), classes=(class_shown(view),))
        galaxies = sample_of(everywhere).column("galaxy")
        return name_boxes(galaxies.value_counts(sort=False).to_dict(), view.galaxies)

    @FORM.callback(
        app,
        Output(FORM.id("mode"), "data"),
        on=["collection", "mode"],
        failed=lambda _: [no_update],  # the plot gives the reason
    )
    def offer(view: View) -> list[Any]:
        shown, counts = class_shown(view), open_curves(view.collection).manifest.counts
        names = in_order([shown, *counts], list(_MODES))
        return controls.options(
            {view.mode if name == shown else name: _MODES.get(name, name) for name in names}
        )
