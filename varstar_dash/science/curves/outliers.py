"""Weights for the smooth fit: the quoted errors, the scatter beyond them, and rejection.

Each function takes and returns one value for each point of a `Folded`.
"""

import numpy as np

from varstar_dash.science.curves.folded import Folded
from varstar_dash.science.kernel import summing_kernel
from varstar_dash.science.segments import Segments

_REJECT = 5.0
"""A point is rejected when it lies this many σ from what the other points predict."""
_CLIP = 2.5
_CLIPPED_VARIANCE = 0.9776
"""The mean of min(x², _CLIP²) for a standard normal x."""
_STEP_VARIANCE = 0.897
"""The mean square of the smaller step from a standard normal value to two others."""
_SKY_LIMITED = 0.4 * np.log(10)
"""The steepest that the log of an error can grow with magnitude."""
_DRIFTING = 3.0
"""Scatter of this many times the errors is the star's own, from cycle to cycle."""
_STRETCHES = 50
"""How many stretches of time a cycle is cut into, to count how densely each was watched."""


def screen(points: Folded) -> np.ndarray:
    """Return first weights, 0 if rejected, by comparing each point with its neighbours in phase."""
    stars, mag = points.stars, points.mag
    before, after = stars.preceding(mag), stars.following(mag)
    # The step to the closer neighbour: an outlier spoils only its own, so even ten points will do.
    steps = np.minimum((mag - before) ** 2, (mag - after) ** 2)
    variance = _variances(stars, steps / _STEP_VARIANCE, points.err)
    # A bright point needs two of four neighbours to agree. One will do for a faint point, which
    # may be in a narrow eclipse.
    earlier, later = stars.preceding(before), stars.following(after)
    second_brightest = np.minimum(
        np.maximum(np.minimum(earlier, before), np.minimum(after, later)),
        np.minimum(np.maximum(earlier, before), np.maximum(after, later)),
    )
    beyond = np.maximum(second_brightest - mag, mag - np.maximum(before, after))
    return (beyond * np.abs(beyond) <= _REJECT**2 * variance) / variance


def reweigh(
    stars: Segments,
    residuals: np.ndarray,
    doubt: np.ndarray,
    weights: np.ndarray,
    err: np.ndarray,
) -> np.ndarray:
    """Return new weights, 0 if rejected, from each point's leave-one-out residual.

    `doubt` is the variance of the curve that was fitted with `weights`.
    """
    spread = np.maximum(1 - doubt * weights, 1e-3)
    # A point that was left out is compared with a curve that is uncertain too.
    out = np.flatnonzero(weights == 0)
    star = stars.edges.searchsorted(out, side="right") - 1
    spread[out] = 1 + doubt[out] * stars.mean(weights)[star]
    squares = residuals**2 / spread
    variance = _variances(stars, squares, err)
    limit = _REJECT * (1 + 10 / stars.counts)  # few points give σ itself only roughly
    return (squares <= stars.spread(limit**2) * variance) / variance


def errors_on_curve(points: Folded, residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the errors that the points would have had on the curve.

    A faint star's quoted error grows with its measured magnitude. Weighting by it would favour
    the points that happen to be bright, and make eclipses too shallow.
    """
    stars, kept = points.stars, weights > 0
    residuals = np.clip(residuals, -1, 1)
    x = kept * (residuals - stars.spread(stars.sum(kept * residuals) / stars.sum(kept)))
    slope = stars.sum(x * np.log(points.err + 1e-9)) / (stars.sum(x * x) + 1e-300)
    return points.err * np.exp(stars.spread(-np.clip(slope, 0, _SKY_LIMITED)) * residuals)


def independent_shares(points: Folded, weights: np.ndarray) -> np.ndarray:
    """Return how much of an independent measurement each point is.

    Where a star drifts from cycle to cycle, the points of a densely watched stretch all repeat
    one cycle's quirk, and would draw it into the mean curve.
    """
    stars, shares = points.stars, np.ones(len(weights))
    drifting = stars.mean(weights * points.err**2) < _DRIFTING**-2
    for star in stars.where(drifting):
        stretch = np.floor(points.cycles[star] * _STRETCHES)
        _, which, counts = np.unique(stretch, return_inverse=True, return_counts=True)
        shares[star] = np.minimum(2 * np.median(counts) / counts, 1)[which]
    return shares


def shared_out(weights: np.ndarray, visit: np.ndarray, stray: np.ndarray) -> np.ndarray:
    """Share each visit's weight among its points, but for any that `stray` far from its median."""
    kept = stray**2 * weights[visit] <= _REJECT**2 * np.bincount(visit)[visit]
    return kept * weights[visit] / np.maximum(np.bincount(visit, kept), 1)[visit]


def _variances(stars: Segments, squares: np.ndarray, err: np.ndarray) -> np.ndarray:
    """Return variances that agree with the squared residuals, clipped to resist outliers.

    Scatter beyond the errors is added to every point alike, and errors that are too large are
    scaled down. A tenth of the scatter is always shared, so no point can claim all the weight.
    """
    quoted = err**2
    scatter = stars.mean(np.sqrt(squares)) ** 2 + 1e-14
    _clipped_mean(stars.edges, squares, scatter)
    typical = stars.mean(np.minimum(quoted, stars.spread(_CLIP**2 * scatter)))
    scale = np.minimum(0.9 * scatter / (typical + 1e-100), 1)
    return stars.spread(scale) * quoted + stars.spread(scatter - scale * typical)


@summing_kernel
def _clipped_mean(edges: np.ndarray, squares: np.ndarray, scatter: np.ndarray) -> None:
    for star in range(len(scatter)):
        own = squares[edges[star] : edges[star + 1]]
        for _ in range(8):
            total, limit = 0.0, _CLIP**2 * scatter[star]
            for i in range(len(own)):
                total += own[i] if own[i] < limit else limit
            scatter[star] = total / len(own) / _CLIPPED_VARIANCE + 1e-14
