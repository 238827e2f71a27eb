"""Exact nearest neighbours by matrix products, which beat a tree in thirty dimensions."""

import numpy as np

from varstar_dash.science.kernel import kernel
from varstar_dash.science.rows import Rows
from varstar_dash.science.threads import in_parallel

_QUERIES = 256
_REFERENCES = 512


def neighbour_distances(queries: np.ndarray, references: Rows, count: int) -> np.ndarray:
    """Return the ascending distances (q, count) from each query to its nearest references.

    Both are float32 rows. Where the references run out, the distance is infinite.
    """
    lengths = references.map(lambda rows: np.vecdot(rows, rows))

    def search(start: int) -> np.ndarray:
        chunk = queries[start : start + _QUERIES]
        doubled = -2 * chunk
        least = np.full((len(chunk), count), np.inf, np.float32)
        for first in range(0, len(references), _REFERENCES):
            part = slice(first, first + _REFERENCES)
            _keep_least(doubled @ references.read(part).T, lengths[part], least)
        return np.sqrt(np.maximum(least + np.vecdot(chunk, chunk)[:, None], 0))

    return np.concatenate(in_parallel(search, range(0, len(queries), _QUERIES)))


@kernel
def _keep_least(products: np.ndarray, lengths: np.ndarray, least: np.ndarray) -> None:
    """Insert each row of `products + lengths` into the same, sorted, row of `least`."""
    last = least.shape[1] - 1
    for i in range(len(products)):
        row, worst = products[i], least[i, last]
        better = 0
        for j in range(len(row)):  # vectorised, and after the first blocks it mostly finds none
            better += row[j] + lengths[j] < worst
        for j in range(len(row) if better else 0):
            value = row[j] + lengths[j]
            if value < worst:
                place = last
                while place > 0 and least[i, place - 1] > value:
                    least[i, place] = least[i, place - 1]
                    place -= 1
                least[i, place] = value
                worst = least[i, last]
