"""Pairs of stars of nearly equal period, one from each group."""

import numpy as np

WIDEST_GAP = 0.02
"""In log P. Where stars are many, as near a resonance, the pairs are far closer than this."""
_ROUNDS = 8


def pair_stars(
    log_period: np.ndarray, classes: np.ndarray, in_first: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, bool]:
    """Return (pairs, 2) positions by rising period, and whether they were paired class by class.

    They are, so that another mix of classes does not pass for another shape, unless that loses
    most of the pairs, as it does when the groups are themselves classes.
    """
    pairs, same_class = _neighbours(log_period, in_first, rng), False
    if np.ptp(classes):
        within = _neighbours(log_period + classes * (np.ptp(log_period) + 1), in_first, rng)
        if same_class := 2 * len(within) > len(pairs):
            pairs = within
    return pairs[log_period[pairs].sum(axis=1).argsort(kind="stable")], same_class


def _neighbours(
    log_period: np.ndarray, in_first: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return (pairs, 2) positions, the first group's star first.

    Each round pairs neighbours in period that are of different groups, the closest first, and
    takes them out. The rounds are few, so that where one group runs out its last stars are not
    paired with ever more distant ones, all on one side. `rng` orders stars of equal period.
    """
    shuffled = rng.permutation(len(log_period))
    left = shuffled[log_period[shuffled].argsort(kind="stable")]
    found = []
    for _ in range(_ROUNDS):
        gap = np.diff(log_period[left])
        possible = np.flatnonzero((gap <= WIDEST_GAP) & np.diff(in_first[left]))
        rank = np.full(len(left) + 1, np.inf)
        rank[possible + 1] = gap[possible] + 1e-12 * rng.random(len(possible))
        at = np.flatnonzero((rank[1:-1] < rank[:-2]) & (rank[1:-1] < rank[2:]))
        found.append(np.column_stack([left[at], left[at + 1]]))
        left = np.delete(left, np.concatenate([at, at + 1]))
    pairs = np.concatenate(found)
    return np.where(in_first[pairs[:, :1]], pairs, pairs[:, ::-1])
