import numpy as np
import pytest

from varstar_dash.science.thinning import thin


def crowd(seed, count=60_000):
    random = np.random.default_rng(seed)
    groups = random.choice(4, count, p=[0.7, 0.29, 0.008, 0.002])
    x, y = random.standard_t(4, (2, count)) + groups
    return x, y, groups


def test_few_points_are_all_kept():
    assert thin(*crowd(0, 500), 500).tolist() == list(range(500))


@pytest.mark.parametrize("seed", range(5))
def test_thinning_fits_the_budget_and_keeps_rare_groups_and_outliers(seed):
    x, y, groups = crowd(seed)
    kept = thin(x, y, groups, 4000)
    assert 2000 < len(np.unique(kept)) == len(kept) <= 4000
    assert np.isin(np.flatnonzero(groups >= 2), kept).all()
    for point in np.argsort(-np.hypot(x, y))[:200]:
        alike = kept[groups[kept] == groups[point]]
        gaps = np.hypot((x[alike] - x[point]) / np.ptp(x), (y[alike] - y[point]) / np.ptp(y))
        assert gaps.min() < 0.02


def test_identical_points_collapse_to_one_a_group():
    same = np.ones(1000)
    assert len(thin(same, same, np.arange(1000) % 2, 10)) == 2
