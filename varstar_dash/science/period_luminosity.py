"""Period-luminosity relations: straight lines in log P, fitted with iterated clipping."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

CLIP_SIGMA = 3.0
FEWEST_STARS = 5


@dataclass(frozen=True)
class Relation:
    """m = slope · log P + intercept, with P in days and standard errors.

    `scatter` is the RMS residual, in magnitudes, of the stars marked in `kept` (n,).
    """

    slope: float
    intercept: float
    slope_err: float
    intercept_err: float
    scatter: float
    kept: NDArray[np.bool_]

    def __call__(self, log_period: ArrayLike) -> NDArray[np.float64]:
        return self.slope * np.asarray(log_period, dtype=float) + self.intercept


def fit_relation(log_period: NDArray, mag: NDArray) -> Relation | None:
    """Fit by least squares, drop stars beyond 3σ, and repeat until none is dropped.

    Both arrays are (n,) and finite. None if there are too few stars or they share one period.
    """
    design = np.array([log_period, np.ones_like(log_period)])
    kept = np.ones(len(mag), dtype=bool)
    while (fit := _least_squares(design, mag, kept)) is not None:
        values, errors, scatter = fit
        # The floor keeps rounding errors from being clipped when the stars lie on the line.
        outlying = kept & (np.abs(mag - np.dot(values, design)) > CLIP_SIGMA * max(scatter, 1e-9))
        if not outlying.any():
            return Relation(values[0], values[1], errors[0], errors[1], scatter, kept)
        kept &= ~outlying
    return None


def relative_modulus(
    near: tuple[NDArray, NDArray], far: tuple[NDArray, NDArray]
) -> tuple[float, float] | None:
    """How much fainter `far` is than `near` at equal period, and the standard error of that.

    Each is (log P, magnitude). Two lines of one slope are fitted over the periods that both
    cover: a difference of intercepts would compare the galaxies at P = 1 d, where one may have
    no stars. None if they share too few periods.
    """
    log_period, mag = np.concatenate([near, far], axis=1)
    is_far = np.arange(len(mag)) >= len(near[0])
    low, high = max(near[0].min(), far[0].min()), min(near[0].max(), far[0].max())
    shared = (low <= log_period) & (log_period <= high)
    if min((shared & is_far).sum(), (shared & ~is_far).sum()) < FEWEST_STARS:
        return None
    design = np.array([is_far, log_period, np.ones_like(log_period)])
    fit = _least_squares(design, mag, shared)
    return None if fit is None else (fit[0][0], fit[1][0])


def _least_squares(
    design: NDArray, mag: NDArray, used: NDArray[np.bool_]
) -> tuple[list[float], list[float], float] | None:
    """Fit the rows of `design` (terms, n) to the `used` stars.

    Returns the coefficients, their standard errors and the scatter, if they are determined.
    """
    stars, masked = np.count_nonzero(used), design * used
    normal = masked @ design.T
    if stars < FEWEST_STARS or np.linalg.cond(normal) > 1e11:
        return None
    values = np.linalg.solve(normal, masked @ mag)
    residuals = (mag - values @ design) * used
    scatter = float(np.sqrt(residuals @ residuals / (stars - len(design))))
    errors = scatter * np.sqrt(np.diag(np.linalg.inv(normal)))
    return values.tolist(), errors.tolist(), scatter
