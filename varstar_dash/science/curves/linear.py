"""The paper's curve: straight lines between the folded points."""

import numpy as np

from varstar_dash.science.curves.folded import Folded
from varstar_dash.science.folding import PIXELS
from varstar_dash.science.kernel import kernel
from varstar_dash.science.segments import Segments

# Phases that are equal on paper differ by rounding, about 1e-16 for each cycle since the origin.
_SAME_PHASE = 1e-9


def linear_curves(points: Folded, start: np.ndarray) -> np.ndarray:
    """Return (stars, 1000) magnitudes over one cycle from each star's phase `start`, in [0, 1).

    Points of equal phase are averaged.
    """
    stars, phase, mag = points.stars, points.phase, points.mag
    distinct = stars.preceding(points.gap) > _SAME_PHASE
    if not distinct.all():
        distinct[stars.starts] = True
        groups = Segments(np.diff(np.flatnonzero(distinct), append=stars.total))
        stars = Segments(stars.sum(distinct))
        phase, total, count = phase[distinct], groups.sum(mag), groups.counts.copy()
        # Phases just short of 1 are equal to the first, which is 0.
        last = stars.edges[1:] - 1
        wraps = phase[last] > 1 - _SAME_PHASE
        for values in (total, count):
            values[stars.starts[wraps]] = values[last[wraps]] = (
                values[stars.starts[wraps]] + values[last[wraps]]
            )
        mag = total / count
    slope = (stars.following(mag) - mag) / ((stars.following(phase) - phase) % 1 + 1e-300)
    curves = np.empty((len(stars), PIXELS))
    _interpolate(stars.edges, phase, mag, slope, start, curves)
    return curves


@kernel
def _interpolate(
    edges: np.ndarray,
    phase: np.ndarray,
    mag: np.ndarray,
    slope: np.ndarray,
    start: np.ndarray,
    curves: np.ndarray,
) -> None:
    for star in range(len(start)):
        node = edges[star]
        for pixel in range(PIXELS):
            at = start[star] + pixel / PIXELS
            if at >= 1:
                at -= 1
                if at < phase[node]:
                    node = edges[star]
            while node + 1 < edges[star + 1] and phase[node + 1] <= at:
                node += 1
            curves[star, pixel] = mag[node] + slope[node] * (at - phase[node])
