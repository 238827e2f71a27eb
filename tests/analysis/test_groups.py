import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import varstar_dash as vd
from tests.reference.shapes import balanced_draw
from varstar_dash.analysis.shapes.groups import find_groups, group_plane
from varstar_dash.classes import GROUPS
from varstar_dash.science.clusters.grouping import Landscape
from varstar_dash.science.folding import PHASES, align
from varstar_dash.science.similarity.signature import fundamental_share


@pytest.fixture(scope="module")
def groups(ogle):
    return ogle.stars["class"].astype(str).map(GROUPS).to_numpy(str)


@pytest.mark.parametrize(
    "factors", [(1, 1), (0.75, 0.75), (0.75, 1.33), (1.33, 0.75), (1.33, 1.33)]
)
def test_the_groups_are_found_at_any_nearby_widths(ogle, groups, factors):
    plane = group_plane(ogle.select()) / factors

    def ari(rows):
        return adjusted_rand_score(groups[rows], find_groups(plane[rows], 4).labels)

    assert np.mean([ari(balanced_draw(groups, seed)) for seed in range(10)]) >= 0.75
    assert ari(slice(None)) >= 0.5


def test_the_recipe_changes_the_clusters_and_nothing_else(ogle):
    paper, ours = (vd.analyse(ogle.select(), recipe=name) for name in ("paper", "groups"))
    assert ours.ari >= 0.5 > paper.ari
    np.testing.assert_array_equal(ours.ics, paper.ics)
    assert ours.cluster_curves().argmax(axis=1).tolist() == [0] * 4
    curve = ours.distortion()
    assert curve.values[3] == pytest.approx(ours.inertia / (2 * len(ogle)))


def test_one_peak_is_one_cluster_and_says_so(ogle):
    sample = ogle.select(classes=["FU"], period=(2, 5))
    result = vd.analyse(sample, recipe="groups", features=["colour"])
    assert (result.labels.max(), result.distortion().suggested) == (0, 1)
    assert "not the features added" in result.notes[0]
    assert "found 1 of the 4 clusters" in result.notes[1]


def test_the_share_is_that_of_a_fitted_sinusoid_at_any_epoch(ogle):
    curves = ogle.matrix("smooth")[::50]
    design = np.column_stack([np.ones(1000), *(f(2 * np.pi * PHASES) for f in (np.cos, np.sin))])
    fitted = design @ np.linalg.lstsq(design, curves.T)[0]
    rolled = align(curves, np.random.default_rng(0).integers(1000, size=len(curves)))
    expected = fitted.var(axis=0) / curves.var(axis=1)
    np.testing.assert_allclose(fundamental_share(rolled), expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_a_rare_group_is_kept_and_a_lone_point_joins_its_nearest(seed):
    truth = np.repeat([0, 1, 2, 2], [20_000, 500, 15, 1])
    points = np.random.default_rng(seed).normal(0, [2, 1], (len(truth), 2))
    points += np.array([[0, 0], [20, 0], [20, 12]])[truth]
    points[-1] = 35, 20
    assert adjusted_rand_score(truth, Landscape.of(points).labels(3)) == 1
