"""A collection of light curves."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from varstar_dash.errors import VarstarError
from varstar_dash.science.components.moments import Moments
from varstar_dash.science.folding import METHODS, Method
from varstar_dash.science.photometry import Photometry
from varstar_dash.store.columns.description import read_own, standard_columns
from varstar_dash.store.columns.reading import NULLABLE, Columns
from varstar_dash.store.columns.stored import StoredColumns
from varstar_dash.store.columns.workspace import Workspace
from varstar_dash.store.manifest import Manifest
from varstar_dash.store.matrix import Block, blocks_of, matrix_file, read_moments
from varstar_dash.store.sample import Sample
from varstar_dash.store.series import SeriesReader
from varstar_dash.store.stored import Stored
from varstar_dash.words import counted, spelt

STARS_FILE = "stars.parquet"

PeriodRange = tuple[float | None, float | None]


class Collection(Stored):
    """Stars, their curves by both methods and their raw photometry. A star is its row number."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        super().__init__(folder, manifest)
        self._stars = _read_stars(folder / STARS_FILE)
        self._stored = StoredColumns(self._stars, read_own(folder, manifest.checksums))
        self._columns: Columns | None = None
        self.workspace = Workspace(folder.parents[2], manifest.name)
        self._ids = pa.table({"id": self._stars["id"]})["id"]
        self.blocks = blocks_of(self._stars)
        self._matrices = {m: np.load(folder / matrix_file(m), mmap_mode="r") for m in METHODS}
        self._moments = {m: read_moments(folder, m, self.blocks) for m in METHODS}
        self._series = SeriesReader(folder)

    @property
    def stars(self) -> pd.DataFrame:
        """One row per star, with added columns. Changing the frame changes nothing else."""
        return self.columns.frame.copy(deep=False)

    @property
    def columns(self) -> Columns:
        """The description of each column by name, with those added up to this moment."""
        state, columns = self.workspace.state(), self._columns
        if columns is None or columns.state != state:
            columns = self._columns = Columns(self._stored, self.workspace, state)
        return columns

    def column(self, name: str) -> pd.Series:
        """Return one column of `stars`, or an expression of them."""
        return self._stars[name] if name in self._stars else self.columns.read(name)

    def matrix(self, method: Method = "smooth") -> np.ndarray:
        """Return the (n, 1000) float32 curves, memory-mapped and read-only."""
        if method not in METHODS:
            raise VarstarError(f"The method is 'linear' or 'smooth', not {method!r}.")
        return np.asarray(self._matrices[method])

    def moments(self, method: Method, block: Block) -> Moments | None:
        """Return a block's stored moments. A block of under 2,000 stars has none."""
        return self._moments[method].get(block)

    def photometry(self, row: int) -> dict[str, Photometry]:
        """Return a star's raw points by band, beginning with the band of its curves."""
        if not 0 <= row < len(self):
            raise VarstarError(f"{self.name!r} has rows 0 to {len(self) - 1}, and no row {row}.")
        return self._series.read(row)

    def curve_bands(self) -> pd.Series:
        """Return the band that each star's curves come from."""
        return self._series.first_bands()

    def find(self, star_id: str) -> int:
        """Return a star's row. Letter case, `OGLE-` and leading zeros may differ."""
        text = str(star_id).strip()
        row = pc.index(self._ids, text).as_py()
        if row >= 0:
            return row
        pattern = _loose_pattern(text[:200])
        rows = pc.indices_nonzero(pc.match_substring_regex(self._ids, pattern, ignore_case=True))
        if len(rows) == 1:
            return rows[0].as_py()
        if len(rows) > 1:
            matches = ", ".join(self._ids.take(rows[:5]).to_pylist())
            raise VarstarError(f"{text!r} could be any of {matches}. Type the id exactly.")
        for reason, ids in self.manifest.left_out.items():
            if text in ids or text.upper() in ids:
                raise VarstarError(f"{text} was left out of {self.name!r}. {reason}")
        raise VarstarError(
            f"{self.name!r} has no star {text[:80]!r}. Its ids look like {self._ids[0]}."
        )

    def select(
        self,
        galaxies: Iterable[str] | None = None,
        classes: Iterable[str] | None = None,
        period: PeriodRange | None = None,
        ids: Iterable[str] | None = None,
        where: str | None = None,
    ) -> Sample:
        """Return the stars that meet every condition given.

        `period` is (shortest, longest) in days, ends included, and either may be None.
        `where` is a condition on columns, such as "g - r < 0.3 and period > 0.5".
        """
        in_galaxies = self._known("galaxy", galaxies)
        in_classes = self._known("class", classes)
        chosen = np.zeros(len(self), bool)
        for block in self.blocks:
            if block.galaxy in in_galaxies and block.star_class in in_classes:
                chosen[block.start : block.stop] = True
        if period is not None:
            shortest, longest = _period_range(period)
            periods = self._stars["period"].to_numpy()
            chosen &= (periods >= shortest) & (periods <= longest)
        if ids is not None:
            chosen &= self._named([ids] if isinstance(ids, str) else list(map(str, ids)))
        if where and where.strip():
            return self._filtered(chosen, where.strip())
        return Sample(self, np.flatnonzero(chosen))

    def _filtered(self, chosen: np.ndarray, where: str) -> Sample:
        columns = self.columns
        passed = columns.read(where)
        if not pd.api.types.is_bool_dtype(passed):
            raise VarstarError(f"A filter is a condition, such as period > 1, and {where} is none.")
        notes = []
        if (undecided := np.flatnonzero(chosen & passed.isna().to_numpy())).size:
            used = (c for c in columns.reads(where).values() if c.origin != "derived")
            gaps = [c.needs for c in used if columns.read(c.name, undecided).isna().any()]
            lack = " or ".join(dict.fromkeys(gaps)) or "a value"
            notes.append(f"The filter leaves out {counted(len(undecided), 'star')} without {lack}.")
        rows = np.flatnonzero(chosen & passed.to_numpy(bool, na_value=False))
        return Sample(self, rows, where, tuple(notes))

    def _known(self, column: str, names: Iterable[str] | None) -> set[str]:
        known = self._stars[column].cat.categories.tolist()
        return set(
            known if names is None else spelt(names, known, owner=repr(self.name), what=column)
        )

    def _named(self, ids: list[str]) -> np.ndarray:
        named = pc.is_in(self._ids, pa.array(ids, self._ids.type)).to_numpy().copy()
        exact = set(self._ids.filter(named).to_pylist())
        named[[self.find(star_id) for star_id in ids if star_id not in exact]] = True
        return named


