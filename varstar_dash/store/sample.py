"""A choice of stars from a collection."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from varstar_dash.classes import CLASSES, in_order
from varstar_dash.errors import VarstarError
from varstar_dash.science.folding import Method

if TYPE_CHECKING:
    from varstar_dash.store.collection import Collection


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """The stars at `rows`, which ascend without repeats. Made by `Collection.select`.

    `where` is the filter that they passed, and `notes` say what it could not judge.
    """

    collection: "Collection"
    rows: np.ndarray
    where: str = ""
    notes: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        """Equal only for the same stars of the same data under the same name."""
        label = f"{self.collection.name}/{self.collection.key}/{self.where}/{self.notes}".encode()
        return hashlib.sha256(label + self._bits().tobytes()).hexdigest()[:32]

    @property
    def stars(self) -> pd.DataFrame:
        """One row per star, indexed by its row in the collection."""
        return self.collection.stars.iloc[self.index]

    def column(self, name: str) -> pd.Series:
        """Return one column of `stars` without gathering the rest."""
        return self.collection.column(name).iloc[self.index]

    def position(self, row: int) -> int | None:
        """Return where a row of the collection is in the sample, if it is."""
        at = int(self.rows.searchsorted(row))
        return at if at < len(self) and self.rows[at] == row else None

    def curves(self, method: Method = "smooth") -> np.ndarray:
        """Return the (n, 1000) float32 curves: a read-only view where the rows are adjacent."""
        return self.collection.matrix(method)[self.index]

    def subset(self, which: ArrayLike) -> "Sample":
        """Return the stars at these positions in the sample, or where this mask is true."""
        positions = np.asarray(which)
        rows = self.rows[positions if positions.size else slice(0)]
        return replace(self, rows=rows if positions.dtype == bool else np.unique(rows))

    def parameters(self) -> dict[str, Any]:
        """Return what identifies these stars and their columns, for the header of an export."""
        collection, periods = self.collection, self.column("period")
        edges = self.rows.searchsorted([(block.start, block.stop) for block in collection.blocks])
        blocks = [block for block, (a, b) in zip(collection.blocks, edges, strict=True) if b > a]
        chosen = {"where": self.where, "added_columns": collection.columns.origins()}
        return {
            **collection.manifest.identity(),
            "stars": len(self),
            "galaxies": list(dict.fromkeys(block.galaxy for block in blocks)),
            "classes": in_order((block.star_class for block in blocks), CLASSES),
            "shortest_period": float(periods.min()),
            "longest_period": float(periods.max()),
            **{name: value for name, value in chosen.items() if value},
        }

    def __and__(self, other: "Sample") -> "Sample":
        if other.collection.key != self.collection.key:
            raise VarstarError("Samples of different collections have no stars in common.")
        filters = [*dict.fromkeys(filter(None, [self.where, other.where]))]
        where = " and ".join(f"({one})" if len(filters) > 1 else one for one in filters)
        return _from_bits(
            self.collection, self._bits() & other._bits(), where, self.notes or other.notes
        )

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Sample of {len(self):,} stars from {self.collection!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bits, (self.collection, self._bits(), self.where, self.notes)

    @cached_property
    def index(self) -> slice | np.ndarray:
        """`rows`, as a slice if they are adjacent."""
        if len(self) and self.rows[-1] - self.rows[0] + 1 == len(self):
            return slice(int(self.rows[0]), int(self.rows[-1]) + 1)
        return self.rows

    def _bits(self) -> np.ndarray:
        chosen = np.zeros(len(self.collection), bool)
        chosen[self.rows] = True
        return np.packbits(chosen)


def _from_bits(
    collection: "Collection", bits: np.ndarray, where: str, notes: tuple[str, ...]
) -> Sample:
    return Sample(collection, np.flatnonzero(np.unpackbits(bits).view(bool)), where, notes)
