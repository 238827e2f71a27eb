"""The clusters of either recipe, with their mean curves and distortion."""

import numpy as np

from varstar_dash.analysis.columns.fit_values import FitColumns
from varstar_dash.analysis.shapes import groups
from varstar_dash.analysis.shapes.components import Components, curve_rows
from varstar_dash.analysis.shapes.features import with_features
from varstar_dash.analysis.shapes.options import Options
from varstar_dash.errors import VarstarError
from varstar_dash.science.clusters.distortion import LARGEST_K, Distortion, distortion_curve
from varstar_dash.science.clusters.kmeans import Partition, inertias, kmeans
from varstar_dash.store.sample import Sample


def find_clusters(sample: Sample, options: Options, fit: Components) -> tuple[Partition, list[str]]:
    """Return the partition, and notes for the user."""
    if options.recipe == "groups":
        partition, notes = groups.find_groups(groups.group_plane(sample), options.clusters), []
        if options.features:
            notes.append("The groups recipe uses period and shape alone, not the features added.")
        if len(partition.centres) < options.clusters:
            notes.append(
                f"The groups recipe found {len(partition.centres)} of the {options.clusters} "
                "clusters asked for: these stars show no more peaks in period and shape."
            )
        return partition, notes
    points, notes = _points(sample, options, fit)
    partition = kmeans(points, options.clusters, seed=options.seed)
    if len(partition.centres) < options.clusters:
        raise VarstarError(
            f"These stars have only {len(partition.centres)} different shapes, so they cannot form "
            f"{options.clusters} clusters: choose fewer."
        )
    return partition, notes


def distortion(sample: Sample, options: Options, fit: Components) -> Distortion:
    """Run the recipe for K = 1…10."""
    if options.recipe == "groups":
        return groups.group_distortion(groups.group_plane(sample))
    points, _ = _points(sample, options, fit)
    counts = range(1, min(LARGEST_K, len(points)) + 1)
    return distortion_curve(inertias(points, counts, seed=options.seed), points.shape)


def mean_curves(sample: Sample, options: Options, labels: np.ndarray) -> np.ndarray:
    """Return (K, 1000): the mean of the curves that the recipe saw, for each cluster."""
    members = (sample.subset(labels == number) for number in range(labels.max() + 1))
    if options.recipe == "groups":
        return np.array([groups.aligned_mean(stars) for stars in members])
    return np.array([curve_rows(stars, options.method).mean() for stars in members])


def _points(sample: Sample, options: Options, fit: Components) -> tuple[np.ndarray, list[str]]:
    scores = fit.ics if options.cluster_on == "ic" else fit.pcs
    return with_features(scores, FitColumns(sample, fit.scores()), options.features)
