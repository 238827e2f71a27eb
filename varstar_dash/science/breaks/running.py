"""Running statistics of a quantity along an axis, such as a component along log P."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter, uniform_filter1d

_NEIGHBOURS = 15
_SCATTER_WINDOW = 101
_MEDIAN_DIFFERENCE = 0.9539  # of two independent unit normals


def unwrap(angles: NDArray) -> NDArray[np.float64]:
    """Add whole turns to `angles` (n,), in radians and in order, so that their trend is continuous.

    `np.unwrap` follows single points, so one stray star could shift all that come after it.
    """
    trend = np.unwrap(np.angle(uniform_filter1d(np.exp(1j * angles), _NEIGHBOURS)))
    return trend + np.angle(np.exp(1j * (angles - trend)))


def local_level(y: NDArray) -> NDArray[np.float64]:
    """The median of each value of `y` (n,) and its neighbours in order. It keeps steps sharp."""
    return median_filter(y, _NEIGHBOURS, mode="mirror")


def local_scatter(y: NDArray) -> NDArray[np.float64]:
    """A robust σ at each value of `y` (n,), from differences of neighbours, which ignore trends."""
    differences = np.abs(np.diff(y))
    window = min(_SCATTER_WINDOW, len(differences))
    rough = median_filter(differences, window, mode="mirror") / _MEDIAN_DIFFERENCE
    return uniform_filter1d(np.append(rough, rough[-1]), window, mode="mirror")


def running_median(
    x: NDArray, y: NDArray, *, angle: bool = False, points: int = 120
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return a line (x, y) through the medians of overlapping windows; NaNs are ignored.

    A window is 3% of the range of `x`, widened where needed to hold 15 stars. An `angle` comes
    back in [0, 2π), with a NaN wherever the line wraps, so that a plot does not join the two ends.
    """
    order = np.argsort(x)[np.isfinite(y[np.argsort(x)])]
    if len(order) < _NEIGHBOURS:
        return np.empty(0), np.empty(0)
    x, y = x[order], unwrap(y[order]) if angle else y[order]
    centres, half = np.linspace(x[0], x[-1], points), 0.015 * (x[-1] - x[0])
    nearest = np.clip(np.searchsorted(x, centres) - _NEIGHBOURS // 2, 0, len(x) - _NEIGHBOURS)
    starts = np.minimum(np.searchsorted(x, centres - half), nearest)
    stops = np.maximum(np.searchsorted(x, centres + half), nearest + _NEIGHBOURS)
    windows = [slice(*ends) for ends in np.unique(np.column_stack([starts, stops]), axis=0)]
    line = np.array([np.median([x[window], y[window]], axis=1) for window in windows])
    if angle:
        turns, line[:, 1] = np.divmod(line[:, 1], 2 * np.pi)
        line = np.insert(line, np.flatnonzero(np.diff(turns)) + 1, np.nan, axis=0)
    return line[:, 0], line[:, 1]
