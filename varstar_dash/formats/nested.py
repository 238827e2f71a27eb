"""Parquet with one row per star and its light curve in a nested column, as LSDB reads it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from varstar_dash.errors import VarstarError
from varstar_dash.formats.tables.cells import Table
from varstar_dash.science.photometry import Photometry

_CURVE = "lightcurve"
_FIELDS = "time", "mag", "magerr", "band"
_ABOUT = b"varstar_dash"
_BATCH_STARS = 200

ByBand = Mapping[str, Photometry]


def write_nested(
    file: BinaryIO, batches: Iterable[tuple[pd.DataFrame, list[ByBand]]], about: Mapping[str, Any]
) -> None:
    """Write each batch of stars and their photometry as a row group, with `about` as JSON."""
    tables = (_nested_table(*batch) for batch in batches)
    first = next(tables)
    schema = first.schema.with_metadata({_ABOUT: json.dumps(about)})
    with pq.ParquetWriter(file, schema, compression="zstd", write_page_checksum=True) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _nested_table(stars: pd.DataFrame, photometry: list[ByBand]) -> pa.Table:
    series = [(band, points) for bands in photometry for band, points in bands.items()]
    lengths = [len(points) for _, points in series]
    errors = (np.full(len(p), np.nan) if p.err is None else p.err for _, p in series)
    values = (
        pa.array(np.concatenate([points.time for _, points in series])),
        pa.array(np.concatenate([points.mag for _, points in series])),
        pa.array(np.concatenate(list(errors))),
        pa.array([band for band, _ in series]).take(np.repeat(np.arange(len(series)), lengths)),
    )
    ends = np.cumsum([0, *(sum(map(len, bands.values())) for bands in photometry)])
    lists = [pa.ListArray.from_arrays(ends, flat) for flat in values]
    labels = dict.fromkeys(stars.select_dtypes("category"), "str")
    table = pa.Table.from_pandas(stars.astype(labels), preserve_index=False)
    curves = pa.StructArray.from_arrays(lists, _FIELDS)
    return table.replace_schema_metadata().append_column(_CURVE, curves)


class NestedFile:
    """Such a file, written by us or by anything else, read a few stars at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._reading():
            self._file = pq.ParquetFile(path, page_checksum_verification=True, buffer_size=1 << 20)
            schema = self._file.schema_arrow
            about = (schema.metadata or {}).get(_ABOUT)
            self.about: dict[str, Any] = json.loads(about) if about else {}
        self.nested = [field.name for field in schema if pa.types.is_nested(field.type)]
        self._plain = [name for name in schema.names if name not in self.nested]
        curve = schema.field(_CURVE).type if self.nested == [_CURVE] else pa.null()
        self.is_ours = bool(about) and tuple(getattr(curve, "names", ())) == _FIELDS
        """Whether the points are a collection's own, to be taken exactly as they are."""

    @classmethod
    def at(cls, path: Path) -> "NestedFile | None":
        """Open `path` if it is Parquet with a nested column."""
        if not path.is_file():
            return None
        with path.open("rb") as file:
            if file.read(4) != b"PAR1":
                return None
        found = cls(path)
        return found if found.nested else None

    def stars(self, *, is_photometry: bool = True) -> Table:
        """Return the plain columns. Unless it `is_photometry`, the others go unread."""
        unread = () if is_photometry else tuple(self.nested)
        with self._reading():
            return Table(self.path.name, self._file.read(self._plain), unread=unread)

    def batches(self, id_column: str) -> Iterator[pa.Table]:
        """Yield the id and the nested columns of some stars at a time."""
        with self._reading():
            for group in range(self._file.num_row_groups):
                for batch in self._file.iter_batches(
                    _BATCH_STARS, [group], [id_column, *self.nested], use_threads=False
                ):
                    yield pa.table(batch)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, json.JSONDecodeError) as error:
            raise VarstarError(
                f"{self.path.name} is damaged or cut short, and cannot be read as Parquet. Export "
                "or copy it again."
            ) from error


def own_photometry(batch: pa.Table) -> Iterator[dict[str, Photometry]]:
    """Undo `write_nested` for each star of a batch: the same bands, in the same order."""
    lists = batch[_CURVE].combine_chunks().flatten()
    time, mag, err = (one.flatten().to_numpy(zero_copy_only=False) for one in lists[:3])
    bands = lists[3].flatten().dictionary_encode()
    names, codes = bands.dictionary.to_pylist(), bands.indices.to_numpy()
    ends = np.cumsum(lists[0].value_lengths().fill_null(0).to_numpy())
    for rows in np.split(np.arange(len(time)), ends[:-1]):
        parts = {names[code]: rows[codes[rows] == code] for code in pd.unique(codes[rows])}
        yield {
            band: Photometry(time[at], mag[at], None if np.isnan(err[at]).all() else err[at])
            for band, at in parts.items()
        }
