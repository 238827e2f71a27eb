"""One star's measurements in one band."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varstar_dash.science.segments import Segments


@dataclass(frozen=True, eq=False)
class Photometry:
    """Times (days), magnitudes and their errors (if known), each (n,) float64, in any order."""

    time: np.ndarray
    mag: np.ndarray
    err: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, points: np.ndarray | slice) -> "Photometry":
        err = None if self.err is None else self.err[points]
        return Photometry(self.time[points], self.mag[points], err)


def joined(series: Sequence[Photometry]) -> tuple[np.ndarray, Segments]:
    """Lay series end to end as (3, n) times, magnitudes and errors, which are NaN if unknown."""
    parts = Segments(np.array([len(points) for points in series]))
    values = np.empty((3, parts.total))
    for part, points in zip(parts, series, strict=True):
        values[0, part], values[1, part] = points.time, points.mag
        values[2, part] = np.nan if points.err is None else points.err
    return values, parts


def intensity_means(mag: np.ndarray, parts: Segments, kept: np.ndarray) -> np.ndarray:
    """Return the magnitude of each series' mean flux, which is what the catalogues list."""
    level = parts.mean(mag)
    flux = np.exp(np.clip(-0.4 * np.log(10) * (mag - parts.spread(level)), -300, 300))
    return level - 2.5 * np.log10(parts.sum(flux * kept) / parts.sum(kept))
