"""One of the four linked plots, as a figure."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varstar_dash.analysis.cepheids.luminosity import BANDS, parse_moduli
from varstar_dash.analysis.columns.quantities import describe, quantity
from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.errors import VarstarError
from varstar_dash.web.figures.base import Figure, Trace, axis, figure, plain
from varstar_dash.web.figures.scatter import BUDGET, Colouring, Group, choose, star_traces
from varstar_dash.web.pages.explore.colouring import colouring, keys
from varstar_dash.web.pages.explore.relations import relation_lines
from varstar_dash.web.pages.explore.selection import selection_mask
from varstar_dash.web.pages.explore.view import View
from varstar_dash.web.selection import FIT
from varstar_dash.web.views import to_query

_UNSELECTED = Group("Not selected", "#D5D8DE")


@dataclass(frozen=True)
class Plane:
    """The two quantities that a plot shows, and the part of them in view."""

    x: str
    y: str
    window: tuple[float, ...]

    @classmethod
    def of(cls, view: View, plot: int) -> "Plane":
        x, y, window = (getattr(view, f"{name}{plot}") for name in ("x", "y", "zoom"))
        return cls(x, y, window if len(window) == 4 else ())

    def values(self, view: View, result: Analysis) -> list[NDArray[np.floating]]:
        moduli = parse_moduli(view.moduli)
        return [quantity(result, name, moduli=moduli) for name in (self.x, self.y)]


def scatter_figure(view: View, result: Analysis, plot: int, *, whole: bool = False) -> Figure:
    """Draw the plot for the page, or `whole` and with its legend, for a file."""
    plane = Plane.of(view, plot)
    x, y = plane.values(view, result)
    across, up = describe(plane.x), describe(plane.y)
    lacking = [q.needs for q, values in ((across, x), (up, y)) if np.isnan(values).any()]
    lack = " or ".join(dict.fromkeys(lacking))
    absent = int((np.isnan(x) | np.isnan(y)).sum())
    if absent == len(x):
        raise VarstarError(f"None of these stars can be plotted here, for want of {lack}.")

    scheme = colouring(view, result)
    drawn, total = choose(x, y, scheme.codes, window=plane.window, budget=None if whole else BUDGET)
    if whole:
        traces = _file_traces(view, result, x, y, scheme, drawn)
    else:
        ids = result.sample.column("id")
        traces = star_traces(x, y, scheme, drawn, ids, labels=(across.label, up.label))
    with_lines = view.relations and plane.x == "log_period" and plane.y in BANDS

    notes = [f"{absent:,} without {lack} omitted"] if absent else []
    if len(drawn) < total:
        notes.append(f"thinned to {len(drawn):,}: zoom in")
    ranges: list[dict[str, Any]] = [{"range": plane.window[at : at + 2]} for at in (0, 2)]
    horizontal, vertical = (
        axis(q.title, reverse=q.reverse, **(limits if plane.window else {}))
        for q, limits in zip((across, up), ranges, strict=True)
    )
    drawn_on = to_query(view, [*(name for name in FIT if name != "collection"), "moduli"])
    return figure(
        traces,
        simulated=result.sample.collection.simulated,
        note=" · ".join(notes),
        xaxis=horizontal,
        yaxis=vertical,
        shapes=relation_lines(view, result, plane.y) if with_lines else [],
        meta={"zoom": f"zoom{plot}", "lasso": f"x={plane.x}&y={plane.y}&{drawn_on}".rstrip("&")},
    )


def _file_traces(
    view: View,
    result: Analysis,
    x: NDArray[np.floating],
    y: NDArray[np.floating],
    scheme: Colouring,
    drawn: NDArray[np.intp],
) -> list[Trace]:
    """Return the stars, the unselected ones pale and beneath, and then the legend's entries."""
    chosen = selection_mask(view)[drawn]
    pale = Colouring([_UNSELECTED], np.zeros_like(scheme.codes))
    points = [
        *star_traces(x, y, pale, drawn[~chosen], None),
        *star_traces(x, y, scheme, drawn[chosen], None),
    ]
    entries = keys(view, result) + [_UNSELECTED] * (not chosen.all())
    return [{**trace, "showlegend": False} for trace in points] + [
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
