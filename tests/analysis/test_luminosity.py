from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from varstar_dash import VarstarError
from varstar_dash.analysis.cepheids.luminosity import magnitudes, parse_moduli, period_luminosity
from varstar_dash.store.columns.reading import Columns
from varstar_dash.store.columns.stored import StoredColumns
from varstar_dash.store.sample import Sample


def population(galaxy, name, modulus, *, count=200, subtype="", offset=0.0, seed=0):
    """Stars on M_W = −3.3 log P − 2.6 + offset, with 0.05 mag of scatter."""
    rng = np.random.default_rng(seed)
    log_period = rng.uniform(0.2, 1.5, count)
    wesenheit = -3.3 * log_period - 2.6 + modulus + offset + rng.normal(0, 0.05, count)
    i_mag = wesenheit + 1.55 * 0.8
    names = {"galaxy": galaxy, "class": name, "subtype": subtype}
    return pd.DataFrame({**names, "period": 10**log_period, "i_mag": i_mag, "v_mag": i_mag + 0.8})


def sample(*populations):
    categories = dict.fromkeys(["galaxy", "class", "subtype"], "category")
    stars = pd.concat(populations, ignore_index=True).astype(categories)
    workspace = SimpleNamespace(entries=lambda state: {})
    columns = Columns(StoredColumns(stars, []), workspace, b"")
    collection = SimpleNamespace(stars=stars, columns=columns, column=stars.get)
    return Sample(collection, np.arange(len(stars)))


def test_the_real_lmc_wesenheit_relations_match_the_reference(ogle):
    fits = period_luminosity(ogle.select(galaxies=["LMC"])).table.set_index("class")
    assert list(fits.index) == ["RRab", "RRc", "FU", "FO", "T2"]
    columns = ["slope", "intercept"]
    assert list(fits.loc["FU", columns]) == pytest.approx([-3.314, 15.889], abs=0.02)
    assert list(fits.loc["FO", columns]) == pytest.approx([-3.430, 15.394], abs=0.02)
    assert fits.loc["FU", "scatter"] == pytest.approx(0.077, abs=0.005)
    assert fits.loc["FU", ["stars", "clipped", "left_out"]].sum() == 2429


@pytest.mark.parametrize("band", ["W", "M_W", "i"])
def test_galaxies_get_their_own_fits_and_a_relative_modulus(band):
    both = sample(population("LMC", "FU", 18.5), population("SMC", "FU", 19.1, seed=1))
    fits = period_luminosity(both, band)
    assert list(fits.table["galaxy"]) == ["LMC", "SMC"]
    assert fits.table["scatter"].max() < 0.06
    (row,) = fits.relative_moduli.itertuples()
    assert (row.galaxy, row.reference) == ("SMC", "LMC")
    assert row.modulus == pytest.approx(0.6, abs=3 * row.modulus_err)


def test_an_empty_selection_has_no_fits(demo):
    assert period_luminosity(demo.select(period=(1e5, None))).table.empty


def test_the_milky_way_has_no_fit_or_absolute_magnitude_until_given_a_modulus():
    bulge = sample(population("MW", "FU", 14.5))
    fits = period_luminosity(bulge)
    assert fits.table.empty
    assert "modulus" in fits.notes[0]
    assert np.isnan(magnitudes(bulge, "M_I")).all()
    placed = period_luminosity(bulge, "M_W", {"mw": 14.5})
    assert placed.table["intercept"].item() == pytest.approx(-2.6, abs=0.03)


def test_a_given_modulus_replaces_the_published_one():
    stars = sample(population("LMC", "FU", 18.5))
    assert np.allclose(stars.column("v_mag") - magnitudes(stars, "M_V"), 18.477)
    assert np.allclose(stars.column("v_mag") - magnitudes(stars, "M_V", (("LMC", 18.0),)), 18.0)


def test_miras_and_binaries_are_fitted_only_on_request():
    stars = sample(population("LMC", "EB", 18.5), population("LMC", "Mira", 18.5))
    assert period_luminosity(stars).table.empty
    assert list(period_luminosity(stars, all_classes=True).table["class"]) == ["EB", "Mira"]


@pytest.mark.parametrize("subtype", ["RVTau", "RV Tau", "pWVir"])
def test_bright_type_ii_kinds_are_left_out_but_keep_their_residuals(subtype):
    bright = population("LMC", "T2", 18.5, count=100, subtype=subtype, offset=-0.5)
    fits = period_luminosity(sample(population("LMC", "T2", 18.5, subtype="WVir"), bright))
    assert fits.table["left_out"].item() == 100
    assert not fits.used[200:].any()
    assert fits.residuals[200:].mean() == pytest.approx(-0.5, abs=0.03)


def test_stars_without_v_and_groups_too_small_are_reported():
    blind = population("LMC", "FU", 18.5, count=7).assign(v_mag=np.nan)
    fits = period_luminosity(sample(blind, population("SMC", "FU", 19, count=3)))
    assert fits.table.empty
    assert "7 stars with no W" in fits.notes[0]
    assert "SMC FU has too few" in fits.notes[-1]


@pytest.mark.parametrize("text", ["MW=14.5, LMC=18", "MW 14.5; LMC: 18 ", "MW = 14,5 LMC=18.0"])
def test_moduli_are_read_as_people_type_them(text):
    assert parse_moduli(text) == (("MW", 14.5), ("LMC", 18.0))


@pytest.mark.parametrize(
    "text", ["14.5", "MW=far", "M31=24", "MW=8000", "MW=-14", "a 1 " * 45 + "!"]
)
def test_a_bad_modulus_is_refused(text):
    with pytest.raises(VarstarError, match="modul"):
        period_luminosity(sample(population("MW", "FU", 14.5)), moduli=parse_moduli(text))
