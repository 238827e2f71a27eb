"""How well a Fourier series fits a fold: the statistic that suits eclipses and sawtooths alike.

This is the multi-harmonic analysis of variance (Schwarzenberg-Czerny 1996), with the number of
harmonics chosen at each frequency by the Bayesian evidence.
"""

from dataclasses import dataclass

import numpy as np
import scipy.fft

from varstar_dash.science.periods.series import WeightedSeries

MAX_HARMONICS = 32
RIDGE = 1e-5
"""Added to the normal equations, as a share of the weight, so that gaps in phase are harmless."""

_BINS = 1024


@dataclass(frozen=True)
class Trials:
    """Arrays of shape (m,): frequencies (1/day), their log evidence and best harmonic count."""

    frequency: np.ndarray
    evidence: np.ndarray
    harmonics: np.ndarray

    def __getitem__(self, index: np.ndarray | slice) -> "Trials":
        return Trials(self.frequency[index], self.evidence[index], self.harmonics[index])


def harmonic_limit(series: WeightedSeries) -> int:
    return int(np.clip(len(series) // 6, 1, MAX_HARMONICS))


def log_evidence(unexplained: np.ndarray, terms: np.ndarray, points: int) -> np.ndarray:
    """Log Bayes factor of a linear model of `terms` coefficients against a constant.

    Zellner's g-prior with g at its most probable value, F - 1 (Liang et al. 2008).
    """
    unexplained = np.clip(unexplained, 1e-9, 1)
    free = points - 1 - terms
    g = np.maximum((1 - unexplained) / unexplained * free / terms - 1, 0)
    return 0.5 * (free * np.log1p(g) - (points - 1) * np.log1p(g * unexplained))


def unexplained_share(series: WeightedSeries, frequency: np.ndarray, harmonics: int) -> np.ndarray:
    """Share of the variance left by 1...`harmonics` harmonics at each frequency; shape (m, H).

    The normal equations need only the Fourier transforms of the weights and the data, binned in
    phase. One Cholesky factor of them, bordered by the data, then gives every nested fit.
    """
    count, size = len(frequency), 2 * harmonics + 1
    bins = (np.outer(frequency * _BINS, series.time) // 1).astype(np.int64) & (_BINS - 1)
    weighted = series.weight * series.value
    sums = np.array([[np.bincount(b, x, _BINS) for b in bins] for x in (series.weight, weighted)])
    window, data = scipy.fft.rfft(sums)[..., :size]

    # Columns are 1, cos x, sin x, cos 2x, ...; their products are sums of two window terms.
    order, sine = (np.arange(size) + 1) // 2, (np.arange(size) % 2 == 0) & (np.arange(size) > 0)
    table = np.hstack([window.real, -window.imag, -window.real, window.imag]) / 2
    j, k, sj, sk = order[:, None], order, sine[:, None], sine
    mixed = sj ^ sk
    flipped = mixed & np.where(sj, j < k, k < j)
    normal = np.zeros((count, size + 1, size + 1))
    normal[:, :size, :size] = table[:, abs(j - k) + size * (mixed + 2 * flipped)]
    normal[:, :size, :size] += table[:, j + k + size * (mixed + 2 * (sj & sk))]
    normal[:, np.arange(1, size), np.arange(1, size)] += RIDGE * len(series)
    total = weighted @ series.value
    normal[:, size, :size] = np.where(sine, -data.imag[:, order], data.real[:, order])
    normal[:, size, size] = 2 * total
    explained = np.cumsum(np.linalg.cholesky(normal)[:, size, :size] ** 2, axis=1)
    return 1 - explained[:, 2::2] / total


def weigh(series: WeightedSeries, frequency: np.ndarray, harmonics: int) -> Trials:
    """The evidence for each frequency, with its best number of harmonics."""
    terms = 2 * np.arange(1, harmonics + 1)
    evidence = log_evidence(unexplained_share(series, frequency, harmonics), terms, len(series))
    return Trials(frequency, evidence.max(axis=1), evidence.argmax(axis=1) + 1)


def climb(series: WeightedSeries, trials: Trials, steps: tuple[float, ...]) -> Trials:
    """Move each trial to the best of itself and two neighbours, `steps` cycles a span away."""
    for step in steps:
        limit = min(harmonic_limit(series), 2 * int(trials.harmonics.max()) + 2)
        offset = step / series.span
        near = weigh(series, np.r_[trials.frequency - offset, trials.frequency + offset], limit)
        both = join(trials, near)
        count = len(trials.frequency)
        trials = both[both.evidence.reshape(3, count).argmax(axis=0) * count + np.arange(count)]
    return trials


def join(*parts: Trials) -> Trials:
    return Trials(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def best_distinct(series: WeightedSeries, trials: Trials, count: int) -> Trials:
    """The `count` best trials, without those that only repeat a better one.

    A repeat sits on the same peak, or at three or more times the period.
    """
    trials = trials[np.argsort(-trials.evidence, kind="stable")]
    cycles = trials.frequency * series.span
    multiple = np.round(cycles / cycles[:, None])
    same = (abs(multiple * cycles[:, None] - cycles) < 0.2) & (multiple != 2)
    return trials[np.flatnonzero(~np.tril(same, -1).any(axis=1))[:count]]
