"""A weighted, outlier-resistant periodic fit whose flexibility is chosen per star and per phase.

The curve is a spline with many more knots than it needs, which minimises

    Σᵢ wᵢ (mᵢ − curve(φᵢ))²  +  Σⱼ λⱼ (cⱼ − 2cⱼ₊₁ + cⱼ₊₂)²

(Eilers & Marx's P-spline). Each stiffness λⱼ is the degrees of freedom spent near knot j divided
by the squared bending found there: Schall's update towards the greatest marginal likelihood,
applied in a moving window. So the curve is loose in an eclipse and stiff between eclipses.
"""

from dataclasses import dataclass

import numpy as np

from varstar_dash.science.kernel import kernel
from varstar_dash.science.outliers import level_errors, reweigh, screen
from varstar_dash.science.spline import locate, solve

_ROUNDS = (2, 3)
"""Updates of the stiffness between successive looks at the residuals."""
_WINDOW = 0.7
"""The half-width of the moving window, in degrees of freedom."""
_CAUTION = 2.0
"""Many local estimates overfit where one would not, so each stiffness is raised by this factor."""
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


def fit_smooth(
    phase: np.ndarray, mag: np.ndarray, err: np.ndarray, share: np.ndarray | float = 1.0
) -> SmoothFit:
    """Fit (n,) points sorted by phase from 0. Unknown errors are zeros.

    `share` is how much of an independent measurement each point is.
    """
    n = len(phase)
    knots = min(max(n // 3, 64), 1000)
    variance, weights = np.empty((2, n))
    coefficients, variances, stiffness, tension = np.zeros((4, knots))
    covariance = np.empty((knots, 3))
    screen(mag, err, variance, weights)
    _start(phase, weights, stiffness, tension)
    err = err.copy()
    for look, updates in enumerate(_ROUNDS):
        _fit(phase, mag, weights * share, updates, stiffness, tension, coefficients, covariance)
        if look == 0:
            level_errors(phase, mag, coefficients, weights, err)
        reweigh(phase, mag, err, coefficients, covariance, variance, weights)
    weights *= share
    freedom = _fit(phase, mag, weights, 1, stiffness, tension, coefficients, covariance)
    noise, coherence = _finish(phase, mag, weights, freedom, coefficients, covariance, variances)
    return SmoothFit(coefficients, variances, weights, noise, freedom, coherence)


@kernel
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


@kernel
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
    normal, sums, work = np.empty((knots, 3)), np.empty((knots, 4)), np.empty((knots + 4, 6))
    right = np.empty(knots)
    for j in range(knots):
        right[j] = normal[j, 0] = normal[j, 1] = normal[j, 2] = 0.0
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
        solve(covariance, right, coefficients, work)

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
            work[j, 0] = _WINDOW / (_WINDOW + sums[j, 0])  # how the window fades across this knot
        spent = bent = spent_back = bent_back = 0.0
        for _lap in range(2):  # the first fills the window
            for j in range(knots):
                k = knots - 1 - j
                spent, bent = work[j, 0] * spent + sums[j, 0], work[j, 0] * bent + sums[j, 1]
                spent_back = work[k, 0] * spent_back + sums[k, 0]
                bent_back = work[k, 0] * bent_back + sums[k, 1]
                sums[j, 2], sums[j, 3], work[k, 1], work[k, 2] = spent, bent, spent_back, bent_back
        for j in range(knots):
            spent, bent = sums[j, 2] + work[j, 1], sums[j, 3] + work[j, 2]
            stiffness[j] = min(max(_CAUTION * spent / (bent + 1e-300), loosest), stiffest)
    return freedom


@kernel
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
