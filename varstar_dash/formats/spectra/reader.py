"""Read a spectrum in any of the supported formats."""

from dataclasses import dataclass

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import Source, read_source
from varstar_dash.formats.spectra.columns import RawSpectrum
from varstar_dash.formats.spectra.text import read_text
from varstar_dash.science.spectra.grid import (
    LEAST_COVERAGE,
    PAPER_RANGE,
    Range,
    air_to_vacuum,
    coverage,
    grid,
    resample,
)


@dataclass(frozen=True)
class Spectrum:
    """The good pixels of a file, in rising order."""

    file: str
    wavelength: np.ndarray  # Å, in vacuum unless the file does not say which it uses
    flux: np.ndarray  # per unit wavelength, in the file's units
    raw: RawSpectrum
    medium: str  # "vacuum", "air, converted" or "not declared"

    def on_grid(self, span: Range = PAPER_RANGE, *, stored: Range | None = None) -> np.ndarray:
        """Resample onto the grid of `stored` (by default `span`), if it covers enough of `span`."""
        share = coverage(self.wavelength, grid(span))
        if share < LEAST_COVERAGE:
            low, high = self.wavelength[[0, -1]]
            hint = " If its wavelengths are not in Å, name their unit in the header."
            raise VarstarError(
                f"{self.file} spans {low:.5g}–{high:.5g} Å and covers {np.floor(100 * share):.0f}% "
                f"of {span[0]:g}–{span[1]:g} Å, where {LEAST_COVERAGE:.0%} is needed."
                + (hint if high < 1200 else "")
            )
        return resample(self.wavelength, self.flux, grid(stored or span))


def read_spectrum(source: Source, *, air: bool = False) -> Spectrum:
    """Read a path or a (name, bytes) pair. `air` applies where the file declares no medium."""
    file, data = read_source(source)
    if data.startswith(b"SIMPLE  ="):
        from varstar_dash.formats.spectra.fits import read_fits  # astropy is slow to import

        raw = read_fits(file, data)
    else:
        raw = read_text(file, data)

    good = np.isfinite(raw.flux) & np.isfinite(raw.wavelength) & (raw.wavelength > 0)
    wavelength, pixel, repeats = np.unique(
        raw.wavelength[good], return_inverse=True, return_counts=True
    )
    if len(wavelength) < 2:
        raise VarstarError(f"{file} has fewer than two pixels with a valid flux and error.")
    if np.median(repeats) > 1:
        raise VarstarError(f"{file} repeats its wavelengths. Save one spectrum to a file.")
    flux = np.bincount(pixel, raw.flux[good]) / repeats
    if np.ptp(flux) == 0:
        raise VarstarError(f"{file} has the same flux at every wavelength.")
    medium = "not declared" if raw.air is None else "vacuum"
    if raw.air or (air and raw.air is None):
        wavelength, medium = air_to_vacuum(wavelength), "air, converted"
    if raw.per_frequency:
        flux = flux * (5500 / wavelength) ** 2
    return Spectrum(file, wavelength, flux, raw, medium)
