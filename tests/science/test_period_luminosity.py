import numpy as np
import pytest
from scipy.stats import linregress

from varstar_dash.science.period_luminosity import fit_relation, relative_modulus


@pytest.mark.parametrize("seed", range(5))
def test_the_fit_is_least_squares_on_the_stars_within_three_sigma(seed):
    rng = np.random.default_rng(seed)
    log_period = rng.uniform(0, 2, 300)
    mag = 16 - 3 * log_period + rng.normal(0, 0.1, 300)
    mag[:10] += 2
    fit = fit_relation(log_period, mag)
    plain = linregress(log_period[fit.kept], mag[fit.kept])
    assert not fit.kept[:10].any()
    assert fit.kept.sum() > 280
    assert np.abs(mag - fit(log_period))[fit.kept].max() <= 3 * fit.scatter
    assert (fit.slope, fit.intercept, fit.slope_err, fit.intercept_err) == pytest.approx(
        (plain.slope, plain.intercept, plain.stderr, plain.intercept_stderr)
    )


def test_stars_exactly_on_a_line_are_all_kept():
    log_period = np.linspace(0, 1, 50) ** 3
    assert fit_relation(log_period, 16 - 3.3 * log_period).kept.all()


def test_one_period_gives_no_fit():
    assert fit_relation(np.full(20, 0.3), np.linspace(15, 16, 20)) is None


def test_the_relative_modulus_uses_only_the_periods_that_both_galaxies_have():
    near, far = np.linspace(0.5, 1.5, 50), np.linspace(0, 1.5, 80)
    bent = 16.5 - 3 * far + np.maximum(0.4 - far, 0)
    assert relative_modulus((near, 16 - 3 * near), (far, bent))[0] == pytest.approx(0.5)
    assert relative_modulus((near, 16 - 3 * near), (far - 2, bent)) is None
