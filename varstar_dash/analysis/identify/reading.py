"""Read a file that may hold a light curve or a spectrum, and tell which."""

import re
from dataclasses import asdict, dataclass
from typing import Protocol

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.columns import aliases, known_names, name_columns
from varstar_dash.formats.curves.reader import LightCurve, read_light_curve
from varstar_dash.formats.source import Source, read_source
from varstar_dash.formats.spectra.columns import column_roles
from varstar_dash.formats.spectra.reader import Spectrum, read_spectrum
from varstar_dash.formats.tables.cells import Table
from varstar_dash.formats.tables.reader import read_table
from varstar_dash.science.spectra.grid import PAPER_RANGE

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
    except VarstarError:
        if reading.time or not _holds_spectrum(source):
            raise
    else:
        if reading.time or not _are_wavelengths(curve.time_column, curve.photometry.time):
            return curve
    return read_spectrum(source)


def column_names(file: File) -> list[str]:
    """Return the columns that could be named for a file that gave no light curve."""
    table = _table(file.source())
    return [] if table is None else table.columns


def _table(source: Source) -> Table | None:
    try:
        return name_columns(read_table(source, expect=known_names()))
    except VarstarError:
        return None


def _holds_spectrum(source: tuple[str, bytes]) -> bool:
    table = _table(source)
    if table is not None and table.find(*aliases()["light_curve"]["time"]):
        return False
    if _FITS_IMAGE.match(source[1]):
        return True
    if table is None:
        return source[1].startswith(b"SIMPLE  =") and _reads_as_spectrum(source)
    if table.has_header:
        return "wavelength" in column_roles(table.columns)
    first = table.numbers(table.columns[0], strict=False)
    return _are_wavelengths(table.columns[0], np.unique(first[np.isfinite(first)]))


def _reads_as_spectrum(source: Source) -> bool:
    try:
        return read_spectrum(source) is not None
    except VarstarError:
        return False


def _are_wavelengths(column: str, values: np.ndarray) -> bool:
    """Go by a column's name or, without one, by ascending values that step like optical pixels."""
    if not column.isdecimal():
        return "wavelength" in column_roles([column])
    if len(values) < 100:
        return False
    low, high, steps = values[0], values[-1], np.diff(values)
    optical = 900 < low < PAPER_RANGE[1] and high > max(PAPER_RANGE[0], 1.1 * low)
    return bool(optical and np.mean(abs(np.diff(steps)) < 0.1 * steps[1:]) > 0.9)
