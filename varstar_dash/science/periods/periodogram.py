"""The Lomb-Scargle periodogram, its harmonic sums, and their peaks."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from varstar_dash.science.periods.series import WeightedSeries

OVERSAMPLING = 4
"""Grid steps across a peak, whose width is 1 / span."""

_CHUNK = 1 << 19
_DRAWN = 4000


@dataclass(frozen=True)
class Periodogram:
    """Lomb-Scargle power (the share of variance that a sinusoid explains) at periods in days."""

    period: np.ndarray
    power: np.ndarray

    def peaks(self, count: int) -> "Periodogram":
        """The `count` highest local maxima, highest first."""
        top = _local_maxima(self.power, count)
        return Periodogram(self.period[top], self.power[top])


@dataclass(frozen=True)
class PowerSpectrum:
    """Power at frequencies `step * i`, zero outside the range searched."""

    step: float
    power: np.ndarray

    def peaks(self, count: int) -> np.ndarray:
        """Frequencies of the `count` highest separate peaks, highest first."""
        return self.step * _peak_indices(self.power, count)

    def below(self, frequency: float) -> "PowerSpectrum":
        return PowerSpectrum(self.step, self.power[: int(frequency / self.step) + 3])

    def harmonic_peaks(self, count: int, *, harmonics: int) -> np.ndarray:
        """Peaks of the power summed over 2, 4, ... `harmonics` harmonics, `count` from each.

        A narrow eclipse spreads its power over many harmonics, none of which need stand out. As
        in pulsar searches (Taylor & Huguenin 1969), the sum is indexed by its highest harmonic,
        so each doubling adds only the odd fractions of that frequency.
        """
        size = len(self.power) // harmonics * harmonics
        total, found = self.power[:size].copy(), []
        for terms in 2 ** np.arange(1, harmonics.bit_length()):
            rows = size // terms
            summed = total.reshape(rows, terms).T.copy()
            for k in range(1, terms, 2):
                strided = self.power[: rows * k + k + 1]
                offsets = (np.arange(terms) * k + terms // 2) // terms
                summed += np.lib.stride_tricks.sliding_window_view(strided, k + 1)[::k][
                    :rows
                ].T.copy()[offsets]
            total = summed.T.ravel()
            found.append(self.step * _peak_indices(total, count) / terms)
        return np.concatenate(found)

    def for_drawing(self) -> Periodogram:
        """The highest point in each of a few thousand even steps of log period."""
        searched = np.flatnonzero(self.power)
        first, last = (searched[0], searched[-1]) if len(searched) else (1, len(self.power) - 1)
        edges = np.unique(np.geomspace(first, last + 1, _DRAWN).round().astype(int))
        power = self.power[edges[0] : edges[-1]]
        highest = np.maximum.reduceat(power, edges[:-1] - edges[0])
        hits = edges[0] + np.flatnonzero(power == np.repeat(highest, np.diff(edges)))
        index = hits[np.searchsorted(hits, edges[:-1])][::-1]
        return Periodogram(1 / (self.step * index), self.power[index])


def lomb_scargle(series: WeightedSeries, *, shortest: float, longest: float) -> PowerSpectrum:
    """Power between two periods (days), by nifty-ls, in chunks so that memory stays bounded."""
    import nifty_ls

    step = 1 / (OVERSAMPLING * max(series.span, 100 * shortest))
    first, last = max(int(1 / (longest * step)), 1), int(np.ceil(1 / (shortest * step))) + 1
    power = np.zeros(last + 1, np.float32)
    edges = np.linspace(first, last + 1, (last - first) // _CHUNK + 2).astype(int)
    for low, high in pairwise(edges):
        power[low:high] = nifty_ls.lombscargle(
            series.time,
            series.value,
            series.weight**-0.5,
            fmin=low * step,
            fmax=(high - 1) * step,
            Nf=high - low,
            fit_mean=False,  # peaks only nominate; the fits that judge them have a free mean
            backend="finufft",
            nthreads=1,
            finufft_kwargs={"eps": 1e-5},
        ).power
    # Even sampling makes the fit singular at multiples of the Nyquist frequency.
    power[~((power >= 0) & (power <= 1.001))] = 0
    return PowerSpectrum(step, power)


def _local_maxima(power: np.ndarray, count: int) -> np.ndarray:
    # The highest blocks' maxima set a floor, so that only a few points need sorting.
    block = 64
    tops = np.maximum.reduceat(power, np.arange(0, len(power), block))
    floor = np.partition(tops, -2 * count)[-2 * count] if len(tops) > 4 * count else 0
    index = 1 + np.flatnonzero(power[1:-1] >= floor)
    index = index[(power[index] > power[index - 1]) & (power[index] >= power[index + 1])]
    return index[np.argsort(-power[index], kind="stable")[:count]]


def _peak_indices(power: np.ndarray, count: int) -> np.ndarray:
    """Fractional positions of the highest local maxima, by a parabola through each."""
    index = _local_maxima(power, count)
    left, top, right = (power[index + shift].astype(float) for shift in (-1, 0, 1))
    return index + 0.5 * (left - right) / (left - 2 * top + right)
