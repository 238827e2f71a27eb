"""Many stars' values laid end to end in one array, so that a call serves them all."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np


class Segments:
    """Star s owns the `counts[s]` entries from `edges[s]`. None is empty."""

    def __init__(self, counts: np.ndarray) -> None:
        self.counts = np.asarray(counts, np.int64)
        self.edges = np.concatenate([[0], self.counts.cumsum()])
        self.starts = self.edges[:-1]
        self.total = int(self.edges[-1])

    def __len__(self) -> int:
        return len(self.counts)

    def __iter__(self) -> Iterator[slice]:
        return (slice(start, stop) for start, stop in pairwise(self.edges.tolist()))

    def where(self, chosen: np.ndarray) -> Iterator[slice]:
        """Yield the slices of the stars for which `chosen` is true."""
        return map(slice, self.starts[chosen].tolist(), self.edges[1:][chosen].tolist())

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Return each star's sum."""
        return np.add.reduceat(values, self.starts, dtype=np.float64)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Return each star's mean."""
        return self.sum(values) / self.counts

    def min(self, values: np.ndarray) -> np.ndarray:
        """Return each star's least value."""
        return np.minimum.reduceat(values, self.starts)

    def max(self, values: np.ndarray) -> np.ndarray:
        """Return each star's greatest value."""
        return np.maximum.reduceat(values, self.starts)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Give every entry its star's value."""
        return np.repeat(values, self.counts)

    def following(self, values: np.ndarray) -> np.ndarray:
        """Return the next entry of the same star, and its first after its last."""
        moved = np.empty_like(values)
        moved[:-1] = values[1:]
        moved[self.edges[1:] - 1] = values[self.starts]
        return moved

    def preceding(self, values: np.ndarray) -> np.ndarray:
        """Return the previous entry of the same star, and its last before its first."""
        moved = np.empty_like(values)
        moved[1:] = values[:-1]
        moved[self.starts] = values[self.edges[1:] - 1]
        return moved
