"""A FITS binary table, written some rows at a time.

astropy makes the header. Its own writer holds copies of the whole table, 540 MB for 1.44 million
stars, so the rows, which are a big-endian NumPy record array, go straight to the file.
"""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import BinaryIO

import numpy as np
import pandas as pd
from astropy.io import fits
from astropy.units import Unit

from varstar_dash.errors import VarstarError

_BATCH = 50_000
_BATCH_BYTES = 10_000_000
_BLOCK = 2880  # bytes, to which the rows are padded
_MOST_COLUMNS = 999
_LONGEST_NAME = 68
_CODES = {"i2": "I", "i4": "J", "i8": "K", "f4": "E", "f8": "D"}


@dataclass(frozen=True)
class _Field:
    """How a column is stored. `null` stands for a missing integer."""

    code: str
    dtype: np.dtype
    null: int | None = None

    def encode(self, values: pd.Series) -> np.ndarray:
        if self.code == "L":
            return np.where(values, b"T", b"F")
        if self.dtype.kind == "S":
            return _text(values)
        if self.null is not None:
            return values.astype("Int64").to_numpy(np.int64, na_value=self.null)
        return values.to_numpy(self.dtype.type)


def write_fits_table(
    file: BinaryIO, frame: pd.DataFrame, units: Mapping[str, str], cards: Mapping[str, object]
) -> None:
    """Write `frame` with further header `cards`, each a value or a value and its comment."""
    if len(frame.columns) > _MOST_COLUMNS:
        raise VarstarError(
            f"A FITS table holds {_MOST_COLUMNS} columns, and this one has "
            f"{len(frame.columns):,}. Save it as ECSV or CSV."
        )
    fields = {name: _field(values) for name, values in frame.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", fits.verify.VerifyWarning)  # names such as [Fe/H]
        header = _header(fields, units)
        header.update({"NAXIS2": len(frame), **cards})
        file.write((fits.PrimaryHDU().header.tostring() + header.tostring()).encode())
    record = np.dtype([("", field.dtype) for field in fields.values()])
    step = min(_BATCH, 1 + _BATCH_BYTES // max(record.itemsize, 1))
    for start in range(0, len(frame), step):
        batch = frame.iloc[start : start + step]
        columns = [field.encode(batch[name]) for name, field in fields.items()]
        file.write(np.rec.fromarrays(columns, dtype=record).tobytes())
    file.write(bytes(-record.itemsize * len(frame) % _BLOCK))


def escaped(text: object) -> str:
    """FITS holds printable ASCII alone; anything else is escaped as in Python, and so not lost."""
    return str(text).encode("unicode_escape").decode()


def _field(values: pd.Series) -> _Field:
    kind, gaps = values.dtype.kind, values.hasnans
    if kind == "b" and not gaps:
        return _Field("L", np.dtype("S1"))
    if kind == "f":
        dtype = np.dtype(">f4" if values.dtype.itemsize <= 4 else ">f8")
        return _Field(_CODES[dtype.str[1:]], dtype)
    if kind in "biu":  # most readers take a missing logical value for false, so those are 0 and 1
        size, known = min(values.dtype.itemsize * (2 if kind == "u" else 1), 8), values.dropna()
        low, high = (0, 0) if known.empty else (int(known.min()), int(known.max()))
        for stored in (2, 4, 8):
            null = -(2 ** (8 * stored - 1))
            if stored >= size and null < low and high < -null:
                dtype = np.dtype(f">i{stored}")
                return _Field(_CODES[dtype.str[1:]], dtype, null if gaps else None)
    starts = range(0, len(values), _BATCH)
    width = max((_distinct(values.iloc[at : at + _BATCH])[1].itemsize for at in starts), default=1)
    return _Field(f"{width}A", np.dtype(f"S{width}"))


def _distinct(values: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    codes, texts = pd.factorize(values)  # a missing value is −1, the last text
    return codes, np.array([*map(escaped, texts.tolist()), ""], dtype=bytes)


def _text(values: pd.Series) -> np.ndarray:
    codes, texts = _distinct(values)
    return texts[codes]


def _header(fields: Mapping[str, _Field], units: Mapping[str, str]) -> fits.Header:
    names = dict(zip(fields, _short_names(list(fields)), strict=True))
    columns = [
        fits.Column(names[name], field.code, unit=_unit(units.get(name, "")), null=field.null)
        for name, field in fields.items()
    ]
    header = fits.BinTableHDU.from_columns(columns).header
    for number, (name, short) in enumerate(names.items(), start=1):
        if short != escaped(name):
            header[f"TCOMM{number}"] = escaped(name)
    return header


def _short_names(names: list[str]) -> Iterator[str]:
    """A name must fit on one card, where an apostrophe takes two places."""

    def fits_card(name: str) -> bool:
        return len(name) + name.count("'") <= _LONGEST_NAME

    taken = set(map(escaped, names))
    for name in names:
        short = escaped(name)
        if not fits_card(short):
            stem = name[:_LONGEST_NAME]
            while not fits_card(f"{escaped(stem)}_{_MOST_COLUMNS}"):
                stem = stem[:-1]
            candidates = (f"{escaped(stem)}_{number}" for number in count(1))
            short = next(candidate for candidate in candidates if candidate not in taken)
            taken.add(short)
        yield short


def _unit(text: str) -> str | None:
    """Return the standard's spelling of a unit, if it has one."""
    with suppress(ValueError):
        text = Unit(text).to_string("fits")
    return escaped(text) or None
