"""Redraw a figure with matplotlib, as a file fit for a journal.

Plotly's own export embeds WebGL plots as bitmaps. This draws markers, lines, heat maps, shapes and
annotations, on any number of axes. `layout.meta.inches` sets the size.
"""

import html
import io
import re
import threading
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure as Sheet
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Transform, blended_transform_factory

from varstar_dash.web.figures.base import Figure, Trace, untyped

_MOST_VECTOR_POINTS = 20_000
_POINTS_PER_PIXEL = 0.55
_MARKERS = {
    "circle": "o", "square": "s", "triangle-up": "^", "diamond": "D",
    "triangle-down": "v", "cross": "P", "x": "X", "star": "*",
}  # fmt: skip
_DASHES = {"dash": "--", "dot": ":", "dashdot": "-."}
_STYLE: Any = {
    "font.size": 8,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "axes.linewidth": 0.6,
    "lines.scale_dashes": False,
    **{f"{name}tick.direction": "in" for name in "xy"},
    **{f"{name}tick.minor.visible": True for name in "xy"},
    "xtick.top": True,
    "ytick.right": True,
}
_DRAWING = threading.Lock()  # matplotlib's settings belong to the whole process


def figure_bytes(figure: Figure, kind: str) -> bytes:
    """Return an "svg", "pdf" or "png". Above 20,000 points the markers alone are rasterised."""
    with _DRAWING, mpl.rc_context(_STYLE):
        buffer = io.BytesIO()
        _sheet(figure).savefig(buffer, format=kind, dpi=400, bbox_inches="tight", pad_inches=0.03)
    return buffer.getvalue()


def _sheet(figure: Figure) -> Sheet:
    layout, traces = figure["layout"], figure["data"]
    sheet = Sheet(figsize=layout.get("meta", {}).get("inches", (3.6, 2.8)))
    pairs = [(trace.get("xaxis", "x"), trace.get("yaxis", "y")) for trace in traces]
    axes = {pair: _axes(sheet, layout, *pair) for pair in dict.fromkeys(pairs)}
    points = sum(len(untyped(t["x"])) for t in traces if "markers" in t.get("mode", ""))
    for pair, trace in zip(pairs, traces, strict=True):
        _draw(axes[pair], trace, rasterised=points > _MOST_VECTOR_POINTS)
    for pair, plot in axes.items():
        for name in pair:
            _limit(plot, name[0], _settings(layout, name))
    for shape in layout.get("shapes", []):
        _shape(sheet, shape, _transform(sheet, axes, shape))
    for note in layout["annotations"]:
        _annotate(sheet, note, _transform(sheet, axes, note))
    _legend(sheet, traces)
    return sheet


