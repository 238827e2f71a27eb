"""What all figures share. They are neutral in colour: the style sheet themes their text."""

import base64
import html
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Figure = dict[str, Any]
Trace = dict[str, Any]

FONTS = "-apple-system, BlinkMacSystemFont, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif"

CONFIG: Any = {
    "showSendToCloud": False,
    "displaylogo": False,
    "showTips": False,
    "doubleClick": "autosize",
    "modeBarButtons": [["zoom2d", "pan2d", "autoScale2d"]],
}

MARGIN = {"l": 52, "r": 10, "t": 16, "b": 42}
LEGEND_BELOW = {
    "orientation": "h",
    "x": 0,
    "y": 0,
    "yref": "container",
    "yanchor": "bottom",
    "font": {"size": 10},
}


def typed(values: ArrayLike, dtype: DTypeLike = np.float32) -> dict[str, str]:
    """Encode a 1-D or 2-D array for plotly.js. Times need `np.float64`."""
    array = np.ascontiguousarray(values, dtype=dtype)
    encoded = {"dtype": array.dtype.str[1:], "bdata": base64.b64encode(array.data).decode()}
    return encoded if array.ndim == 1 else {**encoded, "shape": str(array.shape)[1:-1]}


def untyped(values: Any) -> NDArray[Any]:
    """Return a trace's array, whether or not `typed` encoded it."""
    if not isinstance(values, dict):
        return np.asarray(values, dtype=float)
    array = np.frombuffer(base64.b64decode(values["bdata"]), dtype=values["dtype"])
    return array.reshape([int(size) for size in values.get("shape", "-1").split(",")])


def plain(text: object) -> str:
    """Make a name from a file safe in titles, legends and hover labels, which render HTML."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def axis(title: str = "", *, reverse: bool = False, **options: Any) -> dict[str, Any]:
    """Return an axis. Magnitudes take `reverse`, so that they grow downward."""
    return {
        "title": {"text": title, "standoff": 6, "font": {"size": 12}},
        "autorange": False if "range" in options else "reversed" if reverse else True,
        "gridcolor": "rgba(138,143,152,0.14)",
        "linecolor": "rgba(138,143,152,0.6)",
        "tickcolor": "rgba(138,143,152,0.6)",
        "showline": True,
        "mirror": True,
        "ticks": "inside",
        "ticklen": 4,
        "ticklabelstandoff": 3,
        "zeroline": False,
        **options,
    }


def line(x: ArrayLike, y: ArrayLike, colour: str, name: str = "", **style: Any) -> Trace:
    """Return an SVG line, in the legend if it has a name. `style` is `width` or `dash`."""
    return {
        "type": "scatter",
        "mode": "lines",
        "x": typed(x),
        "y": typed(y),
        "name": plain(name),
        "showlegend": bool(name),
        "line": {"color": colour, "width": 1.6, **style},
        "hoverinfo": "skip",
    }


def figure(traces: Sequence[Trace], *, simulated: bool, note: str = "", **layout: Any) -> Figure:
    """Return a figure. `note` says what it leaves out; that and `simulated` survive export."""
    words = " · ".join(filter(None, ["Simulated data" if simulated else "", plain(note)]))
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "xanchor": "right"}
    remark = {**corner, "yanchor": "bottom", "text": words, "showarrow": False, "borderpad": 0}
    annotations = [{**remark, "font": {"size": 10}}] if words else []
    return {
        "data": list(traces),
        "layout": {
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "font": {"family": FONTS, "size": 11},
            "margin": {**MARGIN, "b": 66} if layout.get("showlegend") else MARGIN,
            "showlegend": False,
            "legend": LEGEND_BELOW,
            "hovermode": "closest",
            "hoverlabel": {"font": {"size": 12}},
            "spikedistance": 0,
            **layout,
            "annotations": [*annotations, *layout.get("annotations", [])],
        },
    }


def message_figure(text: str) -> Figure:
    """Return a figure that holds only a sentence."""
    words = "<br>".join(plain(part) for part in textwrap.wrap(text, 46))
    centre = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5, "showarrow": False}
    return figure(
        [],
        simulated=False,
        xaxis={"visible": False, "fixedrange": True},
        yaxis={"visible": False, "fixedrange": True},
        margin={"l": 4, "r": 4, "t": 4, "b": 4},
        annotations=[{**centre, "text": words, "font": {"size": 13}}],
    )


def without_webgl(value: Any) -> Any:
    """Turn a figure's WebGL traces into SVG ones, for a browser that has no WebGL."""
    if not isinstance(value, dict):
        return value
    traces = [
        {**trace, "type": "scatter"} if trace.get("type") == "scattergl" else trace
        for trace in value["data"]
    ]
    return {**value, "data": traces}
