"""Weights for the smooth fit: the quoted errors, the scatter beyond them, and rejection."""

import numpy as np

from varstar_dash.science.kernel import kernel, summing_kernel
from varstar_dash.science.spline import evaluate, locate

_REJECT = 5.0
"""A point is rejected when it lies this many σ from what the other points predict."""
_SKY_LIMITED = 0.4 * np.log(10)
"""The steepest that the log of an error can grow with magnitude."""
_CLIP = 2.5
_CLIPPED_VARIANCE = 0.9776
"""The mean of min(x², _CLIP²) for a standard normal x."""


@kernel
def screen(mag: np.ndarray, err: np.ndarray, variance: np.ndarray, weights: np.ndarray) -> None:
    """Fill in first variances and weights, by comparing each point with its neighbours in phase."""
    n = len(mag)
    squares = np.empty(n)
    for i in range(n):
        squares[i] = 0.5 * (mag[i - 1] - mag[i]) ** 2
    _set_variances(squares, err, variance)
    for i in range(n):
        a, b, c, d = mag[i - 2], mag[i - 1], mag[i + 1 - n], mag[i + 2 - n]
        second_brightest = min(max(min(a, b), min(c, d)), min(max(a, b), max(c, d)))
        # A bright point needs two neighbours to agree. One will do for a faint point, which may
        # be in a narrow eclipse.
        beyond = max(max(second_brightest - mag[i], mag[i] - max(b, c)), 0.0)
        weights[i] = 0.0 if beyond**2 > _REJECT**2 * variance[i] else 1 / variance[i]


@kernel
def reweigh(
    phase: np.ndarray,
    mag: np.ndarray,
    err: np.ndarray,
    coefficients: np.ndarray,
    covariance: np.ndarray,
    variance: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Update the variances and weights from each point's leave-one-out residual."""
    n = len(mag)
    squares = np.empty(n)
    for i in range(n):
        j, k, m, a, b, c = locate(phase[i], len(coefficients))
        residual = mag[i] - a * coefficients[j] - b * coefficients[k] - c * coefficients[m]
        doubt = a * (a * covariance[j, 0] + 2 * b * covariance[j, 1] + 2 * c * covariance[j, 2])
        doubt += b * (b * covariance[k, 0] + 2 * c * covariance[k, 1]) + c * c * covariance[m, 0]
        leverage = doubt / variance[i]
        squares[i] = residual**2 / (max(1 - leverage, 1e-3) if weights[i] > 0 else 1 + leverage)
    _set_variances(squares, err, variance)
    for i in range(n):
        weights[i] = 0.0 if squares[i] > _REJECT**2 * variance[i] else 1 / variance[i]


@summing_kernel
def level_errors(
    phase: np.ndarray,
    mag: np.ndarray,
    coefficients: np.ndarray,
    weights: np.ndarray,
    err: np.ndarray,
) -> None:
    """Turn each error into the one that the point would have had on the curve.

    A faint star's quoted error grows with its measured magnitude. Weighting by it would favour
    the points that happen to be bright, and make eclipses too shallow.
    """
    n = len(mag)
    residuals = np.empty(n)
    evaluate(coefficients, phase, 0.0, residuals)
    count = first = second = logs = products = 0.0
    for i in range(n):
        r = residuals[i] = min(max(mag[i] - residuals[i], -1.0), 1.0)
        if weights[i] > 0 and err[i] > 0:
            log = np.log(err[i])
            count, first, second = count + 1, first + r, second + r * r
            logs, products = logs + log, products + r * log
    slope = (count * products - first * logs) / (count * second - first * first)
    if slope > 0:
        for i in range(n):
            err[i] *= np.exp(-min(slope, _SKY_LIMITED) * residuals[i])


@summing_kernel
def _set_variances(squares: np.ndarray, err: np.ndarray, variance: np.ndarray) -> None:
    """Make `variance` agree with the squared residuals, which are clipped to resist outliers.

    Scatter beyond the errors, such as a Mira's from cycle to cycle, is added to every point alike.
    Errors that are too large are scaled down.
    """
    n = len(squares)
    spread = quoted = 0.0
    for i in range(n):
        spread += np.sqrt(squares[i])
    scatter = (spread / n) ** 2 + 1e-14
    for _ in range(8):
        clipped = quoted = 0.0
        limit = _CLIP**2 * scatter
        for i in range(n):
            clipped += min(squares[i], limit)
            quoted += min(err[i] ** 2, limit)
        scatter = clipped / n / _CLIPPED_VARIANCE + 1e-14
    # A tenth of the scatter is always shared, so that no point can claim all the weight.
    scale = min(0.9 * scatter / (quoted / n + 1e-300), 1.0)
    excess = scatter - scale * quoted / n
    for i in range(n):
        variance[i] = scale * err[i] ** 2 + excess
