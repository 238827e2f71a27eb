"""The `groups` recipe: peaks of density in period and shape, found without labels or epochs."""

import numpy as np

from varstar_dash.analysis.shapes.components import curve_rows
from varstar_dash.analysis.shapes.features import feature
from varstar_dash.science.clusters.distortion import LARGEST_K, Distortion, distortion_curve
from varstar_dash.science.clusters.grouping import Landscape
from varstar_dash.science.clusters.kmeans import Partition, by_size
from varstar_dash.science.folding import align
from varstar_dash.science.similarity.signature import fundamental_share
from varstar_dash.store.sample import Sample

# Of the kernel, in log P and in the fundamental's share. They are fixed, and not the sample's
# standard deviations, so that what counts as near does not depend on which group is commonest.
WIDTHS = (0.08, 0.15)
_SIGNIFICANT = 3.0


def group_plane(sample: Sample) -> np.ndarray:
    """Return (n, 2): log P and the fundamental's share of the smooth curve, over `WIDTHS`."""
    share = curve_rows(sample, "smooth").map(fundamental_share)
    return np.array([feature(sample, "log_period") / WIDTHS[0], share / WIDTHS[1]]).T


def find_groups(points: np.ndarray, clusters: int) -> Partition:
    """Partition `group_plane` into `clusters`, or into as many peaks as it has."""
    return _partition(points, Landscape.of(points).labels(clusters))


def group_distortion(points: np.ndarray) -> Distortion:
    """Return the distortion of each partition. The K suggested is the number of clear peaks."""
    landscape = Landscape.of(points)
    counts = range(1, min(LARGEST_K, len(landscape.heights)) + 1)
    inertias = np.array([_partition(points, landscape.labels(k)).inertia for k in counts])
    clear = np.clip(np.sum(landscape.significance() >= _SIGNIFICANT), 1, LARGEST_K)
    return distortion_curve(inertias, points.shape)._replace(suggested=int(clear))


def aligned_mean(sample: Sample) -> np.ndarray:
    """Return the mean smooth curve (1000,), each star's minimum light being at phase 0."""
    rows, shifts = curve_rows(sample, "smooth"), sample.column("shift").to_numpy()
    parts = (slice(start, start + 128) for start in range(0, len(sample), 128))
    sums = (align(rows.read(part), shifts[part]).sum(axis=0) for part in parts)
    return sum(sums, np.zeros(rows.matrix.shape[1])) / len(sample)


def _partition(points: np.ndarray, peaks: np.ndarray) -> Partition:
    labels, _ = by_size(peaks)
    centres = np.array([np.bincount(labels, values) for values in points.T]) / np.bincount(labels)
    return Partition(labels, centres.T, float(np.square(points.T - centres[:, labels]).sum()))
