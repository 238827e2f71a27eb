"""Accuracy, recall and precision against sparsity, the number of components and σ."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Output, html

from varstar_dash.analysis.spectra.classification import METHODS, RATES, SPLITS, sweep
from varstar_dash.analysis.spectra.sample import SpectraSample
from varstar_dash.web.figures.base import Figure, Trace, axis, figure, line
from varstar_dash.web.figures.palette import BLUE, GREY
from varstar_dash.web.figures.subplots import suffix
from varstar_dash.web.jobs.polling import Job, finished, poll
from varstar_dash.web.pages.spectra.figures import (
    optimum_band,
    sparsity_axis,
    spectra_method,
    stretched,
)
from varstar_dash.web.pages.spectra.fit import spectra_sample
from varstar_dash.web.pages.spectra.view import FIT, FORM, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import register_figure, table_menu
from varstar_dash.web.parts.panels import plot_panel
from varstar_dash.web.parts.progress import job_box, register_job

_PAINTS = {"pca": (GREY, "rgba(138,143,152,0.2)"), "dcpca": (BLUE, "rgba(0,114,178,0.2)")}


def sweeps_tab(view: View) -> html.Div:
    count = controls.segments(
        FORM.bind(view, "swept"),
        "Components in the sparsity column",
        {str(count): str(count) for count in range(1, 5)},
        help="How many components the left column uses, as in the paper's figures 10 and 12.",
        labelled=False,
    )
    tools = [
        html.Span("Components at left", className="quiet"),
        count,
        table_menu(FORM.id("sweep-scores"), "Table", help="Download these curves."),
    ]
    plot = plot_panel(
        FORM.id("sweeps"), "PCA + SVM against DCPCA + SVM", height=500, tools=tools, redrawn=True
    )
    return html.Div([job_box(FORM.id("sweep")), plot])


def sweep_job(view: View) -> Job:
    return poll(sweep, spectra_sample(view))


def sweeps_figure(table: pd.DataFrame, components: int, sample: SpectraSample) -> Figure:
    sigmas = table.loc[table["varied"] == "sigma", "value"].unique()
    across = {
        "sparsity": sparsity_axis(f"Sparsity, with {components} of the components", 2.6, every=2),
        "components": axis("Components", tickvals=[1, 3, 5, 7, 9, 11]),
        "sigma": axis(
            "σ, with 3 components",
            tickvals=np.log10(sigmas).tolist(),
            ticktext=[f"{sigma:g}" for sigma in sigmas],
        ),
    }
    traces: list[Trace] = []
    layout: dict[str, Any] = {"shapes": []}
    for cell, ((row, rate), (column, varied)) in enumerate(
        product(enumerate(RATES), enumerate(across))
    ):
        number = suffix(cell)
        place = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        for method in _PAINTS:
            points = _points(table, varied, method, components)
            traces += [{**trace, **place} for trace in _curve(points, rate, method, named=not cell)]
        lowest = (table[rate] - table[f"{rate}_std"])[table["varied"] != "scaling"].min()
        bottom = {} if row == 2 else {"title": {"text": ""}, "showticklabels": False}
        layout[f"xaxis{number}"] = (
            across[varied]
            | bottom
            | {"domain": [column / 3 + 0.01, column / 3 + 0.32], "anchor": f"y{number}"}
        )
        layout[f"yaxis{number}"] = axis(
            rate.title() if column == 0 else "",
            range=[max(np.nan_to_num(lowest) - 0.02, -0.02), 1.02],
            domain=[(2 - row) / 3, (2 - row) / 3 + 0.31],
            anchor=f"x{number}",
            showticklabels=column == 0,
        )
        if varied == "sparsity":
            layout["shapes"].append(optimum_band("x", number))
    return figure(
        traces,
        simulated=sample.collection.simulated,
        note=f"mean ± standard deviation of {SPLITS} splits; the band is the paper's optimum",
        showlegend=True,
        margin={"l": 50, "r": 6, "t": 16, "b": 62},
        meta={"inches": (7.2, 5.0), "method": spectra_method(sample.options)},
        **layout,
    )


def _points(table: pd.DataFrame, varied: str, method: str, components: int) -> pd.DataFrame:
    """Return one curve's rows, with `x` as it is plotted and `shown` as it is read."""
    rows = table[(table["varied"] == varied) & (table["method"] == method)]
    if varied != "sparsity":
        return rows.assign(
            x=np.log10(rows["value"]) if varied == "sigma" else rows["value"], shown=rows["value"]
        )
    if method == "pca":  # it has no sparsity, so its score is drawn across the panel
        rows = _points(table, "components", method, components)
        level = rows[rows["components"] == components]
        return pd.concat([level.assign(x=x, shown=0.0) for x in (0.0, 2.6)])
    rows = rows[rows["components"] == components].sort_values("sparsity")
    return rows.assign(x=stretched(rows["sparsity"].to_numpy()), shown=rows["sparsity"])


def _curve(points: pd.DataFrame, rate: str, method: str, *, named: bool) -> list[Trace]:
    points = points.dropna(subset=rate)
    x, y, spread = points[["x", rate, f"{rate}_std"]].fillna(0).to_numpy().T
    colour, wash = _PAINTS[method]
    band = line(np.r_[x, x[::-1]], np.r_[y + spread, (y - spread)[::-1]], wash, width=0)
    mean = line(x, y, colour, METHODS[method] if named else "") | {
        "customdata": np.c_[points["shown"], spread].tolist(),
        "hoverinfo": "all",
        "hovertemplate": "%{y:.3f} ± %{customdata[1]:.3f} at %{customdata[0]:.3~g}<extra></extra>",
    }
    return [band | {"fill": "toself", "fillcolor": wash}, mean]


def register_sweeps(app: Dash) -> None:
    def draw(view: View, table: pd.DataFrame) -> Figure:
        return sweeps_figure(table, int(view.swept), spectra_sample(view))

    register_job(
        app,
        FORM,
        FORM.id("sweep"),
        Output(FORM.id("sweeps"), "figure"),
        on=[*FIT, "tab", "swept"],
        start=lambda view: sweep_job(view) if view.tab == "sweeps" else None,
        show=draw,
    )
    register_figure(
        app,
        FORM,
        FORM.id("sweeps"),
        [*FIT, "swept"],
        lambda view: (f"{view.collection}-sweeps", draw(view, finished(sweep_job(view)))),
    )
