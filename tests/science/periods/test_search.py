import tracemalloc

import numpy as np
import pytest

from benchmarks.identify_accuracy import half, searched
from tests.reference.periods import eclipses, nights, observe, sawtooth, sinusoid
from varstar_dash.errors import VarstarError
from varstar_dash.science.periods.search import find_period, refine_period, residual_periodogram
from varstar_dash.science.photometry import Photometry

SPACE = np.arange(0, 27, 10 / 1440)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("form", "period", "time"),
    [
        pytest.param(sawtooth, 0.5712, None, id="RR Lyrae"),
        pytest.param(sawtooth, 0.9985, None, id="near one day"),
        pytest.param(sawtooth, 0.0623, None, id="near the shortest"),
        pytest.param(sinusoid, 2.31, None, id="a sinusoid is not doubled"),
        pytest.param(eclipses(0.4, 0.4), 3.7, None, id="twins"),
        pytest.param(eclipses(0.5, 0.48, width=0.07), 0.31, None, id="contact"),
        pytest.param(eclipses(0.5, 0.15), 12.9, None, id="unequal"),
        pytest.param(eclipses(0.4, 0.3, width=0.008, at=0.37), 21.3, None, id="eccentric"),
        pytest.param(eclipses(2.0, 0), 2.7, None, id="too deep for twins"),
        pytest.param(eclipses(0.4, 0.2, width=0.005), 8.1, SPACE, id="three orbits from space"),
        pytest.param(sawtooth, 7.3, np.arange(400.0), id="exactly daily"),
        pytest.param(sinusoid, 0.083, np.arange(0, 0.35, 0.002), id="one night"),
    ],
)
def test_the_true_period_is_found_within_its_error(rng, form, period, time):
    search = find_period(observe(rng, form, period, time))
    assert search.significant
    assert search.period == pytest.approx(period, abs=5 * search.error)
    assert search.error * np.ptp(nights(rng) if time is None else time) / period**2 < 0.02


def test_twin_eclipses_say_that_half_the_period_fits_too(rng):
    search = find_period(observe(rng, eclipses(0.4, 0.4), 3.7))
    assert search.doubled
    assert search.runners_up[0].relation == "P/2"
    assert search.runners_up[0].period == pytest.approx(search.period / 2)


def test_a_wandering_mira_beats_its_daily_alias_and_its_multiples(rng):
    star = observe(rng, lambda cycles: 15 * sinusoid(cycles), 331, nights(rng, 400, 2800))
    drift = np.cumsum(rng.normal(0, 0.02, len(star)) * np.sqrt(np.gradient(star.time)))
    search = find_period(Photometry(star.time, star.mag + drift, star.err))
    assert search.significant
    assert search.period == pytest.approx(331, rel=0.03)
    assert "daily alias" in [other.relation for other in search.runners_up]


@pytest.mark.parametrize("kind", ["white", "outliers", "walk", "outburst", "trend"])
def test_what_does_not_repeat_has_no_significant_period(rng, kind):
    for _ in range(5):
        time = nights(rng, rng.integers(20, 400))
        signal = {
            "white": 0,
            "outliers": rng.standard_t(2, len(time)),
            "walk": np.cumsum(rng.normal(size=len(time)) * np.sqrt(np.gradient(time))),
            "outburst": -80 / (1 + ((time - 500) / 30) ** 2),
            "trend": time / 50,
        }[kind]
        mag = 0.02 * (signal + rng.normal(size=len(time)))
        assert not find_period(Photometry(time, mag), shortest=0.2).significant


def test_period_errors_are_the_size_of_the_scatter(rng):
    found = [find_period(observe(rng, sawtooth, 5.3), shortest=2) for _ in range(40)]
    assert 0.7 < np.std([(one.period - 5.3) / one.error for one in found]) < 1.4


def test_order_offset_and_a_few_wild_points_change_nothing(rng):
    star = observe(rng, sawtooth, 0.6123)
    clean = find_period(star)
    mixed = star[rng.permutation(len(star))]
    shifted = find_period(Photometry(mixed.time + 2_450_000, mixed.mag - 20, mixed.err))
    assert shifted.period == pytest.approx(clean.period, rel=1e-10)
    wild = Photometry(star.time, star.mag + 9 * (np.arange(len(star)) % 150 == 7), star.err)
    assert find_period(wild).period == pytest.approx(clean.period, rel=1e-5)


def test_a_century_is_searched_in_bounded_memory(rng):
    star = observe(rng, sawtooth, 7.1766, np.sort(rng.uniform(0, 45_000, 100_000)), noise=0.2)
    tracemalloc.start()
    search = find_period(star)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert search.period == pytest.approx(7.1766, abs=1e-4)
    assert peak < 200e6


def test_the_range_is_kept(rng):
    star = observe(rng, sawtooth, 5.3)
    search = find_period(star, shortest=10, longest=50)
    assert all(10 <= one.period <= 50 for one in (search, *search.runners_up))
    assert search.periodogram.period[[0, -1]] == pytest.approx([10, 50], rel=0.01)


def test_residuals_show_the_second_mode(rng):
    star = observe(rng, lambda cycles: sawtooth(cycles) + sinusoid(cycles / 0.744) / 2, 0.55)
    assert residual_periodogram(star, 0.55).peaks(1).period[0] == pytest.approx(0.4092, rel=1e-3)


def test_a_rough_period_is_refined_to_the_top_of_its_peak(rng):
    star = observe(rng, sawtooth, 0.6123)
    assert refine_period(star, 0.61233) == pytest.approx(0.6123, abs=2e-6)


@pytest.mark.parametrize(
    ("time", "mag", "message"),
    [
        (np.arange(9.0), np.arange(9.0), "at least 10 points"),
        (np.zeros(30), np.arange(30.0), "at different times"),
        (np.arange(30.0), np.ones(30), "constant"),
        (np.arange(30.0) * 86_400, np.arange(30.0), "in days"),
        (np.arange(30.0) / 1000, np.arange(30.0), "less than two cycles"),
    ],
)
def test_what_cannot_be_searched_says_why(time, mag, message):
    with pytest.raises(VarstarError, match=message):
        find_period(Photometry(time, mag))


def test_real_stars_of_every_class_get_their_catalogue_periods(ogle):
    stars = half(ogle.stars, "even").groupby("class").sample(14, random_state=0)
    right = searched(ogle, stars).groupby("class")["right"].mean()
    assert right[["RRab", "RRc", "FU", "FO"]].mean() > 0.96
    assert right[["EB", "Mira", "T2"]].min() > 0.7
