"""A weighted, outlier-resistant periodic fit whose flexibility is chosen per star and per phase.

The curve is a spline with many more knots than it needs, which minimises

    Σᵢ wᵢ (mᵢ − curve(φᵢ))²  +  Σⱼ λⱼ (cⱼ − 2cⱼ₊₁ + cⱼ₊₂)²

(Eilers & Marx's P-spline). Each stiffness λⱼ is the degrees of freedom spent near knot j divided
by the squared bending found there: Schall's update towards the greatest marginal likelihood,
applied in a moving window. So the curve is loose in an eclipse and stiff between eclipses.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from varstar_dash.science.outliers import reweigh, screen
from varstar_dash.science.spline import locate, solve

_ROUNDS = (2, 2, 1)
"""Updates of the stiffness between successive looks at the residuals."""
_WINDOW = 2.0
"""The half-width of the moving window, in degrees of freedom."""
_GAP = 0.05
"""Across a wider phase gap the spline is under tension, and runs straight within this phase."""


@dataclass(frozen=True, eq=False)
class SmoothFit:
    """A fitted spline, in magnitudes."""

    coefficients: np.ndarray
    variances: np.ndarray
    """A spline on the same knots, close to the variance of the curve."""
    weights: np.ndarray
    """(n,) inverse variances, with the excess scatter included; 0 for rejected points."""
    noise: float
    """The scatter of the kept points about the true curve."""
    freedom: float
    """The effective number of parameters."""
    coherence: float
    """The share of the kept points' variance that the curve explains, corrected for `freedom`."""


def fit_smooth(phase: np.ndarray, mag: np.ndarray, err: np.ndarray) -> SmoothFit:
    """Fit (n,) points sorted by phase from 0. Unknown errors are zeros."""
    n = len(phase)
    knots = min(max(n // 3, 64), 1000)
    variance, weights = np.empty((2, n))
    coefficients, variances, stiffness, tension = np.zeros((4, knots))
    covariance = np.empty((knots, 3))
    screen(mag, err, variance, weights)
    _start(phase, weights, stiffness, tension)
    for updates in _ROUNDS:
        freedom = _fit(phase, mag, weights, updates, stiffness, tension, coefficients, covariance)
        reweigh(phase, mag, err, coefficients, covariance, variance, weights)
    freedom = _fit(phase, mag, weights, 1, stiffness, tension, coefficients, covariance)
    noise, coherence = _finish(phase, mag, weights, freedom, coefficients, covariance, variances)
    return SmoothFit(coefficients, variances, weights, noise, freedom, coherence)


@njit(cache=True, nogil=True, error_model="numpy")
def _start(
    phase: np.ndarray, weights: np.ndarray, stiffness: np.ndarray, tension: np.ndarray
) -> None:
    """Start loose, since a stiff curve would never find a narrow eclipse, and mark the gaps."""
    n, knots = len(phase), len(stiffness)
    total = 0.0
    for i in range(n):
        total += weights[i]
        end = phase[i + 1] if i + 1 < n else 1.0
        if end - phase[i] > _GAP:
            for j in range(int(phase[i] * knots) + 1, int(end * knots)):
                tension[j] = (_GAP * knots) ** -2.0
    for j in range(knots):
        stiffness[j] = total / knots * (knots / min(n, 100 + n / 8)) ** 4


@njit(cache=True, nogil=True, error_model="numpy")
def _fit(
    phase: np.ndarray,
    mag: np.ndarray,
    weights: np.ndarray,
    solves: int,
    stiffness: np.ndarray,
    tension: np.ndarray,
    coefficients: np.ndarray,
    covariance: np.ndarray,
) -> float:
    """Solve, and update the stiffness, `solves` times. Returns the degrees of freedom."""
    knots = len(stiffness)
    normal, sums = np.zeros((knots, 3)), np.zeros((knots, 4))
    right = np.zeros(knots)
    total = 0.0
    for i in range(len(phase)):
        j, k, m, a, b, c = locate(phase[i], knots)
        w = weights[i]
        total += w
        normal[j, 0] += w * a * a
        normal[j, 1] += w * a * b
        normal[j, 2] += w * a * c
        normal[k, 0] += w * b * b
        normal[k, 1] += w * b * c
        normal[m, 0] += w * c * c
        right[j] += w * a * mag[i]
        right[k] += w * b * mag[i]
        right[m] += w * c * mag[i]
    loosest = 1e-4 * total / knots
    stiffest = 0.02 * total / knots * (knots / (2 * np.pi)) ** 4  # costs a sinusoid 2%

    freedom = 1.0
    for _ in range(solves):
        for j in range(knots):
            for d in range(3):
                covariance[j, d] = normal[j, d]
        for j in range(knots):
            k, m = j + 1 - knots, j + 2 - knots
            bend, pull = stiffness[j], stiffness[j] * tension[j] / 4
            covariance[j, 0] += bend + pull
            covariance[j, 1] -= 2 * bend
            covariance[j, 2] += bend - pull
            covariance[k, 0] += 4 * bend
            covariance[k, 1] -= 2 * bend
            covariance[m, 0] += bend + pull
        solve(covariance, right, coefficients)

        freedom = 1.0
        for j in range(knots):
            k, m = j + 1 - knots, j + 2 - knots
            ends, pull = covariance[j, 0] + covariance[m, 0], tension[j] / 4
            doubt = ends + 2 * covariance[j, 2] + pull * (ends - 2 * covariance[j, 2])
            doubt += 4 * (covariance[k, 0] - covariance[j, 1] - covariance[k, 1])
            spent = 1 - 1 / knots - stiffness[j] * doubt
            freedom += spent
            bent = (coefficients[j] - 2 * coefficients[k] + coefficients[m]) ** 2
            sums[j, 0] = max(spent, 1 / knots)
            sums[j, 1] = bent + pull * (coefficients[m] - coefficients[j]) ** 2
            sums[j, 2] = sums[j, 3] = 0.0
        for step in range(-1, 2, 2):
            spent = bent = 0.0
            for i in range(-knots, knots):  # the first lap fills the window
                j = i if step > 0 else -1 - i
                decay = _WINDOW / (_WINDOW + sums[j, 0])
                spent, bent = decay * spent + sums[j, 0], decay * bent + sums[j, 1]
                if i >= 0:
                    sums[j, 2] += spent
                    sums[j, 3] += bent
        for j in range(knots):
            stiffness[j] = min(max(sums[j, 2] / (sums[j, 3] + 1e-300), loosest), stiffest)
    return freedom


@njit(cache=True, nogil=True, error_model="numpy")
def _finish(
    phase: np.ndarray,
    mag: np.ndarray,
    weights: np.ndarray,
    freedom: float,
    coefficients: np.ndarray,
    covariance: np.ndarray,
    variances: np.ndarray,
) -> tuple[float, float]:
    """Fill `variances` and return the noise and the coherence."""
    knots = len(coefficients)
    kept = total = first = second = misfit = 0.0
    for i in range(len(phase)):
        j, k, m, a, b, c = locate(phase[i], knots)
        model = a * coefficients[j] + b * coefficients[k] + c * coefficients[m]
        w = weights[i]
        kept += 1.0 if w > 0 else 0.0
        total += w
        first += w * mag[i]
        second += w * mag[i] ** 2
        misfit += w * (mag[i] - model) ** 2
    for j in range(knots):
        variances[j] = covariance[j, 0]
    reduced = misfit / max(kept - freedom, 1.0)
    spread = (second - first**2 / total) / (kept - 1)
    return np.sqrt(reduced * kept / total), max(1 - reduced / spread, 0.0)
