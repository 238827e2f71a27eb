"""Two groups' mean curves above their difference, for all periods and for each range."""

from typing import Any

import numpy as np
import pandas as pd

from varstar_dash.analysis.shapes.comparison import Comparison, period_range
from varstar_dash.web.figures.base import Figure, Trace, axis, figure, line
from varstar_dash.web.figures.palette import GREY, INK, colours
from varstar_dash.web.figures.subplots import TOP, column_title, domains, following, inches, suffix

_BAND = "rgba(138,143,152,0.3)"
_SPLIT = 0.4


def comparison_figure(comparison: Comparison) -> Figure:
    ranges = comparison.ranges
    traces: list[Trace] = []
    layout: dict[str, Any] = {"annotations": []}
    for at, (curves, across) in enumerate(zip(ranges, domains(len(ranges), 0.015), strict=True)):
        upper, lower = suffix(2 * at), suffix(2 * at + 1)
        span = period_range(*curves[["shortest_period", "longest_period"]].iloc[0])
        title = f"{span if at else 'All periods'}, {curves['pairs'].iloc[0]:,} pairs"
        layout["annotations"].append(column_title(title, across))
        rows = (
            (upper, "Scaled magnitude", [_SPLIT + 0.02, TOP], "y", _means(comparison, curves)),
            (lower, "Difference", [0, _SPLIT], "y2", _difference(comparison, curves)),
        )
        for own, label, height, leader, drawn in rows:
            ticks: dict[str, Any] = {
                "range": [0, 2],
                "tickvals": [0, 0.5, 1, 1.5],
                "anchor": f"y{own}",
            }
            beneath = following(f"x{lower}") if own == upper else {}
            beside = following(leader) if at else {}
            layout[f"xaxis{own}"] = axis(
                "" if beneath else "Phase", domain=across, **ticks, **beneath
            )
            layout[f"yaxis{own}"] = axis(
                "" if at else label, reverse=True, domain=height, anchor=f"x{own}", **beside
            )
            where = {"xaxis": f"x{own}", "yaxis": f"y{own}"} | ({"showlegend": False} if at else {})
            traces += [trace | where for trace in drawn]
    return figure(
        traces,
        simulated=comparison.sample.collection.simulated,
        showlegend=True,
        margin={"l": 58, "r": 10, "t": 18, "b": 66},
        meta={"inches": inches(len(ranges), 3.2), "method": "harmonics of paired stars"},
        **layout,
    )


def _two_cycles(curves: pd.DataFrame, name: str) -> tuple[np.ndarray, np.ndarray]:
    values = curves[name].to_numpy()
    return np.linspace(0, 2, 2 * len(values) + 1), np.resize(values, 2 * len(values) + 1)


def _means(comparison: Comparison, curves: pd.DataFrame) -> list[Trace]:
    first, second = comparison.names
    colour = colours(comparison.names)
    return [
        line(*_two_cycles(curves, "first"), colour[first], first),
        line(*_two_cycles(curves, "second"), colour[second], second, dash="dash"),
    ]


def _difference(comparison: Comparison, curves: pd.DataFrame) -> list[Trace]:
    (phase, low), (_, high) = _two_cycles(curves, "low"), _two_cycles(curves, "high")
    name = f"{' − '.join(comparison.names)}, with its 95% band"
    outline = np.append(phase, phase[::-1]), np.append(low, high[::-1])
    return [
        line(*outline, _BAND, width=0) | {"fill": "toself", "fillcolor": _BAND},
        line([0, 2], [0, 0], GREY, width=1),
        line(*_two_cycles(curves, "difference"), INK, name),
    ]
