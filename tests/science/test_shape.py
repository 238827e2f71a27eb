import numpy as np
import pytest

from tests.reference import curves as reference
from tests.science import curve_checks as checks
from varstar_dash.classes import OGLE_CLASSES
from varstar_dash.errors import VarstarError
from varstar_dash.science.curves import spline, stiffness
from varstar_dash.science.curves.folded import fold_stars
from varstar_dash.science.curves.fourier import fit_fourier
from varstar_dash.science.folding import PHASES, align, fold
from varstar_dash.science.photometry import Photometry, joined
from varstar_dash.science.segments import Segments
from varstar_dash.science.shape import fit_shape, fit_shapes

PERIOD = 0.6173


def pulsation(phase):
    return 15 + sum(0.3 * 0.45**k * np.sin(2 * np.pi * (k + 1) * phase + k / 5) for k in range(6))


def observe(seed, n, *, noise=0.01, phases=(0, 1), curve=pulsation):
    rng = np.random.default_rng(seed)
    phase = rng.uniform(*phases, n)
    time = (rng.integers(-500, 500, n) + phase) * PERIOD
    return Photometry(time, curve(phase) + rng.normal(0, noise, n), np.full(n, noise))


def some(ogle, star_class, count):
    sample = ogle.select(classes=[star_class])
    return sample.subset(np.random.default_rng(0).permutation(len(sample))[:count])


def test_phases_stay_below_one_before_the_epoch():
    assert fold(np.array([-0.25, -1e-20, -3, 7.5]), 1.0, 0.0).tolist() == [0.75, 0, 0, 0.5]


