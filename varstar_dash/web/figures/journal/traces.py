"""The traces of a saved figure: markers, lines, steps, bars and heat maps."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from varstar_dash.errors import VarstarError
from varstar_dash.web.figures.base import Trace, untyped
from varstar_dash.web.figures.journal.frames import Frames, Layout, limits_of, settings_of
from varstar_dash.web.figures.journal.style import (
    POINTS_PER_PIXEL,
    paint,
    shades,
    stroke,
    unmarked,
)
from varstar_dash.web.figures.palette import INK

_MOST_VECTOR_POINTS = 20_000
_SYMBOLS = {
    "circle": "o", "square": "s", "triangle-up": "^", "diamond": "D", "triangle-down": "v",
    "cross": "P", "x": "X", "star": "*", "x-thin": "x", "cross-thin": "+",
}  # fmt: skip
_STEPS = {"hv": "steps-post", "vh": "steps-pre", "hvh": "steps-mid"}


def axes_of(trace: Trace) -> tuple[str, str]:
    return trace.get("xaxis", "x"), trace.get("yaxis", "y")


def draw_traces(frames: Frames, layout: Layout, traces: list[Trace]) -> None:
    """Draw each over the last. Above 20,000 points in view the markers alone are rasterised."""
    in_view = [_in_view(layout, trace) for trace in traces]
    rasterised = sum(map(len, in_view)) > _MOST_VECTOR_POINTS
    tops: dict[Any, float] = {}
    for order, (trace, at) in enumerate(zip(traces, in_view, strict=True)):
        frame = frames[axes_of(trace)]
        before = set(frame.get_children())
        x, y = _values(trace["x"]), _values(trace["y"])
        match trace.get("type", "scatter"):
            case "heatmap":
                limits: Any = {"vmin": trace.get("zmin"), "vmax": trace.get("zmax")}
                z, scale = untyped(trace["z"]), shades(trace["colorscale"])
                frame.pcolormesh(x, y, z, cmap=scale, rasterized=True, **limits)
            case "bar":
                _bars(frame, trace, x, y, layout, traces, tops)
            case "scatter" | "scattergl":
                _lines(frame, trace, x, y)
                if "markers" in trace["mode"]:
                    _markers(frame, trace, x[at], y[at], at, rasterised=rasterised)
            case other:
                raise VarstarError(f"A plot of the kind “{other!s:.20}” cannot be saved.")
        _error_bars(frame, trace, x, y)
        for artist in set(frame.get_children()) - before:
            artist.set_zorder(order / len(traces))


def legend_key(trace: Trace) -> Artist:
    """Return what stands for a trace in the legend."""
    if trace.get("type") == "bar":
        return Patch(**_bar_paint(trace))
    if "lines" in trace["mode"]:
        return Line2D([], [], **stroke(trace.get("line", {})))
    marker = trace.get("marker", {})
    colour = marker["colorscale"][0][1] if "colorscale" in marker else _marker_colour(trace)
    symbol, hollow = _symbol(marker)
    style: Any = {"mfc": "none", "mew": 0.7} if hollow else {"mew": 0}
    return Line2D([], [], color=paint(colour), marker=symbol, ms=4, ls="", **style)


def _values(values: Any) -> NDArray[Any]:
    """Numbers, or the names on an axis of categories."""
    if isinstance(values, list) and any(isinstance(value, str) for value in values):
        return np.array([unmarked(str(value)) for value in values])
    return untyped(values)


def _in_view(layout: Layout, trace: Trace) -> NDArray[np.intp]:
    """Return the positions of the markers that a zoom leaves in the frame or on its edge."""
    if "markers" not in trace.get("mode", ""):
        return np.arange(0)
    inside = np.ones(len(_values(trace["x"])), bool)
    for name in axes_of(trace):
        values, limits = _values(trace[name[0]]), limits_of(settings_of(layout, name))
        if limits and values.dtype.kind != "U":
            edge = 0.02 * abs(limits[1] - limits[0])
            inside &= (values >= min(limits) - edge) & (values <= max(limits) + edge)
    return np.flatnonzero(inside)


def _lines(frame: Axes, trace: Trace, x: NDArray[Any], y: NDArray[Any]) -> None:
    line = trace.get("line", {})
    steps = _STEPS.get(line.get("shape"), "default")
    if fill := trace.get("fill"):
        wash: Any = {"color": paint(trace.get("fillcolor", line.get("color", INK))), "linewidth": 0}
        if "fillcolor" not in trace:
            wash["alpha"] = 0.5
        if fill == "toself":
            frame.fill(x, y, **wash)
        elif fill == "tozeroy":
            frame.fill_between(x, y, step=steps.partition("-")[2] or None, **wash)  # type: ignore[arg-type]
        elif fill == "tonexty":
            frame.fill_between(x, y, frame.lines[-1].get_ydata(), **wash)
    if "lines" in trace["mode"]:
        frame.plot(x, y, drawstyle=steps, alpha=trace.get("opacity"), **stroke(line))


def _symbol(marker: dict[str, Any]) -> tuple[str, bool]:
    """Return matplotlib's symbol, and whether it is drawn by its outline alone."""
    name = marker.get("symbol", "circle")
    return _SYMBOLS[name.removesuffix("-open")], name.endswith(("-open", "-thin"))


