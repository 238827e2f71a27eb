"""One of the four linked plots, as a figure."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varstar_dash.analysis.luminosity import BANDS, parse_moduli
from varstar_dash.analysis.quantities import describe, quantity
from varstar_dash.analysis.shapes import Analysis
from varstar_dash.errors import VarstarError
from varstar_dash.web.explore.colouring import colouring, keys
from varstar_dash.web.explore.relations import relation_lines
from varstar_dash.web.explore.view import FIT, View
from varstar_dash.web.figures.base import Figure, axis, figure, plain
from varstar_dash.web.figures.scatter import BUDGET, choose, star_traces
from varstar_dash.web.views import to_query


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
    ids = None if whole else result.sample.column("id")
    traces = star_traces(x, y, scheme, drawn, ids, labels=(across.label, up.label))
    if whole:
        traces = [{**trace, "showlegend": False} for trace in traces] + _key_traces(view, result)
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


def _key_traces(view: View, result: Analysis) -> list[dict[str, Any]]:
    return [
        {
            "type": "scatter",
            "mode": "markers",
            "x": [],
            "y": [],
            "name": plain(key.name),
            "marker": {"color": key.colour, "symbol": key.symbol, "size": 6},
        }
        for key in keys(view, result)
    ]
