"""The paper's curve: straight lines between the folded points."""

import numpy as np

from varstar_dash.science.kernel import kernel

# Phases that are equal on paper differ by rounding, about 1e-16 for each cycle since the epoch.
_SAME_PHASE = 1e-9


@kernel
def interpolate(phase: np.ndarray, mag: np.ndarray, start: float, curve: np.ndarray) -> None:
    """Fill `curve` with the magnitudes at even steps over one cycle from the phase `start`.

    `phase` is sorted, begins at 0 and stays below 1, as does `start`. Points of equal phase are
    averaged.
    """
    n, pixels = len(phase), len(curve)
    x, y = np.empty(n + 1), np.empty(n + 1)
    last = n
    total = 0.0
    while phase[last - 1] > 1 - _SAME_PHASE:
        last -= 1
        total += mag[last]
    nodes, count = 0, n - last
    for i in range(last):
        total += mag[i]
        count += 1
        if i + 1 == last or phase[i + 1] - phase[i] > _SAME_PHASE:
            x[nodes], y[nodes] = phase[i], total / count
            nodes, count, total = nodes + 1, 0, 0.0
    x[0], x[nodes], y[nodes] = 0.0, 1.0, y[0]

    node = 0
    for pixel in range(pixels):
        at = start + pixel / pixels
        if at >= 1:
            at -= 1
            if at < x[node]:
                node = 0
        while x[node + 1] < at:
            node += 1
        curve[pixel] = y[node] + (y[node + 1] - y[node]) * (at - x[node]) / (x[node + 1] - x[node])
