"""How much a break at each of many places would improve a smooth fit to one series.

A break at c is a step and a change of slope: the columns [x > c] and (x − c)·[x > c]. Their
products with any vector are sums over the stars beyond c, so one cumulative sum serves every c.
"""

import numpy as np
from numpy.typing import NDArray

_INTERVALS = (1, 2, 4, 8)
_COST_PER_TERM = 5.0  # between Akaike's 2, which misses bends, and Schwarz's log n
_AKAIKE = 2.0


class BreakScan:
    """Weighted fits of a cubic spline, the `known` breaks and one more at each of `places`.

    `x` (n,) ascends and `weight` (n,) is 1/σ, or 0 for a star with no value. The spline has 1, 2, 4
    or 8 equal intervals. Each fit takes the number with the least penalised χ², so a break
    is credited only with what a more flexible smooth curve could not have done as cheaply.
    """

    def __init__(self, x: NDArray, weight: NDArray, places: NDArray, known: list[float]) -> None:
        self._x, self._weight, self._places = x, weight, places
        self._first_beyond = np.searchsorted(x, places)
        self._basis, self._sizes = _nested_basis(x, weight, known)

        step, hinge = self._products(self._basis.T)
        step_step, step_hinge = self._products(weight)
        hinge_hinge = self._products(weight * x)[1] - places * step_hinge
        self._overlaps = step, hinge
        # Gram-Schmidt: each spline is taken out of the step, and both out of the hinge.
        self._frames = []
        for size in self._sizes:
            s, h = step[:size], hinge[:size]
            step_scale = _inverse_root(step_step - (s * s).sum(axis=0), step_step)
            shared = (step_hinge - (s * h).sum(axis=0)) * step_scale
            hinge_scale = _inverse_root(hinge_hinge - (h * h).sum(axis=0) - shared**2, hinge_hinge)
            self._frames.append((step_scale, shared, hinge_scale))

    def gains(self, y: NDArray) -> NDArray[np.float64]:
        """Return the fall in penalised χ², (..., places), for series `y` (..., n)."""
        weighted = y * self._weight
        terms = weighted @ self._basis
        costs = self._costs(terms, _COST_PER_TERM)
        costs -= costs.min(axis=-1, keepdims=True)
        step, hinge = self._products(weighted)
        best = np.zeros_like(step)
        done = 0
        for level, size in enumerate(self._sizes):
            step -= terms[..., done:size] @ self._overlaps[0][done:size]
            hinge -= terms[..., done:size] @ self._overlaps[1][done:size]
            step_scale, shared, hinge_scale = self._frames[level]
            jump = step * step_scale
            kink = (hinge - shared * jump) * hinge_scale
            np.maximum(best, jump * jump + kink * kink - costs[..., level, None], out=best)
            done = size
        return best

    def split(self, y: NDArray) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Split `y` (n,) into a trend with no further break and residuals to resample about it.

        The trend is a level more flexible than Akaike's choice, and the residuals are restored to
        their size before fitting. Without both, what a spline cannot follow passes for a break.
        """
        terms = (y * self._weight) @ self._basis
        level = min(int(self._costs(terms, _AKAIKE).argmin()) + 1, len(self._sizes) - 1)
        basis = self._basis[:, : self._sizes[level]]
        weighted = basis @ terms[: self._sizes[level]]
        trend = np.divide(weighted, self._weight, out=np.zeros(len(y)), where=self._weight > 0)
        leverage = (basis**2).sum(axis=1).clip(max=0.9)
        return trend, (y - trend) / np.sqrt(1 - leverage)

    def _costs(self, terms: NDArray, cost_per_term: float) -> NDArray:
        """Penalised χ² of each spline, but for a constant."""
        return (cost_per_term - terms**2) @ (np.arange(terms.shape[-1])[:, None] < self._sizes)

    def _products(self, vectors: NDArray) -> tuple[NDArray, NDArray]:
        """Dot `vectors` (..., n) with the weighted step and hinge of every place."""
        step = self._sums_beyond(vectors * self._weight)
        return step, self._sums_beyond(vectors * (self._weight * self._x)) - self._places * step

    def _sums_beyond(self, values: NDArray) -> NDArray:
        between = np.add.reduceat(values, self._first_beyond, axis=-1)
        return np.cumsum(between[..., ::-1], axis=-1)[..., ::-1].copy()


def _nested_basis(x: NDArray, weight: NDArray, known: list[float]) -> tuple[NDArray, NDArray]:
    """Orthonormal columns whose first `sizes[k]` span the known breaks and the k-th spline."""
    low, high = np.quantile(x, [0.005, 0.995])  # one stray period must not stretch the knots
    u = (x - low) / (high - low)
    columns = [u**power for power in range(4)]
    columns += [column for c in known for column in (x > c, np.maximum(x - c, 0))]
    basis, sizes = np.empty((len(x), 0)), []
    for intervals in _INTERVALS:
        columns += [np.maximum(u - k / intervals, 0) ** 3 for k in range(1, intervals, 2)]
        new = np.column_stack(columns) * weight[:, None]
        floor = 1e-9 * np.linalg.norm(new)
        for _ in range(2):  # twice, for orthogonality to rounding error
            new -= basis @ (basis.T @ new)
        left, singular, _ = np.linalg.svd(new, full_matrices=False)
        basis = np.column_stack([basis, left[:, singular > floor]])
        sizes.append(basis.shape[1])
        columns = []
    return basis, np.array(sizes)


def _inverse_root(square: NDArray, whole: NDArray) -> NDArray:
    """1/√square, or 0 for a column that the others already span."""
    return np.where(square > 1e-10 * np.abs(whole), square, np.inf) ** -0.5
