"""Curves in a few numbers that do not depend on the epoch, which would give away the class."""

import numpy as np

from varstar_dash.science.folding import PHASES, PIXELS
from varstar_dash.science.rows import thin_product

HARMONICS = 16

# Column pairs are the real and imaginary parts of each harmonic, scaled for Parseval's theorem.
_WAVES = np.exp(-2j * np.pi * np.outer(PHASES, np.arange(1, HARMONICS + 1))).astype(np.complex64)
_BASIS = _WAVES.view(np.float32) * np.float32(np.sqrt(2) / PIXELS)
_FUNDAMENTAL = np.column_stack([_BASIS[:, :2], np.full(PIXELS, 1 / PIXELS, np.float32)])


def harmonics(curves: np.ndarray) -> np.ndarray:
    """Return (n, 32) coefficients of `curves` (n, 1000), float32.

    The distance between two rows is the RMS difference of the curves about their means, less
    the detail finer than a sixteenth of a cycle.
    """
    return thin_product(curves, _BASIS)


def turn_to_minimum(coefficients: np.ndarray, minima: np.ndarray) -> None:
    """Rotate `harmonics(curves)` in place, so that each curve is faintest at phase 0.

    `minima` (n,) are the pixels of minimum light. They place an eclipse well but wander along a
    pulsator's flat minimum, so where the fundamental dominates, its own minimum is used.
    """
    for start in range(0, len(minima), 8192):
        chunk = coefficients[start : start + 8192]
        waves = chunk.view(np.complex64)
        pulsates = 2 * np.abs(waves[:, 0]) ** 2 > np.vecdot(chunk, chunk)
        trough = np.rint(np.angle(waves[:, 0]) * (-PIXELS / (2 * np.pi))).astype(np.intp)
        waves *= _WAVES[np.where(pulsates, trough, minima[start : start + 8192])].conj()


def fundamental_share(curves: np.ndarray) -> np.ndarray:
    """Return the share (n,) of each curve's variance that a sinusoid of its period explains.

    It is above 0.6 for a pulsator, and near 0 for eclipses, be they narrow or two to a cycle.
    """
    cosine, sine, mean = (curves @ _FUNDAMENTAL).T
    return (cosine**2 + sine**2) / (np.vecdot(curves, curves) / PIXELS - mean**2)
