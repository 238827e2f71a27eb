import json

import pytest
from astropy.table import Table


def test_a_batch_keeps_its_order_and_reports_the_bad_file(cli, ogle, real_data, tmp_path):
    (empty := tmp_path / "empty.csv").touch()
    good = real_data / "lightcurve-files" / "linear_14752041.csv"
    noise = real_data / "lightcurve-files" / "gaia_alerts_Gaia16ams.csv"
    out = tmp_path / "results.fits"
    done = cli("identify", empty, good, noise, "--reference", "ogle", "--json", "--out", out)
    bad, binary, unknown = json.loads(done.stdout)
    assert done.exit_code == 1
    assert bad == {"file": str(empty), "error": bad["error"]}
    assert "empty.csv is empty" in done.stderr
    assert (binary["file"], binary["class"]) == (str(good), "EB")
    assert binary["period"] == pytest.approx(0.72988, abs=2e-5)
    assert (unknown["period"], unknown["class"], unknown["probabilities"]) == (None, None, {})
    saved = Table.read(out)
    assert saved["period"][1] == binary["period"]
    assert saved["p_EB"][1] == binary["probabilities"]["EB"]


def test_a_given_period_and_band_are_used_as_they_are(cli, ogle, real_data):
    file = real_data / "lightcurve-files" / "sdss_s82_rrab_4099.csv"
    done = cli("identify", file, "--reference", "ogle", "--period", 0.641754, "--band", "g")
    assert done.exit_code == 0
    for words in ("RRab", "0.641754 d", "in band g", "differs from the reference's, I"):
        assert words in done.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--period", "-1"], "positive number"),
        (["--period", "nan"], "positive number"),
        (["--shortest", "5", "--longest", "2"], "to a longer one"),
        (["--reference", "nowhere"], "nowhere"),
    ],
)
def test_bad_options_are_refused_before_any_file_is_read(cli, demo, options, message):
    done = cli("identify", "absent.csv", "--reference", "demo", *options)
    assert done.exit_code != 0
    assert message in done.stderr
    assert "absent.csv" not in done.stderr


def test_spectra_are_scored_against_a_collection_of_spectra(cli, sdss, real_data):
    galaxy = real_data / "spectrum-files" / "text" / "SDSS J115537.98-004614.2.csv"
    (result,) = json.loads(cli("identify", galaxy, "--reference", "sdss", "--json").stdout)
    assert result["class"] == "not CV"
    assert len(result["spc"]) == 3
