"""K-means: restarts on a weighted subsample, then the best one finished on every point."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varstar_dash.science.threads import in_parallel, serial_blas

_CORESET = 3000
_RESTARTS = 30
_FINALISTS = 4
_ROUGH = 3e-4  # a restart stops when a step gains less than this share of the inertia
_HEAT = 1e-3
_FINE = 1e-6


@dataclass(frozen=True, eq=False)
class Partition:
    """`labels` (n,) count from 0, the largest cluster first; `inertia` is Σ distance²."""

    labels: np.ndarray
    centres: np.ndarray
    inertia: float


def kmeans(points: np.ndarray, clusters: int, *, seed: int) -> Partition:
    """Partition `points` (n, d). There are fewer clusters if there are fewer distinct points."""
    labels, centres, inertia = _Problem.of(points, seed).solve(clusters)
    # Copies of a point differ by rounding, which is no reason to part them.
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2)
    labels, order = by_size(np.argmax(gaps <= 1e-4 * gaps.max(), axis=1)[labels])
    return Partition(labels, centres[order], inertia)


def inertias(points: np.ndarray, clusters: Sequence[int], *, seed: int) -> np.ndarray:
    """Return the inertia that `kmeans` reaches for each number of `clusters`."""
    problem = _Problem.of(points, seed)
    # The slowest go first, so that no thread is left with one at the end.
    return np.array(in_parallel(lambda count: problem.solve(count)[2], clusters[::-1]))[::-1]


def by_size(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Renumber clusters from the largest; return the new labels and each one's old number."""
    sizes = np.bincount(labels)
    order = np.argsort(-sizes, kind="stable")
    return np.argsort(order).astype(np.int16)[labels], order[: np.count_nonzero(sizes)]


@dataclass(frozen=True, eq=False)
class _Problem:
    """All the points (d, n) and a weighted few (d, c) that stand in for them."""

    points: np.ndarray
    coreset: np.ndarray
    weights: np.ndarray
    seed: int

    @classmethod
    @serial_blas()
    def of(cls, points: np.ndarray, seed: int) -> "_Problem":
        """Draw a lightweight coreset (Bachem et al. 2018), which keeps small, far clusters."""
        points = np.require(points.T, np.float32, ["C", "W"])
        count = points.shape[1]
        if count <= 2 * _CORESET:
            return cls(points, points, np.ones(count, np.float32), seed)
        spread = np.zeros(count)
        for values in points:
            spread += np.square(values - values.mean())
        chance = spread + (spread.mean() or 1.0)
        cumulative = np.cumsum(chance)
        stride = cumulative[-1] / _CORESET
        draws = np.arange(_CORESET) + np.random.default_rng(seed).random(_CORESET)
        picks = np.searchsorted(cumulative[:-1], draws * stride)
        return cls(points, points.take(picks, 1), (stride / chance[picks]).astype(np.float32), seed)

    def solve(self, clusters: int) -> tuple[np.ndarray, np.ndarray, float]:
        """Return the labels, centres and inertia of the best restart."""
        from varstar_dash.science.clusters.lloyd import (  # numba is slow to import
            lloyd,
            seed_centres,
        )

        size, count = self.points.shape
        trials = 2 + int(np.log(clusters))
        draws = np.random.default_rng([self.seed, clusters]).random((_RESTARTS, clusters, trials))
        starts, scores = np.empty((_RESTARTS, clusters, size), np.float32), []
        for centres, draw in zip(starts, draws, strict=True):
            seed_centres(self.coreset, self.weights, draw, centres)
            labels = _unset(len(self.weights))
            scores.append(lloyd(self.coreset, self.weights, centres, labels, _ROUGH))
        # The coreset can misjudge close rivals, so the best different ones meet every point.
        ranked = np.argsort(scores, kind="stable")
        different = np.diff(np.take(scores, ranked), prepend=-np.inf) > _ROUGH * min(scores)
        finalists, ones = starts[ranked[different][:_FINALISTS]], np.ones(count, np.float32)
        scores = [lloyd(self.points, ones, centres, _unset(count), _HEAT) for centres in finalists]
        centres, labels = finalists[np.argmin(scores)], _unset(count)
        return labels, centres, lloyd(self.points, ones, centres, labels, _FINE)


def _unset(count: int) -> np.ndarray:
    return np.full(count, -1, np.int32)
