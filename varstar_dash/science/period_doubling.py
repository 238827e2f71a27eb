"""Tell a period from its half and its multiples.

A binary of similar stars looks the same at half its period, so no goodness of fit can settle the
matter: the shape must. Pulsators spend most of a cycle faint or rise faster than they fall;
binaries dip briefly and symmetrically.
"""

import numpy as np

from varstar_dash.science.period_fit import Fit, Fitter
from varstar_dash.science.period_harmonics import harmonic_limit

DEEPEST_TWIN_ECLIPSE = 0.85
"""Of two equal eclipses neither can hide more than half the light, 0.75 mag; plus some noise."""


def true_period(fitter: Fitter, best: Fit) -> tuple[Fit, Fit | None]:
    """Return the fit at the star's own period, and at half of it if that fits as well."""
    base = _shortest_repeat(fitter, best)
    if 2 / base.frequency > fitter.series.span:
        return base, None
    harmonics = min(2 * len(base.coefficients) + 2, harmonic_limit(fitter.series))
    double = fitter.fit(base.frequency / 2, harmonics)
    depth = np.ptp(base.curve())
    if double.evidence > base.evidence + 3 and _is_binary(base, double):
        return double, None
    if _is_eclipse(base) and depth < DEEPEST_TWIN_ECLIPSE and not _has_secondary(fitter, base):
        return base.halved(), base
    return base, None


def _shortest_repeat(fitter: Fitter, fit: Fit) -> Fit:
    """The fit at P/m, for the largest m whose harmonics hold most of the variation."""
    power = abs(fit.coefficients) ** 2
    for m in range(len(power), 1, -1):
        if power[m - 1 :: m].sum() > 0.7 * power.sum():
            limit = harmonic_limit(fitter.series)
            return fitter.fit(m * fit.frequency, min(2 * len(power) // m + 2, limit))
    return fit


def _skewness(fit: Fit) -> float:
    curve = fit.curve()
    return float(np.mean(curve**3) / curve.std() ** 3)


def _asymmetry(fit: Fit) -> float:
    """RMS of the part of the curve that is odd about its best mirror phase, over the total."""
    curve = fit.curve()
    mirrored = np.fft.irfft(np.fft.rfft(curve) ** 2).max() / (curve @ curve)
    return float(np.sqrt(max(1 - mirrored, 0) / 2))


def _is_eclipse(fit: Fit) -> bool:
    return _skewness(fit) > min(0.33 + 1.5 * _asymmetry(fit), 0.9)


def _is_binary(base: Fit, double: Fit) -> bool:
    """Whether alternate minima that differ are two eclipses, and not a pulsator's unequal cycles."""
    if np.ptp(base.curve()) > 1.0 and _skewness(base) < 0.9:
        return False
    power = abs(double.coefficients) ** 2
    unequal = power[::2].sum() > 0.02 * power.sum()
    return _is_eclipse(base) or (unequal and _asymmetry(base) < 0.2 and double.repetition > 0.8)


def _has_secondary(fitter: Fitter, fit: Fit) -> bool:
    """Whether the fold dips a second time, away from its main eclipse, by more than chance."""
    series, curve = fitter.series, fit.curve()
    phase = (series.time * fit.frequency - curve.argmax() / len(curve)) % 1
    width = np.mean(curve > (curve.max() + np.median(curve)) / 2)
    edge = min(1.2 * width, 0.2)
    outside = (phase > edge) & (phase < 1 - edge)
    value = (series.value - fit.noise.level(fit.residual[None])[0])[outside]
    phase, weight = phase[outside], series.weight[outside]
    if len(phase) < 12:
        return False
    residual = fit.noise.misfit(fit.residual)[outside]
    sigma = np.sqrt(residual.mean())
    order = np.argsort(phase)
    phase = phase[order]
    sums = np.cumsum(np.c_[[0, 0], [(weight * value)[order], weight[order]]], axis=1)

    def mean_between(low, high):
        total, count = sums[:, np.searchsorted(phase, high)] - sums[:, np.searchsorted(phase, low)]
        count = np.maximum(count, 1e-9)
        return total / count, sigma**2 / count

    centre = np.r_[0.5, np.arange(edge + width, 1 - edge - width, max(width, 0.004) / 4)]
    best = -9
    for half in (width / 2, 0.12):
        inside, v = mean_between(centre - half, centre + half)
        reach = half + max(0.15, 2 * half)
        left, vl = mean_between(centre - reach, centre - half)
        right, vr = mean_between(centre + half, centre + reach)
        z = (inside - (left + right) / 2) / np.sqrt(v + (vl + vr) / 4)
        best = max(best, z[0] - 2.5, z.max() - 3.7)
    return best > 0
