import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

import varstar_dash as vd
from benchmarks.identify_accuracy import classified, half, recalls
from tests.reference.periods import eclipses, nights, observe, sawtooth, sinusoid
from varstar_dash.analysis.identify.reading import Reading, read_either
from varstar_dash.formats.curves.reader import LightCurve
from varstar_dash.formats.spectra.reader import Spectrum
from varstar_dash.formats.table_export import Export


@pytest.fixture(scope="module")
def reference(ogle):
    return vd.train_reference(ogle)


@pytest.fixture
def files(real_data):
    return real_data / "lightcurve-files"


def table(form, period, band="I", seed=0):
    star = observe(np.random.default_rng(seed), form, period, noise=0.01)
    return pd.DataFrame({"time": star.time, "mag": star.mag, "err": star.err, "band": band})


@pytest.mark.parametrize(
    ("name", "period", "tolerance", "star_class"),
    [
        ("ztf_irsa_dde60_zr.csv", 1.7764, 5e-5, "EB"),
        ("asassn_skypatrol1_dde60.csv", 1.7764, 5e-5, "EB"),
        ("atlas_forced_dde60.txt", 1.7764, 5e-5, "EB"),
        ("asassn_photdb_u170.csv", 3.20341, 1e-4, "EB"),
        ("linear_14752041.csv", 0.72988, 2e-5, "EB"),
        ("sdss_s82_rrab_4099.csv", 0.641754, 1e-5, "RRab"),
        ("aavso_eta_aql.csv", 7.1766, 5e-4, "FU"),
        ("aavso_chi_cyg.tsv", 408, 0.03 * 408, "Mira"),
    ],
)
def test_known_stars_get_their_period_and_class(
    files, reference, name, period, tolerance, star_class
):
    result = vd.identify(files / name, reference)
    assert result.period == pytest.approx(period, abs=tolerance)
    assert result.star_class == star_class
    assert sum(result.probabilities.values()) == pytest.approx(1)
    assert not result.unlike


def test_cross_validated_accuracy_holds_on_thinned_curves_too(ogle, reference):
    assert reference.classifier.balanced_accuracy >= 0.96
    stars = half(ogle.stars, "even").groupby("class").sample(30, random_state=0)
    thinned = classified(ogle, stars)["100 points"]
    assert recalls(thinned, stars["class"]).mean() >= 0.93


def test_phase_zero_is_maximum_light_but_a_binarys_primary_minimum(reference):
    binary = vd.identify(table(eclipses(0.6, 0.2), 3.3), reference)
    assert (binary.epoch / 3.3 + 0.3 + 0.5) % 1 == pytest.approx(0.5, abs=0.004)
    assert vd.identify(table(sawtooth, 0.57), reference).shape.smooth[0] == pytest.approx(
        0, abs=1e-4
    )
    assert vd.identify(table(sawtooth, 0.57), reference, epoch=12.5).epoch == 12.5


def test_brightness_and_time_offset_do_not_reach_the_class(reference):
    star = table(sawtooth, 3.1)
    moved = star.assign(mag=star["mag"] - 9, time=star["time"] + 2_450_000)
    one, other = vd.identify([star, moved], reference)
    assert other.probabilities == pytest.approx(one.probabilities, abs=1e-3)
    assert other.epoch - 2_450_000 == pytest.approx(one.epoch, abs=1e-5)


def test_noise_gets_no_class(reference):
    result = vd.identify(table(np.zeros_like, 1), reference)
    assert (result.period, result.star_class, result.probabilities) == (None, None, {})
    assert result.warnings[0].startswith("No significant period")


def test_a_wrong_given_period_is_warned_of_and_still_classified(reference):
    result = vd.identify(table(sawtooth, 3.1), reference, period=2.345)
    assert result.star_class
    assert any("little but scatter" in text for text in result.warnings)


@pytest.mark.parametrize(
    ("form", "period"), [(sinusoid, 0.07), (lambda cycles: -sawtooth(cycles), 0.57)]
)
def test_a_period_or_shape_unlike_the_reference_is_said_beside_the_class(reference, form, period):
    result = vd.identify(table(form, period), reference)
    assert result.unlike
    assert result.star_class in reference.classes


