"""The leading eigenpairs of a symmetric matrix that is known only by its products."""

from collections.abc import Callable

import numpy as np

TOLERANCE = 1e-4  # |A v − λ v| / λ. The error of λ goes as its square
ROUNDING = 1e-8  # of the largest eigenvalue: what float32 products can resolve


def leading_eigenpairs(
    times: Callable[[np.ndarray], np.ndarray], start: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `count` largest eigenvalues (count,) and their unit vectors (count, m).

    Block Lanczos with full reorthogonalisation. `times(V)` is V A for row vectors V, and `start`
    (b, m), with b ≥ count, is a guess of the leading space. The basis grows until every pair meets
    the tolerance, which it must at the latest when it spans the whole space.
    """
    size = start.shape[1]
    basis = images = np.empty((0, size))
    block = orthonormal(start)
    while True:
        basis = np.vstack([basis, block])
        images = np.vstack([images, times(block)])
        values, turns = np.linalg.eigh(basis @ images.T)
        values, turns = values[::-1][: len(start)], turns.T[::-1][: len(start)]
        residuals = _outside(turns @ images, basis)
        allowed = np.maximum(TOLERANCE * values[:count], ROUNDING * values[0])
        if len(basis) == size or np.all(np.linalg.norm(residuals[:count], axis=1) <= allowed):
            return values[:count], turns[:count] @ basis
        # Twice, because residuals at the level of rounding are not orthogonal once normalised.
        block = orthonormal(_outside(orthonormal(residuals[: size - len(basis)]), basis))


def orthonormal(vectors: np.ndarray) -> np.ndarray:
    """Return orthonormal rows that span the rows of `vectors`."""
    return np.linalg.qr(vectors.T)[0].T


def _outside(vectors: np.ndarray, basis: np.ndarray) -> np.ndarray:
    return vectors - (vectors @ basis.T) @ basis
