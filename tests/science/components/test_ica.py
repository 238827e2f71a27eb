import numpy as np
import pytest
from sklearn.decomposition import FastICA

from benchmarks import ica_trials
from varstar_dash.science.components.ica import independent_rotation


def whitened(data):
    centred = data - data.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(np.cov(centred))
    return ((vectors / np.sqrt(values)).T @ centred).astype(np.float32)


def mixture(count, seed):
    random = np.random.default_rng(seed)
    kinds = random.laplace, random.uniform, random.exponential, random.uniform
    sources = np.array([draw(size=count) for draw in kinds])
    return sources, whitened(random.standard_normal((4, 4)) @ sources)


@pytest.mark.parametrize(("count", "seed"), [(3000, 0), (3000, 1), (40_000, 2)])
def test_heavy_and_light_tailed_sources_are_unmixed_as_fastica_does(count, seed):
    sources, white = mixture(count, seed)
    result = independent_rotation(white, seed=seed)
    assert result.converged
    np.testing.assert_allclose(result.matrix @ result.matrix.T, np.eye(4), atol=1e-12)
    assert np.abs(np.corrcoef(sources, result.matrix @ white)[:4, 4:]).max(axis=1).min() > 0.99

    peer = FastICA(whiten=False, tol=1e-12, random_state=0).fit(white.T.astype(float)).components_
    assert np.abs(peer @ result.matrix.T).max(axis=1).min() > 1 - 1e-8


@pytest.mark.parametrize("size", [1, 2, 6, 10])
def test_it_settles_even_on_gaussian_scores(size):
    white = np.random.default_rng(size).standard_normal((size, 5000), np.float32)
    assert independent_rotation(white, seed=0).converged


def test_it_converges_on_real_type_ii_cepheids_where_fastica_does_not(ogle):
    white = ica_trials.whitened(ogle.select(classes=["T2"]))
    assert independent_rotation(white, seed=0).converged
    assert not ica_trials.fast_ica(white, seed=0)[1]


def test_a_run_cut_short_says_so():
    assert not independent_rotation(mixture(3000, 0)[1], seed=0, iterations=2).converged
