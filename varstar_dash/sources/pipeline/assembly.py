"""Gathering fitted chunks, in any order, into the files of a collection."""

import hashlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd

from varstar_dash.science.folding import METHODS
from varstar_dash.sources.pipeline.chunks import Fitted
from varstar_dash.sources.pipeline.star_table import OwnColumns, block_order, with_columns
from varstar_dash.store import matrix, series
from varstar_dash.store.collection import STARS_FILE
from varstar_dash.store.columns.description import write_own

NO_PHOTOMETRY = "It is in the catalogue, but has no light curve."
_LISTED_TWICE = "It is listed more than once, and another entry is in the collection."
_TYPES = {"period": "f8", "epoch": "f8", "points": "i4", "shift": "i2", "epoch_measured": "?"}
"""The other measured columns are float32."""


class Assembly:
    """Each catalogue row has a slot in the matrices. The empty slots are closed up at the end."""

    def __init__(self, folder: Path, table: pd.DataFrame, own: OwnColumns) -> None:
        self._folder, self._table, self._own = folder, table, own
        self._order = block_order(table)
        self._slots = np.argsort(self._order)
        self._fitted = np.zeros(len(table), bool)
        self._columns: dict[str, np.ndarray] = {}
        self._failures: dict[int, str] = {}
        self._remarks: dict[str, list[int]] = defaultdict(list)
        self._dropped = np.zeros(len(table), np.int32)
        self._records: list[np.ndarray] = []
        self._bands: list[pd.Categorical] = []
        with ExitStack() as files:
            self._points = files.enter_context(series.points_writer(folder))
            self._matrices = {
                m: files.enter_context((folder / matrix.matrix_file(m)).open("wb")) for m in METHODS
            }
            self._files = files.pop_all()

    def add(self, fitted: Fitted) -> None:
        """Write a chunk's curves and points, and remember the little else."""
        for stars in fitted.stars:
            for method, file in self._matrices.items():
                matrix.write_rows(file, self._slots[stars.rows], stars.curves[method])
            for name, values in stars.columns.items():
                if name not in self._columns:
                    self._columns[name] = np.zeros(len(self._table), _TYPES.get(name, "f4"))
                self._columns[name][stars.rows] = values
            self._fitted[stars.rows] = True
        for points in fitted.points:
            series.append_points(self._points, points.values)
            self._records.append(points.records)
            self._bands.append(pd.Categorical(points.bands))
        for row, remark in fitted.remarks:
            self._remarks[remark].append(row)
        for row, count in fitted.dropped:
            self._dropped[row] += count
        self._failures |= fitted.failures

    def choose(self, identity: pd.Series) -> tuple[np.ndarray, dict[str, list[str]]]:
        """Return a mask of the catalogue rows to keep, and the others' ids by reason."""
        star, _ = pd.factorize(identity)
        fitted = np.flatnonzero(self._fitted)
        kept = np.zeros(len(star), bool)
        kept[fitted[np.unique(star[fitted], return_index=True)[1]]] = True
        present = np.isin(star, star[kept])
        rows = np.flatnonzero(~kept)
        reasons = defaultdict(list)
        for row, star_id in zip(rows.tolist(), self._table["id"].iloc[rows].tolist(), strict=True):
            reason = _LISTED_TWICE if present[row] else NO_PHOTOMETRY
            reasons[self._failures.get(row, reason)].append(star_id)
        return kept, dict(reasons)

    def remarks(self, kept: np.ndarray) -> dict[str, str]:
        """Return each remark on the kept stars, with how many it applies to."""
        found = {}
        if dropped := int(self._dropped[kept].sum()):
            stars = self._describe(np.flatnonzero(kept & (self._dropped > 0)))
            found["Points left out"] = f"{dropped:,} that are not usable measurements, in {stars}"
        for remark, rows in sorted(self._remarks.items()):
            if kept[rows].any():
                found[remark] = self._describe(np.unique(np.compress(kept[rows], rows)))
        return found

    def finish(self, kept: np.ndarray) -> tuple[dict[str, int], dict[str, str]]:
        """Complete the files. Returns the counts by class, and `digests` for `Stage.publish`."""
        self.close()
        slots = np.flatnonzero(kept[self._order])
        positions = self._order[slots]
        index = self._index(positions)
        stars = self._stars(positions)
        own = {c: values.iloc[positions].reset_index(drop=True) for c, values in self._own.items()}
        stars, descriptions = with_columns(stars, own, index)
        write_own(self._folder, descriptions)
        blocks = matrix.blocks_of(stars)
        with ThreadPoolExecutor() as pool:
            finishing = [
                pool.submit(matrix.finish_matrix, self._folder, m, slots, blocks) for m in METHODS
            ]
            series.write_index(self._folder, index)
            stars.to_parquet(self._folder / STARS_FILE, index=False, use_dictionary=False)
            # Where a series lies depends on the chunks, a moment's last bit on the BLAS threads,
            # and Parquet's bytes on its release. The content id depends on none of them.
            digests = dict.fromkeys([series.INDEX_FILE, *map(matrix.moments_file, METHODS)], "")
            digests[series.POINTS_FILE] = _digest(index[["row", "band", "digest"]])
            digests[STARS_FILE] = _digest(stars)
            for future in finishing:
                future.result()
        return stars["class"].value_counts(sort=False).to_dict(), digests

    def close(self) -> None:
        """Close the files."""
        self._files.close()

    def _describe(self, rows: np.ndarray) -> str:
        first = self._table["id"].iloc[rows[0]]
        return f"{len(rows):,} stars, such as {first}" if len(rows) > 1 else first

    def _index(self, positions: np.ndarray) -> pd.DataFrame:
        """List the kept stars' series by row in the collection, the main band first."""
        index = pd.DataFrame(np.concatenate(self._records))
        index["band"] = pd.api.types.union_categoricals(self._bands, sort_categories=True)
        index["start"] = np.cumsum(index["count"].to_numpy(), dtype=np.int64) - index["count"]
        self._records, self._bands = [], []
        rows = np.full(len(self._table), -1, np.int32)
        rows[positions] = np.arange(len(positions))
        index["row"] = rows[index["row"]]
        order = np.lexsort((index["band"].cat.codes, ~index["main"], index["row"]))
        return index.iloc[order[np.count_nonzero(index["row"] < 0) :]]

    def _stars(self, positions: np.ndarray) -> pd.DataFrame:
        stars = self._table.iloc[positions].reset_index(drop=True)
        for name in stars.select_dtypes("category"):
            stars[name] = stars[name].cat.remove_unused_categories()
        for name in list(self._columns):
            stars[name] = self._columns.pop(name)[positions]
        return stars


def _digest(frame: pd.DataFrame) -> str:
    """Hash a table's values."""
    digest = hashlib.sha256()
    for name, column in frame.items():
        digest.update(f"\n{name}\n".encode())
        for start in range(0, len(column), 65_536):
            part = column.iloc[start : start + 65_536]
            if not pd.api.types.is_numeric_dtype(part):
                digest.update("\n".join([*part.to_numpy(object, na_value="\0"), ""]).encode())
            elif isinstance(part.dtype, np.dtype):
                digest.update(part.to_numpy().tobytes())
            else:
                digest.update(part.to_numpy(np.float64, na_value=np.nan).tobytes())
    return digest.hexdigest()
