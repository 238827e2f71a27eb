"""Fourier parameters in OGLE's convention.

m = A₀ + Σ Aₖ cos(2πkφ + φₖ),   Rₖ₁ = Aₖ / A₁,   φₖ₁ = φₖ − kφ₁ mod 2π
"""

from typing import NamedTuple

import numpy as np

from varstar_dash.science.kernel import summing_kernel

_MOST_HARMONICS = 8


class Fourier(NamedTuple):
    """Amplitude ratios and phase differences (radians), with 1σ errors. NaN where unmeasurable."""

    r21: float
    r21_err: float
    phi21: float
    phi21_err: float
    r31: float
    r31_err: float
    phi31: float
    phi31_err: float


def fit_fourier(phase: np.ndarray, mag: np.ndarray, weights: np.ndarray) -> Fourier:
    """Fit (n,) points, sorted by phase from 0, by weighted least squares.

    The series has 8 harmonics, or as few as 3 where the points are few or leave a gap in which
    more would swing freely. The errors are scaled to the scatter about the series.
    """
    values = np.full(8, np.nan)
    _fit(phase, mag, weights, values)
    return Fourier(*values.tolist())


@summing_kernel
def _fit(phase: np.ndarray, mag: np.ndarray, weights: np.ndarray, values: np.ndarray) -> None:
    n = len(phase)
    waves = np.empty((4, n))  # the first harmonic's cosine and sine, then the current one's, × w
    kept = 0
    gap = previous = misfit = 0.0
    for i in range(n):
        waves[0, i], waves[1, i] = np.cos(2 * np.pi * phase[i]), np.sin(2 * np.pi * phase[i])
        waves[2, i], waves[3, i] = weights[i], 0.0
        if weights[i] > 0:
            kept += 1
            gap, previous = max(gap, phase[i] - previous), phase[i]
            misfit += weights[i] * mag[i] ** 2
    gap = max(gap, 1 - previous)
    harmonics = max(min(min(_MOST_HARMONICS, kept // 5), int(1 / gap)), 3)
    size = 2 * harmonics + 1

    # Products of harmonics are sums of harmonics, so 2H + 1 sums give the whole normal matrix.
    sums = np.empty((size, 4))
    for k in range(size):
        cosines = sines = mag_cosines = mag_sines = 0.0
        for i in range(n):
            c, s = waves[2, i], waves[3, i]
            cosines, sines = cosines + c, sines + s
            mag_cosines, mag_sines = mag_cosines + c * mag[i], mag_sines + s * mag[i]
            waves[2, i] = c * waves[0, i] - s * waves[1, i]
            waves[3, i] = s * waves[0, i] + c * waves[1, i]
        sums[k, 0], sums[k, 1], sums[k, 2], sums[k, 3] = cosines, sines, mag_cosines, mag_sines

    # Rows 2k and 2k − 1 belong to the cosine and sine of harmonic k, and the last to the data.
    matrix = np.empty((size + 1, size + 1))
    matrix[size, size] = misfit
    for p in range(size):
        k = (p + 1) // 2
        matrix[p, size] = matrix[size, p] = sums[k, 2 + p % 2]
        for q in range(p + 1):
            m = (q + 1) // 2
            if p % 2 == q % 2:
                entry = sums[k - m, 0] + (1 - 2 * (p % 2)) * sums[k + m, 0]
            else:
                entry = sums[k + m, 1] + (1 - 2 * (q % 2)) * sums[k - m, 1]
            matrix[p, q] = matrix[q, p] = entry / 2

    # Gauss-Jordan leaves the inverse, the solution in the last column and χ² in the corner.
    for p in range(size):
        pivot = matrix[p, p]
        if not pivot > 1e-10 * sums[0, 0] or kept <= size:
            return
        matrix[p, p] = 1.0
        for q in range(size + 1):
            matrix[p, q] /= pivot
        for r in range(size + 1):
            if r != p:
                multiple, matrix[r, p] = matrix[r, p], 0.0
                for q in range(size + 1):
                    matrix[r, q] -= multiple * matrix[p, q]
    reduced = max(matrix[size, size], 0.0) / (kept - size)

    gradient = np.empty((2, 7))  # of log Rₖ₁ and φₖ₁, by the coefficients
    a1, b1 = matrix[2, size], matrix[1, size]
    power1 = a1 * a1 + b1 * b1
    for k in range(2, 4):
        a, b = matrix[2 * k, size], matrix[2 * k - 1, size]
        power = a * a + b * b
        gradient[0, 2], gradient[0, 1] = -a1 / power1, -b1 / power1
        gradient[1, 2], gradient[1, 1] = -k * b1 / power1, k * a1 / power1
        for p in range(3, 7):
            gradient[0, p] = gradient[1, p] = 0.0
        gradient[0, 2 * k], gradient[0, 2 * k - 1] = a / power, b / power
        gradient[1, 2 * k], gradient[1, 2 * k - 1] = b / power, -a / power
        ratio_variance = angle_variance = 0.0
        for p in range(1, 7):
            for q in range(1, 7):
                ratio_variance += reduced * gradient[0, p] * matrix[p, q] * gradient[0, q]
                angle_variance += reduced * gradient[1, p] * matrix[p, q] * gradient[1, q]
        ratio = np.sqrt(power / power1)
        at = 4 * (k - 2)
        values[at], values[at + 1] = ratio, ratio * np.sqrt(ratio_variance)
        values[at + 2] = (np.arctan2(-b, a) - k * np.arctan2(-b1, a1)) % (2 * np.pi)
        values[at + 3] = np.sqrt(angle_variance)
