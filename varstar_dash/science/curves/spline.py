"""Periodic quadratic B-splines on even knots, and the linear algebra that fits them.

A spline is its K coefficients. A symmetric matrix over them links each coefficient to the next
two, round the cycle, so it is stored as (K, 3): `band[j, d]` is the entry (j, (j + d) mod K).
Each function serves many stars: `knots` and `points` are the edges of their `Segments`.
"""

import numpy as np

from varstar_dash.science.folding import PIXELS
from varstar_dash.science.kernel import kernel

_WIDTH = 4


@kernel
def _locate(phase: float, first: int, stop: int) -> tuple[int, int, int, float, float, float]:
    """Return the three coefficients that matter at a phase in [0, 1), and their weights."""
    x = phase * (stop - first)
    j, f = first + int(x), x - int(x)
    k = j + 1 if j + 1 < stop else first
    m = k + 1 if k + 1 < stop else first
    return j, k, m, 0.5 * (1 - f) * (1 - f), 0.5 + f * (1 - f), 0.5 * f * f


@kernel
def sample(knots: np.ndarray, spline: np.ndarray, start: np.ndarray, curves: np.ndarray) -> None:
    """Fill (stars, 1000) `curves` with one cycle from each star's phase `start`, in [0, 1)."""
    for star in range(len(start)):
        for pixel in range(PIXELS):
            at = start[star] + pixel / PIXELS
            j, k, m, a, b, c = _locate(at - 1 if at >= 1 else at, knots[star], knots[star + 1])
            curves[star, pixel] = a * spline[j] + b * spline[k] + c * spline[m]


@kernel
def predict(
    knots: np.ndarray,
    spline: np.ndarray,
    covariance: np.ndarray,
    points: np.ndarray,
    phase: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill (2, points) `out` with the spline at each point, and its variance there."""
    for star in range(len(knots) - 1):
        for i in range(points[star], points[star + 1]):
            j, k, m, a, b, c = _locate(phase[i], knots[star], knots[star + 1])
            out[0, i] = a * spline[j] + b * spline[k] + c * spline[m]
            out[1, i] = (
                a * (a * covariance[j, 0] + 2 * b * covariance[j, 1] + 2 * c * covariance[j, 2])
                + b * (b * covariance[k, 0] + 2 * c * covariance[k, 1])
                + c * c * covariance[m, 0]
            )


@kernel
def accumulate(
    knots: np.ndarray,
    points: np.ndarray,
    phase: np.ndarray,
    mag: np.ndarray,
    weights: np.ndarray,
    normal: np.ndarray,
    right: np.ndarray,
) -> None:
    """Add the points to the least-squares equations, whose matrix is the band `normal`."""
    for star in range(len(knots) - 1):
        for i in range(points[star], points[star + 1]):
            j, k, m, a, b, c = _locate(phase[i], knots[star], knots[star + 1])
            wa, wb, wc, y = weights[i] * a, weights[i] * b, weights[i] * c, mag[i]
            normal[j, 0] += wa * a
            normal[j, 1] += wa * b
            normal[j, 2] += wa * c
            normal[k, 0] += wb * b
            normal[k, 1] += wb * c
            normal[m, 0] += wc * c
            right[j] += wa * y
            right[k] += wb * y
            right[m] += wc * y


def solve(knots: np.ndarray, band: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve positive definite systems in O(K), and replace `band` by that band of the inverse.

    Taking the unknowns in the order 0, K − 1, 1, K − 2, … turns the cycle into an ordinary band
    of half-width 4. LDLᵀ factors that, and Takahashi's recurrence gives the inverse.
    """
    solution = right.copy()
    _solve(knots, band, solution, np.zeros((np.diff(knots).max() + _WIDTH, _WIDTH + 2)))
    return solution


@kernel
def _solve(knots: np.ndarray, band: np.ndarray, vector: np.ndarray, work: np.ndarray) -> None:
    """A row of `work` is five band entries, then the right-hand side or the solution."""
    for star in range(len(knots) - 1):
        first, size = knots[star], knots[star + 1] - knots[star]
        for p in range(size + _WIDTH):
            for d in range(_WIDTH + 2):
                work[p, d] = 0.0
        for j in range(size):
            p = min(2 * j, 2 * (size - j) - 1)
            work[p, 5] = vector[first + j]
            for d in range(3):
                k = j + d if j + d < size else j + d - size
                q = min(2 * k, 2 * (size - k) - 1)
                work[min(p, q), abs(p - q)] = band[first + j, d]

        for p in range(size):
            pivot = work[p, 0] = 1 / work[p, 0]
            a, b, c, e, value = work[p, 1], work[p, 2], work[p, 3], work[p, 4], work[p, 5]
            for d in range(1, _WIDTH + 1):
                multiple = work[p, d] = a * pivot
                work[p + d, 0] -= multiple * a
                work[p + d, 1] -= multiple * b
                work[p + d, 2] -= multiple * c
                work[p + d, 3] -= multiple * e
                work[p + d, 5] -= multiple * value
                a, b, c, e = b, c, e, 0.0

        for p in range(size - 1, -1, -1):
            a, b, c, e = work[p, 1], work[p, 2], work[p, 3], work[p, 4]
            diagonal, value = work[p, 0], work[p, 0] * work[p, 5]
            for d in range(1, _WIDTH + 1):
                entry = -e * work[p + d, 4 - d] - c * work[p + min(d, 3), abs(d - 3)]
                entry -= b * work[p + min(d, 2), abs(d - 2)] + a * work[p + 1, d - 1]
                diagonal -= work[p, d] * entry
                value -= work[p, d] * work[p + d, 5]
                work[p, d] = entry
            work[p, 0], work[p, 5] = diagonal, value

        for j in range(size):
            p = min(2 * j, 2 * (size - j) - 1)
            vector[first + j] = work[p, 5]
            for d in range(3):
                k = j + d if j + d < size else j + d - size
                q = min(2 * k, 2 * (size - k) - 1)
                band[first + j, d] = work[min(p, q), abs(p - q)]
