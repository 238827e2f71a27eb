"""The leading eigenpairs of a symmetric matrix that is known only by its products."""

from collections.abc import Callable

import numpy as np

_ROUNDING = 1e-7  # of the largest eigenvalue: what float32 products can resolve
_SPARE = 6  # further pairs that are refined, which speeds up the last wanted ones


def leading_eigenpairs(
    times: Callable[[np.ndarray], np.ndarray],
    start: np.ndarray,
    count: int,
    tolerances: Callable[[np.ndarray], np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `count` largest eigenvalues (count,) and their unit vectors (count, m).

    Block Lanczos with full reorthogonalisation. `times(V)` is V A for row vectors V, and `start`
    (at least count + 6, m) is a guess of the leading space. The basis grows until each pair has
    |A v − λ v| / λ within `tolerances(eigenvalues)`, which it must once it spans the whole space.
    """
    size = start.shape[1]
    basis = images = np.empty((0, size))
    block = _orthonormal(start)
    while True:
        basis = np.vstack([basis, block])
        images = np.vstack([images, times(block)])
        values, turns = np.linalg.eigh(basis @ images.T)
        values, turns = values[::-1][: count + _SPARE], turns.T[::-1][: count + _SPARE]
        residuals = _outside(turns @ images, basis)
        relative = np.pad(tolerances(values[:count]), (0, _SPARE), mode="edge")
        allowed = np.maximum(relative * values, _ROUNDING * values[0])
        rough = np.linalg.norm(residuals, axis=1) > allowed
        if len(basis) == size or not rough[:count].any():
            return values[:count], turns[:count] @ basis
        # Twice, because nearly parallel residuals leave rounding errors that lie in the basis.
        block = _orthonormal(_outside(_orthonormal(residuals[rough][: size - len(basis)]), basis))


def _orthonormal(vectors: np.ndarray) -> np.ndarray:
    """Return orthonormal rows that span the rows of `vectors`."""
    return np.linalg.qr(vectors.T)[0].T


def _outside(vectors: np.ndarray, basis: np.ndarray) -> np.ndarray:
    return vectors - (vectors @ basis.T) @ basis
