"""Fourier parameters in OGLE's convention.

m = A₀ + Σ Aₖ cos(2πkφ + φₖ),   Rₖ₁ = Aₖ / A₁,   φₖ₁ = φₖ − kφ₁ mod 2π
"""

from typing import NamedTuple

import numpy as np

from varstar_dash.science.curves.folded import Folded
from varstar_dash.science.kernel import summing_kernel

_MOST_HARMONICS = 8
_TERMS = 2 * _MOST_HARMONICS + 1
# Term 0 is the constant, and terms 2k − 1 and 2k are the sine and cosine of harmonic k.
_HARMONIC = (np.arange(_TERMS) + 1) // 2
_IS_SINE = np.arange(_TERMS) % 2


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


def fit_fourier(points: Folded, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Return each field of `Fourier` for every star, by weighted least squares.

    The series has 8 harmonics, or as few as 3 where the points are few or leave a gap in which
    more would swing freely. The errors are scaled to the scatter about the series.
    """
    stars = points.stars
    kept = stars.sum(weights > 0)
    harmonics = np.clip(np.minimum(kept // 5, 1 // stars.max(points.gap)), 3, _MOST_HARMONICS)
    weights = weights / stars.spread(stars.sum(weights))
    normal, right = _normal_equations(points, weights)
    used = harmonics[:, None] >= _HARMONIC
    # An unused term gets an equation of its own, and the ridge keeps a singular matrix invertible.
    normal *= used[:, :, None] & used[:, None, :]
    normal[:, range(_TERMS), range(_TERMS)] += np.where(used, 1e-13, 1)
    right *= used
    inverse = np.linalg.inv(normal)
    terms = (inverse * right[:, None, :]).sum(axis=2)

    spare = kept - (2 * harmonics + 1)
    misfit = np.maximum(stars.sum(weights * points.mag**2) - (terms * right).sum(axis=1), 0)
    covariance = inverse[:, :7, :7] * (misfit / spare)[:, None, None]
    measurable = (spare > 0) & (np.abs(inverse).max(axis=(1, 2)) < 1e10)

    wave = terms[:, 0::2].astype(complex)  # Aₖ exp(iφₖ)
    wave[:, 1:] -= 1j * terms[:, 1::2]
    values = []
    for k in (2, 3):
        # log(wave) is log Aₖ + iφₖ, so its gradient gives both errors.
        gradient = np.zeros((2, len(stars), 7), complex)
        for which, harmonic in enumerate((1, k)):
            gradient[which, :, 2 * harmonic] = 1 / wave[:, harmonic]
            gradient[which, :, 2 * harmonic - 1] = -1j / wave[:, harmonic]
        ratio = np.abs(wave[:, k]) / np.abs(wave[:, 1])
        values += [
            ratio,
            ratio * _error((gradient[1] - gradient[0]).real, covariance),
            (np.angle(wave[:, k]) - k * np.angle(wave[:, 1])) % (2 * np.pi),
            _error((gradient[1] - k * gradient[0]).imag, covariance),
        ]
    return dict(zip(Fourier._fields, np.where(measurable, values, np.nan), strict=True))


def _error(gradient: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    return np.sqrt(((covariance * gradient[:, None, :]).sum(axis=2) * gradient).sum(axis=1))


def _normal_equations(points: Folded, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Products of harmonics are sums of harmonics, so 17 sums give the whole matrix."""
    stars, angle = points.stars, 2 * np.pi * points.phase
    sums = np.empty((len(stars), _TERMS, 4))
    wave = np.empty((2, stars.counts.max()))
    _sum_harmonics(stars.edges, np.cos(angle), np.sin(angle), points.mag, weights, sums, wave)
    p, q = np.indices((_TERMS, _TERMS))
    k, m, mixed = _HARMONIC[p], _HARMONIC[q], _IS_SINE[p] ^ _IS_SINE[q]
    sum_sign = 1 - 2 * (_IS_SINE[p] & _IS_SINE[q])
    difference_sign = np.where(mixed, np.sign(k - m) * (_IS_SINE[p] - _IS_SINE[q]), 1)
    normal = sum_sign * sums[:, k + m, mixed] + difference_sign * sums[:, abs(k - m), mixed]
    return np.ascontiguousarray(normal / 2), np.ascontiguousarray(sums[:, _HARMONIC, 2 + _IS_SINE])


@summing_kernel
def _sum_harmonics(
    edges: np.ndarray,
    cosine: np.ndarray,
    sine: np.ndarray,
    mag: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
    wave: np.ndarray,
) -> None:
    """Fill `sums[star, k]` with Σ w cos kθ, Σ w sin kθ, Σ w m cos kθ and Σ w m sin kθ."""
    for star in range(len(sums)):
        own = slice(edges[star], edges[star + 1])
        c1, s1, y, w = cosine[own], sine[own], mag[own], weights[own]
        for i in range(len(w)):
            wave[0, i], wave[1, i] = w[i], 0.0
        for k in range(_TERMS):
            cosines = sines = mag_cosines = mag_sines = 0.0
            for i in range(len(w)):
                c, s = wave[0, i], wave[1, i]
                cosines, sines = cosines + c, sines + s
                mag_cosines, mag_sines = mag_cosines + c * y[i], mag_sines + s * y[i]
                wave[0, i], wave[1, i] = c * c1[i] - s * s1[i], s * c1[i] + c * s1[i]
            sums[star, k, 0], sums[star, k, 1] = cosines, sines
            sums[star, k, 2], sums[star, k, 3] = mag_cosines, mag_sines
