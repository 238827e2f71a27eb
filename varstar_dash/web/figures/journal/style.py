"""Plotly's colours, strokes and text in matplotlib's terms."""

import html
import re
from typing import Any

from matplotlib.colors import LinearSegmentedColormap

from varstar_dash.web.figures.palette import INK

POINTS_PER_PIXEL = 0.55
SETTINGS: Any = {
    "font.size": 8,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "axes.facecolor": "none",
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 8),
    "axes.linewidth": 0.6,
    "lines.scale_dashes": False,
    **{f"{name}tick.direction": "in" for name in "xy"},
    **{f"{name}tick.minor.visible": True for name in "xy"},
    "xtick.top": True,
    "ytick.right": True,
}
_DASHES = {"dash": "--", "dot": ":", "dashdot": "-."}


def unmarked(markup: str) -> str:
    """Return the words that Plotly shows for its subset of HTML."""
    return html.unescape(re.sub(r"<[^>]*>", "", markup.replace("<br>", "\n")))


def paint(colour: str) -> Any:
    if not colour.startswith("rgb"):
        return colour
    red, green, blue, *alpha = map(float, re.findall(r"[\d.]+", colour))
    return (red / 255, green / 255, blue / 255, *alpha)


def stroke(line: dict[str, Any]) -> dict[str, Any]:
    return {
        "color": paint(line.get("color", INK)),
        "linewidth": line.get("width", 1) * POINTS_PER_PIXEL,
        "linestyle": _DASHES.get(line.get("dash", ""), "-"),
    }


def shades(scale: list[Any]) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("", [(at, paint(colour)) for at, colour in scale])
