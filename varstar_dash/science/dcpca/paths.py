"""Sparse eigenvectors along a range of penalties ρ (Bu et al. 2013, sections 2 and 4.1).

The covariance A enters as a factor F with A = F Fᵀ, of shape (m variables, r). For spectra r is
their number, far below m, and A is never formed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, get_args

import numpy as np
from scipy.linalg import eigh

from varstar_dash.errors import VarstarError
from varstar_dash.progress import Progress, silent
from varstar_dash.science.dcpca.iteration import EPSILON, MAX_ITERATIONS, iterate
from varstar_dash.science.threads import in_parallel, serial_blas

Start = Literal["uniform", "blue", "pca"]
STEPS = 101
BAND = (0.95, 0.98)
_BLUE_SHARE = 1000 / 3522  # the second start vector of the paper's figure 2
_LOG_EPSILON = np.log1p(1 / EPSILON)
_HALVINGS = 20
_JUST_BELOW = 1 - 1e-9
_Solved = tuple[np.ndarray, np.ndarray, np.ndarray]  # ρ, the vectors, and whether each converged


@dataclass(frozen=True)
class SparseVectors:
    """One component under several settings."""

    rho: np.ndarray  # (steps,)
    vectors: np.ndarray  # (steps, m); unit norm, or zero where ρ leaves nothing
    explained: np.ndarray  # (steps,) share of the variance added to that of the earlier components
    converged: np.ndarray  # (steps,)

    @property
    def nonzero(self) -> np.ndarray:
        return np.count_nonzero(self.vectors, axis=1)

    @property
    def sparsity(self) -> np.ndarray:
        return _sparsity(self.vectors)


@dataclass(frozen=True)
class SparsePath(SparseVectors):
    """One component at each ρ, after the earlier optima. Neighbouring steps agree in sign."""

    optimum: int  # the step whose sparsity is nearest the middle of the band
    reach: float  # of its `rho_grid`

    @property
    def best(self) -> np.ndarray:
        return self.vectors[self.optimum]

    def caveat(self, number: int, band: tuple[float, float] = BAND) -> str | None:
        """Say what the reader must know about the optimum of this, component `number`."""
        sparsity = self.sparsity[self.optimum]
        if not self.converged[self.optimum]:
            return f"Component {number} had not converged after {MAX_ITERATIONS:,} iterations."
        if len(self.rho) > 1 and not band[0] <= sparsity <= band[1]:
            return (
                f"As ρ grows, component {number} jumps past a sparsity of {band[0]:g}–{band[1]:g}; "
                f"the nearest, {sparsity:.3f}, is used."
            )
        return None


@serial_blas()
def data_factor(centred: np.ndarray) -> np.ndarray:
    """Return the narrower factor of the covariance of `centred`, (n, m)."""
    count, width = centred.shape
    scaled = centred.T.astype(np.float64, order="C") / np.sqrt(count - 1)
    return scaled if count <= width else covariance_factor(scaled @ scaled.T, count)


@serial_blas()
def covariance_factor(covariance: np.ndarray, count: int) -> np.ndarray:
    """Return F, (m, r), of the covariance of `count` rows, whose rank is below `count`."""
    values, vectors = eigh(covariance, driver="evd")
    factor = vectors * np.sqrt(np.maximum(values, 0))
    return np.ascontiguousarray(factor[:, -(count - 1) :])


def dense_components(factor: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return PCA's leading unit vectors, (count, m), and their shares of the variance."""
    gram = factor.T @ factor
    values, vectors = eigh(gram, subset_by_index=(len(gram) - count, len(gram) - 1))
    return _oriented(_unit((factor @ vectors).T[::-1])), values[::-1] / np.trace(gram)


