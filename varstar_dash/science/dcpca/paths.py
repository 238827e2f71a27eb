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


@dataclass(frozen=True)
class SparsePath:
    """One component at each ρ. Neighbouring steps agree in sign."""

    rho: np.ndarray  # (steps,)
    vectors: np.ndarray  # (steps, m); unit norm, or zero where ρ leaves nothing
    explained: np.ndarray  # (steps,) share of the variance added to that of the earlier components
    converged: np.ndarray  # (steps,)
    optimum: int  # the step whose sparsity is nearest the middle of the band

    @property
    def nonzero(self) -> np.ndarray:
        return np.count_nonzero(self.vectors, axis=1)

    @property
    def sparsity(self) -> np.ndarray:
        return _sparsity(self.vectors)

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
                f"No ρ gives component {number} a sparsity of {band[0]:g}–{band[1]:g}; "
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

    ρ takes the paper's 101 even steps from min |A x0| to max |A x0|. Given a `rho` or a
    `cardinality` (most non-zero loadings) for each component, a path has that one step.
    """
    total = np.vdot(factor, factor)
    if not total > 0:
        raise VarstarError("The rows are all the same, so there is no variance to explain.")
    basis = np.empty((0, len(factor)))
    paths = []
    for index in range(count):
        progress("Sparse components", index, count)
        x0 = start_vector(factor, start)
        if rho is not None:
            penalties = np.array([rho[index]], dtype=float)
        elif cardinality is not None:
            penalties = np.array([_least_rho(factor, x0, cardinality[index])])
        else:
            penalties = rho_grid(factor, x0)
        vectors, converged = _solve(factor, x0, penalties)
        if not vectors.any():
            raise VarstarError(
                f"Every loading of sparse component {index + 1} is zero. "
                "Lower ρ, ask for fewer components or choose another start vector."
            )
        optimum = _nearest(vectors, sum(band) / 2)
        _align_signs(vectors, optimum)
        fresh = _unit(vectors - vectors @ basis.T @ basis)
        explained = np.square(fresh @ factor).sum(axis=1) / total
        paths.append(SparsePath(penalties, vectors, explained, converged, optimum))
        # A ← (I − qqᵀ) A (I − qqᵀ), with q orthogonal to the earlier components (Mackey 2009).
        q = fresh[optimum]
        factor = factor - np.outer(q, q @ factor)
        basis = np.vstack([basis, q])
    progress("Sparse components", count, count)
    return paths


def start_vector(factor: np.ndarray, start: Start) -> np.ndarray:
    """Return x0: equal everywhere, equal over the first 28% alone, or PCA's first vector."""
    if start not in get_args(Start):
        raise VarstarError(f"The start vector is {', '.join(get_args(Start))}, not {start!r}.")
    if start == "pca":
        return dense_components(factor, 1)[0][0]
    width = len(factor)
    used = width if start == "uniform" else max(1, round(width * _BLUE_SHARE))
    return (np.arange(width) < used) / np.sqrt(used)


def rho_grid(factor: np.ndarray, x0: np.ndarray) -> np.ndarray:
    pull = np.abs(factor @ (x0 @ factor))
    return np.linspace(pull.min(), pull.max(), STEPS)


def _solve(
    factor: np.ndarray, x0: np.ndarray, penalties: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    solved = in_parallel(lambda rho: iterate(factor, x0, rho), penalties.tolist())
    vectors, taken = zip(*solved, strict=True)
    return np.array(vectors), np.array(taken) < MAX_ITERATIONS


def _least_rho(factor: np.ndarray, x0: np.ndarray, cardinality: int) -> float:
    """Bisect, to 1%, for the ρ at which no more than `cardinality` loadings are left."""
    if cardinality >= len(factor):
        return 0.0
    high = 4 * np.log1p(1 / EPSILON) * np.vdot(factor, factor)  # leaves none
    low = high * 1e-12
    while high > 1.01 * low:
        middle = np.sqrt(low * high)
        if np.count_nonzero(iterate(factor, x0, middle)[0]) > cardinality:
            low = middle
        else:
            high = middle
    return high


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