def _read_stars(path: Path) -> pd.DataFrame:
    """Read column by column, so that a large table is never in memory twice."""
    with pq.ParquetFile(path) as file:
        columns = {
            name: file.read([name], use_threads=False)
            .column(0)
            .to_pandas(types_mapper=None if name in standard_columns() else NULLABLE.get)
            for name in file.schema_arrow.names
        }
    pa.default_memory_pool().release_unused()
    return pd.DataFrame(columns, copy=False)


def _loose_pattern(text: str) -> str:
    text = re.sub(r"(?i)^OGLE[-_\s]*", "", text)
    words = re.split(r"[-_\s]+", text)
    escaped = (f"0*{int(w)}" if w.isdecimal() else re.escape(w) for w in words)
    return rf"^(OGLE[-_ ]*)?{'[-_ ]+'.join(escaped)}$"


def _period_range(period: PeriodRange) -> tuple[float, float]:
    try:
        low, high = period
        shortest, longest = (
            float(0 if low is None else low),
            float(np.inf if high is None else high),
        )
    except (TypeError, ValueError):
        shortest = longest = np.nan
    if not shortest <= longest:
        if shortest > longest:
            raise VarstarError(
                f"The periods run from {shortest:g} down to {longest:g} d: give the shorter first."
            )
        raise VarstarError(f"A period range is (shortest, longest) in days, not {period!r}.")
    return shortest, longest
