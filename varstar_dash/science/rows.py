"""Work on chosen rows of a matrix too large to copy, a few rows at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from varstar_dash.science.threads import in_parallel

CHUNK = 240  # rows that stay in the core's cache
PIECE = 8 * CHUNK  # rows handed to a thread


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows `index` (ascending) of a float32 `matrix` (any number, m)."""

    matrix: np.ndarray
    index: np.ndarray

    def __len__(self) -> int:
        return len(self.index)

    def read(self, part: slice | np.ndarray) -> np.ndarray:
        """Return some of the rows, perhaps as a view that must not be written to."""
        index = self.index[part]
        if isinstance(part, slice) and index[-1] - index[0] == len(index) - 1:
            return self.matrix[index[0] : index[-1] + 1]
        return self.matrix.take(index, axis=0)

    def map(
        self, work: Callable[[np.ndarray], np.ndarray], *, out: np.ndarray | None = None
    ) -> np.ndarray:
        """Apply `work`, which gives one result per row, to chunks; return all the results."""

        first = work(self.read(slice(1)))
        results = np.empty((len(self), *first.shape[1:]), first.dtype) if out is None else out

        def piece(start: int) -> None:
            for part in self._chunks(start):
                results[part] = work(self.read(part))

        in_parallel(piece, range(0, len(self), PIECE))
        return results

    def sum(self, work: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Add up `work`, which returns a new array, over chunks. Long sums are in float64."""

        def piece(start: int) -> np.ndarray:
            first, *others = self._chunks(start)
            total = work(self.read(first))
            for part in others:
                total += work(self.read(part))
            return total

        starts = range(0, len(self), PIECE)
        total = np.zeros(())
        for batch in range(0, len(starts), 64):  # bounds the partial sums held at once
            total = total + np.sum(in_parallel(piece, starts[batch : batch + 64]), 0, np.float64)
        return total

    def mean(self) -> np.ndarray:
        """Return the mean row (m,)."""
        return self.sum(lambda chunk: np.ones(len(chunk), np.float32) @ chunk) / len(self)

    def _chunks(self, start: int) -> list[slice]:
        stop = min(start + PIECE, len(self))
        return [slice(first, first + CHUNK) for first in range(start, stop, CHUNK)]


def thin_product(tall: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return `tall @ columns`, for a few dozen columns at most.

    OpenBLAS copies its operands unless a product has under a million terms, and for so few columns
    the copy costs as much as the arithmetic. A stack of small products avoids it.
    """
    small = [size for size in (125, 60, 30) if len(tall) % size == 0 and size * columns.size <= 1e6]
    if not small:
        return tall @ columns
    return (tall.reshape(-1, small[0], len(columns)) @ columns).reshape(len(tall), -1)


def spread(total: int, count: int) -> np.ndarray:
    """Return at most `count` positions spaced evenly over `range(total)`."""
    count = min(count, total)
    return np.arange(count) * total // count
