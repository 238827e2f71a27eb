"""How well two partitions of the same stars agree."""

import numpy as np


def contingency(first: np.ndarray, second: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Count the stars with each pair of integer labels."""
    pairs = first.astype(np.intp) * shape[1] + second
    return np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)


def adjusted_rand_index(table: np.ndarray) -> float:
    """Hubert & Arabie's index of a contingency table: 1 if identical, 0 by chance, NaN if empty."""

    def pairs(counts: np.ndarray) -> float:
        return float(np.sum(counts * (counts - 1.0)) / 2)

    if table.sum() < 2:
        return float("nan")
    rows, columns = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    expected = rows * columns / pairs(table.sum())
    best = (rows + columns) / 2
    return 1.0 if best == expected else (pairs(table) - expected) / (best - expected)
