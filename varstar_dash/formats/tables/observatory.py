"""Tables in FITS files and VOTables, which astropy reads."""

import io
import re
import warnings
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pyarrow as pa
from astropy.io import fits, votable
from astropy.table import Table as AstropyTable

from varstar_dash.errors import VarstarError
from varstar_dash.formats.fits_file import check_table, open_fits
from varstar_dash.formats.source import Limits
from varstar_dash.formats.tables.cells import Table, column_key
from varstar_dash.formats.tables.votable_size import check_votable


def read_fits_table(name: str, data: bytes, expect: Collection[str], limits: Limits) -> Table:
    """Read the extension that has most of the `expect`ed columns."""
    with open_fits(name, data, limits) as file:
        tables = [hdu for hdu in file if isinstance(hdu, fits.BinTableHDU | fits.TableHDU)]
        if not tables:
            raise VarstarError(f"{name} is a FITS file with images but no table.")
        hdu = max(tables, key=lambda hdu: _known(hdu.columns.names, expect))
        check_table(name, hdu, data, limits)
        units = {column.name: column.unit or "" for column in hdu.columns}
        table = AstropyTable.read(hdu)
        if isinstance(hdu, fits.TableHDU):  # astropy reads a blank integer as 0
            written = np.asarray(hdu.data)
            for title, field in zip(table.colnames, written.dtype.names or (), strict=True):
                blank = np.char.strip(written[field]) == b""
                table[title] = np.ma.masked_where(blank, table[title])
        return _from_astropy(name, table, units, {**file[0].header, **hdu.header})


def read_votable(name: str, data: bytes, expect: Collection[str], limits: Limits) -> Table:
    """Read the table that has most of the `expect`ed columns."""
    data = re.sub(rb"nrows(?=\s*=)", b"rows", data)  # astropy would set that many aside
    check_votable(name, data, limits)
    with warnings.catch_warnings(action="ignore"):
        file = votable.parse(io.BytesIO(data), verify="ignore")
        tables = list(file.iter_tables())
        if not tables:
            raise VarstarError(f"{name} is a VOTable with no table. The query may have failed.")
        table = max(tables, key=lambda one: _known((f.name for f in one.fields), expect))
        limits.check_shape(name, len(table.array), len(table.fields))
        units = {field.name: str(field.unit or "") for field in table.fields}
        meta = {param.name: param.value for param in table.params}
        return _from_astropy(name, table.to_table(use_names_over_ids=True), units, meta)


def _known(names: Iterable[str], expect: Collection[str]) -> int:
    return sum(column_key(name) in expect for name in names)


def _from_astropy(
    name: str, table: AstropyTable, units: dict[str, str], meta: Mapping[str, object]
) -> Table:
    # FITS holds ASCII alone, so our own tables escape the rest.
    codec = "unicode_escape" if str(meta.get("CREATOR")).startswith("varstar-dash") else "utf-8"
    columns, unread = {}, []
    units = {title.encode().decode(codec): unit for title, unit in units.items()}
    for written, column in table.columns.items():
        title = written.encode().decode(codec)
        values = np.ma.asarray(column).view(np.ma.MaskedArray)
        if values.ndim > 2 or values.dtype.kind == "c":  # images and complex numbers
            unread.append(title)
        elif values.ndim == 2:
            ends = values.shape[1] * np.arange(len(values) + 1)
            columns[title] = pa.ListArray.from_arrays(ends, _to_arrow(values.ravel()))
        elif len(values) and isinstance(np.asarray(column)[0], np.ndarray):
            cells = [np.ma.ravel(cell) for cell in np.asarray(column)]
            ends = np.cumsum([0, *map(len, cells)])
            columns[title] = pa.ListArray.from_arrays(ends, _to_arrow(np.ma.concatenate(cells)))
        else:
            columns[title] = _to_arrow(values, codec)
    header = {column_key(key): str(value) for key, value in meta.items()}
    return Table(name, pa.table(columns), units=units, meta=header, unread=tuple(unread))


def _to_arrow(cells: np.ma.MaskedArray, codec: str = "utf-8") -> pa.Array:
    values, mask = np.asarray(cells.data), np.ma.getmaskarray(cells)
    if values.dtype.kind != "S":
        return pa.array(values.astype(values.dtype.newbyteorder("="), copy=False), mask=mask)
    # Each distinct text is decoded once.
    distinct = pa.array(values, mask=mask).dictionary_encode()
    texts = [
        text.decode(codec, errors="replace").strip() for text in distinct.dictionary.to_pylist()
    ]
    return pa.array(texts, pa.string()).take(distinct.indices)
