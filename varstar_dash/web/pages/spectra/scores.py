"""SPC1 against SPC2 beside PC1 against PC2, and the spectrum behind a point."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Output, html, no_update

from varstar_dash.analysis.spectra.classification import obstacle
from varstar_dash.analysis.spectra.sparse import SparseFit, SparseSpectra
from varstar_dash.science.spectra.classifier import boundary
from varstar_dash.store.opening import open_collection
from varstar_dash.store.spectra import SpectraCollection
from varstar_dash.web.figures.base import Figure, axis, figure, line, without_webgl
from varstar_dash.web.figures.palette import INK
from varstar_dash.web.figures.scatter import BUDGET, by_name, choose, star_traces
from varstar_dash.web.pages.spectra.figures import described, kept_figure
from varstar_dash.web.pages.spectra.fit import fitted
from varstar_dash.web.pages.spectra.view import FIT, FORM, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import register_figure
from varstar_dash.web.parts.panels import facts, grid, plot_panel
from varstar_dash.web.parts.progress import after_job

_PLANES = {"spc": "DCPCA", "pc": "PCA"}
_MOST_SVG_POINTS = 1500
_FACTS = {
    "class": "Class",
    "subclass": "Subclass",
    "object": "Object",
    "galaxy": "Galaxy",
    "period": "Period (d)",
}


def scores_tab() -> html.Div:
    return grid(
        *(
            plot_panel(FORM.id(kind), title, height=316, linked=True, redrawn=True)
            for kind, title in _PLANES.items()
        )
    )


def spectrum_panel() -> list[Any]:
    title = html.H2(id=FORM.id("star-name"), className="waits")
    mean = controls.button("Mean", help="Show the mean again.", **controls.sets({"star": ""}))
    return [
        plot_panel(
            FORM.id("kept"), title, height="clamp(300px, 44vh, 460px)", tools=[mean], redrawn=True
        ),
        html.Div(id=FORM.id("facts"), className="waits"),
    ]


def scores_figure(
    fit: SparseFit, scores: pd.DataFrame, kind: str, *, whole: bool = False
) -> Figure:
    x, y = (scores[f"{kind}{number}"].to_numpy() for number in (1, 2))
    labels = f"{kind.upper()}1", f"{kind.upper()}2"
    classes = pd.Categorical(scores["class"], categories=list(fit.collection.manifest.counts))
    colouring = by_name(pd.Series(classes))
    drawn, total = choose(x, y, colouring.codes, budget=None if whole else BUDGET)
    traces = star_traces(x, y, colouring, drawn, scores["id"], labels=labels)
    notes = [f"{len(drawn):,} of {total:,} drawn"] if len(drawn) < total else []
    if isinstance(fit, SparseSpectra) and not obstacle(fit.sample):
        used = fit.sample.labelled
        curve = boundary(np.c_[x, y][used], fit.sample.target[used])
        traces.append(line(curve[:, 0], curve[:, 1], INK, "SVM", width=1.2))
        notes.append("boundary fitted to all, as an illustration")
    drawing = figure(
        traces,
        simulated=fit.collection.simulated,
        note=" · ".join(notes),
        xaxis=axis(labels[0]),
        yaxis=axis(labels[1]),
        showlegend=True,
        margin={"l": 50, "r": 10, "t": 16, "b": 66},
    )
    return without_webgl(drawing) if len(drawn) <= _MOST_SVG_POINTS else drawing


def register_scores(app: Dash) -> None:
    moving = [*FIT, "steps"]

    planes = [Output(FORM.id(kind), "figure") for kind in _PLANES]

    @after_job(app, FORM, FORM.id("fit"), *planes, on=[*moving, "tab"])
    def scatter(view: View) -> list[Any]:
        if view.tab != "scores":
            return [no_update] * len(_PLANES)
        fit = fitted(view)
        scores = fit.scores(view.at)
        return [scores_figure(fit, scores, kind) for kind in _PLANES]

    @after_job(app, FORM, FORM.id("fit"), Output(FORM.id("kept"), "figure"), on=[*moving, "star"])
    def inspect(view: View) -> Figure:
        return _kept(view)[1]

    @FORM.callback(
        app,
        Output(FORM.id("facts"), "children"),
        Output(FORM.id("star-name"), "children"),
        on=["collection", "star"],
    )
    def describe(view: View) -> tuple[Any, str]:
        if not view.star:
            hint = "Click a point under Scores to see it here."
            return html.P(hint, className="caption"), "Mean of those fitted"
        collection = open_collection(view.collection)
        table = (
            collection.spectra if isinstance(collection, SpectraCollection) else collection.stars
        )
        row = table.iloc[collection.find(view.star)]
        return facts({name: row[key] for key, name in _FACTS.items() if row.get(key)}), row["id"]

    register_figure(app, FORM, FORM.id("kept"), [*moving, "star"], _kept)
    for kind in _PLANES:
        register_figure(app, FORM, FORM.id(kind), moving, partial(_whole_scatter, kind))


def _whole_scatter(kind: str, view: View) -> tuple[str, Figure]:
    fit = fitted(view)
    drawing, about = (
        scores_figure(fit, fit.scores(view.at), kind, whole=True),
        described(fit, view.at),
    )
    about["title"] = about["title"].replace(" · ", "\n")
    drawing["layout"]["meta"] = (
        about if kind == "spc" else {"method": about["method"].removeprefix("DC")}
    )
    return f"{view.collection}-{kind}", drawing


def _kept(view: View) -> tuple[str, Figure]:
    return view.star or f"{view.collection}-mean", kept_figure(fitted(view), view.star, view.at)
