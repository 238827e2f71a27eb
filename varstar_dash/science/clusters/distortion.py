"""The distortion curve of Sugar & James (2003), and its elbow."""

from typing import NamedTuple

import numpy as np

LARGEST_K = 10


class Distortion(NamedTuple):
    """For each K in `clusters`, the mean squared distance to the centre per dimension."""

    clusters: np.ndarray
    values: np.ndarray
    suggested: int


def distortion_curve(inertias: np.ndarray, shape: tuple[int, ...]) -> Distortion:
    """Turn the inertias for K = 1, 2, … of points of `shape` (n, d) into the curve.

    The elbow is the point that lies furthest below the straight line between the curve's ends.
    """
    values = inertias / np.prod(shape)
    below = np.linspace(values[0], values[-1], len(values)) - values
    return Distortion(np.arange(1, len(values) + 1), values, int(below.argmax()) + 1)
