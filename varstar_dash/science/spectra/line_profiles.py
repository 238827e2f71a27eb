"""What a spectrum, or a sparse eigenspectrum, has at the known lines."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from varstar_dash.science.spectra.grid import LIGHT_SPEED, continuum, normalise

LINE_REACH = 40.0  # Å on each side
_RINGS = (0, 200, 500, 1000, 1800, 3000)  # km/s from the line's centre
_COLOURS = 4


def nearest_line(wavelength: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return for each pixel the index of the nearest centre, or −1 if none is within 40 Å."""
    distance = np.abs(wavelength[:, None] - centres)
    return np.where(distance.min(axis=1) <= LINE_REACH, distance.argmin(axis=1), -1)


def profile_features(
    flux: np.ndarray, wavelength: np.ndarray, centres: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the line contrasts (n, 4 a line) and colours (n, 4) of spectra (n, m).

    A contrast is the mean flux in one ring of speed about a line, less that in the next ring out,
    over the continuum. It tells a disc's broad emission from a galaxy's narrow one, and finds an
    emission core inside an absorption trough. A colour is the log of the continuum in a quarter of
    the range. Lines that the grid does not hold are skipped; what a spectrum lacks is NaN.
    """
    unit = normalise(flux) * np.sqrt(flux.shape[1])
    level = np.maximum(continuum(unit), 0.1)  # a faint spectrum's continuum may reach zero
    contrasts = [np.empty((0, len(flux)))]
    for centre in centres:
        speed = (wavelength / centre - 1) * LIGHT_SPEED
        if speed[0] < -_RINGS[-1] and speed[-1] > _RINGS[-1]:
            rings = [(low <= abs(speed)) & (abs(speed) < high) for low, high in pairwise(_RINGS)]
            means = np.array([unit[:, ring].mean(axis=1) for ring in rings])
            contrasts.append(-np.diff(means, axis=0) / level[:, abs(speed).argmin()])
    colours = [np.log(part.mean(axis=1)) for part in np.array_split(level, _COLOURS, axis=1)]
    return np.vstack(contrasts).T, np.array(colours).T
