"""Photometry as the period search wants it: sorted, centred, weighted and bounded in size."""

from dataclasses import dataclass, replace

import numpy as np

from varstar_dash.science.photometry import Photometry

MAX_POINTS = 20_000
"""A curve with more, once averaged in time, is thinned at random. That bounds the work."""

_MANY_POINTS = 3000
"""Above this, points closer in time than the search can resolve are averaged."""


@dataclass(frozen=True)
class WeightedSeries:
    """Arrays of shape (n,): ascending days from mid-span, mag from the mean, weights of mean 1."""

    time: np.ndarray
    value: np.ndarray
    weight: np.ndarray

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, points: np.ndarray) -> "WeightedSeries":
        part = WeightedSeries(self.time[points], self.value[points], self.weight[points])
        return part.with_value(part.value)

    @property
    def span(self) -> float:
        return float(self.time[-1] - self.time[0])

    @property
    def nyquist_period(self) -> float:
        """Twice the step of times on an even grid, below which periods are exact aliases; or 0."""
        step = np.median(np.diff(self.time))
        on_grid = abs(np.exp(2j * np.pi * self.time / step).mean()) > 0.9999
        return float(2 * step) if on_grid else 0.0

    def with_value(self, value: np.ndarray) -> "WeightedSeries":
        return replace(self, value=value - np.average(value, weights=self.weight))


def prepare(photometry: Photometry, *, resolution: float) -> WeightedSeries:
    """Condition a light curve for searching. `resolution` (days) is the finest detail to keep."""
    time, mag = photometry.time - photometry.time.min(), np.asarray(photometry.mag, float)
    weight = np.ones(len(time))
    if photometry.err is not None and np.any(photometry.err > 0):
        # Quoted errors are never the whole scatter; the floor keeps a few points from ruling.
        err = np.asarray(photometry.err, float)
        weight = 1 / (err**2 + np.median(err[err > 0]) ** 2)

    instant = np.round(time / resolution) if len(time) > _MANY_POINTS else time
    _, group = np.unique(instant, return_inverse=True)
    total = np.bincount(group, weight)
    time, mag = np.bincount(group, weight * time) / total, np.bincount(group, weight * mag) / total
    weight = total / np.bincount(group)
    if len(time) > MAX_POINTS:
        kept = np.sort(np.random.default_rng(0).choice(len(time), MAX_POINTS, replace=False))
        time, mag, weight = time[kept], mag[kept], weight[kept]

    series = WeightedSeries(time - (time[0] + time[-1]) / 2, mag, weight / weight.mean())
    return series.with_value(_without_spikes(mag))


def _without_spikes(mag: np.ndarray) -> np.ndarray:
    """Pull in the few points that lie far beyond all others. A real eclipse has company."""
    few = min(len(mag) // 20, 2 + len(mag) // 500)
    ordered = np.sort(mag)
    bright, faint = ordered[few], ordered[-1 - few]
    margin = 0.25 * (faint - bright)
    return np.clip(mag, bright - margin, faint + margin) if margin else mag
