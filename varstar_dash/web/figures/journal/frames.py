"""The axes of a saved figure: where they lie, their scales, ticks and limits."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure as Sheet
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, ScalarFormatter

from varstar_dash.web.figures.journal.style import unmarked

Layout = dict[str, Any]
Frames = dict[tuple[str, str], Axes]
"""By the names of their two axes, such as ("x", "y2")."""


def settings_of(layout: Layout, name: str) -> dict[str, Any]:
    return layout.get(f"{name[0]}axis{name[1:]}", {})


def add_frame(sheet: Sheet, layout: Layout, x: str, y: str) -> Axes:
    across, up = settings_of(layout, x), settings_of(layout, y)
    (left, right), (bottom, top) = across.get("domain", (0, 1)), up.get("domain", (0, 1))
    if across.get("anchor", y) != y:  # rows that share an x axis label it once
        across = {**across, "title": {}, "showticklabels": False}
    frame = sheet.add_axes((left, bottom, right - left, top - bottom))
    for way, settings, axis in (("x", across, frame.xaxis), ("y", up, frame.yaxis)):
        axis.set_label_text(unmarked(settings.get("title", {}).get("text", "")))
        if settings.get("type") == "log":
            frame.set(**{f"{way}scale": "log"})
    frame.tick_params(
        labelbottom=across.get("showticklabels", True), labelleft=up.get("showticklabels", True)
    )
    return frame


def limits_of(settings: dict[str, Any]) -> list[float] | None:
    """Return an axis's range in the units of its data. Plotly gives a log axis's in decades."""
    if "range" not in settings:
        return None
    return [10.0**end if settings.get("type") == "log" else end for end in settings["range"]]


def finish_axis(frame: Axes, way: str, settings: dict[str, Any]) -> None:
    """Set the limits and ticks, once the traces are drawn."""
    axis: Axis = getattr(frame, f"{way}axis")
    limits = limits_of(settings)
    if limits is None:
        limits = getattr(frame, f"get_{way}lim")()
        if settings.get("autorange") == "reversed":
            limits = limits[::-1]
    if "tickvals" in settings:
        places = settings["tickvals"]
        words = settings.get("ticktext") or [f"{tick:g}".replace("-", "−") for tick in places]
        axis.set_ticks(places, [unmarked(str(word)) for word in words])
        axis.minorticks_off()
    elif axis.have_units():  # categories, which have a tick each
        axis.minorticks_off()
    elif settings.get("type") == "log":
        _log_ticks(axis, np.ptp(np.log10(limits)))
    else:
        axis.set_major_locator(_round_ticks(frame, way, limits, settings.get("dtick") == 1))
    frame.set(**{f"{way}lim": limits})


def _round_ticks(frame: Axes, way: str, limits: list[float], whole: bool) -> MaxNLocator:
    """Long numbers, such as Julian dates, get fewer ticks across, so that they do not touch."""
    size = max(map(abs, limits))
    digits = np.log10(max(size, 1) / min(abs(limits[1] - limits[0]) / 10 or 1, 1)) + 3
    room = frame.bbox.width / frame.figure.dpi * 14 / digits  # 14 digits an inch
    count: Any = max(int(room), 2) if way == "x" and digits > 5 else "auto"
    return MaxNLocator(count, steps=[1, 2, 5, 10], integer=whole)


def _log_ticks(axis: Axis, decades: float) -> None:
    axis.set_minor_formatter(NullFormatter())
    if decades < 0.8:
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(ScalarFormatter())
        axis.minorticks_off()
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 2.2 else (1,)))
        axis.set_major_formatter("{x:g}")