def test_amplitude_counts_toward_unlike_only_in_the_references_band(reference):
    same, other = (
        vd.identify(table(lambda cycles: 6 * sawtooth(cycles), 0.57, band), reference)
        for band in "IB"
    )
    assert same.unlike
    assert not any("band" in text for text in same.warnings)
    assert not other.unlike
    assert any("band, B, differs" in text for text in other.warnings)


def test_a_simulated_reference_is_named_as_such(demo):
    result = vd.identify(table(sawtooth, 0.57), demo)
    assert result.star_class == "RRab"
    assert result.as_dict()["simulated"]
    assert "simulated" in " ".join(result.warnings)


def test_a_users_own_classes_are_learnt_and_rare_ones_reported(empty_home, cli, tmp_path):
    forms = {"dipper": eclipses(0.6, 0.2), "pulser": sawtooth, "ROT": sinusoid, "": sawtooth}
    names = ["dipper"] * 8 + ["pulser"] * 8 + ["ROT"] * 2 + [""] * 6
    catalogue = pd.DataFrame({"id": range(24), "period": 3 + np.arange(24) / 77, "class": names})
    curves = [table(forms[c], p, seed=i).assign(id=i) for i, p, c in catalogue.itertuples(False)]
    pd.concat(curves).to_csv(points := tmp_path / "points.csv", index=False)
    for name, stars in ("own", catalogue), ("bare", catalogue[["id", "period"]]):
        stars.to_csv(path := tmp_path / f"{name}.csv", index=False)
        assert cli("import", "curves", path, "--photometry", points, "--name", name).exit_code == 0

    star = table(forms["dipper"], 3.05, seed=99)
    result = vd.identify(star, "own")
    assert list(result.probabilities) == ["dipper", "pulser"]
    assert result.probabilities["dipper"] < 0.95  # eight examples cannot give certainty
    assert any("ROT (2)" in text for text in result.warnings)

    bare = vd.identify(star, "bare")
    assert (bare.star_class, bare.period) == (None, result.period)
    assert bare.nearest["id"].iloc[0] in set(map(str, range(8)))
    assert any("cannot give a class" in text for text in bare.warnings)


def test_a_spectrum_is_never_read_as_a_light_curve(reference, tmp_path):
    flux = np.random.default_rng(0).normal(10, 1, 900)
    np.savetxt(path := tmp_path / "bare.txt", np.c_[np.geomspace(3800, 9200, 900), flux])
    with pytest.raises(vd.VarstarError, match="looks like a spectrum"):
        vd.identify(path, reference)
    assert len(vd.identify(path, reference, time="1").light_curve.photometry) == 900
    np.savetxt(path, np.c_[3800 + nights(np.random.default_rng(0), 900, 5400), flux])
    assert vd.identify(path, reference).period is None


def test_a_simulated_upload_is_marked_in_an_export_against_a_real_reference(reference, tmp_path):
    observed = table(sawtooth, 0.55)
    results = vd.identify([observed, observed.assign(simulated=True)], reference)
    export = Export.of(vd.results_table(results), {}, reference.collection.manifest)
    export.save(tmp_path / "stars.ecsv")
    saved = Table.read(tmp_path / "stars.ecsv")
    assert list(saved["simulated"]) == [False, True]
    assert saved.meta["simulated"]


def test_every_real_file_is_taken_for_what_it_is(real_data):
    sdss = sorted((real_data / "spectrum-files").rglob("spec-*.fits"))
    curves = sorted((real_data / "lightcurve-files").iterdir())
    assert min(len(sdss), len(curves)) > 5
    assert {type(read_either(path, Reading())) for path in sdss} == {Spectrum}
    assert {type(read_either(path, Reading())) for path in curves} == {LightCurve}


def test_a_pulsator_with_a_broad_lopsided_minimum_is_not_taken_for_a_binary(real_data, demo):
    result = vd.identify(real_data / "cases" / "qlp.fits", demo)
    assert (result.period, result.shape.amplitude) == pytest.approx((5.37, 0.65), abs=0.02)
