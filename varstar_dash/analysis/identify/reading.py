"""Read a file that may hold a light curve or a spectrum, and tell which."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Protocol

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.columns import aliases, known_names, name_columns, needed_names
from varstar_dash.formats.curves.reader import LightCurve, read_light_curve
from varstar_dash.formats.source import Source, TooLarge, read_source
from varstar_dash.formats.spectra.columns import column_roles
from varstar_dash.formats.spectra.reader import Spectrum, read_spectrum
from varstar_dash.formats.tables.cells import Table
from varstar_dash.formats.tables.reader import read_table
from varstar_dash.science.spectra.grid import PAPER_RANGE

_SPECTRAL = ("wavelength", "wave", "lambda", "loglam", "flux", "ivar")
_FITS_IMAGE = re.compile(rb"SIMPLE  =.{151}NAXIS   = *[1-9]", re.DOTALL)


class File(Protocol):
    """A file whose bytes are fetched only when they are needed."""

    @property
    def name(self) -> str: ...

    def source(self) -> Source: ...


@dataclass(frozen=True)
class Reading:
    """The options of `read_light_curve`. What is None is left to the reader."""

    time: str | None = None
    mag: str | None = None
    err: str | None = None
    band: str | None = None
    star: str | None = None


def read_either(source: Source, reading: Reading) -> LightCurve | Spectrum:
    """Read a light curve or a spectrum, or raise the reason of the reader that the file is for.

    Bare columns of wavelength and flux would pass for times and magnitudes. Naming the time
    column settles it.
    """
    source = read_source(source)
    try:
        curve = read_light_curve(source, **asdict(reading))
    except VarstarError as error:
        if reading.time or isinstance(error, TooLarge) or not _holds_spectrum(source):
            raise
    else:
        if reading.time or not _are_wavelengths(curve.time_column, curve.photometry.time):
            return curve
    return read_spectrum(source)


def column_names(file: File) -> list[str]:
    """Return the columns that could be named for a file that gave no light curve."""
    table = _table(file.source(), known_names())
    return [] if table is None else [*table.columns, *table.unread]


def _table(source: Source, expect: Iterable[str]) -> Table | None:
    try:
        return name_columns(read_table(source, expect=expect, only=needed_names(_SPECTRAL)))
    except VarstarError:
        return None


def _holds_spectrum(source: tuple[str, bytes]) -> bool:
    is_fits = source[1].startswith(b"SIMPLE  =")
    # Beside its pixels, an SDSS file has a table with an MJD, which a light curve's names pick.
    table = _table(source, _SPECTRAL if is_fits else known_names())
    if table is not None:
        names = [*table.columns, *table.unread]
        if not table.has_header:
            first = table.numbers(names[0], strict=False)
            return _are_wavelengths(names[0], np.unique(first[np.isfinite(first)]), breadth=1.03)
        if "wavelength" in column_roles(names):
            return not table.find(*aliases()["light_curve"]["time"])
    return is_fits and (bool(_FITS_IMAGE.match(source[1])) or _reads_as_spectrum(source))


def _reads_as_spectrum(source: Source) -> bool:
    try:
        read_spectrum(source)
    except VarstarError:
        return False
    return True


def _are_wavelengths(column: str, values: np.ndarray, breadth: float = 1.1) -> bool:
    """Go by a column's name or, without one, by ascending values that step like optical pixels.

    The last must be `breadth` times the first, which a month of space photometry is not.
    """
    if not column.isdecimal():
        return "wavelength" in column_roles([column])
    if len(values) < 100:
        return False
    low, high, steps = values[0], values[-1], np.diff(values)
    optical = 900 < low < PAPER_RANGE[1] and high > max(PAPER_RANGE[0], breadth * low)
    return bool(optical and np.mean(abs(np.diff(steps)) < 0.1 * steps[1:]) > 0.9)
