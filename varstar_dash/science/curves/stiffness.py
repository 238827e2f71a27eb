"""The smooth curve's penalty on bending, and how its strength is learnt from the data.

    Σⱼ λⱼ [(cⱼ − 2cⱼ₊₁ + cⱼ₊₂)² + τⱼ (cⱼ − cⱼ₊₂)²]

Each stiffness λⱼ is the degrees of freedom spent near knot j divided by the squared bending found
there: Schall's update towards the greatest marginal likelihood, applied in a moving window. So the
curve is loose in an eclipse and stiff between eclipses. The tension τⱼ is zero except in phase
gaps, where it keeps the curve from swinging.
"""

import numpy as np

from varstar_dash.science.kernel import kernel
from varstar_dash.science.segments import Segments

_WINDOW = 0.7
"""The half-width of the moving window, in degrees of freedom."""
_CAUTION = 2.0
"""Many local estimates overfit where one would not, so each is raised by this factor."""


def first_stiffness(stars: Segments, knots: Segments, weight: np.ndarray) -> np.ndarray:
    """Start loose, since a stiff curve would never find a narrow eclipse.

    `weight` is each star's total weight per knot.
    """
    resolution = np.minimum(stars.counts, np.minimum(100 + stars.counts / 8, 350))
    return knots.spread(weight * (knots.counts / resolution) ** 4)


@kernel
def penalise(
    knots: np.ndarray, stiffness: np.ndarray, tension: np.ndarray, band: np.ndarray
) -> None:
    """Add the penalty's matrix to `band`."""
    for star in range(len(knots) - 1):
        j, k = knots[star + 1] - 2, knots[star + 1] - 1
        for m in range(knots[star], knots[star + 1]):
            bend, pull = stiffness[j], stiffness[j] * tension[j]
            band[j, 0] += bend + pull
            band[j, 1] -= 2 * bend
            band[j, 2] += bend - pull
            band[k, 0] += 4 * bend
            band[k, 1] -= 2 * bend
            band[m, 0] += bend + pull
            j, k = k, m


def learn(
    knots: Segments,
    weight: np.ndarray,
    stiffness: np.ndarray,
    tension: np.ndarray,
    spline: np.ndarray,
    covariance: np.ndarray,
) -> np.ndarray:
    """Update `stiffness` from the fit that it gave. Returns that fit's degrees of freedom."""
    stiffest = 0.02 * weight * (knots.counts / (2 * np.pi)) ** 4  # costs a sinusoid 2%
    limits, freedom = np.stack([1e-4 * weight, stiffest]), np.empty(len(knots))
    work = np.empty((knots.counts.max(), 7))
    _learn(knots.edges, limits, stiffness, tension, spline, covariance, freedom, work)
    return freedom


@kernel
def _learn(
    knots: np.ndarray,
    limits: np.ndarray,
    stiffness: np.ndarray,
    tension: np.ndarray,
    spline: np.ndarray,
    covariance: np.ndarray,
    freedom: np.ndarray,
    work: np.ndarray,
) -> None:
    """A row of `work` is (spent, bent) at a knot, before it and after it, then the fading."""
    for star in range(len(knots) - 1):
        first, size = knots[star], knots[star + 1] - knots[star]
        total, share = 1.0, 1 / size
        j, k = first + size - 2, first + size - 1
        for m in range(first, first + size):
            ends, across = covariance[j, 0] + covariance[m, 0], 2 * covariance[j, 2]
            doubt = ends + across + tension[j] * (ends - across)
            doubt += 4 * (covariance[k, 0] - covariance[j, 1] - covariance[k, 1])
            spent = 1 - share - stiffness[j] * doubt
            total += spent
            bend, pull = spline[j] - 2 * spline[k] + spline[m], spline[j] - spline[m]
            spent = work[j - first, 0] = max(spent, share)
            work[j - first, 1] = bend * bend + tension[j] * pull * pull
            work[j - first, 6] = _WINDOW / (_WINDOW + spent)
            j, k = k, m
        freedom[star] = total

        spent = bent = spent_after = bent_after = 0.0
        for _ in range(2):  # the first lap fills the window
            for j in range(size):
                k = size - 1 - j
                spent = work[j, 2] = work[j, 6] * spent + work[j, 0]
                bent = work[j, 3] = work[j, 6] * bent + work[j, 1]
                spent_after = work[k, 4] = work[k, 6] * spent_after + work[k, 0]
                bent_after = work[k, 5] = work[k, 6] * bent_after + work[k, 1]
        for j in range(size):
            best = _CAUTION * (work[j, 2] + work[j, 4]) / (work[j, 3] + work[j, 5])
            stiffness[first + j] = min(max(best, limits[0, star]), limits[1, star])
