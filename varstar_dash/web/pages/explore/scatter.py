"""One of the four linked plots, as a figure."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import numpy as np

from varstar_dash.analysis.cepheids.luminosity import parse_moduli
from varstar_dash.analysis.columns.quantities import levels
from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.errors import VarstarError
from varstar_dash.store.columns.description import Column
from varstar_dash.web.figures.base import Figure, Trace, axis, figure, plain
from varstar_dash.web.figures.histogram import bin_edges, outline_trace, outlines
from varstar_dash.web.figures.scatter import BUDGET, Colouring, Group, choose, star_traces
from varstar_dash.web.pages.explore.colouring import PAPER, colouring, keys
from varstar_dash.web.pages.explore.planes import Plane
from varstar_dash.web.pages.explore.relations import relation_lines
from varstar_dash.web.pages.explore.selection import selection_mask
from varstar_dash.web.pages.explore.view import View
from varstar_dash.web.selection import FIT
from varstar_dash.web.views import to_query

_UNSELECTED = Group("Not selected", "#D5D8DE")
_COUNTS = Column("histogram", label="Stars")
_MOST_TICKS = 30


def plot_colouring(view: View, result: Analysis, plane: Plane) -> Colouring:
    """A histogram has no markers, so it takes the colours of the paper's view alone."""
    plain_classes = plane.is_histogram and view.colour == PAPER
    return colouring(replace(view, colour="class") if plain_classes else view, result)


def plot_figure(view: View, result: Analysis, plot: int, *, whole: bool = False) -> Figure:
    """Draw the plot for the page, or `whole`, with its selection and its legend, for a file."""
    columns = result.sample.collection.columns
    plane = Plane.of(view, columns, plot)
    x, y = plane.values(view, result)
    across, up = (
        columns.describe(plane.x),
        _COUNTS if plane.is_histogram else columns.describe(plane.y),
    )
    lacking = [one.needs for one, values in ((across, x), (up, y)) if np.isnan(values).any()]
    lack = " or ".join(dict.fromkeys(lacking))
    absent = int((np.isnan(x) | np.isnan(y)).sum())
    if absent == len(x):
        raise VarstarError(f"None of these stars can be plotted here, for want of {lack}.")
    notes = [f"{absent:,} without {lack} omitted"] if absent else []

    scheme = plot_colouring(view, result, plane)
    budget = None if whole or plane.is_histogram else BUDGET
    drawn, total = choose(x, y, scheme.codes, window=plane.window, budget=budget)
    if len(drawn) < total:
        notes.append(f"thinned to {len(drawn):,}: zoom in")
    parts = [(scheme, drawn)]
    if whole and view.lasso:
        chosen = selection_mask(view)[drawn]
        pale = Colouring([_UNSELECTED], np.zeros_like(scheme.codes))
        parts = [(pale, drawn[~chosen]), (scheme, drawn[chosen])]
        if plane.is_histogram:  # as on the page, the selection lies over the counts of all
            parts[0] = replace(scheme, groups=[_UNSELECTED] * len(scheme.groups)), drawn

    traces: list[Trace] = []
    if plane.is_histogram:
        edges = bin_edges(x[drawn], plane.window)
        notes.append(f"bins of {edges[1] - edges[0]:.3g}")
        traces += [outline_trace(*one) for part in parts for one in outlines(x, edges, *part)]
    else:
        ids, labels = None if whole else result.sample.column("id"), (across.label, up.label)
        traces += [
            trace for part in parts for trace in star_traces(x, y, *part, ids, labels=labels)
        ]
    if whole:
        traces = [trace | {"showlegend": False} for trace in traces] + _legend(view, result, plane)

    has_lines = view.relations and across.name == "log_period" and up.kind == "magnitude"
    # A box on a histogram takes a range of one column, which is that column against itself.
    lasso = urlencode({"x": across.name, "y": across.name if plane.is_histogram else up.name})
    drawn_on = to_query(view, [*(name for name in FIT if name != "collection"), "moduli"])
    return figure(
        traces,
        simulated=result.sample.collection.simulated,
        note=" · ".join(notes),
        xaxis=_axis(view, result, across, plane.window[:2]),
        yaxis=_axis(view, result, up, plane.window[2:]),
        shapes=relation_lines(view, result, up.name) if has_lines else [],
        meta={"zoom": f"zoom{plot}", "lasso": f"{lasso}&{drawn_on}", "counts": plane.is_histogram},
    )


def _axis(view: View, result: Analysis, column: Column, ends: tuple[float, ...]) -> dict[str, Any]:
    options: dict[str, Any] = {"range": ends} if ends else {}
    if column is _COUNTS:
        options["rangemode"] = "tozero"
    elif column.kind == "flag":
        options |= {"tickvals": [0, 1], "ticktext": ["no", "yes"]}
    elif column.kind == "text":
        values = levels(result.column(column.name, moduli=parse_moduli(view.moduli)))
        names = values.cat.remove_unused_categories().cat.categories
        ticks = range(0, len(names), -(-len(names) // _MOST_TICKS))
        options |= {"tickvals": list(ticks), "ticktext": [plain(names[at][:20]) for at in ticks]}
        options["automargin"] = True
    return axis(plain(column.title), reverse=column.reverse, **options)


def _legend(view: View, result: Analysis, plane: Plane) -> list[Trace]:
    """Return empty traces, one for each entry."""
    if plane.is_histogram:
        is_scale = colouring(view, result).values is not None
        view = replace(view, colour="class") if view.colour == PAPER else view
        entries = [] if is_scale else keys(view, result)
    else:
        entries = keys(view, result)
    if view.lasso:
        entries.append(replace(_UNSELECTED, name="All") if plane.is_histogram else _UNSELECTED)
    return [
        {
            "type": "scatter",
            "mode": "markers",
            "x": [],
            "y": [],
            "name": plain(key.name),
            "marker": {"color": key.colour, "symbol": key.symbol, "size": 6},
        }
        for key in entries
    ]
