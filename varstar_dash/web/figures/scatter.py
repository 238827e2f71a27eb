"""Stars as points: how they are coloured, which are drawn, and their WebGL traces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varstar_dash.science.thinning import thin
from varstar_dash.web.figures.base import Trace, plain, typed
from varstar_dash.web.figures.palette import SCALE, SERIES, colours

BUDGET = 20_000
"""The most points a plot draws. On a few hundred pixels a side, more would only overlap."""


NO_VALUE = "rgba(138,143,152,0.3)"
_MOST_NAMES = 20


@dataclass(frozen=True)
class Group:
    name: str
    colour: str
    symbol: str = "circle"


@dataclass(frozen=True)
class Colouring:
    """`codes` (n,) index `groups`. With `values` (n,), the first group is coloured by them."""

    groups: Sequence[Group]
    codes: NDArray[np.integer]
    values: NDArray[np.floating] | None = None
    title: str = ""
    limits: tuple[float, float] = (0.0, 1.0)


def by_name(names: pd.Series) -> Colouring:
    """Colour by categories. Where there are more than colours, the rarest share one."""
    known, codes = list(names.cat.categories), names.cat.codes.to_numpy(np.intp)
    rest = Group("no value", NO_VALUE)
    if len(known) > _MOST_NAMES:
        sizes = np.bincount(codes + 1, minlength=len(known) + 1)[1:]
        kept = np.sort(
            np.argsort(-sizes, kind="stable")[: min(len(SERIES), np.count_nonzero(sizes))]
        )
        if len(kept) < np.count_nonzero(sizes):
            rest = Group("other or no value", NO_VALUE)
        renumbered = np.full(len(known) + 1, -1)
        renumbered[kept] = np.arange(len(kept))
        known, codes = [known[code] for code in kept], renumbered[codes]
    groups = [Group(name or "none", colour) for name, colour in colours(known).items()]
    return Colouring([*groups, rest], np.where(codes < 0, len(known), codes))


def by_value(values: NDArray[np.floating], title: str) -> Colouring:
    """Colour along a scale that ignores the outermost 1% at each end."""
    known = np.isfinite(values)
    low, high = np.percentile(values[known], [1, 99]) if known.any() else (0, 1)
    groups = [Group("", SCALE[2]), Group("no value", NO_VALUE)]
    return Colouring(groups, (~known).astype(np.intp), values, title, (float(low), float(high)))


def choose(
    x: NDArray[np.floating],
    y: NDArray[np.floating],
    codes: NDArray[np.integer],
    *,
    among: NDArray[np.bool_] | None = None,
    window: Sequence[float] = (),
    budget: int | None = BUDGET,
) -> tuple[NDArray[np.intp], int]:
    """Return the positions to draw and how many they stand for.

    Where there are too many, only those in the `window` (x0, x1, y0, y1) compete for the budget.
    """
    wanted = np.isfinite(x) & np.isfinite(y) & (True if among is None else among)
    if budget is None or wanted.sum() <= budget:
        return np.flatnonzero(wanted), int(wanted.sum())
    for values, ends in zip((x, y), np.reshape(window, (-1, 2)), strict=False):
        wanted &= (values >= ends.min()) & (values <= ends.max())
    at = np.flatnonzero(wanted)
    return at[thin(x[at], y[at], codes[at], budget)], len(at)


def layers(colouring: Colouring, drawn: NDArray[np.intp]) -> list[tuple[int, NDArray[np.intp]]]:
    """Split positions by group, in drawing order: stars with no value, then the largest groups."""
    codes = colouring.codes[drawn]
    sizes = np.bincount(colouring.codes)
    present = np.flatnonzero(np.bincount(codes)).tolist()
    order = sorted(
        present, key=lambda code: (colouring.groups[code].colour != NO_VALUE, -sizes[code])
    )
    return [(code, drawn[codes == code]) for code in order]


def star_traces(
    x: NDArray[np.floating],
    y: NDArray[np.floating],
    colouring: Colouring,
    drawn: NDArray[np.intp],
    ids: pd.Series | None,
    *,
    labels: tuple[str, str] = ("x", "y"),
) -> list[Trace]:
    """Return a trace per group. `ids` become the hover text, by which clicks and rings work."""
    size = float(np.interp(np.log10(len(drawn) + 1), [2, 3.5, 4.1], [7, 3.8, 3]))
    hover = f"{plain(labels[0])} %{{x:.4f}} · {plain(labels[1])} %{{y:.3f}}<extra></extra>"
    traces = []
    for code, at in layers(colouring, drawn):
        group = colouring.groups[code]
        marker = {"size": size, "color": group.colour, "symbol": group.symbol, "opacity": 0.8}
        if group.symbol != "circle":
            marker["size"] = 1.3 * size  # a shape needs more pixels to be recognised
        if colouring.values is not None and code == 0:
            marker |= _scale(colouring, colouring.values[at])
        traces.append(
            {
                "type": "scattergl",
                "mode": "markers",
                "name": plain(group.name),
                "legendrank": int(code),
                "x": typed(x[at]),
                "y": typed(y[at]),
                "marker": marker,
                "hovertext": None if ids is None else plain_all(ids.iloc[at]),
                "hovertemplate": f"<b>%{{hovertext}}</b> {plain(group.name)}<br>{hover}",
            }
        )
    return traces


def plain_all(texts: pd.Series) -> list[str]:
    """Apply `plain` to many names, most of which need nothing done."""
    names = texts.to_numpy(object).tolist()
    joined = "".join(names)
    return names if plain(joined) == joined else [plain(name) for name in names]


def _scale(colouring: Colouring, values: NDArray[np.floating]) -> Trace:
    return {
        "color": typed(values),
        "colorscale": [[index / (len(SCALE) - 1), colour] for index, colour in enumerate(SCALE)],
        "showscale": False,  # the page has one legend for all plots; a file draws this bar
        "cmin": colouring.limits[0],
        "cmax": colouring.limits[1],
        "colorbar": {"title": {"text": plain(colouring.title)}},
    }
