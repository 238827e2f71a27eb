"""Sparse components at any steps of their paths, each deflated by the ones before it there."""

from collections.abc import Sequence

import numpy as np

from varstar_dash.progress import Progress, silent
from varstar_dash.science.dcpca.iteration import MAX_ITERATIONS, iterate
from varstar_dash.science.dcpca.paths import (
    SparsePath,
    SparseVectors,
    Start,
    added_variance,
    deflated,
    rho_grid,
    start_vector,
)
from varstar_dash.science.threads import serial_blas

_Found = tuple[float, np.ndarray, float, bool]  # one entry of each field of `SparseVectors`


@serial_blas()
def at_steps(
    factor: np.ndarray,
    paths: Sequence[SparsePath],
    pca: np.ndarray,
    stops: np.ndarray,
    start: Start,
    progress: Progress = silent,
) -> list[SparseVectors]:
    """Return the k components at each row of `stops` (n, k), which holds a step for each.

    A path holds a component for as long as the earlier ones are at their optimum. Otherwise it
    is solved for again, at that step of the range of ρ that the remaining covariance gives. It
    takes the sign of its optimum or of its vector in `pca` (k, m), whichever it is more like.
    """
    total, optimum = np.vdot(factor, factor), tuple(path.optimum for path in paths)
    found: dict[tuple[int, ...], _Found] = {}
    # What the last stop's first 0, 1, 2… components leave, since its neighbour often shares them.
    left = [(factor, np.empty((0, len(factor))))]
    taken: tuple[int, ...] = ()

    def remainder(earlier: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        nonlocal taken
        for count in range(1, len(earlier) + 1):
            if taken[:count] != earlier[:count]:
                taken = earlier[:count]
                left[count:] = [deflated(*left[count - 1], found[taken][1])]
        return left[len(earlier)]

    def component(earlier: tuple[int, ...], step: int) -> _Found:
        path = paths[len(earlier)]
        if earlier == optimum[: len(earlier)]:
            return path.rho[step], path.vectors[step], path.explained[step], path.converged[step]
        rest, basis = remainder(earlier)
        x0 = _quick_start(rest, start)
        rho = rho_grid(rest, x0, path.reach)[step]
        vector, iterations = iterate(rest, x0, rho)
        likeness = max(vector @ path.best, vector @ pca[len(earlier)], key=abs)
        vector = np.copysign(1, likeness) * vector + 0.0  # −0 would be written out as "-0.0"
        (variance,) = added_variance(rest, basis, vector[None])
        return rho, vector, variance / total, iterations < MAX_ITERATIONS

    rows = [tuple(stop) for stop in stops.tolist()]
    for done, stop in enumerate(rows):
        progress("Following the slider", done, len(rows))
        for index, step in enumerate(stop):
            if stop[: index + 1] not in found:
                found[stop[: index + 1]] = component(stop[:index], step)
    return [
        SparseVectors(*map(np.array, zip(*(found[stop[:count]] for stop in rows), strict=True)))
        for count in range(1, len(paths) + 1)
    ]


def _quick_start(factor: np.ndarray, start: Start) -> np.ndarray:
    """With no penalty the iteration finds PCA's vector, far sooner than a decomposition does."""
    if start == "pca":
        return iterate(factor, start_vector(factor, "uniform"), 0.0)[0]
    return start_vector(factor, start)
