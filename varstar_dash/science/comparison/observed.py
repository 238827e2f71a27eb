"""Stars' points with their smooth curves, and harmonics that smoothing has not shrunk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from varstar_dash.science.folding import PIXELS, fold
from varstar_dash.science.photometry import Photometry, joined
from varstar_dash.science.shape import fit_shapes

HARMONICS = 20
_CLIP = 10
"""A residual counts for at most this many times the star's scatter."""


@dataclass(frozen=True, eq=False)
class Observed:
    """One star. The fields after `points` are those of `Shape`."""

    points: Photometry
    period: float
    epoch: float
    smooth: np.ndarray
    amplitude: float
    noise: float

    def harmonics(self) -> np.ndarray:
        """Return the (20,) complex harmonics of the smooth curve, plus those of its residuals.

        Smoothing rounds a noisy star more than a quiet one. The residuals hold what it took away,
        so the sum (Tukey's twicing) is scattered by noise but not shifted.
        """
        pixel = (fold(self.points.time, self.period, self.epoch) * PIXELS + 0.5).astype(np.intp)
        pixel[pixel == PIXELS] = 0
        residuals = self.points.mag / self.amplitude - self.smooth[pixel]
        count, most = len(pixel), _CLIP * self.noise
        residuals -= np.partition(residuals, count // 2)[count // 2]
        residuals = np.minimum(np.maximum(residuals, -most), most)
        residuals -= residuals.sum() / count
        restored = self.smooth + np.bincount(pixel, residuals, PIXELS) * (PIXELS / count)
        return np.fft.rfft(restored)[1 : HARMONICS + 1]


def refitted(stars: Sequence[Observed], points: Sequence[Photometry]) -> Iterator[Observed]:
    """Yield each star fitted to other `points`, or as it was if those are flat."""
    if not stars:
        return
    values, parts = joined(points)
    period, epoch = np.array([(star.period, star.epoch) for star in stars]).T.copy()
    fit = fit_shapes(Photometry(*values), parts, period, epoch, np.zeros(len(stars), bool))
    for at, star in enumerate(stars):
        amplitude, noise = fit.measured["amplitude"][at], fit.measured["noise"][at]
        new = Observed(
            points[at], period[at], epoch[at], fit.curves["smooth"][at], amplitude, noise
        )
        yield star if fit.flat[at] else new
