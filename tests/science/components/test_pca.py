import numpy as np
import pytest
from sklearn.decomposition import PCA

from varstar_dash.science.components.covariance import Covariance
from varstar_dash.science.components.moments import moments_of
from varstar_dash.science.components.pca import automatic_count, principal_components
from varstar_dash.science.rows import Rows


def matrix(count, seed, *, decay=0.6, noise=0.02, size=1000):
    random = np.random.default_rng(seed)
    shapes = np.linalg.qr(random.standard_normal((size, 30)))[0].T * decay ** np.c_[:30]
    scatter = noise * random.standard_normal((count, size))
    return (0.5 + random.standard_normal((count, 30)) @ shapes + scatter).astype(np.float32)


def fit(curves, components=3, **options):
    rows = Rows(curves, np.arange(len(curves)))
    return principal_components(Covariance.of(rows), components, **options), rows


@pytest.mark.parametrize("standardise", [False, True])
@pytest.mark.parametrize(
    ("count", "decay", "noise"), [(12, 0.6, 0.02), (2001, 0.6, 0), (300, 1, 0.1), (300, 0, 1)]
)
def test_components_are_those_of_a_float64_svd(count, decay, noise, standardise):
    curves = matrix(count, count, decay=decay, noise=noise)
    ours, rows = fit(curves, standardise=standardise)
    exact = curves / (curves.std(axis=0, ddof=1, dtype=float) if standardise else np.ones(1))
    peer = PCA(10, svd_solver="full").fit(exact)
    np.testing.assert_allclose(ours.eigenvalues, peer.explained_variance_, rtol=1e-5)
    shares = ours.eigenvalues / ours.total
    np.testing.assert_allclose(shares, peer.explained_variance_ratio_, rtol=1e-5)
    scores = peer.transform(exact)[:, :3]  # with the same rule for signs
    assert np.all(np.abs(ours.scores(rows) - scores).max(axis=0) < 1e-3 * scores.std(axis=0))


@pytest.mark.parametrize("seed", range(4))
def test_stored_moments_with_rows_added_and_dropped_give_the_covariance_of_the_rest(seed):
    curves = matrix(3000, seed)
    curves[1000:2000] += 0.3
    keep = np.random.default_rng(seed).random(3000) < 0.7
    stored = [moments_of([curves[start : start + 1000]]) for start in (0, 1000)]
    added = Rows(curves, 2000 + np.flatnonzero(keep[2000:]))
    ours = Covariance.of(added, stored, Rows(curves, np.flatnonzero(~keep[:2000])))
    exact = np.cov(curves[keep].T)
    np.testing.assert_allclose(ours.times(np.eye(1000)), exact, atol=1e-7)
    np.testing.assert_allclose(ours.variance, exact.diagonal(), rtol=1e-5)
    np.testing.assert_allclose(ours.mean, curves[keep].mean(axis=0, dtype=float), atol=1e-6)


def test_there_are_no_more_components_than_the_curves_vary_in():
    assert len(fit(np.repeat(matrix(4, 0), 30, axis=0))[0].eigenvalues) == 3


def test_a_phase_without_variance_is_not_standardised():
    curves = matrix(100, 0)
    curves[:, 0] = 0.3
    assert fit(curves, standardise=True)[0].total == pytest.approx(999)


@pytest.mark.parametrize(
    ("eigenvalues", "total", "expected"),
    [
        ([9, 0.5], 10, (1, "variance")),
        ([5.6, 2.3, 0.9, 0.2], 10, (3, "variance")),
        ([5, 4, 3, 2, 1, 0.9, 0.8, 0.7, 0.6, 0.5], 30, (5, "eigenvalues")),
        ([2, *[0.5] * 9], 30, (3, "eigenvalues")),
        ([2] * 20, 45, (10, "eigenvalues")),
    ],
)
def test_the_count_follows_the_variance_unless_that_runs_away(eigenvalues, total, expected):
    assert automatic_count(np.array(eigenvalues), total) == expected
