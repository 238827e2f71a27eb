"""A Fourier series fitted at one frequency, in noise that may wander.

Miras change from cycle to cycle and many binaries drift. Under white noise a longer period or a
one-day alias can always buy a better fit with that wandering, so the finalists of a search are
judged with noise that is white plus a random walk.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg

from varstar_dash.science.periods.harmonics import RIDGE, harmonic_limit, log_evidence
from varstar_dash.science.periods.series import WeightedSeries

_WALKS = 10.0 ** np.arange(-3.5, 3)
"""Variance that the walk gains between typical neighbours, in units of the white variance."""


class Noise:
    """White noise plus a random walk of a given strength; 0 is white noise alone."""

    def __init__(self, series: WeightedSeries, walk: float) -> None:
        self.walk = walk
        self.weight = series.weight
        if not walk:
            self.log_det = float(np.log(self.weight.sum()))
            return
        mean_gap = series.span / len(series)
        stiffness = 1 / (walk * np.maximum(np.diff(series.time) / mean_gap, 1e-6))
        self._stiffness = stiffness
        diagonal = self.weight + np.r_[stiffness, 0] + np.r_[0, stiffness]
        # The walk's precision is tridiagonal, so the marginal likelihood costs O(n).
        self._factor = scipy.linalg.lapack.dpttrf(diagonal, -stiffness)[:2]
        self.log_det = float(np.log(self._factor[0]).sum() - np.log(stiffness).sum())

    def level(self, values: np.ndarray) -> np.ndarray:
        """The slowly wandering part of each row of `values`, shape (k, n)."""
        if not self.walk:
            return (values @ self.weight / self.weight.sum())[:, None]
        return scipy.linalg.lapack.dpttrs(*self._factor, (values * self.weight).T)[0].T

    def products(self, values: np.ndarray) -> np.ndarray:
        """X C⁻¹ Xᵀ for rows X."""
        return ((values - self.level(values)) * self.weight) @ values.T

    def misfit(self, values: np.ndarray) -> np.ndarray:
        """Each point's part of χ², shape (n,)."""
        level = self.level(values[None])[0]
        chi2 = self.weight * (values - level) ** 2
        if self.walk:
            chi2[1:] += self._stiffness * np.diff(level) ** 2
        return chi2

    def log_likelihood(self, values: np.ndarray) -> float:
        """Of residuals, shape (n,), up to a constant, with the overall scale at its best."""
        chi2 = max(self.misfit(values).sum(), 1e-300)
        return -0.5 * ((len(values) - 1) * np.log(chi2) + self.log_det)


@dataclass(frozen=True)
class HarmonicFit:
    """The model Σ Re(c_k exp(2πik · frequency · time)), with c_k = `coefficients[k - 1]`.

    `repetition` is the share of the gain in χ² that is left without the best single cycle: near
    1 for a periodic star, near 0 for an outburst or a trend.
    """

    frequency: float
    frequency_error: float
    coefficients: np.ndarray
    evidence: float
    repetition: float
    residual: np.ndarray
    noise: Noise

    def halved(self) -> "HarmonicFit":
        """The same model, counted as two equal halves of a cycle twice as long."""
        coefficients = np.kron(self.coefficients, [0, 1])
        frequency, error = self.frequency / 2, self.frequency_error / 2
        return replace(self, frequency=frequency, frequency_error=error, coefficients=coefficients)

    def curve(self, points: int = 512) -> np.ndarray:
        """One cycle of the model at even phases."""
        return np.fft.irfft(np.r_[0, self.coefficients], points) * points / 2


