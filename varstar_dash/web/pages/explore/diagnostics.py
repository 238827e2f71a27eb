"""What the fit looks like inside: variances, eigencurves, the choice of K and the clusters."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Output, html

from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.classes import GROUPS, UNKNOWN
from varstar_dash.science.folding import PHASES
from varstar_dash.store.collection import Collection
from varstar_dash.web.cache.shelves import cached_with, in_turn
from varstar_dash.web.figures.base import MARGIN, Figure, axis, figure, line
from varstar_dash.web.figures.palette import BLUE, INK, VERMILION, series_colour
from varstar_dash.web.pages.explore.view import FORM, View
from varstar_dash.web.parts.panels import grid, panel, plot_panel, table
from varstar_dash.web.selection import FIT, Fit, fitted, stamp

_PLOTS = {
    "scree": "Scree plot",
    "centres": "Mean curve of each cluster",
    "distortion": "Distortion",
    "mean": "Mean curve",
    "eigencurves": "Eigencurves",
    "mixing": "What each IC adds to a curve",
}
_MOST_CURVES = 6


def diagnostics_tab() -> html.Div:
    return html.Div(id=FORM.id("diagnostics"), className="waits")


def _counted(
    values: np.ndarray, marked: int, note: str, titles: tuple[str, str], simulated: bool
) -> Figure:
    """Plot values against 1, 2, 3…, with one ringed."""
    counts = np.arange(1, len(values) + 1)
    hover = {"hoverinfo": "all", "hovertemplate": "%{x}: %{y:.4g}<extra></extra>"}
    curve = {**line(counts, values, BLUE), "mode": "lines+markers", **hover}
    ring = {
        **line([marked], [values[marked - 1]], VERMILION),
        "mode": "markers",
        "marker": {"symbol": "circle-open", "size": 14, "color": VERMILION, "line": {"width": 2}},
    }
    return figure(
        [curve, ring],
        simulated=simulated,
        note=note,
        xaxis=axis(titles[0], dtick=1 if len(values) <= 12 else None),
        yaxis=axis(titles[1], rangemode="tozero"),
    )


def _curves(curves: np.ndarray, names: Sequence[str], title: str, simulated: bool) -> Figure:
    """Plot curves over two cycles, fainter downward."""
    cycles = np.concatenate([PHASES, PHASES + 1])
    traces = [
        line(cycles, np.tile(curve, 2), series_colour(index) if name else INK, name)
        for index, (curve, name) in enumerate(zip(curves, names, strict=False))
    ]
    legend_rows = math.ceil(len(traces) * (max(map(len, names)) + 10) / 60) if any(names) else 0
    return figure(
        traces,
        simulated=simulated,
        note=f"The first {len(traces)} of {len(curves)}" if len(traces) < len(curves) else "",
        xaxis=axis("Phase", range=[0, 2], dtick=0.5),
        yaxis=axis(title, reverse=True),
        showlegend=any(names),
        margin={**MARGIN, "b": MARGIN["b"] + 21 * legend_rows},
    )


def _variances(result: Analysis) -> html.Div:
    frame = pd.DataFrame(
        {
            "PC": np.arange(1, len(result.eigenvalues) + 1),
            "Eigenvalue": result.eigenvalues,
            "Variance": result.explained,
            "Cumulative": np.cumsum(result.explained),
        }
    )
    return table(frame, {"Eigenvalue": ".4f", "Variance": ".2%", "Cumulative": ".2%"})


def agreements(result: Analysis) -> dict[str, float]:
    """Return the ARI against the groups and the classes, where there are several to tell apart."""
    classes = result.crosstab.index.difference([UNKNOWN])
    groups = {GROUPS.get(name, name) for name in classes}
    scores = {"groups": (groups, result.ari), "classes": (classes, result.ari_classes)}
    return {name: ari for name, (kinds, ari) in scores.items() if len(kinds) > 1}


def _membership(result: Analysis) -> list[Any]:
    counts = result.crosstab.map("{:,}".format).rename_axis("Class").reset_index()
    known = [f"{ari:.3f} with the {name}" for name, ari in agreements(result).items()]
    words = (
        f"Adjusted Rand index: {', '.join(known)}. 1 is a perfect match and 0 is chance."
        if known
        else "There is no Rand index: it needs stars of two known classes."
    )
    return [table(counts), html.P(words, className="caption")]


def _figures(result: Analysis) -> dict[str, Figure]:
    simulated, kept = result.sample.collection.simulated, result.components
    numbers = range(1, min(kept, _MOST_CURVES) + 1)
    distortion = result.distortion()
    scaled = "Scaled magnitude"
    return {
        "scree": _counted(
            100 * result.explained, kept, f"{kept} kept", ("PC", "Variance (%)"), simulated
        ),
        "eigencurves": _curves(
            result.eigencurves, [f"PC{n}" for n in numbers], "Loading", simulated
        ),
        "mixing": _curves(result.mixing, [f"IC{n}" for n in numbers], scaled, simulated),
        "mean": _curves(result.mean[None], [""], scaled, simulated),
        "distortion": _counted(
            distortion.values,
            distortion.suggested,
            f"The elbow suggests K = {distortion.suggested}",
            ("K", "Distortion"),
            simulated,
        ),
        "centres": _curves(result.cluster_curves(), result.cluster_names[:12], scaled, simulated),
    }


def _cached_figures(collection: Collection, fit: Fit) -> dict[str, Figure]:
    result = fitted(fit)
    return in_turn(lambda _: _figures(result), result.sample)


def register_diagnostics(app: Dash) -> None:
    @FORM.callback(
        app, Output(FORM.id("diagnostics"), "children"), on=[*FIT, "tab"], after=["plots"]
    )
    def diagnose(view: View) -> html.Div | None:
        if view.tab != "diagnostics":
            return None
        result = fitted(view)
        collection = result.sample.collection
        figures = cached_with(stamp(collection, view), _cached_figures, collection, Fit.of(view))
        scree, *others = (
            plot_panel(FORM.id(name), title, height=300, figure=figures[name])
            for name, title in _PLOTS.items()
        )
        return grid(
            panel("Variance", _variances(result), id=FORM.id("variances")),
            scree,
            panel("Classes in each cluster", *_membership(result), id=FORM.id("membership")),
            *others,
        )
