"""Principal components of light curves, and how many of them to keep."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from varstar_dash.science.components.covariance import Covariance
from varstar_dash.science.components.eigenpairs import leading_eigenpairs
from varstar_dash.science.rows import Rows, thin_product
from varstar_dash.science.threads import serial_blas

MOST_AUTOMATIC = 10
LEAST_AUTOMATIC = 3
VARIANCE_SHARE = 0.85
NO_VARIANCE = 1e-6  # summed over a curve: what rounding leaves between identical curves
_KEPT_TOLERANCE = 1e-5  # about the relative error of a vector that gives scores
_OTHER_TOLERANCE = 1e-3  # of the others only the eigenvalue is used, whose error is the square

Rule = Literal["variance", "eigenvalues", "chosen"]


@dataclass(frozen=True, eq=False)
class Pca:
    """Scores are `((curve − mean) / scale) @ vectors.T`, and their variances the `eigenvalues`.

    `vectors` (k, m) are the orthonormal ones that `rule` kept. `eigenvalues` are at least the ten
    largest, and `total` is the sum of all m.
    """

    mean: np.ndarray
    scale: np.ndarray
    eigenvalues: np.ndarray
    vectors: np.ndarray
    total: float
    rule: Rule

    def scores(self, rows: Rows) -> np.ndarray:
        """Return the scores (n, k) in float32."""
        weights = self.vectors / self.scale
        columns = np.ascontiguousarray(weights.T, np.float32)
        scores = rows.map(lambda chunk: thin_product(chunk, columns))
        scores -= (columns * self.mean[:, None]).sum(axis=0).astype(np.float32)
        return scores


@serial_blas()
def principal_components(
    covariance: Covariance, components: int | None = None, *, standardise: bool = False
) -> Pca:
    """Return the `components` leading components, or as many as `automatic_count` keeps.

    They are those of the covariance matrix or, with `standardise`, of the correlation matrix.
    Fewer come back if the curves do not vary in so many ways.
    """
    size = len(covariance.mean)
    scale = np.ones(size)
    if standardise:  # a phase at which all the curves agree has no correlation to give
        varies = covariance.variance > NO_VARIANCE / size
        scale[varies] = np.sqrt(covariance.variance[varies])
    total = float(np.sum(covariance.variance / scale**2))

    def kept(values: np.ndarray) -> tuple[int, Rule]:
        return (components, "chosen") if components else automatic_count(values, total)

    count = max(components or 0, MOST_AUTOMATIC)
    values, vectors = leading_eigenpairs(
        lambda block: covariance.times(block / scale) / scale,
        _low_harmonics(count + 22, size),
        count,
        lambda now: np.where(np.arange(count) < kept(now)[0], _KEPT_TOLERANCE, _OTHER_TOLERANCE),
    )
    values = values[values > 1e-6 * values[0]]
    number, rule = kept(values)
    vectors = vectors[: min(number, len(values))]
    return Pca(covariance.mean, scale, values, vectors * signs(vectors)[:, None], total, rule)


def _low_harmonics(count: int, size: int) -> np.ndarray:
    """Light curves are smooth, so these start the search as well as a parent sample's PCs do."""
    number = np.arange(count)[:, None]
    return np.cos(2 * np.pi * ((number + 1) // 2 * np.arange(size) / size + number % 2 / 4))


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
