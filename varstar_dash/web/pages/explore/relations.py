"""Period-luminosity fits: their lines, their tables and their download."""

from typing import Any

import pandas as pd
from dash import Dash, Output, html

from varstar_dash.analysis.cepheids.luminosity import (
    PeriodLuminosity,
    parse_moduli,
    period_luminosity,
)
from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.formats.table_export import Export
from varstar_dash.store.columns.reading import Columns
from varstar_dash.web.cache.shelves import cached_with
from varstar_dash.web.figures.palette import INK
from varstar_dash.web.pages.explore.export import exported
from varstar_dash.web.pages.explore.menus import column_select
from varstar_dash.web.pages.explore.planes import column_of
from varstar_dash.web.pages.explore.view import FORM, View
from varstar_dash.web.pages.explore.wesenheit import register_wesenheit, wesenheit_form
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import register_table, table_menu
from varstar_dash.web.parts.panels import panel, table
from varstar_dash.web.selection import FIT, fitted

_FIELDS = [*FIT, "band", "moduli", "all_classes"]


def _relations(view: View, result: Analysis, band: str) -> PeriodLuminosity:
    moduli = parse_moduli(view.moduli)
    added = result.sample.collection.columns.stamp(band)
    return cached_with(
        added, period_luminosity, result.sample, band, moduli, all_classes=view.all_classes
    )


def _chosen(view: View) -> PeriodLuminosity:
    result = fitted(view)
    return _relations(view, result, column_of(view, result.sample.collection.columns, "band"))


def relation_lines(view: View, result: Analysis, band: str) -> list[dict[str, Any]]:
    """Return each relation over the periods it was fitted to, as a shape above the points."""
    lines = []
    for fit in _relations(view, result, band).table.to_dict("records"):
        x0, x1 = fit["log_period_min"], fit["log_period_max"]
        y0, y1 = (fit["slope"] * end + fit["intercept"] for end in (x0, x1))
        ends = {"x0": x0, "x1": x1, "y0": y0, "y1": y1}
        lines.append({"type": "line", "line": {"color": INK, "width": 1}, **ends})
    return lines


def relations_tab(view: View) -> html.Div:
    tools = [
        column_select(
            view, "band", "Band", help="The magnitude to fit against log P. W is free of reddening."
        ),
        html.Div(id=FORM.id("relation-plots"), className="toolbar"),
        table_menu(FORM.id("fits"), "Fits", help="Download the fitted relations."),
        table_menu(FORM.id("residuals"), "Residuals", help="Download each star's residual."),
    ]
    body = html.Div(id=FORM.id("relation-tables"), className="waits")
    return panel("Magnitude = slope × log P + intercept", body, wesenheit_form(), tools=tools)


def _plot_buttons(relations: PeriodLuminosity, columns: Columns) -> list[html.Button]:
    plots = {"Plot": ({"x3": "log_period", "y3": relations.band}, "these relations in the third")}
    if relations.band == columns.stored.magnitude:
        plots["Plot residuals"] = (
            {"x4": "log_period", "y4": "residual"},
            "each star's distance from its relation in the fourth",
        )
    return [
        controls.button(label, help=f"Show {what} plot.", **controls.sets(axes))
        for label, (axes, what) in plots.items()
    ]


def _with_error(frame: pd.DataFrame, name: str) -> list[str]:
    pairs = zip(frame[name], frame[f"{name}_err"], strict=True)
    return [f"{value:.3f} ± {error:.3f}".replace("-", "−") for value, error in pairs]


def _tables(relations: PeriodLuminosity) -> list[Any]:
    fits, moduli = relations.table, relations.relative_moduli
    parts: list[Any] = []
    if len(fits):
        columns = {
            "Galaxy": fits["galaxy"],
            "Class": fits["class"],
            "Slope": _with_error(fits, "slope"),
            "Intercept": _with_error(fits, "intercept"),
            "Scatter (mag)": fits["scatter"].map("{:.3f}".format),
            "N": fits["stars"].map("{:,}".format),
            "Clipped": fits["clipped"].map("{:,}".format),
            "Left out": fits["left_out"].map("{:,}".format),
        }
        parts.append(table(pd.DataFrame(columns)))
    if len(moduli):
        columns = {
            "Class": moduli["class"],
            "Galaxies": moduli["galaxy"] + " − " + moduli["reference"],
            "Relative distance modulus (mag), statistical error": _with_error(moduli, "modulus"),
        }
        parts.append(table(pd.DataFrame(columns)))
    words = " ".join(relations.notes) or ("" if len(fits) else "No relation fits these stars.")
    return [*parts, html.P(words, className="caption")]


def _exported(view: View, frame: pd.DataFrame, what: str) -> Export:
    band = _chosen(view).band
    settings = {"band": band, "moduli": view.moduli, "all_classes": view.all_classes}
    return exported(view, frame, f"{what}-{band}", **settings)


def register_relations(app: Dash) -> None:
    @FORM.callback(
        app,
        Output(FORM.id("relation-tables"), "children"),
        Output(FORM.id("relation-plots"), "children"),
        on=[*_FIELDS, "tab"],
        after=["plots"],
    )
    def tabulate(view: View) -> Any:
        if view.tab != "relations":
            return None, None
        relations = _chosen(view)
        return _tables(relations), _plot_buttons(relations, fitted(view).sample.collection.columns)

    def fits_file(view: View) -> Export:
        frame = _chosen(view).table
        return _exported(view, frame, "relations")

    def residuals_file(view: View) -> Export:
        result = fitted(view)
        relations = _chosen(view)
        frame = pd.DataFrame(
            {name: result.sample.column(name) for name in ("id", "galaxy", "class", "period")}
        ).assign(residual=relations.residuals, in_fit=relations.used)
        return _exported(view, frame, "residuals")

    register_table(app, FORM, FORM.id("fits"), _FIELDS, fits_file)
    register_table(app, FORM, FORM.id("residuals"), _FIELDS, residuals_file)
    register_wesenheit(app)
