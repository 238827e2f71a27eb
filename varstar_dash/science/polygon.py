"""Which points lie inside a lasso."""

import numpy as np
from numpy.typing import NDArray


def within_polygon(
    x: NDArray[np.floating], y: NDArray[np.floating], corners: NDArray[np.floating]
) -> NDArray[np.bool_]:
    """Mark the points inside the (m, 2) `corners`, by the even-odd rule. NaN is outside."""
    inside = np.zeros(len(x), dtype=bool)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        level = np.flatnonzero((y < y0) != (y < y1))
        if len(level):
            inside[level] ^= x[level] < x0 + (y[level] - y0) * ((x1 - x0) / (y1 - y0))
    return inside
