"""Raw photometry: one Parquet file of points, and an index of where each series lies in it."""

import threading
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from varstar_dash.science.photometry import Photometry

POINTS_FILE = "photometry.parquet"
INDEX_FILE = "series.parquet"

_COLUMNS = ("time", "mag", "err")
# A star is read by decoding one row group. Groups keep to this size while the file's footer,
# which every reader holds in memory, stays small.
_GROUP_POINTS = 16_384


def points_writer(folder: Path) -> pq.ParquetWriter:
    """Open the file of points. Surveys round their magnitudes, so a dictionary packs them well."""
    schema = pa.schema([pa.field(name, pa.float64(), nullable=False) for name in _COLUMNS])
    return pq.ParquetWriter(
        folder / POINTS_FILE,
        schema,
        compression="none",
        use_dictionary=["mag", "err"],
        write_statistics=False,
    )


def append_points(writer: pq.ParquetWriter, points: np.ndarray) -> None:
    """Append (3, n) times, magnitudes and errors. NaN stands for an unknown error."""
    table = pa.Table.from_arrays(list(points), schema=writer.schema)
    writer.write_table(table, row_group_size=_GROUP_POINTS)


def write_index(folder: Path, series: pd.DataFrame) -> None:
    """Write the `row`, `band`, `start` and `count` of each series, sorted by row."""
    series[["row", "band", "start", "count"]].to_parquet(folder / INDEX_FILE, index=False)


class SeriesReader:
    """Reads one star's photometry. Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self._points_file = pa.OSFile(str(folder / POINTS_FILE))
        self._index_file = pa.OSFile(str(folder / INDEX_FILE))
        self._lock = threading.Lock()
        self._points: pq.ParquetFile | None = None
        # Reading star after star, as an export does, decodes each group once.
        self._group = lru_cache(maxsize=8)(self._decode)

    def read(self, row: int) -> dict[str, Photometry]:
        """Return a star's photometry by band, beginning with the band of its curves."""
        with self._lock:
            if self._points is None:
                self._load()
            found = {}
            for at in range(*self._rows.searchsorted(np.array([row, row + 1], self._rows.dtype))):
                time, mag, err = self._slice(int(self._starts[at]), int(self._counts[at]))
                found[self._bands[at]] = Photometry(time, mag, None if np.isnan(err).all() else err)
            return found

    def first_bands(self) -> pd.Series:
        """Return the band of each star's curves."""
        with self._lock:
            if self._points is None:
                self._load()
        return pd.Series(self._bands[np.diff(self._rows, prepend=-1) > 0]).astype("str")

    def _load(self) -> None:
        index = (
            pq.ParquetFile(self._index_file).read(use_threads=False).to_pandas(use_threads=False)
        )
        self._rows, self._starts, self._counts = (
            index[column].to_numpy() for column in ("row", "start", "count")
        )
        self._bands = index["band"].array
        points = pq.ParquetFile(self._points_file)
        sizes = [points.metadata.row_group(g).num_rows for g in range(points.num_row_groups)]
        self._edges = np.cumsum([0, *sizes])
        self._points = points
        pa.default_memory_pool().release_unused()

    def _slice(self, start: int, count: int) -> np.ndarray:
        first, last = self._edges.searchsorted([start, start + count - 1], side="right") - 1
        parts = [
            self._group(group)[:, max(start - edge, 0) : start + count - edge]
            for group, edge in enumerate(self._edges[first : last + 1], first)
        ]
        return np.concatenate(parts, axis=1)

    def _decode(self, group: int) -> np.ndarray:
        assert self._points is not None
        table = self._points.read_row_group(int(group), use_threads=False)
        return np.stack([column.to_numpy() for column in table.columns])
