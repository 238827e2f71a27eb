"""The covariance of a sample of curves, as an operator that is never formed from its rows.

Forming it costs 1,000 products per value read; applying it to a block of 16 vectors costs 64.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varstar_dash.science.components.moments import Moments
from varstar_dash.science.rows import Rows, spread, thin_product
from varstar_dash.science.threads import serial_blas


@dataclass(frozen=True, eq=False)
class Covariance:
    """`mean` and `variance` (m,) of `count` curves, with divisor count − 1."""

    count: int
    mean: np.ndarray
    variance: np.ndarray
    _scatter: np.ndarray | None
    _offsets: np.ndarray
    _signed_rows: tuple[tuple[int, Rows], ...]

    @classmethod
    @serial_blas()
    def of(
        cls, added: Rows, stored: Sequence[Moments] = (), dropped: Rows | None = None
    ) -> "Covariance":
        """Of the `added` rows and those that `stored` sums up, less the `dropped` among these."""
        signed = tuple((sign, rows) for sign, rows in ((1, added), (-1, dropped)) if rows)
        count = sum(part.count for part in stored) + sum(sign * len(rows) for sign, rows in signed)

        # Sums about a point near the mean lose nothing to float32.
        near = stored[0].mean if stored else added.read(spread(len(added), 64)).mean(axis=0)
        pivot = near.astype(np.float32)
        sums = np.zeros((2, len(pivot)))
        for part in stored:
            offset = part.mean - pivot
            sums += part.count * offset, part.count * offset**2 + part.scatter.diagonal()
        for sign, rows in signed:
            sums += sign * rows.sum(lambda chunk: _power_sums(chunk - pivot))
        mean = pivot + sums[0] / count
        variance = np.maximum(sums[1] - sums[0] ** 2 / count, 0) / (count - 1)

        scatter = stored[0].scatter if stored else None
        if len(stored) > 1:
            scatter = stored[0].scatter + stored[1].scatter
            for part in stored[2:]:
                scatter += part.scatter
        offsets = np.array([np.sqrt(part.count) * (part.mean - mean) for part in stored])
        return cls(count, mean, variance, scatter, offsets, signed)

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Return `vectors` (b, m) times the covariance matrix."""
        product = np.zeros_like(vectors)
        if self._scatter is not None:
            product += vectors @ self._scatter + (vectors @ self._offsets.T) @ self._offsets
        mean, columns = self.mean.astype(np.float32), np.ascontiguousarray(vectors.T, np.float32)

        def through(chunk: np.ndarray) -> np.ndarray:
            centred = chunk - mean
            return thin_product(centred.T, thin_product(centred, columns))

        for sign, rows in self._signed_rows:
            product += sign * rows.sum(through).T
        return product / (self.count - 1)


def _power_sums(chunk: np.ndarray) -> np.ndarray:
    ones = np.ones(len(chunk), np.float32)
    return np.array([ones @ chunk, ones @ np.square(chunk, out=chunk)])
