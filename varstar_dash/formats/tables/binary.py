"""Tables in FITS, VOTable and Parquet files."""

import io
import re
import warnings
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import Limits
from varstar_dash.formats.tables.cells import Table, column_key
from varstar_dash.formats.tables.ecsv import read_yaml

_WIDEST_CELL = 10_000


def read_fits(name: str, data: bytes, expect: Collection[str], limits: Limits) -> Table:
    """Read the extension that has most of the `expect`ed columns."""
    from astropy.io import fits
    from astropy.table import Table as AstropyTable

    with warnings.catch_warnings(action="ignore"), fits.open(io.BytesIO(data)) as file:
        tables = [hdu for hdu in file if isinstance(hdu, fits.BinTableHDU | fits.TableHDU)]
        if not tables:
            raise VarstarError(f"{name} is a FITS file with images but no table.")
        hdu = max(tables, key=lambda hdu: _known(hdu.columns.names, expect))
        limits.check_shape(name, hdu.header["NAXIS2"], len(hdu.columns))
        units = {column.name: column.unit or "" for column in hdu.columns}
        return _from_astropy(name, AstropyTable.read(hdu), units, {**file[0].header, **hdu.header})


def read_votable(name: str, data: bytes, expect: Collection[str], limits: Limits) -> Table:
    """Read the table that has most of the `expect`ed columns."""
    from astropy.io import votable

    # astropy would follow such a link, to the network or to a file on the server.
    if re.search(rb"""<!ENTITY|<(\w+:)?STREAM\b[^<]*href\s*=\s*["']""", data):
        raise VarstarError(f"{name} points to data held elsewhere. Save it with its rows inside.")
    # It also sets memory aside for whatever sizes the file declares.
    for what, size in re.findall(rb"""\b(nrows|arraysize)\s*=\s*["']([^"']*)""", data):
        count = np.prod([float(part) for part in re.findall(rb"\d+", size)])
        if b"&" in size or count > (limits.rows if what == b"nrows" else _WIDEST_CELL):
            raise VarstarError(
                f"{name} declares more than {limits.rows:,} rows or {_WIDEST_CELL:,} values in a "
                "cell, the limits for one file. Save only the part that is needed."
            )
    with warnings.catch_warnings(action="ignore"):
        file = votable.parse(io.BytesIO(re.sub(rb"\bnrows\s*=", b"rows=", data)), verify="ignore")
        tables = list(file.iter_tables())
        if not tables:
            raise VarstarError(f"{name} is a VOTable with no table. The query may have failed.")
        table = max(tables, key=lambda one: _known((f.name for f in one.fields), expect))
        limits.check_shape(name, len(table.array), len(table.fields))
        units = {field.name: str(field.unit or "") for field in table.fields}
        meta = {param.name: param.value for param in table.params}
        return _from_astropy(name, table.to_table(use_names_over_ids=True), units, meta)


def read_parquet(name: str, data: bytes, expect: Collection[str], limits: Limits) -> Table:
    """Read a Parquet file. Nested light curves become one row per point."""
    import pyarrow.parquet as pq

    file = pq.ParquetFile(io.BytesIO(data))
    groups = [file.metadata.row_group(n) for n in range(file.num_row_groups)]
    width = file.metadata.num_columns
    rows = sum(max(group.column(n).num_values for n in range(width)) for group in groups)
    limits.check_shape(name, rows, width)
    limits.check_size(name, sum(group.total_byte_size for group in groups))
    meta = {
        column_key(key.decode()): value.decode(errors="replace")
        for key, value in (file.schema_arrow.metadata or {}).items()
    }
    described = read_yaml(meta.get("tablemetayaml", "datatype: []").split("\n"))["datatype"]
    units = {one["name"]: str(one.get("unit", "")) for one in described}
    return Table(name, _masked(file.read()), units=units, meta=meta)


def _masked(cells: pa.Table) -> pa.Table:
    """Empty the cells that astropy marks in a column of their own, such as `id.mask`."""
    for title in cells.column_names:
        if (mask := f"{title}.mask") in cells.column_names and cells[mask].type == pa.bool_():
            column = pc.if_else(cells[mask], None, cells[title])
            cells = cells.set_column(cells.column_names.index(title), title, column).drop(mask)
    return cells


def _known(names: Iterable[str], expect: Collection[str]) -> int:
    return sum(column_key(name) in expect for name in names)


def _from_astropy(name: str, table: Any, units: dict[str, str], meta: Mapping[str, Any]) -> Table:
    columns = {}
    for title, column in table.columns.items():
        values, mask = np.asarray(column), np.ma.getmaskarray(column)
        if values.dtype.kind == "S":
            values = np.char.strip(np.char.decode(values, errors="replace"))
        values = values.astype(values.dtype.newbyteorder("="))
        if values.ndim == 1 and not (len(values) and isinstance(values[0], np.ndarray)):
            columns[title] = pa.array(values, mask=mask)
        elif values.ndim <= 2:  # an array in each cell
            cells = [np.ma.ravel(cell) for cell in column]
            flat = np.ma.concatenate(cells)
            flat = pa.array(
                flat.data.astype(flat.dtype.newbyteorder("=")), mask=np.ma.getmaskarray(flat)
            )
            columns[title] = pa.ListArray.from_arrays(np.cumsum([0, *map(len, cells)]), flat)
    header = {column_key(key): str(value) for key, value in meta.items()}
    return Table(name, pa.table(columns), units=units, meta=header)
