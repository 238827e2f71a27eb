import numpy as np
import pytest
from astropy.timeseries import LombScargle

from tests.reference import periods as slow
from varstar_dash.science.periods import periodogram
from varstar_dash.science.periods.fit import Noise
from varstar_dash.science.periods.harmonics import unexplained_share
from varstar_dash.science.periods.series import prepare


@pytest.fixture
def series():
    rng = np.random.default_rng(0)
    star = slow.observe(rng, slow.eclipses(0.5, 0.2), 3.3)
    uneven = type(star)(star.time, star.mag, star.err * rng.uniform(0.5, 3, len(star)))
    return prepare(uneven, resolution=0.005)


def test_power_matches_astropy_across_the_seams_of_chunks(series, monkeypatch):
    monkeypatch.setattr(periodogram, "_CHUNK", 700)
    spectrum = periodogram.lomb_scargle(series, shortest=2, longest=1000)
    index = np.flatnonzero(spectrum.power)
    exact = LombScargle(series.time, series.value, series.weight**-0.5, fit_mean=False)
    assert len(index) == np.ptp(index) + 1 > 3 * 700
    expected = exact.power(index * spectrum.step, method="cython")
    np.testing.assert_allclose(spectrum.power[index], expected, atol=1e-4)


def test_harmonic_sums_peak_where_the_plain_sums_do():
    power = np.random.default_rng(1).exponential(size=64 * 300).astype(np.float32)
    power[:200] = power[-200:] = 0
    found = periodogram.PowerSpectrum(1.0, power).harmonic_peaks(1, harmonics=32)
    for terms, frequency in zip((2, 4, 8, 16, 32), found, strict=True):
        assert frequency * terms == pytest.approx(slow.harmonic_sum(power, terms).argmax(), abs=0.5)


def test_the_drawn_periodogram_is_small_and_keeps_the_highest_peak(series):
    spectrum = periodogram.lomb_scargle(series, shortest=0.05, longest=1000)
    drawn = spectrum.for_drawing()
    assert len(drawn.period) <= 4000
    assert np.all(np.diff(drawn.period) > 0)
    assert drawn.peaks(1).period[0] == 1 / (spectrum.step * spectrum.power.argmax())


def test_nested_harmonic_fits_match_least_squares(series):
    frequencies = np.array([1 / 3.3, 2 / 3.3, 0.71, 12.3])
    fast = unexplained_share(series, frequencies, 16)
    for frequency, row in zip(frequencies, fast, strict=True):
        exact = [slow.unexplained_share(series, frequency, h) for h in range(1, 17)]
        np.testing.assert_allclose(row, exact, atol=0.005)  # phases are binned


@pytest.mark.parametrize("walk", [0, 0.003, 1, 300])
def test_the_likelihood_of_wandering_noise_matches_the_dense_one(series, walk):
    expected = slow.wandering_log_likelihood(series, walk, series.value)
    assert Noise(series, walk).log_likelihood(series.value) == pytest.approx(expected, abs=1e-5)
