"""Clusters as the peaks of a density, parted along its valleys.

K-means wants clusters of like size, so it cuts a large group in two before it sets a rare one
apart. A peak is a peak however few stars it holds. Peaks are merged in order of persistence, as in
ToMATo (Chazal et al. 2013), here on a grid.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

_CELLS = 3  # per width of the kernel


@dataclass(frozen=True, eq=False)
class Landscape:
    """A density's peaks, the passes between them from the highest down, and each point's peak.

    Heights are in points under the kernel, so their variance is themselves.
    """

    heights: np.ndarray
    pairs: np.ndarray
    passes: np.ndarray
    basins: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray) -> "Landscape":
        """Smooth `points` (n, d), of few dimensions, with a Gaussian of unit width."""
        cells = np.floor(points.T * _CELLS).astype(np.intp)
        cells -= cells.min(axis=1, keepdims=True)
        shape = tuple(cells.max(axis=1) + 1)
        cell = np.ravel_multi_index(tuple(cells), shape)
        counts = np.bincount(cell, minlength=np.prod(shape)).reshape(shape).astype(float)
        # As far as float64 goes, so that even a lone point has a pass to the nearest group.
        density = ndimage.gaussian_filter(counts, _CELLS, mode="constant", truncate=35)
        density *= (4 * np.pi * _CELLS**2) ** (len(shape) / 2)
        summits, basins = np.unique(_summits(density), return_inverse=True)
        pairs, passes = _passes(density, basins.reshape(shape))
        return cls(density.ravel()[summits], pairs, passes, basins[cell])

    def significance(self) -> np.ndarray:
        """Return how far each peak rises above the pass to a higher one, in standard deviations."""
        saddles = self._flood(np.zeros(len(self.heights), bool))[1]
        return np.sqrt(2 * self.heights) - np.sqrt(2 * saddles)

    def labels(self, clusters: int) -> np.ndarray:
        """Give each point its peak, keeping at most the `clusters` most significant."""
        kept = np.zeros(len(self.heights), bool)
        kept[np.argsort(-self.significance(), kind="stable")[:clusters]] = True
        return self._flood(kept)[0][self.basins]

    def _flood(self, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Join peaks over the passes, but never two `kept`; return their tops and saddles."""
        top, saddles = np.arange(len(kept)), np.zeros(len(kept))
        for pair, height in zip(self.pairs, self.passes, strict=True):
            low, high = sorted(top[pair], key=lambda peak: (kept[peak], self.heights[peak]))
            if low != high and not kept[low]:
                saddles[low] = height
                top[top == low] = high
        return top, saddles


def _summits(density: np.ndarray) -> np.ndarray:
    """Return, for each cell of the flattened grid, the cell at which steepest ascent ends."""
    by_height = np.argsort(density, axis=None, kind="stable")
    rank = np.argsort(by_height).reshape(density.shape)
    uphill = by_height[ndimage.maximum_filter(rank, size=3).ravel()]
    while np.any(uphill != uphill[uphill]):
        uphill = uphill[uphill]
    return uphill


def _passes(density: np.ndarray, basins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs (p, 2) of basins that touch, and the highest crossing of each."""
    sides, crossings = [], []
    for axis in range(density.ndim):
        basin, height = np.moveaxis(basins, axis, 0), np.moveaxis(density, axis, 0)
        border = basin[1:] != basin[:-1]
        sides.append(np.column_stack([basin[1:][border], basin[:-1][border]]))
        crossings.append(np.minimum(height[1:], height[:-1])[border])
    heights = np.concatenate(crossings)
    order = np.argsort(-heights, kind="stable")
    pairs = np.sort(np.concatenate(sides)[order], axis=1)
    first = np.sort(np.unique(pairs, axis=0, return_index=True)[1])
    return pairs[first], heights[order][first]
