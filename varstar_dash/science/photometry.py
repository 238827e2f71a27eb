"""One star's measurements in one band."""

from dataclasses import dataclass

import numpy as np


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


def intensity_mean(mag: np.ndarray) -> float:
    """Return the magnitude of the mean flux, which is what the catalogues list."""
    brightest = mag.min()
    flux = np.exp(-0.4 * np.log(10) * (mag - brightest))
    return float(brightest - 2.5 * np.log10(flux.sum() / len(mag)))
