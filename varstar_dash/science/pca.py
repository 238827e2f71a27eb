"""Principal components of light curves, and how many of them to keep."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from varstar_dash.science.covariance import Covariance
from varstar_dash.science.eigenpairs import leading_eigenpairs, orthonormal
from varstar_dash.science.rows import Rows, spread
from varstar_dash.science.threads import serial_blas

MOST_AUTOMATIC = 10
LEAST_AUTOMATIC = 3
VARIANCE_SHARE = 0.85
NO_VARIANCE = 1e-6  # summed over a curve: what rounding leaves between identical curves
_SPARE = 6  # further vectors in the search, which speed up the last wanted ones
_PILOT = 512

Rule = Literal["variance", "eigenvalues", "chosen"]


@dataclass(frozen=True, eq=False)
class Pca:
    """Scores are `((curve − mean) / scale) @ vectors.T`, and their variances the `eigenvalues`.

    `vectors` (r, m) are orthonormal; `total` is the sum of all m eigenvalues.
    """

    mean: np.ndarray
    scale: np.ndarray
    eigenvalues: np.ndarray
    vectors: np.ndarray
    total: float

    def scores(self, rows: Rows, count: int) -> np.ndarray:
        """Return the first `count` scores (n, count) in float32."""
        weights = self.vectors[:count] / self.scale
        columns = np.ascontiguousarray(weights.T, np.float32)
        scores = rows.map(lambda chunk: chunk @ columns)
        scores -= (columns * self.mean[:, None]).sum(axis=0).astype(np.float32)
        return scores


@serial_blas()
def principal_components(
    rows: Rows, covariance: Covariance, count: int, *, standardise: bool = False
) -> Pca:
    """Return the `count` leading components of `rows`, or as many as the curves vary in.

    They are those of the covariance matrix or, with `standardise`, of the correlation matrix.
    """
    size = len(covariance.mean)
    scale = np.ones(size)
    if standardise:  # a phase at which all the curves agree has no correlation to give
        varies = covariance.variance > NO_VARIANCE / size
        scale[varies] = np.sqrt(covariance.variance[varies])
    pilot = ((rows.read(spread(len(rows), _PILOT)) - covariance.mean) / scale).astype(np.float32)
    start = np.random.default_rng(0).standard_normal((min(count + _SPARE, size), size))
    for _ in range(2):
        start = orthonormal((start.astype(np.float32) @ pilot.T @ pilot).astype(np.float64))
    values, vectors = leading_eigenpairs(
        lambda block: covariance.times(block / scale) / scale, start, count
    )
    total = float(np.sum(covariance.variance / scale**2))
    real = values > 1e-7 * total
    vectors = vectors[real] * signs(vectors[real])[:, None]
    return Pca(covariance.mean, scale, values[real], vectors, total)


def signs(curves: np.ndarray) -> np.ndarray:
    """Return the sign for each of `curves` (k, m) that makes its largest excursion positive."""
    return np.where(curves.max(axis=1) >= -curves.min(axis=1), 1.0, -1.0)


def automatic_count(eigenvalues: np.ndarray, total: float) -> tuple[int, Rule]:
    """The fewest components that pass 85% of the variance, if ten do.

    On noisy curves that rule runs away, so then: the eigenvalues of at least 1, from three to ten.
    """
    leading = eigenvalues[:MOST_AUTOMATIC]
    passed = np.cumsum(leading) > VARIANCE_SHARE * total
    if passed.any():
        return int(passed.argmax()) + 1, "variance"
    return min(max(int(np.sum(leading >= 1)), LEAST_AUTOMATIC), len(leading)), "eigenvalues"
