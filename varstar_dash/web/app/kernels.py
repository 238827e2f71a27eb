"""The compiled code that every fit needs. This imports little, so a spare process can run it."""

import numpy as np

from varstar_dash.science.clusters.kmeans import kmeans


def load_kernels() -> None:
    """Load it from numba's cache, or after an install compile it into there."""
    kmeans(np.random.default_rng(0).random((20, 3)), 2, seed=0)
