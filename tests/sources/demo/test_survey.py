import numpy as np
import pandas as pd
import pytest

import varstar_dash as vd
from varstar_dash.classes import GALAXIES, OGLE_CLASSES
from varstar_dash.sources.demo.populations import draw_catalogue, survey_counts
from varstar_dash.sources.demo.survey import build_demo
from varstar_dash.sources.pipeline.build import build_collection
from varstar_dash.sources.pipeline.chunks import StarBand
from varstar_dash.store.manifest import Origin


def lmc(collection, name):
    return collection.select(galaxies=["LMC"], classes=[name])


def intensity_mean(photometry):
    return -2.5 * np.log10(np.mean(10 ** (-0.4 * photometry.mag)))


def test_the_demo_has_every_class_in_every_galaxy_and_is_marked(demo):
    assert {(block.galaxy, block.star_class) for block in demo.blocks} == {
        (galaxy, name) for galaxy in GALAXIES for name in OGLE_CLASSES
    }
    assert demo.simulated
    assert demo.stars["id"].str.startswith("SIM-").all()
    assert not demo.manifest.left_out


def test_the_paper_scale_is_the_papers_table_1():
    stars = draw_catalogue(survey_counts("paper"), np.random.default_rng(0))
    assert stars["galaxy"].value_counts().to_dict() == {"LMC": 71_025, "MW": 54_017, "SMC": 18_889}
    assert stars.groupby(["galaxy", "class"]).size()["LMC", "FU"] == 2_428
    assert stars["id"].is_unique
    assert stars.drop(columns="v_mag").notna().all(axis=None)
    assert stars["i_mag"].between(7, 21).all()


@pytest.mark.parametrize("count", [1, 7, 500])
def test_any_number_of_stars_is_built_with_100_points_each(empty_home, count):
    stars = build_demo("few", stars=count).stars
    assert len(stars) == count
    assert (stars["points"] == 100).all()


def test_the_same_request_builds_the_same_survey(empty_home):
    assert build_demo("one", stars=300).key == build_demo("two", stars=300).key


@pytest.mark.parametrize("name", ["RRab", "RRc", "FU", "FO", "T2"])
def test_simulated_pulsators_resemble_the_real_ones(demo, ogle, name):
    simulated, real = lmc(demo, name), lmc(ogle, name)
    columns = ["period", "amplitude", "r21"]
    assert list(simulated.stars[columns].median()) == pytest.approx(
        list(real.stars[columns].median()), rel=0.35 if name == "T2" else 0.2
    )
    mean_curves = [sample.curves("smooth").mean(axis=0) for sample in (simulated, real)]
    assert np.abs(np.subtract(*mean_curves)).max() < 0.12


def test_the_cepheids_follow_the_real_relation_and_put_the_smc_behind_the_lmc(demo):
    fits = vd.period_luminosity(demo.select(classes=["FU"]))
    assert list(fits.table.loc[0, ["slope", "intercept"]]) == pytest.approx(
        [-3.314, 15.889], abs=0.1
    )
    assert fits.table.loc[0, "scatter"] < 0.12
    assert fits.relative_moduli["modulus"].item() == pytest.approx(0.5, abs=0.08)


def test_the_simulated_cepheids_have_the_ten_day_resonance(demo):
    assert 0.88 <= vd.breaks(lmc(demo, "FU")).table.loc[0, "log_period"] <= 1.05


def test_phase_zero_is_maximum_light_or_a_binarys_primary_minimum(demo):
    assert np.median(lmc(demo, "FU").curves("smooth")[:, 0]) < 0.02
    assert np.median(lmc(demo, "EB").curves("smooth")[:, 0]) > 0.95


def test_contact_binaries_vary_all_the_time_and_detached_ones_mostly_rest(demo):
    binaries = demo.select(galaxies=["MW"], classes=["EB"])
    at_rest = pd.Series((binaries.curves("smooth") < 0.2).mean(axis=1))
    usual = at_rest.groupby(binaries.stars["subtype"].to_numpy()).median()
    assert usual["C"] < 0.5 < usual["NC"]


def test_the_photometry_has_seasons_honest_errors_and_the_catalogues_means(demo):
    bright, faint = (lmc(demo, name).stars.dropna().iloc[0] for name in ("FU", "RRc"))
    errors = []
    for star in (bright, faint):
        bands = demo.photometry(star.name)
        assert (np.diff(bands["I"].time) > 100).sum() == 5
        assert intensity_mean(bands["I"]) == pytest.approx(star["i_mag"], abs=0.03)
        assert intensity_mean(bands["V"]) == pytest.approx(star["v_mag"], abs=0.15)
        errors.append(np.median(bands["I"].err))
        assert star["noise"] * star["amplitude"] == pytest.approx(errors[-1], rel=0.35)
    assert errors[1] > 3 * errors[0]


def import_own(demo, name):
    star = demo.stars.iloc[:1][["id", "period"]]
    series = [StarBand(0, "I", demo.photometry(0)["I"])]
    return build_collection(name, star, [lambda: series], origin=Origin()).key


def test_running_it_again_changes_nothing_and_another_size_needs_replace(empty_home, cli):
    assert cli("demo", "--stars", 40).exit_code == 0
    assert vd.open_collection("demo-spectra").simulated
    assert "Already built" in cli("demo", "--stars", 40, "--name", "DEMO").stdout
    assert "--replace" in cli("demo", "--stars", 50).stderr
    assert len(vd.open_collection("demo")) == 40
    cli("demo", "--stars", 50, "--replace")
    assert len(vd.open_collection("demo")) == 50


def test_a_users_own_collections_survive(demo, empty_home, cli):
    own, beside = import_own(demo, "demo"), import_own(demo, "mine-spectra")
    assert cli("demo").exit_code == 1
    assert "Kept the existing" in cli("demo", "--stars", 20, "--name", "mine", "--replace").stdout
    assert (vd.open_collection("demo").key, vd.open_collection("mine-spectra").key) == (own, beside)


@pytest.mark.parametrize(
    "options",
    [["--stars", 0], ["--stars", 10**9], ["--stars", 9, "--scale", "paper"], ["--name", "x" * 60]],
)
def test_a_bad_request_builds_nothing(empty_home, cli, options):
    assert "Error" in cli("demo", *options).stderr
    assert not list(empty_home.rglob("*.json"))
