"""Opening a FITS file whose headers may declare far more than the file holds."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from astropy.io import fits

from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import CELL_BYTES, Limits

_BLOCK, _CARD = 2880, 80
_MOST_CARDS = 20_000  # SDSS's longest spectra have about 5,000


@contextmanager
def open_fits(name: str, data: bytes, limits: Limits) -> Iterator[fits.HDUList]:
    """Open `data`, unless its headers alone would take long to read."""
    cards = np.frombuffer(data, "S8", len(data) // 8)[:: _CARD // 8]
    firsts = np.isin(cards[:: _BLOCK // _CARD], [b"SIMPLE  ", b"XTENSION"])
    starts = np.flatnonzero(firsts) * (_BLOCK // _CARD)
    ends = np.r_[np.flatnonzero(cards == b"END     "), len(cards)]
    lengths = np.maximum(ends[np.searchsorted(ends, starts)] - starts, _BLOCK // _CARD)
    if lengths.sum() > _MOST_CARDS:
        raise VarstarError(
            f"{name} has more than {_MOST_CARDS:,} header cards, the limit for one file. Save only "
            "the extension that is needed."
        )
    for at in _CARD * np.flatnonzero(cards == b"TFIELDS "):
        limits.check_shape(name, 0, int(data[at + 9 : at + _CARD].partition(b"/")[0]))
    file = io.BytesIO(data)
    with warnings.catch_warnings(action="ignore"), fits.open(file, character_as_bytes=True) as hdus:
        yield hdus


def check_table(
    name: str, hdu: fits.BinTableHDU | fits.TableHDU, data: bytes, limits: Limits
) -> None:
    """Refuse a table by what its cells unpack to. Arrays may all share the same bytes."""
    rows, width = hdu.header["NAXIS2"], hdu.header["NAXIS1"]
    limits.check_shape(name, rows, len(hdu.columns))
    size = rows * max(2 * width, CELL_BYTES * len(hdu.columns))
    for column, title in zip(hdu.columns, hdu.columns.dtype.names, strict=True):
        form = getattr(column.format, "format", "")
        if form in ("P", "Q"):
            start = hdu.fileinfo()["datLoc"] + hdu.columns.dtype.fields[title][1]
            counts = np.ndarray(rows, ">u4" if form == "P" else ">u8", data, start, (width,))
            size += 16 * counts.sum(dtype=float) + 2000 * rows  # each cell becomes an object
        elif form == "X":
            size += 2 * rows * column.format.repeat
    limits.check_memory(name, size)


def pixel_count(header: fits.Header) -> int:
    """Return the size of an image without unpacking it."""
    return math.prod(header[f"NAXIS{axis + 1}"] for axis in range(header["NAXIS"]))
