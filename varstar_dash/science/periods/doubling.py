"""Tell a period from its half and its multiples.

A binary of similar stars looks the same at half its period, so no goodness of fit can settle the
matter: the shape must. Pulsators spend most of a cycle faint or rise faster than they fall;
binaries dip briefly and symmetrically.
"""

import numpy as np

from varstar_dash.science.periods.fit import Fitter, HarmonicFit
from varstar_dash.science.periods.series import WeightedSeries

_DEEPEST_TWIN_ECLIPSE = 0.75
"""Of two equal eclipses, neither can hide more than half the light."""
_DEEPEST_TRANSIT = 0.03
"""A shallower dip is likelier a planet's, which has no twin."""


def true_period(fitter: Fitter, best: HarmonicFit) -> tuple[HarmonicFit, HarmonicFit | None]:
    """Return the fit at the star's own period, and the fit at half of it if that is as good."""
    base = _shortest_repeat(fitter, best)
    if 2 / base.frequency > fitter.series.span:
        return base, None
    double = fitter.fit(base.frequency / 2, 2 * len(base.coefficients) + 2)
    if double.evidence > base.evidence + 3 and _is_binary(base, double):
        return double, None
    if not _is_eclipse(base):
        return base, None
    alternation = _alternation(fitter, base)
    if alternation > 50:
        return base.halved(), None
    if _hides_two_eclipses(fitter.series, base, alternation):
        return base.halved(), base
    return base, None


def _hides_two_eclipses(series: WeightedSeries, fit: HarmonicFit, alternation: float) -> bool:
    """Whether a fold with one eclipse is two laid over each other."""
    opposite, anywhere = _secondary(series, fit)
    if anywhere > 6:
        return False
    if alternation <= 18 and _is_lopsided(series, fit):
        return False
    # The deeper the eclipse, the rarer are twins, and the fainter a secondary that is believed.
    depth = np.ptp(fit.curve())
    room = 1 - depth / _DEEPEST_TWIN_ECLIPSE
    return alternation > 18 or (depth > _DEEPEST_TRANSIT and room > -0.2 and opposite < 4 * room)


def _shortest_repeat(fitter: Fitter, fit: HarmonicFit) -> HarmonicFit:
    """Fit again at P/m, for the largest m whose harmonics hold most of the variation."""
    power = abs(fit.coefficients) ** 2
    m = max(m for m in range(1, len(power) + 1) if power[m - 1 :: m].sum() > 0.7 * power.sum())
    if fit.frequency * fitter.series.span < 4 and _skewness(fit) < 0.9:
        # Over so few cycles, the other harmonics may only be tracing a slow drift.
        m = int(power.argmax()) + 1
    return fitter.fit(m * fit.frequency, 2 * len(power) // m + 2)


def _skewness(fit: HarmonicFit) -> float:
    curve = fit.curve()
    return float(np.mean(curve**3) / curve.std() ** 3)


def _asymmetry(fit: HarmonicFit) -> float:
    """RMS of the part of the curve that is odd about its best mirror phase, over the total."""
    curve = fit.curve()
    mirrored = np.fft.irfft(np.fft.rfft(curve) ** 2).max() / (curve @ curve)
    return float(np.sqrt(max(1 - mirrored, 0) / 2))


def _is_lopsided(series: WeightedSeries, fit: HarmonicFit) -> bool:
    """Whether a broad dip is surely asymmetric, as two equal eclipses laid together are not."""
    asymmetry = _asymmetry(fit)
    chi_squared = len(series) * asymmetry**2 * fit.curve().var() / fit.residual.var()
    return _skewness(fit) < 0.9 and asymmetry > 0.1 and chi_squared > 100


def _is_eclipse(fit: HarmonicFit) -> bool:
    return _skewness(fit) > min(0.25 + 0.3 * np.ptp(fit.curve()) + 1.2 * _asymmetry(fit), 0.9)


def _is_binary(base: HarmonicFit, double: HarmonicFit) -> bool:
    """Whether alternating minima are two eclipses, and not a pulsator's unequal cycles."""
    if np.ptp(base.curve()) > 1.0 and _skewness(base) < 0.9:
        return False
    power = abs(double.coefficients) ** 2
    unequal = power[::2].sum() > 0.02 * power.sum()
    return _is_eclipse(base) or (unequal and _asymmetry(base) < 0.2 and double.repetition > 0.8)


def _alternation(fitter: Fitter, fit: HarmonicFit) -> float:
    """χ² (2 degrees of freedom) of odd and even cycles differing in depth or in timing."""
    series, curve = fitter.series, fit.curve()
    cycles = series.time * fit.frequency
    sign = np.floor(cycles - curve.argmax() / len(curve) + 0.5) % 2 - 0.5
    index = (cycles % 1 * len(curve)).astype(int) % len(curve)
    changes = np.array([curve - np.median(curve), np.gradient(curve)])[:, index] * sign
    gram = fit.noise.products(np.vstack([changes, fit.residual]))
    pull = gram[:2, 2] @ np.linalg.pinv(gram[:2, :2]) @ gram[:2, 2]
    return float(pull / gram[2, 2] * len(series))


def _secondary(series: WeightedSeries, fit: HarmonicFit) -> tuple[float, float]:
    """Significance (σ) of a second dip as wide as the first: half a cycle on, and anywhere.

    It is sought in the points themselves, since a Fourier series rings beside a narrow eclipse.
    """
    curve = fit.curve()
    phase = (series.time * fit.frequency - curve.argmax() / len(curve)) % 1
    width = max(np.mean(curve > (curve.max() + np.median(curve)) / 2), 0.004)
    outside = abs(phase - 0.5) < 0.5 - min(1.5 * width, 0.25)
    if outside.sum() < 12:
        return 0.0, 0.0
    rest = Fitter(series[outside]).detrended()
    phase, weight = phase[outside], rest.weight
    centres = np.r_[0.5, np.arange(0.1, 0.9, width / 3)]
    dips = np.maximum(1 - abs(phase - centres[:, None]) / min(width, 0.2), 0)
    dips -= (dips @ weight / weight.sum())[:, None]
    # Steps between neighbours in phase measure the noise without the secondary itself.
    scatter = np.diff((rest.value * np.sqrt(weight))[phase.argsort()]).std() / np.sqrt(2)
    sigmas = dips @ (weight * rest.value) / (np.sqrt(dips**2 @ weight) * scatter + 1e-12)
    return float(sigmas[0]), float(sigmas[abs(centres - 0.5) < 0.5 - 2 * width].max(initial=0))
