import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from varstar_dash.science.clusters.agreement import adjusted_rand_index, contingency
from varstar_dash.science.clusters.distortion import distortion_curve
from varstar_dash.science.clusters.kmeans import inertias, kmeans


def blobs(sizes, seed, *, distance=12.0, dimensions=5):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed).standard_normal((len(truth), dimensions))
    return (distance * np.eye(dimensions)[truth] + noise).astype(np.float32), truth


@pytest.mark.parametrize("seed", range(8))
def test_each_point_is_with_its_nearest_centre_and_the_inertia_is_theirs(seed):
    random = np.random.default_rng(seed)
    points = random.standard_t(4, (random.choice([9, 513, 20_000]), random.integers(1, 8)))
    result = kmeans(points, int(random.integers(1, 9)), seed=seed)
    squared = cdist(points, result.centres, "sqeuclidean")
    np.testing.assert_allclose(
        squared[np.arange(len(points)), result.labels], squared.min(axis=1), atol=1e-4
    )
    assert result.inertia == pytest.approx(squared.min(axis=1).sum(), rel=1e-5)
    assert np.all(np.diff(np.bincount(result.labels)) <= 0)


def test_a_small_far_cluster_survives_the_subsample():
    points, truth = blobs([60_000, 30_000, 6], seed=0)
    points[truth == 2] *= 20
    assert adjusted_rand_score(truth, kmeans(points, 3, seed=0).labels) == 1


def test_the_distortion_curve_is_as_low_as_that_of_ten_full_restarts():
    points, _ = blobs([5000, 2000, 900, 100], seed=1, distance=3)
    ours = inertias(points, range(1, 11), seed=0)
    theirs = [KMeans(k, n_init=10, random_state=0).fit(points).inertia_ for k in range(1, 11)]
    assert np.all(ours <= 1.01 * np.array(theirs))
    assert ours[3] == kmeans(points, 4, seed=0).inertia


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_the_elbow_is_at_the_number_of_blobs(count):
    points, _ = blobs([200] * count, seed=count)
    curve = distortion_curve(inertias(points, range(1, 11), seed=0), points.shape)
    assert curve.suggested == count
    assert curve.values[0] == pytest.approx(points.var(axis=0).mean(), rel=1e-5)


def test_there_are_no_more_clusters_than_distinct_points():
    points = np.repeat([[0.0, 1], [5, 2]], [3, 4], axis=0)
    result = kmeans(points, 4, seed=0)
    assert (result.labels.tolist(), result.inertia) == ([1, 1, 1, 0, 0, 0, 0], 0)
    assert result.centres.tolist() == [[5, 2], [0, 1]]
    assert len(kmeans(points + 1e-6 * np.eye(7, 2), 4, seed=0).centres) == 2


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 4), (7, 3)])
def test_the_adjusted_rand_index_is_scikit_learns(shape):
    random = np.random.default_rng(0)
    first = random.integers(shape[0], size=200_000)
    second = (first + (random.random(len(first)) < 0.3)) % shape[1]
    ours = adjusted_rand_index(contingency(first, second, shape))
    assert ours == pytest.approx(adjusted_rand_score(first, second), abs=1e-9)
