"""Counts of stars in steps of one quantity."""

import numpy as np
from numpy.typing import NDArray

from varstar_dash.web.figures.base import Trace, line, plain, typed
from varstar_dash.web.figures.palette import BLUE
from varstar_dash.web.figures.scatter import Colouring, Group, layers

_FEWEST_BINS, _MOST_BINS = 8, 120


def bin_edges(values: NDArray[np.floating], window: tuple[float, ...] = ()) -> NDArray[np.float64]:
    """Return round edges over the finite `values`, or over the `window` (x0, x1, …) zoomed to.

    The width follows Freedman and Diaconis. Whole numbers get whole bins, centred on them.
    """
    low, high = sorted(window[:2]) or (float(values.min()), float(values.max()))
    inside = values[(values >= low) & (values <= high)].astype(float)
    span = (high - low) or 1.0
    width = 2 * np.ptp(np.percentile(inside, [25, 75])) / np.cbrt(len(inside)) if len(inside) else 0
    width = np.clip(width, span / _MOST_BINS, span / _FEWEST_BINS)
    steps = 10 ** np.floor(np.log10(width)) * np.array([1, 2, 5, 10])
    width, offset = steps[np.argmin(np.abs(np.log(steps / width)))], 0.0
    if len(inside) > 1 and np.all(inside == np.round(inside)):
        width, offset = max(width, 1), 0.5
    first, last = np.floor((np.array([low, high]) + offset) / width)
    return np.arange(first, last + 2) * width - offset


def outlines(
    values: NDArray[np.floating],
    edges: NDArray[np.float64],
    colouring: Colouring,
    among: NDArray[np.intp],
) -> list[tuple[Group, NDArray[np.float64], NDArray[np.float64]]]:
    """Return each group's histogram of the stars `among`, as the corners (x, y) of its outline.

    A scale of colours has no groups, and gives one histogram of all.
    """
    parts = [(colouring.groups[code], at) for code, at in layers(colouring, among)]
    if colouring.values is not None:
        parts = [(Group("", BLUE), among)]
    counts = (np.histogram(values[at], edges)[0] for _, at in parts)
    return [
        (group, np.repeat(edges, 2), np.r_[0.0, np.repeat(heights, 2), 0.0])
        for (group, _), heights in zip(parts, counts, strict=True)
    ]


def outline_trace(group: Group, x: NDArray[np.float64], y: NDArray[np.float64]) -> Trace:
    hover = f"%{{y:,.0f}} {plain(group.name or 'stars')}<extra></extra>"
    return line(x, y, group.colour) | {
        "x": typed(x, np.float64),
        "hoverinfo": "all",
        "hovertemplate": hover,
    }
