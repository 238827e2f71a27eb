"""How far one star is from others in period, amplitude and shape.

Each difference is divided by a tolerance and the three add in quadrature, so a star with nothing
within a distance of 1 is unlike them all.
"""

import numpy as np

PERIOD_TOLERANCE = 0.25
AMPLITUDE_TOLERANCE = 0.4
"""Both in dex: factors of 1.8 and 2.5."""

SHAPE_TOLERANCE = 0.11
"""RMS difference between curves scaled to [0, 1]."""

_STRIDE = 4


def scale_distance(
    period: float, amplitude: float | None, periods: np.ndarray, amplitudes: np.ndarray
) -> np.ndarray:
    """The part of the distance that needs no curves. An amplitude of None does not count."""
    distance = abs(np.log10(periods / period)) / PERIOD_TOLERANCE
    if amplitude is None:
        return distance
    return np.hypot(distance, np.log10(amplitudes / amplitude) / AMPLITUDE_TOLERANCE)


def shape_distance(curve: np.ndarray, error: float, curves: np.ndarray) -> np.ndarray:
    """From a (1000,) curve with RMS `error` to (n, 1000) others, at the best shift and level."""
    one, others = (each[..., ::_STRIDE].astype(float) for each in (curve, curves))
    spectrum = np.fft.rfft(one - one.mean()).conj()
    covariance = np.fft.irfft(np.fft.rfft(others) * spectrum, len(one)).max(axis=1) / len(one)
    difference = np.sqrt(np.maximum(one.var() + others.var(axis=1) - 2 * covariance, 0))
    return difference / np.hypot(SHAPE_TOLERANCE, 2 * error)
