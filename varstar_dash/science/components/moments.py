"""The count, mean and scatter matrix of a block of curves, from which covariances are summed."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from varstar_dash.science.folding import PIXELS


@dataclass(frozen=True, eq=False)
class Moments:
    """`mean` is (1000,) and `scatter`, Σ (x − mean)(x − mean)ᵀ, is (1000, 1000), both float64."""

    count: int
    mean: np.ndarray
    scatter: np.ndarray


def moments_of(chunks: Iterable[np.ndarray]) -> Moments:
    """Accumulate (n, 1000) float32 chunks in one pass.

    The products are float32, which is accurate to 1e-7 once the first chunk's mean is removed.
    """
    count, total, products = 0, np.zeros(PIXELS), np.zeros((PIXELS, PIXELS))
    centre = np.zeros(PIXELS, np.float32)
    for chunk in chunks:
        if count == 0:
            centre = chunk.mean(axis=0)
        centred = chunk - centre
        count += len(chunk)
        total += centred.sum(axis=0, dtype=np.float64)
        products += centred.T @ centred
    offset = total / count
    return Moments(count, centre + offset, products - count * np.outer(offset, offset))
