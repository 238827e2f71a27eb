"""Rank correlation at fixed period and class."""

import numpy as np
from scipy.linalg import solveh_banded
from scipy.special import stdtr
from scipy.stats import rankdata

FEWEST_STARS = 20
_STARS_A_KNOT = 8
_LEAST_VARIANCE = 1e-5
"""Of ranks from 0 to 1, which begin with 1/12. Less is what the trend failed to follow."""


def partial_rank_correlation(
    values: np.ndarray, scores: np.ndarray, period: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the correlation of `values` (n,) with each of `scores` (k, n), and its p-value.

    Within each class all are ranked, and lose their trend with period. The trend is a broken line
    of many pieces, as a straight one would leave a resonance in both, to pass for a correlation.
    The p-value is from the mean product of the residuals over its standard error, which allows
    their scatter to change with period. Both are NaN for too few stars, and for `values` that
    period and class decide.
    """
    series, freedom = np.vstack([values, scores]).astype(np.float64), len(values) - 1
    for members in (classes == one for one in np.unique(classes)):
        stars = int(members.sum())
        knots = max(2, min(stars // _STARS_A_KNOT, int(2 * np.sqrt(stars))))
        ranks = (rankdata(np.vstack([period[members], series[:, members]]), axis=1) - 0.5) / stars
        series[:, members] = _off_trend(ranks[1:], ranks[0], knots)
        freedom -= min(knots, stars)
    if len(values) < FEWEST_STARS or freedom < 1:
        return np.full(len(scores), np.nan), np.full(len(scores), np.nan)
    variance = series.var(axis=1, keepdims=True)
    series /= np.sqrt(np.where(variance > _LEAST_VARIANCE, variance, np.nan))
    products = series[0] * series[1:]
    correlation = products.mean(axis=1)
    t = correlation * np.sqrt(freedom) / np.maximum(products.std(axis=1), 1e-12)
    return correlation, 2 * stdtr(freedom, -np.abs(t))


def _off_trend(series: np.ndarray, x: np.ndarray, knots: int) -> np.ndarray:
    """Return each row less its least-squares broken line, on even knots over `x` in (0, 1)."""
    after, left = np.modf(x * (knots - 1))
    before, left = 1 - after, left.astype(np.intp)

    def gather(at_left: np.ndarray, at_right: np.ndarray) -> np.ndarray:
        return np.bincount(left, at_left, knots) + np.bincount(left + 1, at_right, knots)

    # The ridge serves a knot with no stars, as among equal periods.
    normal = [gather(before**2, after**2) + 1e-9, np.bincount(left, before * after, knots)]
    right = np.array([gather(before * row, after * row) for row in series])
    line = solveh_banded(np.array(normal), right.T, lower=True).T
    return series - before * line[:, left] - after * line[:, left + 1]