def _marker_colour(trace: Trace) -> str:
    marker = trace.get("marker", {})
    own = marker.get("line", {}) if marker.get("symbol", "").endswith("-thin") else marker
    return own.get("color") or trace.get("line", {}).get("color", INK)


def _markers(
    frame: Axes, trace: Trace, x: NDArray, y: NDArray, at: NDArray[np.intp], *, rasterised: bool
) -> None:
    marker = trace.get("marker", {})

    def each(value: Any) -> Any:
        return untyped(value)[at] if isinstance(value, dict | list) else value

    symbol, hollow = _symbol(marker)
    style: dict[str, Any] = {"linewidths": 0}
    if "colorscale" in marker:
        style |= {"c": each(marker["color"]), "cmap": shades(marker["colorscale"])}
        style |= {"vmin": marker["cmin"], "vmax": marker["cmax"]}
    else:
        style["color"] = paint(_marker_colour(trace))
    if hollow:
        style["linewidths"] = marker.get("line", {}).get("width", 1) * POINTS_PER_PIXEL
    if marker.get("symbol", "").endswith("-open"):
        style["facecolors"] = "none"
    dots = frame.scatter(
        x,
        y,
        s=(each(marker.get("size", 6)) * POINTS_PER_PIXEL) ** 2,
        marker=symbol,
        alpha=each(marker.get("opacity")) if len(at) else None,
        rasterized=rasterised,
        **style,
    )
    if "colorbar" in marker and not frame.child_axes:
        label = unmarked(marker["colorbar"]["title"]["text"])
        frame.figure.colorbar(dots, cax=frame.inset_axes((1.03, 0, 0.04, 1)), label=label)


def _error_bars(frame: Axes, trace: Trace, x: NDArray, y: NDArray) -> None:
    for way in "xy":
        if bars := trace.get(f"error_{way}"):
            sizes = [untyped(bars.get(side, bars["array"])) for side in ("arrayminus", "array")]
            pen = stroke({"color": bars.get("color", INK), "width": bars.get("thickness", 1)})
            pen[f"{way}err"] = sizes
            frame.errorbar(x, y, fmt="none", **pen)


def _bar_paint(trace: Trace) -> dict[str, Any]:
    marker = trace.get("marker", {})
    opacity = marker.get("opacity", trace.get("opacity"))
    return {"facecolor": paint(marker.get("color", INK)), "alpha": opacity, "linewidth": 0}


def _bars(
    frame: Axes,
    trace: Trace,
    x: NDArray,
    y: NDArray,
    layout: Layout,
    traces: list[Trace],
    tops: dict[Any, float],
) -> None:
    """`tops` has the height that stacked bars have reached at each place."""
    lying = trace.get("orientation") == "h"
    places, sizes = (y, x) if lying else (x, y)
    axis = frame.yaxis if lying else frame.xaxis
    axis.update_units(places)
    places = np.asarray(axis.convert_units(places), float)
    gaps = np.diff(np.unique(places))
    width = (gaps.min() if len(gaps) else 1) * (1 - layout.get("bargap", 0.2))
    mode = layout.get("barmode", "group")
    if mode == "group":
        peers = [id(t) for t in traces if t.get("type") == "bar" and axes_of(t) == axes_of(trace)]
        width /= len(peers)
        places = places + width * (peers.index(id(trace)) - (len(peers) - 1) / 2)
    width = untyped(trace.get("width", width))
    if "offset" in trace:
        places = places + untyped(trace["offset"]) + width / 2
    base = untyped(trace.get("base", 0))
    if mode == "stack":
        keys = [(frame, place) for place in places]
        base = np.array([tops.get(key, 0.0) for key in keys])
        tops.update(zip(keys, base + np.nan_to_num(sizes), strict=True))
    (frame.barh if lying else frame.bar)(places, sizes, width, base, **_bar_paint(trace))
