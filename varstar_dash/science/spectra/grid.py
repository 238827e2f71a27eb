"""Spectra on one grid: vacuum wavelengths in even steps of log λ, as SDSS samples them."""

from typing import Literal

import numpy as np
from scipy.ndimage import median_filter

from varstar_dash.errors import VarstarError

Normalisation = Literal["unit", "median", "continuum"]
Range = tuple[float, float]

PAPER_RANGE: Range = (4000.0, 9000.0)  # 3,522 pixels
LEAST_COVERAGE = 0.75
LIGHT_SPEED = 299_792.458  # km/s
_ANCHOR, _STEP = 4000.0, 1e-4
_LIMITS: Range = (900.0, 30_000.0)
_LEAST_PIXELS = 100
_GAP = 50.0  # Å; a wider step between good pixels does not count as covered
_BIN, _CONTINUUM_BINS = 20, 15  # the continuum is a running median over 300 pixels, or 7% in λ


def grid_pixels(span: Range) -> np.ndarray:
    """Return the pixel numbers, counted from 4000 Å, that lie within `span` (Å)."""
    low, high = span
    if not _LIMITS[0] <= low < high <= _LIMITS[1]:
        raise VarstarError(
            f"The wavelength range {low:g}–{high:g} Å must rise and lie within "
            f"{_LIMITS[0]:g}–{_LIMITS[1]:g} Å."
        )
    first, last = np.log10(np.array(span) / _ANCHOR) / _STEP
    pixels = np.arange(np.ceil(first - 1e-6), np.floor(last + 1e-6) + 1).astype(int)
    if len(pixels) < _LEAST_PIXELS:
        raise VarstarError(
            f"The range {low:g}–{high:g} Å has {len(pixels)} pixels; widen it to {_LEAST_PIXELS}."
        )
    return pixels


def grid(span: Range = PAPER_RANGE) -> np.ndarray:
    return _ANCHOR * 10 ** (_STEP * grid_pixels(span))


def air_to_vacuum(wavelength: np.ndarray) -> np.ndarray:
    """Convert Å by Ciddor (1996), as SDSS does. Below 2000 Å wavelengths are vacuum already."""
    vacuum = wavelength
    for _ in range(3):
        square = (1e4 / np.maximum(vacuum, 2000)) ** 2
        index = 1 + 5.792105e-2 / (238.0185 - square) + 1.67917e-3 / (57.362 - square)
        vacuum = np.where(wavelength < 2000, wavelength, wavelength * index)
    return vacuum


def coverage(wavelength: np.ndarray, onto: np.ndarray) -> float:
    """Return the share of the pixels `onto` that lie among the rising `wavelength`."""
    covered = np.r_[False, np.diff(wavelength) <= _GAP, False]
    return float(covered[np.searchsorted(wavelength, onto)].mean())


def resample(wavelength: np.ndarray, flux: np.ndarray, onto: np.ndarray) -> np.ndarray:
    """Interpolate good pixels onto the grid. Beyond their ends the result is NaN."""
    values = np.interp(onto, wavelength, flux, left=np.nan, right=np.nan)
    # Where the file is sampled more finely, interpolation would throw most of its pixels away.
    pixel = np.rint(np.log10(wavelength / onto[0]) / _STEP).astype(int)
    inside = (pixel >= 0) & (pixel < len(onto))
    counts = np.bincount(pixel[inside], minlength=len(onto))
    sums = np.bincount(pixel[inside], flux[inside], minlength=len(onto))
    return np.divide(sums, counts, out=values, where=counts > 2)


def normalise(flux: np.ndarray, method: Normalisation = "unit") -> np.ndarray:
    """Scale each row of (n, m) so that its flux units no longer matter. NaN stays NaN.

    "unit" gives Euclidean norm 1 (a partial row, the norm it would have if whole), "median" a
    median |flux| of 1, and "continuum" is "unit" less a running median.
    """
    flux = flux.astype(np.float64)
    if method == "median":
        scale = np.nanmedian(np.abs(flux), axis=1, keepdims=True)
    else:
        scale = np.sqrt(np.nanmean(flux**2, axis=1, keepdims=True) * flux.shape[1])
    scaled = flux / np.where(scale > 0, scale, np.nan)
    return scaled - continuum(scaled) if method == "continuum" else scaled


def continuum(flux: np.ndarray) -> np.ndarray:
    """Return a running median of each row of (n, m), taken over the medians of short bins."""
    pixels = np.arange(flux.shape[1])
    result = np.full(flux.shape, np.nan)
    for row, out in zip(flux, result, strict=True):
        known = pixels[np.isfinite(row)]
        bins = known[: len(known) // _BIN * _BIN].reshape(-1, _BIN)
        if len(bins):
            level = median_filter(np.median(row[bins], axis=1), _CONTINUUM_BINS, mode="nearest")
            out[known] = np.interp(known, bins.mean(axis=1), level)
    return result


def centre(flux: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Subtract `mean`. A pixel that was not observed adds nothing to a covariance or a score."""
    return np.nan_to_num(flux - mean, copy=False)


def mean_spectrum(flux: np.ndarray) -> np.ndarray:
    """Average the rows that cover each pixel; NaN where none does."""
    counts = np.isfinite(flux).sum(axis=0)
    return np.nansum(flux, axis=0) / np.where(counts > 0, counts, np.nan)
