"""The grid of shape against period: its panel, its data and its export."""

import numpy as np
from dash import Dash, Input, Output, html
from numpy.typing import NDArray

from varstar_dash.analysis.cepheids.breaks import Breaks, quoted_periods, series
from varstar_dash.errors import VarstarError
from varstar_dash.web.figures.base import Figure
from varstar_dash.web.figures.scatter import BUDGET
from varstar_dash.web.jobs.polling import Unfinished, finished
from varstar_dash.web.pages.cepheids.fit import (
    class_shown,
    column_fit,
    fit_options,
    samples,
    search_job,
    searched,
)
from varstar_dash.web.pages.cepheids.trends_figure import GalaxyPanel, trends_figure
from varstar_dash.web.pages.cepheids.view import FIT, FORM, NO_ROW, TRENDS, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import register_figure
from varstar_dash.web.parts.gallery import class_colours
from varstar_dash.web.parts.panels import plot_panel
from varstar_dash.web.views import defaults, to_query
from varstar_dash.words import counted

_ROWS = ("pc", "ic", "fourier")
_MARKS = ("median", "found", "quoted")


def trends_panel() -> html.Div:
    bare = {"pc": "pc1", "ic": "ic1", "fourier": NO_ROW} | dict.fromkeys(_MARKS, False)
    papers = {
        "Paper's figure 3": {"mode": "FU", "across": "log_period"},
        "Figure 4": {"mode": "FO", "across": "period"},
    }
    cleared = dict.fromkeys(("components", "shortest", "longest", "where"), "")
    fit = {"method": "linear", "seed": 0, "zoom": [], **cleared}
    tools = [
        controls.button(
            label,
            help=f"PC1 and IC1 of the {settings['mode']} Cepheids' linear curves, as in the paper.",
            **controls.sets(bare | fit | settings),
        )
        for label, settings in papers.items()
    ]
    usual = {name: defaults(View)[name] for name in (*_ROWS, *_MARKS, "across", "method", "zoom")}
    help = "Bring back smooth curves, the Fourier row, the median and the breaks, and zoom out."
    tools.append(controls.button("Full view", help=help, **controls.sets(usual)))
    return plot_panel(
        FORM.id("trends"),
        "Shape against period",
        height="max(100cqh - 190px, 430px)",
        tools=tools,
        linked=True,
        redrawn=True,
    )


def register_trends(app: Dash) -> None:
    @FORM.callback(
        app,
        Output(FORM.id("trends"), "figure"),
        on=TRENDS,
        extra=[Input(FORM.id("searched"), "data")],
    )
    def draw(view: View, last_search: str | None) -> Figure:
        # The stars are drawn at once, and again with their breaks when the search ends.
        return _figure(view, with_breaks=last_search == to_query(view, FIT), budget=BUDGET)

    def save(view: View) -> tuple[str, Figure]:
        if view.found:
            finished(search_job(view))
        stem = "-".join([view.collection, *samples(view), class_shown(view)])
        return stem, _figure(view, with_breaks=True, budget=None)

    register_figure(app, FORM, FORM.id("trends"), TRENDS, save)


def _figure(view: View, *, with_breaks: bool, budget: int | None) -> Figure:
    names = [name for row in _ROWS if (name := getattr(view, row)) != NO_ROW]
    if not names:
        raise VarstarError("Every row is hidden: choose a PC, an IC or a Fourier parameter.")
    chosen = samples(view)
    results = searched(chosen, fit_options(view)) if with_breaks and view.found else {}
    columns = []
    for galaxy, sample in chosen.items():
        result, star_class = results.get(galaxy), sample.column("class").iloc[0]
        columns.append(
            GalaxyPanel(
                title=f"{galaxy} {star_class}, {counted(len(sample), 'star')}",
                ids=sample.column("id"),
                log_period=np.log10(sample.column("period").to_numpy()),
                rows={name: _values(view, galaxy, name) for name in names},
                found=result.table if isinstance(result, Breaks) else None,
                quoted=quoted_periods(galaxy, star_class),
            )
        )
    excuses = [y for column in columns for y in column.rows.values() if isinstance(y, str)]
    if len(excuses) == len(columns) * len(names):
        raise VarstarError(excuses[0])
    colour, simulated = class_colours(sample.collection)[star_class], sample.collection.simulated
    return trends_figure(view, columns, colour=colour, simulated=simulated, budget=budget)


def _values(view: View, galaxy: str, name: str) -> NDArray | str:
    try:
        values = series(column_fit(view, galaxy), name)
    except Unfinished:
        raise
    except VarstarError as error:
        return str(error)
    return values if np.isfinite(values).any() else "No star here has a measured value."