def _text(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", markup.replace("<br>", "\n")))


def _colour(colour: str) -> Any:
    if not colour.startswith("rgb"):
        return colour
    red, green, blue, *alpha = map(float, re.findall(r"[\d.]+", colour))
    return (red / 255, green / 255, blue / 255, *alpha)


def _stroke(line: dict[str, Any]) -> dict[str, Any]:
    return {
        "color": _colour(line.get("color", "black")),
        "linewidth": line.get("width", 1) * _POINTS_PER_PIXEL,
        "linestyle": _DASHES.get(line.get("dash", ""), "-"),
    }


def _settings(layout: dict[str, Any], name: str) -> dict[str, Any]:
    return layout.get(f"{name[0]}axis{name[1:]}", {})


def _axes(sheet: Sheet, layout: dict[str, Any], x: str, y: str) -> Axes:
    across, up = _settings(layout, x), _settings(layout, y)
    (left, right), (bottom, top) = across.get("domain", (0, 1)), up.get("domain", (0, 1))
    if across.get("anchor", y) != y:  # rows that share an x axis label it once
        across = {**across, "title": {}, "showticklabels": False}
    plot = sheet.add_axes((left, bottom, right - left, top - bottom))
    for settings, axis in ((across, plot.xaxis), (up, plot.yaxis)):
        axis.set_label_text(_text(settings.get("title", {}).get("text", "")))
        if "tickvals" in settings:
            axis.set_ticks(settings["tickvals"], settings.get("ticktext"))
            axis.minorticks_off()
        else:
            axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    if top - bottom < 0.5:  # stacked panels: their titles line up, whatever their ticks' widths
        plot.yaxis.set_label_coords(-0.3 / (sheet.get_figwidth() * (right - left)), 0.5)
    plot.tick_params(
        labelbottom=across.get("showticklabels", True), labelleft=up.get("showticklabels", True)
    )
    return plot


def _limit(plot: Axes, name: str, settings: dict[str, Any]) -> None:
    if "range" in settings:
        plot.set(**{f"{name}lim": settings["range"]})
    elif settings.get("autorange") == "reversed":
        getattr(plot, f"{name}axis").set_inverted(True)


def _shades(scale: list[Any]) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("", [(at, _colour(colour)) for at, colour in scale])


def _draw(plot: Axes, trace: Trace, *, rasterised: bool) -> None:
    x, y = untyped(trace["x"]), untyped(trace["y"])
    if trace["type"] == "heatmap":
        plot.pcolormesh(
            x, y, untyped(trace["z"]), cmap=_shades(trace["colorscale"]), rasterized=True
        )
        return
    if trace.get("fill") == "toself":
        plot.fill(x, y, color=_colour(trace["fillcolor"]), linewidth=0)
    if "lines" in trace["mode"]:
        plot.plot(x, y, **_stroke(trace["line"]))
    if "markers" in trace["mode"]:
        marker = trace["marker"]
        scaled = "colorscale" in marker
        paint = (
            {
                "c": untyped(marker["color"]),
                "cmap": _shades(marker["colorscale"]),
                "vmin": marker["cmin"],
                "vmax": marker["cmax"],
            }
            if scaled
            else {"color": _colour(marker["color"])}
        )
        dots = plot.scatter(
            x,
            y,
            s=(marker["size"] * _POINTS_PER_PIXEL) ** 2,
            marker=_MARKERS.get(marker.get("symbol"), "o"),
            alpha=marker.get("opacity"),
            linewidths=0,
            rasterized=rasterised,
            **paint,
        )
        if scaled:
            label = _text(marker["colorbar"]["title"]["text"])
            plot.figure.colorbar(dots, cax=plot.inset_axes((1.03, 0, 0.04, 1)), label=label)


def _transform(sheet: Sheet, axes: dict[tuple[str, str], Axes], item: dict[str, Any]) -> Transform:
    def along(reference: str) -> Transform:
        name, _, domain = reference.partition(" ")
        plot = next((plot for pair, plot in axes.items() if name in pair), None)
        if plot is None:
            return sheet.transFigure
        return plot.transAxes if domain else plot.transData

    return blended_transform_factory(along(item.get("xref", "x")), along(item.get("yref", "y")))


def _shape(sheet: Sheet, shape: dict[str, Any], transform: Transform) -> None:
    if shape["type"] == "path":
        for part in shape["path"].split("M")[1:]:
            x, y = np.array([point.split(",") for point in part.split("L")], float).T
            sheet.add_artist(Line2D(x, y, transform=transform, **_stroke(shape["line"])))
        return
    x0, x1, y0, y1 = (shape[key] for key in ("x0", "x1", "y0", "y1"))
    if shape["type"] == "line":
        sheet.add_artist(Line2D([x0, x1], [y0, y1], transform=transform, **_stroke(shape["line"])))
    else:
        fill = {"facecolor": _colour(shape["fillcolor"]), "alpha": shape.get("opacity")}
        sheet.add_artist(Rectangle((x0, y0), x1 - x0, y1 - y0, transform=transform, **fill))


def _annotate(sheet: Sheet, note: dict[str, Any], transform: Transform) -> None:
    sheet.text(
        note["x"],
        note["y"] + (0.008 if note.get("yanchor") == "bottom" and note["y"] == 1 else 0),
        _text(note["text"]),
        transform=transform,
        ha=note.get("xanchor", "center"),
        va=note.get("yanchor", "middle").replace("middle", "center"),
        rotation=-note.get("textangle", 0),
        fontsize=note.get("font", {}).get("size", 11) * 0.68,
    )


def _legend(sheet: Sheet, traces: list[Trace]) -> None:
    handles = {}
    for trace in sorted(traces, key=lambda trace: trace.get("legendrank", np.inf)):
        if not trace.get("name") or not trace.get("showlegend", True):
            continue
        if marker := trace.get("marker"):
            symbol = _MARKERS.get(marker.get("symbol"), "o")
            style = {
                "color": _colour(marker["color"]),
                "marker": symbol,
                "ms": 4,
                "ls": "",
                "mew": 0,
            }
        else:
            style = _stroke(trace["line"])
        handles[_text(trace["name"])] = Line2D([], [], **style)
    if handles:
        width = sheet.get_figwidth() * 17 // (max(map(len, handles)) + 4)
        sheet.legend(
            handles.values(),
            handles,
            loc="lower center",
            bbox_to_anchor=(0.5, 1 + 0.12 / sheet.get_figheight()),
            ncols=max(int(width), 1),
            frameon=False,
            handlelength=1.4,
            handletextpad=0.3,
            columnspacing=0.8,
        )
