"""Refits and the distortion curve on the paper-scale LMC, beside scikit-learn.

The baseline gets its float32 rows already gathered in memory, and that is not timed.
"""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, FastICA
from sklearn.exceptions import ConvergenceWarning

import varstar_dash as vd
from benchmarks.harness import Row, collection, median_times

COMPONENTS = 5


def plain_kmeans(scores: np.ndarray, clusters: int) -> KMeans:
    return KMeans(clusters, n_init=10, random_state=0).fit(scores)


def plain_refit(curves: np.ndarray) -> KMeans:
    scores = PCA(COMPONENTS, svd_solver="covariance_eigh").fit_transform(curves)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return plain_kmeans(FastICA(random_state=0).fit_transform(scores), 4)


def refit_row(name: str, sample, target: float) -> Row:
    curves = np.array(sample.curves())
    times = median_times(
        lambda: vd.analyse(sample, components=COMPONENTS), lambda: plain_refit(curves)
    )
    return Row(f"{name}, {len(sample):,} stars", *times, target)


def rows() -> Iterator[Row]:
    lmc = collection("paper").select(galaxies=["LMC"])
    result = vd.analyse(lmc, components=COMPONENTS)
    yield refit_row("Uncached refit", lmc, 10)

    period = lmc.stars["period"].to_numpy()
    low, high = np.quantile(period, [0.25, 0.75])
    yield refit_row("Refit of a period range", lmc.subset((low <= period) & (period <= high)), 2)
    # A cut through PC2 takes about half of each large class, so stored moments help least.
    across = result.pcs[:, 1]
    yield refit_row("Refit of a lasso", lmc.subset(across > np.median(across)), 2)

    # The same stars, chosen each way from nothing: a lasso has its fit at hand.
    cut = float(np.median(lmc.stars["I"]))
    outline = [(-9, 0), (9, 0), (9, cut), (-9, cut)]
    times = median_times(
        lambda: vd.analyse(
            lmc.collection.select(["LMC"], where=f"I < {cut}"), components=COMPONENTS
        ),
        lambda: vd.analyse(vd.inside(result, "log_period", "I", outline), components=COMPONENTS),
        repeats=15,
    )
    yield Row("Refit of a filter, beside a lasso of the same stars", *times, 1)

    scores = np.ascontiguousarray(result.ics)
    times = median_times(
        result.distortion, lambda: [plain_kmeans(scores, k) for k in range(1, 11)], repeats=3
    )
    yield Row("Distortion curve, K = 1…10", *times, 10)
