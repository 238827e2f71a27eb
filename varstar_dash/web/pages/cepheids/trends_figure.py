"""Components and Fourier parameters against period: the paper's figures 3 and 4."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varstar_dash.analysis.cepheids.breaks import ANGLES
from varstar_dash.science.breaks.running import running_median
from varstar_dash.store.columns.description import standard_column
from varstar_dash.web.figures.base import LEGEND_BELOW, Figure, Trace, axis, figure, line, plain
from varstar_dash.web.figures.palette import BLUE, GREY, INK
from varstar_dash.web.figures.scatter import Colouring, Group, choose, star_traces
from varstar_dash.web.figures.subplots import TOP, column_title, domains, following, inches, suffix
from varstar_dash.web.pages.cepheids.view import View
from varstar_dash.web.pages.cepheids.zoom import zoom_ranges, zoomed

Mark = dict[str, Any]
_BAND = "rgba(0,114,178,0.55)"
_QUOTED_BAND = "rgba(138,143,152,0.16)"


@dataclass(frozen=True)
class GalaxyPanel:
    """One galaxy. `rows` holds each quantity's values (n,), or the reason why there are none."""

    title: str
    ids: pd.Series
    log_period: NDArray
    rows: dict[str, NDArray | str]
    found: pd.DataFrame | None
    quoted: pd.DataFrame


def trends_figure(
    view: View, columns: Sequence[GalaxyPanel], *, colour: str, simulated: bool, budget: int | None
) -> Figure:
    """Draw a row for each quantity. At most `budget` stars are drawn in a panel."""
    names = list(columns[0].rows)
    lefts, tops = domains(len(columns), 0.055), domains(len(names), 0.018, end=TOP)[::-1]
    traces: list[Trace] = []
    layout: dict[str, Any] = {"shapes": [], "annotations": []}
    hidden, dot = 0, 0.85 if len(columns) == 1 else 0.68
    panels = [suffix(index) for index in range(len(columns) * len(names))]
    lowest = panels[len(names) - 1 :: len(names)]
    axes = [*(f"xaxis{own}" for own in lowest), *(f"yaxis{own}" for own in panels)]
    ranges = zoom_ranges(axes, view.zoom)
    for at, (column, left, last) in enumerate(zip(columns, lefts, lowest, strict=True)):
        x = _across(view, column.log_period)
        margin = 0.04 * np.ptp(x) + 1e-3
        span = ranges.get(f"xaxis{last}", [x.min() - margin, x.max() + margin])
        layout["annotations"].append(column_title(column.title, left))
        for row, (name, y) in enumerate(column.rows.items()):
            own = suffix(at * len(names) + row)
            shared = {} if own == last else following(f"x{last}")
            title = "" if shared else standard_column(view.across).title
            layout[f"xaxis{own}"] = axis(title, domain=left, range=span, anchor=f"y{own}", **shared)
            title = "" if at else standard_column(name).title
            layout[f"yaxis{own}"] = axis(title, domain=tops[row], anchor=f"x{own}")
            if isinstance(y, str):
                layout[f"yaxis{own}"]["showticklabels"] = False
                layout["annotations"].append(_excuse(y, own))
                points = [line([], [], colour)]
            else:
                colouring = Colouring([Group("", colour)], np.zeros(len(x), np.intp))
                window = [*span, *ranges.get(f"yaxis{own}", ())]
                drawn, wanted = choose(x, y, colouring.codes, window=window, budget=budget)
                hidden = max(hidden, wanted - len(drawn))
                labels = standard_column(view.across).label, standard_column(name).label
                points = star_traces(x, y, colouring, drawn, column.ids, labels=labels)
                for trace in points:
                    trace["marker"] |= {"size": dot * trace["marker"]["size"], "opacity": 0.65}
                marks = [*_marks(view, column, span, own), *_median(view, column, name, y, own)]
                layout["shapes"] += marks
            where = {"xaxis": f"x{own}", "yaxis": f"y{own}", "showlegend": False}
            traces += [trace | where for trace in points]
        if view.quoted and view.across == "log_period":
            layout["annotations"] += _labels(
                view, column, span, suffix(at * len(names)), len(columns)
            )
    whole = figure(
        [*traces, *_key(view, columns)],
        simulated=simulated,
        note="Dense regions are thinned: zoom in to see every star" if hidden else "",
        showlegend=True,
        legend=LEGEND_BELOW | {"itemclick": False, "itemdoubleclick": False},
        margin={"l": 52, "r": 10, "t": 14, "b": 62},
        meta={"inches": inches(len(columns), 1.75 * len(names))},
        **layout,
    )
    return zoomed(whole, "zoom", axes, view.zoom)


