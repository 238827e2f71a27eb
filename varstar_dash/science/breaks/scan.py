"""How much a break at each of many places would improve a smooth fit to one series.

A break at c is a step and a change of slope: the columns [x > c] and (x − c)·[x > c]. Their
products with any vector are sums over the stars beyond c, so one cumulative sum serves every c.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orth

SMOOTH_LENGTH = 0.3
"""The correlation length of a smooth trend, in log P. It is no share of the range searched, or a
narrower range would let the trend follow ever sharper features, and at last the break itself."""

SMOOTH_HEIGHT = 5.0
"""Its standard deviation, in those of the series about a parabola."""

# The weights come from the stars that they weigh, which the draws cannot mimic. Without this
# allowance, narrow ranges gave 2.5% of false breaks for a nominal 2%.
_WIDER_DRAWS = 1.03


def smooth_waves(x: NDArray) -> NDArray[np.float64]:
    """Return bell curves W (n, m) for which W Wᵀ = exp(−½ (xᵢ − xⱼ)² / SMOOTH_LENGTH²)."""
    lengths, spacing = x / SMOOTH_LENGTH, 0.4
    centres = spacing * np.unique(np.add.outer(np.unique(lengths // spacing), np.arange(-9, 11)))
    return np.exp(-((lengths[:, None] - centres) ** 2)) * (2 * spacing**2 / np.pi) ** 0.25


class BreakScan:
    """Weighted fits to `y` of a smooth trend, the `known` breaks and one more at each of `places`.

    `x` (n,) ascends and `weight` (n,) is 1/σ, or 0 for a star with no value. The trend is any
    parabola plus a Gaussian process, whose prior is counted in χ².
    """

    def __init__(
        self, x: NDArray, y: NDArray, weight: NDArray, places: NDArray, known: list[float]
    ) -> None:
        self._x, self._weight, self._places = x, weight, places
        self._first_beyond = np.searchsorted(x, places)
        sigma = np.divide(1, weight, out=np.zeros(len(x)), where=weight > 0)
        columns = [(x - x.mean()) ** power for power in range(3)]
        columns += [column for c in known for column in (x > c, np.maximum(x - c, 0))]
        free = orth(np.column_stack(columns) * weight[:, None], rcond=1e-9)
        departures = (y - free @ (y * weight @ free) * sigma)[weight > 0]
        spread = departures.std() if len(departures) else 0.0
        self._waves = SMOOTH_HEIGHT * spread * smooth_waves(x)
        # The prior is one more equation for each wave: its coefficient is 0 ± 1.
        count, waves = free.shape[1], self._waves.shape[1]
        design = np.block(
            [[free, self._waves * weight[:, None]], [np.zeros((waves, count)), np.eye(waves)]]
        )
        basis, triangle = np.linalg.qr(design)
        self._basis = basis[: len(x)]
        terms = (y * weight) @ self._basis
        self._fixed = free @ np.linalg.solve(triangle, terms)[:count] * sigma
        leverage = (self._basis**2).sum(axis=1).clip(max=0.9)
        self._residuals = _WIDER_DRAWS * (y - self._basis @ terms * sigma) / (1 - leverage)

        # Gram-Schmidt: the trend is taken out of the step, and both out of the hinge.
        step, hinge = self._overlaps = self._products(self._basis.T)
        step_step, step_hinge = self._products(weight)
        hinge_hinge = self._products(weight * x)[1] - places * step_hinge
        self._step_scale = _inverse_root(step_step - (step * step).sum(axis=0), step_step)
        self._shared = (step_hinge - (step * hinge).sum(axis=0)) * self._step_scale
        left = hinge_hinge - (hinge * hinge).sum(axis=0) - self._shared**2
        self._hinge_scale = _inverse_root(left, hinge_hinge)

    def gains(self, y: NDArray) -> NDArray[np.float64]:
        """Return the fall in χ², (..., places), for series `y` (..., n)."""
        weighted = y * self._weight
        terms = weighted @ self._basis
        step, hinge = self._products(weighted)
        jump = (step - terms @ self._overlaps[0]) * self._step_scale
        kink = (hinge - terms @ self._overlaps[1] - self._shared * jump) * self._hinge_scale
        return jump * jump + kink * kink

    def ramp_gains(self, centres: NDArray, width: float) -> NDArray[np.float64]:
        """Return the best gain from a change of one σ, spread over `width` about each centre."""
        known = self._weight > 0
        if not known.any():
            return np.zeros(len(centres))
        ramps = np.clip((self._x - centres[:, None]) / width, -0.5, 0.5)
        weights = np.interp(centres, self._x[known], self._weight[known])
        return self.gains(ramps).max(axis=1) / weights**2

    def drawn(self, signs: NDArray, normals: NDArray) -> NDArray[np.float64]:
        """Return series (draws, n) with the known breaks and no other.

        Each has a new smooth trend, from `normals` (draws, waves), and the fit's residuals times
        `signs` (draws, n). The fitted trend would not do: it has bent toward any break.
        """
        return self._fixed + normals @ self._waves.T + signs * self._residuals

    def _products(self, vectors: NDArray) -> tuple[NDArray, NDArray]:
        """Dot `vectors` (..., n) with the weighted step and hinge of every place."""
        step = self._sums_beyond(vectors * self._weight)
        return step, self._sums_beyond(vectors * (self._weight * self._x)) - self._places * step

    def _sums_beyond(self, values: NDArray) -> NDArray:
        between = np.add.reduceat(values, self._first_beyond, axis=-1)
        return np.cumsum(between[..., ::-1], axis=-1)[..., ::-1].copy()


def _inverse_root(square: NDArray, whole: NDArray) -> NDArray:
    """1/√square, or 0 for a column that the others already span."""
    return np.where(square > 1e-10 * np.abs(whole), square, np.inf) ** -0.5
