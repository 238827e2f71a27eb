import numpy as np
import pytest

from varstar_dash.science.spectra.classifier import half_splits
from varstar_dash.science.spectra.grid import air_to_vacuum, grid, normalise, resample
from varstar_dash.science.spectra.line_profiles import profile_features


def with_line(width, height=3.0):
    return 1 + height * np.exp(-0.5 * ((grid() / 6564.6 - 1) * 3e5 / width) ** 2)


def test_the_grid_is_the_papers():
    np.testing.assert_allclose(grid(), 4000 * 10 ** (1e-4 * np.arange(3522)))


def test_air_to_vacuum_gives_the_tabulated_lines():
    vacuum = air_to_vacuum(np.array([4861.363, 5006.843, 6562.801, 1215.67]))
    np.testing.assert_allclose(vacuum, [4862.721, 5008.239, 6564.614, 1215.67], atol=2e-3)


def test_nothing_is_extrapolated():
    values = resample(np.array([4500.0, 8000.0]), np.array([1.0, 2.0]), grid())
    np.testing.assert_array_equal(np.isfinite(values), (grid() >= 4500) & (grid() <= 8000))


def test_finely_sampled_flux_is_averaged():
    wavelength = np.arange(3900, 9100, 0.05)
    noise = np.random.default_rng(0).normal(size=len(wavelength))
    assert resample(wavelength, noise, grid()).std() < 0.25


@pytest.mark.parametrize("method", ["unit", "median", "continuum"])
def test_normalising_forgets_the_flux_unit(method):
    flux = np.array([with_line(500), with_line(500) * 1e-17], np.float32)
    np.testing.assert_allclose(*normalise(flux, method), atol=1e-6)


def test_a_partial_spectrum_is_scaled_like_a_whole_one():
    flux = np.ones((2, 3522))
    flux[1, :600] = np.nan
    np.testing.assert_allclose(normalise(flux)[:, -1], 3522**-0.5)


def test_removing_the_continuum_leaves_the_line():
    slope, line = (grid() / 5000) ** -2, with_line(400) - 1
    left = normalise((slope + line)[None], "continuum")[0]
    assert np.corrcoef(left, line)[0, 1] > 0.99


def test_contrasts_tell_narrow_lines_from_broad():
    flux = np.array([with_line(100), with_line(800), with_line(1, height=0)])
    contrasts, _ = profile_features(flux, grid(), [6564.6, 3890.0])
    assert contrasts.shape == (3, 4)
    assert contrasts[:2].argmax(axis=1).tolist() == [0, 2]
    np.testing.assert_allclose(contrasts[2], 0, atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_no_object_is_in_both_halves(seed):
    objects = np.random.default_rng(seed).integers(0, 60, 150)
    for training, test in half_splits(objects < 20, objects, 5, seed):
        assert sorted([*training, *test]) == list(range(150))
        assert not set(objects[training]) & set(objects[test])
        sides = [len(set(objects[part][objects[part] < 20])) for part in (training, test)]
        assert sides[0] - sides[1] in {0, 1}
