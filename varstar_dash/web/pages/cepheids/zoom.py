"""Keeping the zoom of a figure with several panels in a field of the view."""

from collections.abc import Sequence

from varstar_dash.web.figures.base import Figure


def zoom_ranges(axes: Sequence[str], ends: Sequence[float]) -> dict[str, list[float]]:
    """Give each of `axes` two of `ends`. A zoom that was made on other panels is none."""
    pairs = [list(ends[at : at + 2]) for at in range(0, len(ends), 2)]
    if len(ends) != 2 * len(axes) or any(low == high for low, high in pairs):
        return {}
    return dict(zip(axes, pairs, strict=True))


def zoomed(figure: Figure, field: str, axes: Sequence[str], ends: Sequence[float]) -> Figure:
    """Return `figure` with that zoom. `linked.js` writes the next one to `field`."""
    layout, ranges = dict(figure["layout"]), zoom_ranges(axes, ends)
    for name, settings in layout.items():
        if name.startswith(("xaxis", "yaxis")):
            leader = settings.get("matches", "").replace("x", "xaxis").replace("y", "yaxis")
            shown = ranges.get(leader or name)
            # Plotly may remember the tool in use, but the view alone says what the ranges are.
            layout[name] = settings | {"uirevision": False}
            if shown:
                layout[name] |= {"range": shown, "autorange": False}
    meta = layout["meta"] | {"zoom": field, "axes": list(axes)}
    return {**figure, "layout": layout | {"meta": meta, "uirevision": field}}
