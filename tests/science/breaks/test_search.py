import numpy as np
import pytest

from benchmarks.break_trials import TRENDS, WIDTHS, false_run, planted_run, power_run, smooth_series
from tests.reference.breaks import break_gain
from varstar_dash.science.breaks.running import running_median
from varstar_dash.science.breaks.scan import BreakScan
from varstar_dash.science.breaks.search import BreakSearch


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("known", [[], [0.62]])
def test_the_scan_equals_one_fit_per_place(seed, known):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(-0.3, 1.5, 300))
    weight = rng.uniform(0.5, 2, 300) * (rng.random(300) > 0.1)
    y = 4 * np.sin(3 * seed * x) + 2 * (x > 0.9) + rng.normal(size=300)
    places = np.array([-0.1, 0.3, 0.9, 1.2])
    slow = [break_gain(x, y, weight, place, known) for place in places]
    assert BreakScan(x, y, weight, places, known).gains(y) == pytest.approx(slow, abs=1e-5)


def test_a_planted_break_is_in_its_interval_in_88_runs_of_100():
    kinds = "step of 3σ", "bend of 50σ a dex"
    runs = [planted_run(kind, seed) for kind in kinds for seed in range(50)]
    assert sum(bool(found) and found.low <= place <= found.high for place, found in runs) >= 88


@pytest.mark.parametrize("width", [None, 0.4, 0.2])
def test_smooth_trends_with_uneven_scatter_give_at_most_5_false_breaks_in_100(width):
    assert sum(false_run(trend, seed, width) for trend in TRENDS for seed in range(25)) <= 5


@pytest.mark.parametrize("width", WIDTHS)
def test_a_cliff_that_is_not_quite_sheer_is_found_in_any_range(width):
    x, series = smooth_series(np.random.default_rng(11), "wave", 1500)
    kept = np.abs(x - 0.7) <= (width or np.inf) / 2
    found = BreakSearch(x[kept], (series + 6 * np.tanh((x - 0.7) / 0.02))[:, kept]).find()
    assert found[0].place == pytest.approx(0.7, abs=0.05)  # on the cliff or at a corner of it


def test_where_power_is_claimed_a_plain_change_is_found_four_times_in_five():
    found, claimed = np.array([power_run(seed) for seed in range(40)]).T
    assert claimed.sum() >= 15
    assert found[claimed].mean() >= 0.8 > found[~claimed].mean()


def test_two_breaks_come_strongest_first_and_each_in_its_own_series():
    x, series = smooth_series(np.random.default_rng(0), "wave", 1500)
    series[0] += 1.5 * (x > 0.4)
    series[2] += 9 * (x > 0.9)
    first, second = BreakSearch(x, series).find()
    assert first.low <= 0.9 <= first.high
    assert second.low <= 0.4 <= second.high
    assert (first.sharpness.argmax(), second.sharpness.argmax()) == (2, 0)


def test_many_stars_are_averaged_without_losing_a_faint_break():
    x, series = smooth_series(np.random.default_rng(10), "straight", 60_000)
    (found,) = BreakSearch(x, series + 0.25 * (x > 0.6)).find()
    assert found.low <= 0.6 <= found.high < found.low + 0.03


def test_an_angle_that_wraps_has_no_break_but_one_that_jumps_has():
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 1.5, 800)
    angle = 3 + 7 * x + rng.normal(0, 0.3, 800)

    def search(values, is_angle):
        return BreakSearch(x, values[None] % (2 * np.pi), angles=np.array([is_angle])).find()

    assert search(angle, False)
    assert not search(angle, True)
    (jump,) = search(angle + 1.5 * (x > 0.8), True)
    assert jump.low <= 0.8 <= jump.high


def test_order_units_and_empty_series_do_not_move_a_break():
    x, series = smooth_series(np.random.default_rng(2), "hump", 600)
    series += 4 * (x > 0.7)
    order = np.random.default_rng(3).permutation(600)
    padded = np.vstack([1e4 * series[:, order] + 7, np.full(600, np.nan), np.ones(600)])
    plain, changed = BreakSearch(x, series).find()[0], BreakSearch(x[order], padded).find()[0]
    assert (changed.place, changed.low, changed.high) == (plain.place, plain.low, plain.high)
    assert changed.sharpness == pytest.approx([*plain.sharpness, 0, 0], rel=1e-4)


def test_wild_stars_and_repeated_periods_make_no_break():
    rng = np.random.default_rng(4)
    x, series = smooth_series(rng, "straight", 800)
    series[:, rng.choice(800, 8)] += 500
    assert not BreakSearch(x.round(2), series).find()


def test_a_break_in_a_gap_has_the_gap_as_its_interval():
    rng = np.random.default_rng(5)
    x = np.concatenate([rng.uniform(0, 0.7, 300), rng.uniform(0.8, 1.5, 300)])
    (found,) = BreakSearch(x, 30 * (x > 0.75) + rng.normal(size=(1, 600))).find()
    assert found.low <= x[:300].max()
    assert found.high >= x[300:].min()


def test_a_probe_tells_a_window_with_a_break_from_one_without_and_one_without_stars():
    x, series = smooth_series(np.random.default_rng(6), "wave", 1000)
    search = BreakSearch(x, series + 4 * (x > 0.5))
    found = search.find()
    assert search.probe(0.45, 0.55, found).p_value < 0.01
    assert search.probe(0.85, 0.95, found).p_value > 0.05
    assert search.probe(2.0, 2.1, found) is None


def test_a_probe_gives_no_p_value_where_it_could_not_have_seen_a_break():
    x, series = smooth_series(np.random.default_rng(6), "wave", 1000)
    kept = np.abs(x - 0.6) < 0.04
    assert BreakSearch(x, series).probe(0.5, 0.7, []).p_value > 0.05
    assert kept.sum() > 50
    assert BreakSearch(x[kept], series[:, kept]).probe(0.5, 0.7, []) is None


def test_a_trend_that_wiggles_everywhere_does_not_confirm_any_period_asked_about():
    rng = np.random.default_rng(9)
    x = rng.uniform(0, 1.5, 2000)
    search = BreakSearch(x, np.sin(40 * x) + rng.normal(size=(1, 2000)))
    probes = [search.probe(low, low + 0.1, []) for low in np.arange(0.1, 1.3, 0.1)]
    assert np.mean([bool(probe) and probe.p_value < 0.05 for probe in probes]) < 0.2


def test_the_running_median_follows_a_trend_through_outliers_and_gaps():
    rng = np.random.default_rng(7)
    x = rng.uniform(0, 1, 3000)
    y = np.sin(5 * x) + rng.normal(0, 0.05, 3000)
    y[::40], y[1::40] = 50, np.nan
    centres, level = running_median(x, y)
    assert level == pytest.approx(np.sin(5 * centres), abs=0.05)


def test_the_running_median_of_an_angle_is_cut_where_it_wraps():
    x = np.linspace(0, 1, 2000)
    noisy = 5 + 3 * x + np.random.default_rng(8).normal(0, 0.2, 2000)
    centres, level = running_median(x, noisy % (2 * np.pi), angle=True)
    assert np.isnan(level).any()
    assert np.nanmax(np.abs(np.diff(level))) < 0.3
    assert np.nanmax(np.abs(np.exp(1j * level) - np.exp(1j * (5 + 3 * centres)))) < 0.15