def _across(view: View, log_period: Any) -> Any:
    return 10**log_period if view.across == "period" else log_period


def _median(view: View, column: GalaxyPanel, name: str, y: NDArray, own: str) -> list[Mark]:
    """A shape, because a line trace would lie beneath the WebGL points."""
    if not view.median:
        return []
    log_period, level = running_median(column.log_period, y, angle=name in ANGLES)
    starts = np.isnan(np.append(np.nan, level[:-1]))
    path = "".join(
        f"{'M' if start else 'L'}{a:.5f},{b:.5f}"
        for a, b, start in zip(_across(view, log_period), level, starts, strict=False)
        if not np.isnan(b)
    )
    style = {"type": "path", "path": path, "line": {"color": INK, "width": 1.4}}
    return [{"xref": f"x{own}", "yref": f"y{own}", **style}] if path else []


def _quoted_within(
    view: View, column: GalaxyPanel, span: list[float]
) -> list[tuple[str, float, float]]:
    ends = (_across(view, column.quoted[name]) for name in ("log_period_min", "log_period_max"))
    quoted = zip(column.quoted["label"], *ends, strict=True)
    return [
        (label, low, high) for label, low, high in quoted if span[0] < (low + high) / 2 < span[1]
    ]


def _marks(view: View, column: GalaxyPanel, span: list[float], own: str) -> list[Mark]:
    upright = {"xref": f"x{own}", "yref": f"y{own} domain", "y0": 0, "y1": 1, "layer": "below"}

    def rule(x: float, **style: Any) -> Mark:
        return {**upright, "type": "line", "x0": x, "x1": x, "line": {"width": 1.2, **style}}

    def band(low: float, high: float, fill: str) -> Mark:
        paint = {"fillcolor": fill, "line": {"width": 0}}
        return {**upright, "type": "rect", "x0": low, "x1": high, **paint}

    marks = []
    for _, low, high in _quoted_within(view, column, span) if view.quoted else []:
        if high > low:
            marks.append(band(low, high, _QUOTED_BAND))
        marks.append(rule((low + high) / 2, color=GREY, dash="dash"))
    if column.found is not None:
        places = _across(view, column.found[["log_period", "low", "high"]].to_numpy(float))
        for place, low, high in places.tolist():
            marks += [band(low, high, _BAND) | {"y1": 0.035}, rule(place, color=BLUE)]
    return marks


def _labels(
    view: View, column: GalaxyPanel, span: list[float], own: str, columns: int
) -> list[Mark]:
    """Name the quoted periods in the top panel, beside their lines, wherever there is room."""
    place = {"xref": f"x{own}", "yref": f"y{own} domain", "y": 0.06, "textangle": -90}
    style = {"xanchor": "right", "yanchor": "bottom", "showarrow": False, "borderpad": 0}
    labels: list[Mark] = []
    for label, low, high in _quoted_within(view, column, span):
        x = (low + high) / 2
        if not labels or x - labels[-1]["x"] > 0.022 * columns * (span[1] - span[0]):
            labels.append({**place, **style, "x": x, "text": label, "font": {"size": 9}})
    return labels


def _excuse(text: str, own: str) -> Mark:
    words = "<br>".join(map(plain, textwrap.wrap(text, 32)))
    place = {"xref": f"x{own} domain", "yref": f"y{own} domain", "x": 0.5, "y": 0.5}
    return {**place, "text": words, "showarrow": False}


def _key(view: View, columns: Sequence[GalaxyPanel]) -> list[Trace]:
    """Empty lines, which give the shapes their entries in the legend."""
    any_found = any(column.found is not None and len(column.found) for column in columns)
    any_quoted = view.quoted and any(len(column.quoted) for column in columns)
    nowhere = [np.nan], [np.nan]
    entries = [
        (view.median, line(*nowhere, INK, "Median")),
        (any_found, line(*nowhere, BLUE, "Break (95%)")),
        (any_quoted, line(*nowhere, GREY, "Literature", dash="dash")),
    ]
    return [entry for shown, entry in entries if shown]
