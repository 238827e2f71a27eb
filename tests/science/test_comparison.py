from functools import partial

import numpy as np
import pytest
from scipy.stats import permutation_test, rankdata

from tests.comparison_trials import observed_again, other_epochs, paired_p_value, rejections
from varstar_dash.analysis.shapes.comparison import observed_stars
from varstar_dash.science.comparison.difference import paired_difference
from varstar_dash.science.comparison.footing import comparable_curves
from varstar_dash.science.comparison.pairs import WIDEST_GAP, pair_stars
from varstar_dash.science.comparison.partial import partial_rank_correlation


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def stars_of(collection, star_class, step=1):
    return observed_stars(collection, collection.select(classes=[star_class]).rows[::step])


@pytest.mark.parametrize("seed", range(5))
def test_pairs_are_close_disjoint_and_the_same_for_swapped_groups(seed):
    rng = np.random.default_rng(seed)
    log_period, classes = rng.normal(0, 0.3, 600).round(3), rng.integers(2, size=600)
    in_first = rng.random(600) < 0.5 + log_period / 2
    pairs, same_class = pair_stars(log_period, classes, in_first, np.random.default_rng(0))
    assert len(np.unique(pairs)) == pairs.size > 300
    assert (in_first[pairs] == [True, False]).all()
    assert same_class
    assert not np.diff(classes[pairs]).any()
    gaps = np.diff(log_period[pairs])
    assert np.abs(gaps).max() <= WIDEST_GAP + 1e-9
    assert abs(gaps.mean()) < 0.002
    swapped, _ = pair_stars(log_period, classes, ~in_first, np.random.default_rng(0))
    assert np.array_equal(swapped, pairs[:, ::-1])


def test_groups_that_only_touch_in_period_give_too_few_pairs(rng):
    log_period = rng.uniform(0, 1, 100_000)
    assert len(pair_stars(log_period, np.zeros(100_000), log_period < 0.5, rng)[0]) < 10


def test_the_p_value_is_that_of_every_swap_and_agrees_with_the_band(rng):
    def largest_t(pairs):
        return np.abs(differences.T @ pairs / np.linalg.norm(differences, axis=0)).max()

    p_values = []
    for shift in np.linspace(0, 1.4, 8):
        differences = rng.normal(shift, 1, (11, 4))
        found = paired_difference(differences, rng)
        exact = permutation_test(
            [np.ones(11)], largest_t, permutation_type="samples", alternative="greater"
        )
        assert found.p_value == pytest.approx(exact.pvalue, abs=0.03)
        assert (np.abs(found.mean) > found.margin).any() == (found.p_value <= 0.05)
        p_values.append(found.p_value)
    assert min(p_values) < 0.05 < max(p_values)


def test_differences_that_cancel_over_period_are_found(rng):
    differences = rng.normal(np.linspace(-1, 1, 120)[:, None], 1, (120, 5))
    assert paired_difference(differences - differences.mean(axis=0), rng).p_value < 0.01


def test_a_star_is_the_same_whatever_its_epoch(demo, rng):
    stars = stars_of(demo, "RRab")[:40]
    pairs = [star for pair in zip(stars, other_epochs(stars, rng), strict=True) for star in pair]
    curves = comparable_curves(pairs, rng)
    assert np.abs(curves[:, 0] - curves[:, 1]).max() < 1e-3
    mean = curves.mean(axis=(0, 1))
    assert (mean.argmin(), mean.min(), mean.max()) == pytest.approx((0, 0, 1), abs=0.01)


def test_random_halves_of_real_stars_differ_one_time_in_twenty(ogle):
    assert 0.02 <= rejections(stars_of(ogle, "RRc"), 500, [paired_p_value])[0] <= 0.08


@pytest.mark.parametrize(
    ("star_class", "step", "how"),
    [
        ("FO", 6, {"change": partial(observed_again, noise=0.1)}),
        ("EB", 1, {"change": partial(observed_again, points=40)}),
        ("FU", 8, {"slant": 0.4}),
    ],
    ids=["noise", "fewer points", "other periods"],
)
def test_what_fools_the_plain_test_is_no_difference(ogle, star_class, step, how):
    ours, plain = rejections(stars_of(ogle, star_class, step), 30, **how)
    assert ours <= 4 / 30  # at a true 5%, more has a chance of 1.6%
    assert plain >= 0.5


def test_a_real_change_of_two_per_cent_is_found(ogle):
    change = partial(observed_again, ripple=0.02)
    assert rejections(stars_of(ogle, "FO", 6), 10, [paired_p_value], change=change)[0] >= 0.8


def test_the_partial_correlation_is_that_of_the_residual_ranks(rng):
    period, shared = rng.lognormal(size=400), rng.normal(size=400)
    values, score = np.sin(3 * period) + shared, np.cos(period) + shared + rng.normal(size=400)
    x = (rankdata(period) - 0.5) / 400
    basis = np.column_stack([np.interp(x, np.linspace(0, 1, 40), hat) for hat in np.eye(40)])
    ranks = rankdata([values, score], axis=1).T
    residuals = ranks - basis @ np.linalg.lstsq(basis, ranks)[0]
    found, p_value = partial_rank_correlation(values, score[None], period, np.zeros(400))
    assert found[0] == pytest.approx(np.corrcoef(residuals.T)[0, 1])
    assert p_value[0] < 1e-10


def test_a_shared_resonance_or_class_is_no_correlation(rng):
    period, classes = rng.uniform(0, 1, 600), rng.integers(2, size=600)
    trend = 3 * np.exp(-(((period - 0.6) / 0.08) ** 2)) + 2 * classes
    p_values = [
        partial_rank_correlation(values, np.array([score]), period, classes)[1][0]
        for values, score in trend + rng.normal(size=(300, 2, 600))
    ]
    assert 0.02 <= np.mean(np.array(p_values) <= 0.05) <= 0.08
