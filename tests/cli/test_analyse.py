import json

import numpy as np
import pytest
from astropy.table import Table

import varstar_dash as vd


def test_json_holds_what_python_computes(cli, ogle):
    done = cli(
        *("analyse", "ogle", "--galaxy", "lmc", "--classes", "FU, fo", "--period", "1:", "--json"),
        *("--method", "smooth", "--components", 4, "--clusters", 3, "--seed", 7, "--standardise"),
        *("--cluster-on", "pc", "--features", "log_period,amplitude"),
    )
    sample = ogle.select(["LMC"], ["FU", "FO"], (1, None))
    options = {"method": "smooth", "components": 4, "clusters": 3, "seed": 7, "standardise": True}
    result = vd.analyse(sample, **options, cluster_on="pc", features=["log_period", "amplitude"])
    printed = json.loads(done.stdout)
    assert printed["stars"] == len(sample)
    assert printed["counts"] == sample.stars["class"].astype(str).value_counts().to_dict()
    for name in ("eigenvalues", "explained", "components", "inertia", "ari"):
        np.testing.assert_array_equal(printed[name], getattr(result, name))
    assert printed["parameters"].items() >= options.items()


def test_the_report_shows_variances_clusters_and_notes(cli, ogle):
    text = cli("analyse", "ogle", "--classes", "RRab,EB,Mira,T2", "--recipe", "groups").stdout
    assert "828 stars (272 RRab, 203 T2, 295 EB, 58 Mira)" in text
    result = vd.analyse(ogle.select(classes=["RRab", "EB", "Mira", "T2"]), recipe="groups")
    assert f"Adjusted Rand index: {result.ari:.3f} against the groups" in text
    assert "SIMULATED" not in text
    assert (
        "do not reach 85%"
        in cli("analyse", "ogle", "--classes", "RRab", "--method", "linear").stdout
    )


@pytest.mark.parametrize("suffix", ["csv", "ecsv", "fits"])
def test_simulated_stars_are_written_and_marked(cli, demo, tmp_path, suffix):
    path = tmp_path / f"stars.{suffix}"
    assert "SIMULATED" in cli("analyse", "demo", "--classes", "T2", "--out", path).stdout
    table, expected = Table.read(path), vd.analyse(demo.select(classes=["T2"])).table
    assert table.colnames == [*expected.columns, "simulated"]
    assert list(table["id"]) == list(expected["id"])
    np.testing.assert_array_equal(np.float32(table["ic1"]), expected["ic1"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--period", "1-10"], "MIN:MAX"),
        (["--period", "10:1"], "give the shorter first"),
        (["--period", "5000:"], "has no stars"),
        (["--classes", "Cepheid"], "Choose from"),
        (["--clusters", "0"], "from 1 to 100"),
        (["--out", "stars.txt"], ".csv, .ecsv or .fits"),
    ],
)
def test_bad_input_is_named(cli, demo, arguments, cause):
    done = cli("analyse", "demo", "--json", *arguments)
    assert (done.exit_code != 0, done.stdout) == (True, "")
    assert cause in done.stderr
