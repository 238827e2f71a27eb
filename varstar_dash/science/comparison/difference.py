"""Whether paired curves differ in the mean: a permutation test, and the band that goes with it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

FEWEST_PAIRS = 10
PERMUTATIONS = 1999
LEVEL = 0.05
_MOST_RANGES = 3
_PAIRS_IN_A_RANGE = 30
_ROUNDING = 1e-6
"""Curves that differ by less than this are the same curve."""


@dataclass(frozen=True, eq=False)
class Difference:
    """The mean difference over all pairs, then over each range of period if there are several."""

    ranges: list[slice]
    mean: np.ndarray
    """(ranges, phases)"""
    margin: np.ndarray
    """Half the width of a 95% band that holds for all ranges and phases at once."""
    p_value: float


def paired_difference(differences: np.ndarray, rng: np.random.Generator) -> Difference:
    """Test whether the (pairs, phases) `differences`, in order of period, have a mean of zero.

    The statistic is the largest |Σd| / √Σd² over phases and ranges, which rises with Student's t.
    A permutation swaps the two stars of some pairs. A pair's difference is as likely as its
    opposite even if one group is the noisier, which would not hold for groups shuffled whole.
    The band leaves zero somewhere just when p ≤ 0.05.
    """
    ranges = _ranges(len(differences))
    signs = 1 - 2 * rng.integers(2, size=(1 + PERMUTATIONS, len(differences)), dtype=np.int8)
    signs[0] = 1
    largest = np.zeros(len(signs))
    for part in ranges:
        spread = np.maximum(np.linalg.norm(differences[part], axis=0), _ROUNDING)
        sums = signs[:, part].astype(np.float32) @ (differences[part] / spread).astype(np.float32)
        largest = np.maximum(largest, np.abs(sums).max(axis=1).round(4))
    critical = np.sort(largest)[-1 - int(LEVEL * len(signs))]

    def margin(part: np.ndarray) -> np.ndarray:
        return part.std(axis=0) * critical / np.sqrt(max(len(part) - critical**2, _ROUNDING))

    return Difference(
        ranges,
        np.array([differences[part].mean(axis=0) for part in ranges]),
        np.array([margin(differences[part]) for part in ranges]),
        float(np.mean(largest >= largest[0])),
    )


def _ranges(pairs: int) -> list[slice]:
    """Differences of opposite sign at short and long periods would cancel over the whole."""
    count = min(pairs // _PAIRS_IN_A_RANGE, _MOST_RANGES)
    if count < 2:
        return [slice(0, pairs)]
    edges = [pairs * number // count for number in range(count + 1)]
    return [slice(0, pairs), *(slice(*ends) for ends in pairwise(edges))]
