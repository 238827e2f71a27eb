"""Choose which points of a crowded scatter plot to draw."""

import numpy as np
from numpy.typing import NDArray

_FINEST = 400  # cells a side, about a pixel each
_LAYERS = 32


def thin(
    x: NDArray[np.floating], y: NDArray[np.floating], groups: NDArray[np.integer], budget: int
) -> NDArray[np.intp]:
    """Return the sorted positions of at most `budget` of n finite points.

    Each group keeps one point in every cell of a grid that it reaches, so only crowded regions
    lose any, and the grid is the finest that fits the budget. The smallest groups are kept whole,
    up to a quarter of the budget. `groups` are codes from 0.
    """
    if len(x) <= budget:
        return np.arange(len(x))
    sizes = np.bincount(groups)
    rising = np.argsort(sizes, kind="stable")
    rare = np.zeros(len(sizes), dtype=bool)
    rare[rising[np.cumsum(sizes[rising]) <= budget // 4]] = True
    whole, kept = np.flatnonzero(rare[groups]), np.flatnonzero(~rare[groups])
    room = budget - len(whole)

    u, v = _unit(x), _unit(y)
    layer = ((np.cumsum(~rare) - 1) % _LAYERS)[groups]
    side = _FINEST
    while len(kept) > room and side:
        cell = (layer[kept] * side + (u[kept] * side).astype(int)) * side
        cell += (v[kept] * side).astype(int)
        holder = np.full(cell.max() + 1, -1, dtype=np.int32)
        holder[cell] = kept
        kept = np.sort(holder[holder >= 0])  # in cell order, the next winners would form stripes
        side = int(side * min(0.85, (room / len(kept)) ** 0.5))
    return np.sort(np.concatenate([whole, kept[:room]]))


def _unit(values: NDArray[np.floating]) -> NDArray[np.floating]:
    """Scale to [0, 1)."""
    low, span = values.min(), np.ptp(values)
    return (values - low) * (0.9999 / span if span else 0)