@serial_blas()
def sparse_paths(
    factor: np.ndarray,
    count: int,
    *,
    start: Start = "uniform",
    band: tuple[float, float] = BAND,
    rho: Sequence[float] | None = None,
    cardinality: Sequence[int] | None = None,
    progress: Progress = silent,
) -> list[SparsePath]:
    """Return the paths of `count` components, each deflated by the earlier ones at their optimum.

    ρ takes the 101 steps of `rho_grid`, extended if the paper's end short of the `band`. Given a
    `rho` or a `cardinality` (most non-zero loadings) for each component, a path has that one step.
    """
    total = np.vdot(factor, factor)
    if not total > 0:
        raise VarstarError("The rows are all the same, so there is no variance to explain.")
    basis = np.empty((0, len(factor)))
    paths = []
    for index in range(count):
        progress("Sparse components", index, count)
        x0, reach = start_vector(factor, start), 1.0
        if rho is not None:
            penalties, vectors, converged = _solve(factor, x0, [rho[index]])
        elif cardinality is not None:
            least = _least_rho(factor, x0, cardinality[index])
            penalties, vectors, converged = _solve(factor, x0, [least])
        else:
            reach = _reach(factor, x0, band)
            penalties, vectors, converged = _sweep(factor, x0, rho_grid(factor, x0, reach), band)
        if not vectors.any():
            raise VarstarError(
                f"Every loading of sparse component {index + 1} is zero. "
                "Lower ρ, ask for fewer components or choose another start vector."
            )
        optimum = _nearest(vectors, sum(band) / 2)
        _align_signs(vectors, optimum)
        explained = added_variance(factor, basis, vectors) / total
        paths.append(SparsePath(penalties, vectors, explained, converged, optimum, reach))
        factor, basis = deflated(factor, basis, vectors[optimum])
    progress("Sparse components", count, count)
    return paths


