"""Which columns of a catalogue hold mean magnitudes, and in which bands."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from varstar_dash.formats.curves.columns import FAINTEST
from varstar_dash.formats.tables.cells import Table, cased_key
from varstar_dash.formats.tables.typed import typed_column
from varstar_dash.store.columns.description import known_bands

_WORD = "(meanmag|mean|magnitude|mag|)"
_MEAN = re.compile(f"{_WORD}(.+?){_WORD}", re.IGNORECASE)
_UNIT = re.compile(r".*mag.*|ab|vega|mean|", re.IGNORECASE)
_SLOAN = "u", "g", "r", "i", "z", "zg", "zr", "zi"
_PLACEHOLDERS = 99, 999, 9999


class _Header(NamedTuple):
    """`g_mag` is the band `g` in the pattern `{}mag`. In `G_MAG` the case says nothing."""

    column: str
    band: str
    pattern: str

    @property
    def is_shouted(self) -> bool:
        return self.pattern.isupper()


def find_means(table: Table, photometry: Collection[str]) -> dict[str, str]:
    """Return the column of each band. `photometry` names the bands of the light curves."""
    headers = [
        _Header(column, found[2], f"{found[1]}{{}}{found[3]}")
        for column in table.columns
        if (found := _MEAN.fullmatch(cased_key(column))) and _UNIT.fullmatch(table.unit(column))
    ]
    means: dict[str, str] = {}
    for header in sorted(headers, key=lambda header: len(header.pattern)):
        band = _band(header, headers, photometry)
        if band and _holds_magnitudes(table, header):
            means.setdefault(band, header.column)
    return means


def mean_magnitudes(table: Table, column: str) -> pd.Series:
    """Read a column of means, without placeholders such as 99.99."""
    values = pd.Series(table.numbers(column))
    return values.where(values.abs() < FAINTEST)


def _band(header: _Header, headers: list[_Header], photometry: Collection[str]) -> str | None:
    letters = header.band.lower() if header.is_shouted else header.band
    if letters in ("i", "v"):
        return letters.upper() if _is_johnson(header, headers, photometry) else letters
    bands = {cased_key(band): band for band in [*known_bands(), *photometry]}
    if not header.is_shouted and (letters in bands or header.pattern == "{}"):
        return bands.get(letters)
    for among in photometry, known_bands():
        if len(alike := [band for band in among if band.lower() == letters.lower()]) == 1:
            return alike[0]
    return None


def _is_johnson(header: _Header, headers: list[_Header], photometry: Collection[str]) -> bool:
    """Tell whether a small `i` or `v` is only a way to write I or V."""
    letter = header.band.lower()
    if any(other.band == letter.upper() and not other.is_shouted for other in headers):
        return False
    beside = {
        other.band.lower() if other.is_shouted else other.band
        for other in headers
        if other.pattern == header.pattern
    }
    if letter == "v":
        return not ("g" in beside and "v" in photometry)
    if "g" in beside or "v" in beside:
        return "g" not in beside
    return "I" in photometry or not ("r" in beside or any(band in photometry for band in _SLOAN))


def _holds_magnitudes(table: Table, header: _Header) -> bool:
    """A bare `i` may be an inclination and a `z` a redshift, so their values decide."""
    is_bare = header.pattern == "{}"
    if header.band in ("I", "V") or (header.band in ("i", "v") and not is_bare):
        return True  # so that a mistyped one is refused by its line
    values = typed_column(table, header.column)
    if not pd.api.types.is_numeric_dtype(values) or pd.api.types.is_bool_dtype(values):
        return False
    numbers = values.dropna().to_numpy(float)
    numbers = numbers[~np.isin(np.floor(np.abs(numbers)), _PLACEHOLDERS)]
    if not (is_bare and len(numbers)):
        return True
    return bool(np.median(numbers) > 3 and numbers.min() >= -10 and numbers.max() <= 30)
