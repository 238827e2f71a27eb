"""The inner loops of K-means. Points are (d, n) float32, so that the loops run along memory."""

import numpy as np
from numba import njit

_BLOCK = 512  # points whose distances stay in the fastest cache


@njit(cache=True, nogil=True, fastmath=True)
def _distances(
    points: np.ndarray, start: int | np.int64, centre: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out` with the squared distances to `centre` of the points from `start` on."""
    for i in range(len(out)):
        out[i] = 0
    for axis in range(len(points)):
        values, origin = points[axis, start:], centre[axis]
        for i in range(len(out)):
            out[i] += (values[i] - origin) * (values[i] - origin)


@njit(cache=True, nogil=True, fastmath=True)
def seed_centres(
    points: np.ndarray, weights: np.ndarray, draws: np.ndarray, centres: np.ndarray
) -> None:
    """Fill `centres` (K, d) by greedy k-means++, trying one point per uniform draw (K, trials)."""
    count = len(weights)
    nearest = np.empty(count, np.float32)
    distances = np.empty(count, np.float32)
    cumulative = np.empty(count, np.float64)
    centre = np.empty(len(points), np.float32)
    for k in range(len(centres)):
        total = 0.0
        for i in range(count):
            total += weights[i] * nearest[i] if k else weights[i]
            cumulative[i] = total
        least = np.float32(0)
        for trial in range(draws.shape[1] if k else 1):
            pick = 0
            for i in range(count - 1):
                pick += cumulative[i] <= draws[k, trial] * total
            for axis in range(len(points)):
                centre[axis] = points[axis, pick]
            _distances(points, np.int64(0), centre, distances)
            potential = np.float32(0)
            for i in range(count):
                potential += weights[i] * min(nearest[i], distances[i])
            if trial == 0 or potential < least:
                least = potential
                for axis in range(len(points)):
                    centres[k, axis] = centre[axis]
        _distances(points, np.int64(0), centres[k], distances)
        for i in range(count):
            nearest[i] = min(nearest[i], distances[i]) if k else distances[i]


@njit(cache=True, nogil=True, fastmath=True)
def lloyd(
    points: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    labels: np.ndarray,
    tolerance: float,
) -> float:
    """Move `centres` (K, d) until a step gains less than `tolerance` of the inertia; return it.

    `labels` (n,), −1 on entry, ends as the nearest centre of each point.
    """
    size, count = points.shape
    sums = np.zeros((len(centres), size + 1), np.float64)  # the last column is the weight
    distances = np.empty(_BLOCK, np.float32)
    least = np.empty(_BLOCK, np.float32)
    nearest = np.empty(_BLOCK, np.int32)
    previous = 1e300
    while True:
        inertia = 0.0
        for start in range(0, count, _BLOCK):
            length = min(_BLOCK, count - start)
            for i in range(length):
                least[i] = 1e30
            for k in range(len(centres)):
                _distances(points, start, centres[k], distances[:length])
                for i in range(length):
                    nearest[i] = k if distances[i] < least[i] else nearest[i]
                    least[i] = min(least[i], distances[i])
            weight, label = weights[start:], labels[start:]
            for i in range(length):
                inertia += weight[i] * least[i]
            # Few points change cluster, so the sums are corrected instead of made again.
            for i in range(length):
                old, new = label[i], nearest[i]
                if old != new:
                    label[i] = new
                    for axis in range(size + 1):
                        value = weight[i] * (points[axis, start + i] if axis < size else 1.0)
                        sums[new, axis] += value
                        if old >= 0:
                            sums[old, axis] -= value
        if not previous - inertia > tolerance * inertia:
            return inertia
        previous = inertia
        for k in range(len(centres)):
            if sums[k, size] > 1e-9:
                for axis in range(size):
                    centres[k, axis] = sums[k, axis] / sums[k, size]