def added_variance(factor: np.ndarray, basis: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return the variance that each of `vectors` (n, m) adds to the space of `basis` (k, m)."""
    return np.square(_beyond(basis, vectors) @ factor).sum(axis=1)


def deflated(
    factor: np.ndarray, basis: np.ndarray, vector: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Take `vector` out of the covariance, and add it to the orthonormal `basis` (k, m).

    A ← (I − qqᵀ) A (I − qqᵀ), with q orthogonal to the earlier components (Mackey 2009).
    """
    (q,) = _beyond(basis, vector[None])
    return factor - np.outer(q, q @ factor), np.vstack([basis, q])


def start_vector(factor: np.ndarray, start: Start) -> np.ndarray:
    """Return x0: equal everywhere, equal over the first 28% alone, or PCA's first vector."""
    if start not in get_args(Start):
        raise VarstarError(f"The start vector is {', '.join(get_args(Start))}, not {start!r}.")
    if start == "pca":
        return dense_components(factor, 1)[0][0]
    width = len(factor)
    used = width if start == "uniform" else max(1, round(width * _BLUE_SHARE))
    return (np.arange(width) < used) / np.sqrt(used)


def rho_grid(factor: np.ndarray, x0: np.ndarray, reach: float = 1.0) -> np.ndarray:
    """Return the paper's even steps from min |A x0| to max |A x0|, but with 0, PCA, first.

    With a `reach` below 1, every other one is kept, and 50 more go on until that share is left of
    the loadings that outlive the first iteration. Sparsity rises steeply there, so these are not
    even in ρ: each lets a fixed share fewer through.
    """
    pull = np.abs(factor @ (x0 @ factor))
    grid = np.r_[0, np.linspace(pull.min(), pull.max(), STEPS)[1:]]
    lost_at = _lost_at(factor, x0)
    left = np.sum(lost_at > grid[-1])
    if reach >= 1 or left < 2:
        return grid
    counts = np.geomspace(left, max(reach * left, 1), STEPS // 2)
    return np.r_[grid[::2], np.interp(counts - 1, np.arange(len(lost_at)), lost_at) * _JUST_BELOW]


def _lost_at(factor: np.ndarray, x0: np.ndarray) -> np.ndarray:
    """Return the ρ at which the first iteration zeroes each loading, highest first."""
    pull = np.abs(factor @ (x0 @ factor))
    return np.sort(2 * _LOG_EPSILON * pull * (np.abs(x0) + EPSILON))[::-1]


def _reach(factor: np.ndarray, x0: np.ndarray, band: tuple[float, float]) -> float:
    """Return 1 if the paper's range gets to the middle of the band, or what leaves one loading."""
    end = rho_grid(factor, x0)[-1]
    if np.mean(iterate(factor, x0, end)[0] == 0) >= sum(band) / 2:
        return 1.0
    lost_at = _lost_at(factor, x0)
    return np.sum(lost_at > _least_rho(factor, x0, 1)) / max(np.sum(lost_at > end), 1)


def _sweep(
    factor: np.ndarray, x0: np.ndarray, grid: np.ndarray, band: tuple[float, float]
) -> _Solved:
    """If the steps straddle the band, move the one after it to a ρ inside, where there is one."""
    solved = _solve(factor, x0, grid.tolist())
    sparsity = _sparsity(solved[1])
    past = int(np.argmax(sparsity > band[1]))
    if not past or np.any((band[0] <= sparsity) & (sparsity <= band[1])):
        return solved
    low, high = grid[past - 1 : past + 1]
    for _ in range(_HALVINGS):
        trial = _solve(factor, x0, [middle := (low + high) / 2])
        (reached,) = _sparsity(trial[1])
        if band[0] <= reached <= band[1]:
            for column, (value,) in zip(solved, trial, strict=True):
                column[past] = value
            break
        low, high = (middle, high) if reached < band[0] else (low, middle)
    return solved


def _solve(factor: np.ndarray, x0: np.ndarray, penalties: list[float]) -> _Solved:
    solved = in_parallel(lambda rho: iterate(factor, x0, rho), penalties)
    vectors, taken = zip(*solved, strict=True)
    return np.array(penalties, float), np.array(vectors), np.array(taken) < MAX_ITERATIONS


def _least_rho(factor: np.ndarray, x0: np.ndarray, cardinality: int) -> float:
    """Bisect for the ρ at which no more than `cardinality` loadings are left.

    It stops at 1%, unless that would leave none: the last loadings can go within far less.
    """
    if cardinality >= len(factor):
        return 0.0
    high, left = 4 * _LOG_EPSILON * np.vdot(factor, factor), 0
    low = high * 1e-12
    while high > (1.01 if left else 1 + 1e-9) * low:
        middle = np.sqrt(low * high)
        if (count := int(np.count_nonzero(iterate(factor, x0, middle)[0]))) > cardinality:
            low = middle
        else:
            high, left = middle, count
    return high


def _beyond(basis: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return the direction that each vector adds to `basis`, or zeros if it adds none."""
    rest = vectors - vectors @ basis.T @ basis
    return _unit(np.where(np.linalg.norm(rest, axis=1, keepdims=True) > 1e-9, rest, 0))


def _sparsity(vectors: np.ndarray) -> np.ndarray:
    return (vectors == 0).mean(axis=1)


def _nearest(vectors: np.ndarray, target: float) -> int:
    sparsity = _sparsity(vectors)
    return int(np.where(sparsity < 1, np.abs(sparsity - target), np.inf).argmin())


def _unit(rows: np.ndarray) -> np.ndarray:
    norm = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.divide(rows, norm, out=np.zeros_like(rows), where=norm > 0)


def _oriented(rows: np.ndarray) -> np.ndarray:
    """Make each row's largest loading positive."""
    return rows * np.sign(np.take_along_axis(rows, np.abs(rows).argmax(axis=1)[:, None], axis=1))


def _align_signs(vectors: np.ndarray, anchor: int) -> None:
    """Orient the `anchor` row, then each row outward from it to agree with the one before."""
    vectors[anchor] = _oriented(vectors[[anchor]])[0]
    for side in vectors[anchor:], vectors[anchor::-1]:
        for previous, vector in pairwise(side):
            if previous @ vector < 0:
                vector *= -1
    vectors += 0.0  # −0 would be written out as "-0.0"
