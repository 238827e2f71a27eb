from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

import varstar_dash as vd
from tests.reference import dcpca as reference
from varstar_dash.science.dcpca.iteration import iterate
from varstar_dash.science.dcpca.paths import (
    data_factor,
    dense_components,
    rho_grid,
    sparse_paths,
    start_vector,
)
from varstar_dash.science.dcpca.steps import at_steps


def lines_on_slopes(seed, count=30, width=301):
    """Rows with three narrow lines and a slope of varying strength, and noise."""
    rng = np.random.default_rng(seed)
    x = np.linspace(0, 1, width)
    lines = np.exp(-0.5 * ((x - rng.uniform(0.05, 0.95, (3, 1))) / 0.008) ** 2)
    shapes = np.vstack([lines * [[3], [2], [1.5]], 0.3 * x])
    return rng.normal(size=(count, 4)) @ shapes + rng.normal(0, 0.05, (count, width))


def factor_of(data):
    return data_factor(data - data.mean(axis=0))


@pytest.mark.parametrize(
    ("seed", "count", "width", "start"),
    [
        (0, 30, 301, "uniform"),
        (1, 9, 202, "uniform"),
        (2, 300, 150, "uniform"),
        (3, 30, 301, "blue"),
    ],
)
def test_the_fast_path_matches_the_literal_dense_one(seed, count, width, start):
    data = lines_on_slopes(seed, count, width)
    factor = factor_of(data)
    paths = sparse_paths(factor, 3, start=start)
    reaches = [path.reach for path in paths]
    slow = reference.paths(data, 3, start_vector(factor, start), reaches=reaches)
    for path, (rho, vectors) in zip(paths, slow, strict=True):
        signs = np.sign((path.vectors * vectors).sum(axis=1, keepdims=True))
        np.testing.assert_allclose(path.rho, rho, rtol=1e-8, atol=1e-15)
        np.testing.assert_array_equal(path.vectors == 0, vectors == 0)
        np.testing.assert_allclose(path.vectors, vectors * signs, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_any_steps_match_the_literal_deflation_by_the_vectors_at_those_steps(seed):
    data = lines_on_slopes(seed)
    factor = factor_of(data)
    paths, (pca, shares) = sparse_paths(factor, 3), dense_components(factor, 3)
    first, second, third = np.random.default_rng(seed).integers(0, 60, 3)
    stops = np.array([[first, second, third], [first, 5, third], [paths[0].optimum, second, 9]])
    found = at_steps(factor, paths, pca, stops, "uniform")
    for row, steps in enumerate(stops):
        slow = reference.paths(data, 3, steps=steps, reaches=[path.reach for path in paths])
        for ours, step, (rho, vectors) in zip(found, steps, slow, strict=True):
            assert ours.rho[row] == pytest.approx(rho[step])
            np.testing.assert_allclose(abs(ours.vectors[row]), abs(vectors[step]), atol=1e-9)
        basis, _ = np.linalg.qr(np.transpose([ours.vectors[row] for ours in found]))
        explained = [ours.explained[row] for ours in found]
        np.testing.assert_allclose(explained, (data @ basis).var(axis=0) / data.var(axis=0).sum())
        assert sum(explained) <= shares.sum()


def waves(count=60, width=400):
    rng, phase = np.random.default_rng(0), np.linspace(0, 2 * np.pi, width)
    shapes = np.array([2 + np.cos(phase), np.sin(2 * phase), np.cos(3 * phase)])
    return rng.normal(size=(count, 3)) @ shapes + rng.normal(0, 0.01, (count, width))


@pytest.mark.parametrize("start", ["uniform", "blue", "pca"])
def test_a_path_on_smooth_curves_runs_from_pca_through_the_band_to_a_few_loadings(start):
    factor = factor_of(waves())
    paths, (pca, _) = sparse_paths(factor, 3, start=start), dense_components(factor, 3)
    for path in paths:
        assert 0.95 <= path.sparsity[path.optimum] <= 0.98
        assert 1 <= path.nonzero[-1] <= 3
        assert np.all(np.diff(path.rho) >= 0)
    dense = at_steps(factor, paths, pca, np.zeros((1, 3), int), start)
    np.testing.assert_allclose([abs(one.vectors[0]) for one in dense], abs(pca), atol=1e-4)


def test_a_band_between_two_steps_is_found():
    data = waves()
    left = vd.DCPCA(1).fit(data).paths_[0].nonzero
    more, fewer = next((a, b) for a, b in pairwise(left) if a < 60 and a - b > 3)
    band = 1 - (more - 0.5) / 400, 1 - (fewer + 0.5) / 400
    assert fewer < np.count_nonzero(vd.DCPCA(1, sparsity=band).fit(data).components_) < more


def test_a_small_cardinality_is_reached_on_smooth_curves():
    assert 1 <= np.count_nonzero(vd.DCPCA(1, cardinality=3).fit(waves()).components_) <= 3


@pytest.mark.parametrize("start", ["uniform", "blue", "pca"])
def test_no_penalty_is_pca_from_any_start(start):
    data = lines_on_slopes(4)
    ours, pca = vd.DCPCA(3, rho=0, start=start).fit(data), PCA(3, svd_solver="full").fit(data)
    np.testing.assert_allclose(ours.components_, pca.components_, atol=2e-5)
    np.testing.assert_allclose(ours.explained_variance_ratio_, pca.explained_variance_ratio_, 1e-6)
    np.testing.assert_allclose(ours.transform(data), pca.transform(data), atol=2e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_objective_never_falls(seed):
    data = lines_on_slopes(seed)
    factor, covariance = factor_of(data), np.cov(data, rowvar=False)
    x0 = start_vector(factor, "uniform")
    for rho in rho_grid(factor, x0)[::10]:
        steps = [iterate(factor, x0, rho, n)[0] for n in range(iterate(factor, x0, rho)[1] + 1)]
        values = [reference.objective(covariance, x, rho) for x in steps]
        assert np.diff(values).min() > -1e-12
        assert values[-1] > values[0]


@pytest.mark.parametrize("seed", range(3))
def test_signs_hold_between_steps_and_the_optimum_points_up(seed):
    for path in sparse_paths(factor_of(-lines_on_slopes(seed)), 3):
        assert (path.vectors[1:] * path.vectors[:-1]).sum(axis=1).min() >= 0
        assert path.best.max() == np.abs(path.best).max()


def test_explained_variance_is_that_of_the_space_the_components_span():
    data = lines_on_slopes(5)
    fitted = vd.DCPCA(4, cardinality=120).fit(data)
    basis, _ = np.linalg.qr(fitted.components_.T)
    expected = (data @ basis).var(axis=0) / data.var(axis=0).sum()
    np.testing.assert_allclose(fitted.explained_variance_ratio_, expected)


def test_the_pit_props_values_hold(real_data):
    table = pd.read_csv(real_data / "pitprops.csv", index_col=0)
    root = np.linalg.cholesky(table.to_numpy()).T
    data = np.vstack([root, -root])  # its covariance is a multiple of the published matrix
    fitted = vd.DCPCA(6, cardinality=[6, 2, 2, 1, 1, 1], start="pca").fit(data)
    used = [set(table.columns[vector != 0]) for vector in fitted.components_]
    assert [len(names) for names in used] == [6, 2, 2, 1, 1, 1]
    assert used[0] == {"topdiam", "length", "ringbut", "bowmax", "bowdist", "whorls"}
    assert used[1] == {"moist", "testsg"}
    assert 77.0 <= round(100 * fitted.explained_variance_ratio_.sum(), 1) <= 77.1


@pytest.mark.filterwarnings("ignore")
def test_it_is_a_scikit_learn_estimator():
    check_estimator(vd.DCPCA())


def test_missing_the_band_is_said():
    data = np.random.default_rng(0).normal(size=(40, 5))
    with pytest.warns(
        ConvergenceWarning, match="1 jumps past a sparsity of 0.95–0.98; the nearest"
    ):
        vd.DCPCA(1).fit(data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_components": 30}, "from 1 to 29"),
        ({"rho": -1}, "none below 0"),
        ({"rho": [1, 2]}, "one number or 3"),
        ({"rho": 1e9}, "Lower ρ"),
        ({"rho": 0, "cardinality": 3}, "not both"),
        ({"sparsity": 0.9}, "low, high"),
        ({"start": "red"}, "uniform, blue, pca"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(vd.VarstarError, match=message):
        vd.DCPCA(**options).fit(lines_on_slopes(0))