class Fitter:
    """Fits one series at any frequency. Evidence is relative to the best noise alone."""

    def __init__(self, series: WeightedSeries) -> None:
        self.series = series
        self.noises = [Noise(series, walk) for walk in (0, *_WALKS)]
        self.null = self.best_noise(series.value)
        self._null_likelihood = self.null.log_likelihood(series.value)

    def best_noise(self, residual: np.ndarray) -> Noise:
        return max(self.noises, key=lambda noise: noise.log_likelihood(residual))

    def detrended(self) -> WeightedSeries:
        """The series without its drift over about a fifteenth of the span, if it has one."""
        series = self.series
        slow = Noise(series, max(len(series) / 15, 20) ** -2)
        if slow.log_likelihood(series.value) < self.noises[0].log_likelihood(series.value) + 5:
            return series
        return series.with_value(series.value - slow.level(series.value[None])[0])

    def fit(self, frequency: float, harmonics: int) -> HarmonicFit:
        """Fit with at most `harmonics` terms and take one Gauss-Newton step in frequency."""
        series, n = self.series, len(self.series)
        harmonics = min(harmonics, harmonic_limit(series))
        turn = np.exp(2j * np.pi * frequency * series.time)
        waves = np.cumprod(np.broadcast_to(turn, (harmonics, n)), axis=0)
        rows = np.empty((2 * harmonics + 1, n))
        rows[:-1:2], rows[1:-1:2], rows[-1] = waves.real, -waves.imag, series.value

        noise = self.noises[0]
        evidence, solution = self._solve(rows, noise)
        residual = series.value - solution @ rows[: len(solution)]
        if (wandering := self.best_noise(residual)).walk:
            noise = wandering
            evidence, solution = self._solve(rows, noise)
            residual = series.value - solution @ rows[: len(solution)]

        coefficients = solution[::2] + 1j * solution[1::2]
        order = np.arange(1, len(coefficients) + 1)
        slope = series.time * (2j * np.pi * order * coefficients @ waves[: len(order)]).real
        # Only the part of the slope that the harmonics cannot mimic measures the frequency.
        gram = noise.products(np.vstack([rows[: len(solution)], slope, residual]))
        gram[np.diag_indices(len(gram))] += np.r_[np.full(len(solution), RIDGE * n), 1e-12, 1e-12]
        (leverage, _), (pull, scatter) = np.linalg.cholesky(gram)[-2:, -2:]
        step = np.clip(pull / leverage, *np.array([-0.25, 0.25]) / series.span / len(order))
        error = scatter / np.sqrt(max(n - len(gram), 1)) / leverage
        repetition = self._repetition(1 / frequency, residual, noise)
        return HarmonicFit(
            float(frequency + step),
            float(error),
            coefficients,
            evidence,
            repetition,
            residual,
            noise,
        )

    def _repetition(self, period: float, residual: np.ndarray, noise: Noise) -> float:
        time = self.series.time
        gain = np.r_[0, np.cumsum(noise.misfit(self.series.value) - noise.misfit(residual))]
        best_cycle = (gain[np.searchsorted(time, time + period)] - gain[:-1]).max()
        return float(np.clip(1 - best_cycle / max(gain[-1], 1e-300), 0, 1))

    def _solve(self, rows: np.ndarray, noise: Noise) -> tuple[float, np.ndarray]:
        """The evidence and coefficients of the best of the nested fits. The data are rows[-1]."""
        gram = noise.products(rows)
        total, size = gram[-1, -1], len(rows) - 1
        gram[np.diag_indices(size + 1)] += np.r_[np.full(size, RIDGE * len(self.series)), total]
        factor = np.linalg.cholesky(gram)
        unexplained = 1 - np.cumsum(factor[-1, :-1] ** 2)[1::2] / total
        evidence = log_evidence(unexplained, np.arange(2, size + 1, 2), len(self.series))
        used = 2 * (evidence.argmax() + 1)
        solution = scipy.linalg.solve_triangular(
            factor[:used, :used], factor[-1, :used], trans="T", lower=True, check_finite=False
        )
        offset = noise.log_likelihood(self.series.value) - self._null_likelihood
        return float(evidence.max() + offset), solution