@pytest.mark.parametrize("seed", range(12))
def test_the_linear_curve_is_periodic_interpolation_with_equal_phases_averaged(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(12, 2000)
    time = rng.uniform(-900, 900, n).round(seed % 3 + 1)
    period, epoch = (0.7, 0.1) if seed % 2 else rng.uniform(0.2, 300, 2)
    mag = rng.normal(15, 1, n)
    curve = fit_shape(Photometry(time, mag), period, epoch).linear
    assert curve == pytest.approx(reference.linear_curve(time, mag, period, epoch), abs=1e-5)


def test_the_banded_spline_algebra_is_the_dense_one():
    rng = np.random.default_rng(0)
    stars, knots = Segments([40, 300, 90]), Segments([64, 101, 7])
    phase, mag, weights = rng.random((3, stars.total))
    bending, tension = 10 ** rng.uniform(-2, 2, (2, knots.total))
    band, right = np.zeros((knots.total, 3)), np.zeros(knots.total)
    spline.accumulate(knots.edges, stars.edges, phase, mag, weights, band, right)
    stiffness.penalise(knots.edges, bending, tension, band)
    fitted, predicted = spline.solve(knots.edges, band, right), np.empty((2, stars.total))
    spline.predict(knots.edges, fitted, band, stars.edges, phase, predicted)
    freedom = stiffness.learn(knots, np.ones(3), bending.copy(), tension, fitted, band)
    for star, own, spent in zip(stars, knots, freedom, strict=True):
        expected, covariance, trace = reference.penalised_fit(
            phase[star], mag[star], weights[star], bending[own], tension[own]
        )
        design = reference.basis(phase[star], len(expected))
        assert predicted[0, star] == pytest.approx(design @ expected)
        assert predicted[1, star] == pytest.approx(np.diag(design @ covariance @ design.T))
        assert spent == pytest.approx(trace)


@pytest.mark.parametrize(("n", "harmonics"), [(12, 3), (26, 5), (700, 8)])
def test_fourier_parameters_are_those_of_weighted_least_squares(n, harmonics):
    points = observe(n, n)
    folded = fold_stars(points, Segments([n]), np.array([PERIOD]))
    weights = np.random.default_rng(0).uniform(1, 9, n)
    found = fit_fourier(folded, weights)
    expected = reference.fourier_parameters(folded.phase, folded.mag, weights, harmonics)
    assert [found[name][0] for name in ("r21", "phi21", "r31", "phi31")] == pytest.approx(expected)


def test_quoted_errors_match_the_scatter_between_draws():
    shapes = [fit_shape(observe(seed, 300, noise=0.03), PERIOD, 0.0) for seed in range(150)]
    fourier = np.array([shape.fourier for shape in shapes])
    assert fourier[:, ::2].std(axis=0) == pytest.approx(fourier[:, 1::2].mean(axis=0), rel=0.2)
    for found, quoted in [
        (np.std([s.amplitude for s in shapes]), [s.amplitude_err for s in shapes]),
        (
            np.mean([np.std(s.model(PHASES) - pulsation(PHASES)) for s in shapes]),
            [s.smooth_error * s.amplitude for s in shapes],
        ),
    ]:
        assert found == pytest.approx(np.mean(quoted), rel=0.35)
    assert np.mean([s.noise * s.amplitude for s in shapes]) == pytest.approx(0.03, rel=0.03)


def test_a_star_is_fitted_alike_alone_and_among_others():
    series = [observe(seed, n) for seed, n in enumerate([12, 900, 50, 333])]
    series[2] = Photometry(series[2].time, series[2].mag)
    series.insert(1, Photometry(np.arange(20.0), np.full(20, 15.0)))
    values, stars = joined(series)
    unknown = np.full(5, np.nan)
    together = fit_shapes(Photometry(*values), stars, np.full(5, PERIOD), unknown, unknown > 0)
    assert together.flat.tolist() == [False, True, False, False, False]
    for at in np.flatnonzero(~together.flat):
        alone = fit_shape(series[at], PERIOD)
        assert np.array_equal(alone.smooth, together.curves["smooth"][at])
        assert np.array_equal(alone.linear, together.curves["linear"][at])
        assert alone.fourier.phi31_err == together.measured["phi31_err"][at]


def test_order_offsets_and_epoch_do_not_change_the_aligned_curve():
    points = observe(0, 400)
    plain = fit_shape(points, PERIOD, 0.0)
    moved = Photometry(points.time + 2_450_000, points.mag - 30, points.err)[::-1]
    other = fit_shape(moved, PERIOD, eclipsing=True)
    assert other.shift == 0
    assert other.smooth == pytest.approx(align(plain.smooth, plain.shift), abs=0.005)
    assert other.fourier == pytest.approx(plain.fourier, rel=1e-3)


def test_a_measured_epoch_follows_the_curve_and_not_its_brightest_point():
    points = observe(1, 500, noise=0.05)
    points.mag[7] -= 2
    shape = fit_shape(points, PERIOD)
    assert shape.smooth.argmin() == 0
    assert shape.epoch / PERIOD % 1 == pytest.approx(pulsation(PHASES).argmin() / 1000, abs=0.02)
    assert np.flatnonzero(shape.rejected).tolist() == [7]


@pytest.mark.parametrize("profile", checks.ECLIPSES)
def test_a_narrow_eclipse_keeps_its_depth(profile):
    assert checks.eclipse_depth(profile) == pytest.approx(1, abs=0.1)


def test_errors_that_grow_with_magnitude_do_not_brighten_the_curve():
    points = observe(0, 3000, noise=0.2)
    faint = Photometry(points.time, points.mag, 0.2 * 10 ** (0.4 * (points.mag - 15)))
    assert fit_shape(faint, PERIOD, 0.0).model(PHASES).mean() == pytest.approx(15, abs=0.01)


@pytest.mark.parametrize("gap", [0.1, 0.3, 0.6])
def test_the_curve_does_not_ring_in_a_phase_gap(gap):
    for seed, start in enumerate(np.linspace(0, 1, 12, endpoint=False)):
        points = observe(seed, 300, phases=(start + gap, start + 1))
        bright, faint = fit_shape(points, PERIOD).smooth_range
        truth = pulsation(PHASES)
        assert (
            truth.min() - 0.1 * np.ptp(truth) < bright < faint < truth.max() + 0.1 * np.ptp(truth)
        )


def test_the_side_of_an_eclipse_does_not_run_on_into_a_gap():
    def eclipse(phase):
        return 15 + np.clip(1 - np.abs(phase % 1 - 0.5) / 0.06, 0, None)

    for seed, start in enumerate(np.linspace(0.5, 0.57, 30)):
        points = observe(seed, 200, phases=(start + 0.2, start + 1), curve=eclipse)
        assert fit_shape(points, PERIOD).smooth_range[0] > 14.85


@pytest.mark.parametrize(("n", "error"), [(12, 0.08), (100, 0.006), (2_000_000, 0.0002)])
def test_any_number_of_points_without_errors_is_fitted(n, error):
    points = observe(3, n)
    shape = fit_shape(Photometry(points.time, points.mag), PERIOD, 0.0)
    assert np.std(shape.model(PHASES) - pulsation(PHASES)) < error


def test_among_twelve_points_an_outlier_is_rejected_and_good_points_are_not():
    right = 0
    for seed in range(100):
        points = observe(seed, 12)
        points.mag[0] += (0, 3, -3)[seed % 3]
        right += np.flatnonzero(fit_shape(points, PERIOD).rejected).tolist() == [0][: seed % 3]
    assert right >= 97


def test_missing_and_absurd_errors_do_not_spoil_the_curve():
    points = observe(0, 300)
    points.err[:5] = np.nan, 0, -1, 1e-12, 1e200
    assert np.std(fit_shape(points, PERIOD, 0.0).model(PHASES) - pulsation(PHASES)) < 0.004


@pytest.mark.parametrize("seed", range(5))
def test_four_exposures_a_night_do_not_make_a_slow_star_swing(seed):
    rng = np.random.default_rng(seed)
    nights = rng.choice(2500, 45, replace=False)
    true = 12 + np.sin(2 * np.pi * nights / 210) + rng.normal(0, 0.25, len(nights))
    time = (nights[:, None] + np.arange(4) * 0.007).ravel()
    mag = true.repeat(4) + rng.normal(0, 0.02, len(time))
    mag[7] += 4
    shape = fit_shape(Photometry(time, mag, np.full(len(time), 0.05)), 210, 0)
    assert np.abs(shape.model(PHASES) - 12 - np.sin(2 * np.pi * PHASES)).max() < 0.35
    assert np.flatnonzero(shape.rejected).tolist() == [7]


def test_only_the_right_period_is_coherent():
    points = observe(0, 300, noise=0.05)
    assert fit_shape(points, PERIOD).coherence > 0.9
    assert fit_shape(points, PERIOD * 1.01).coherence < 0.1


@pytest.mark.parametrize(
    ("time", "mag", "period", "message"),
    [
        (np.arange(9.0), np.arange(9.0), 1.3, "fewer than"),
        (np.arange(20.0), np.ones(20), 1.3, "flat"),
        (np.arange(20.0), np.arange(20.0), 1.0, "flat"),
        (np.arange(20.0), np.arange(20.0), np.nan, "positive"),
        (np.arange(20.0), np.arange(20.0), 1e-300, "too short"),
        (np.arange(20.0), np.r_[np.nan, 1:20], 1.3, "finite"),
    ],
)
def test_what_has_no_shape_is_refused_with_the_reason(time, mag, period, message):
    with pytest.raises(VarstarError, match=message):
        fit_shape(Photometry(time, mag), period)


@pytest.mark.parametrize("star_class", OGLE_CLASSES)
def test_real_smooth_curves_predict_withheld_points_better(ogle, star_class):
    # The binaries gain least, so a draw of a few would not show their class's median.
    assert checks.withheld_ratio(some(ogle, star_class, 295 if star_class == "EB" else 60)) <= 0.85


@pytest.mark.parametrize("star_class", OGLE_CLASSES)
def test_an_outlier_hardly_moves_a_real_smooth_curve(ogle, star_class):
    shifts = checks.outlier_shifts(some(ogle, star_class, 30))
    assert shifts.median() < 0.002
    # Some Miras scatter so widely that a point 3 mag off is no outlier.
    assert shifts.quantile(0.6 if star_class == "Mira" else 0.95) < 0.02


def test_fourier_parameters_agree_with_ogles(ogle, real_data):
    differences = checks.fourier_differences(ogle, real_data).median()
    assert differences["r21"] <= 0.002
    assert differences["phi21"] <= 0.01
