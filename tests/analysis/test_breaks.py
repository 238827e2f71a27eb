import json

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

import varstar_dash as vd
from varstar_dash.science.photometry import Photometry
from varstar_dash.sources.pipeline.build import build_collection
from varstar_dash.sources.pipeline.chunks import StarBand
from varstar_dash.store.manifest import Origin


@pytest.fixture(scope="module")
def fundamental(ogle):
    return ogle.select(galaxies=["LMC"], classes=["FU"])


def survey(second_harmonic, stars=400, **columns):
    """Import stars whose R21 is that function of log P, with scatter that grows with period."""
    rng = np.random.default_rng(0)
    log_period = rng.uniform(0.2, 1.5, stars)
    ratio = second_harmonic(log_period) + rng.normal(0, 0.01 + 0.02 * log_period)
    time = np.sort(rng.uniform(0, 2000, 150))
    angle = 2 * np.pi * time / 10 ** log_period[:, None]
    mag = 15 - 0.2 * (np.cos(angle) + ratio[:, None] * np.cos(2 * angle + 0.8))
    mag += rng.normal(0, 0.005, mag.shape)
    series = [StarBand(row, "I", Photometry(time, mag[row])) for row in range(stars)]
    catalogue = pd.DataFrame({"id": range(stars), "period": 10**log_period, "epoch": 0.0})
    catalogue = catalogue.assign(**columns)
    return build_collection("planted", catalogue, [lambda: series], origin=Origin()).select()


@pytest.mark.parametrize("options", [{}, {"method": "linear"}, {"seed": 7}])
def test_the_strongest_real_fundamental_break_is_the_ten_day_resonance(fundamental, options):
    strongest = vd.breaks(fundamental, **options).table.iloc[0]
    assert 0.90 <= strongest["log_period"] <= 1.05
    assert strongest["low"] <= strongest["log_period"] <= strongest["high"]
    assert strongest["high"] - strongest["low"] <= 0.15


@pytest.mark.parametrize("method", ["smooth", "linear"])
@pytest.mark.parametrize("period", [(5, 20), (6, 15), (7, 12), (4, 13), (3, 30), (7, 50)])
def test_the_ten_day_resonance_is_found_in_any_range_that_holds_it(ogle, period, method):
    result = vd.breaks(ogle.select(["LMC"], ["FU"], period), method=method)
    assert 0.90 <= result.table["log_period"][0] <= 1.05
    ten_days = result.quoted.set_index("label").loc["10 d"]
    assert (ten_days["verdict"], ten_days["p_value"] <= 0.01) == ("break", True)


@pytest.mark.parametrize("method", ["smooth", "linear"])
@pytest.mark.parametrize("period", [None, (1, 6), (2, 5)])
def test_the_strongest_real_overtone_break_is_near_three_days(ogle, period, method):
    result = vd.breaks(ogle.select(["LMC"], ["FO"], period), method=method)
    assert 2.7 <= result.table["period"][0] <= 3.7
    assert result.quoted.set_index("label").loc["3.2 d", "verdict"] == "break"


def test_a_range_too_narrow_to_judge_says_no_power_and_gives_no_p_value(ogle, cli):
    choice = "breaks", "ogle", "--classes", "FU", "--period", "8.5:10.5"
    printed, words = json.loads(cli(*choice, "--json").stdout), cli(*choice).stdout
    assert (printed["breaks"], printed["reach"]) == ([], [])
    assert {(row["verdict"], row["p_value"]) for row in printed["quoted"]} == {("no power", None)}
    assert "10 d     no power" in words
    assert "The search has no power here" in words
    assert "No significant break" not in words


def test_a_search_without_a_break_says_where_it_had_power(ogle):
    result = vd.breaks(ogle.select(["LMC"], ["FU"], (2, 7)))
    ((low, high),) = 10 ** np.array(result.reach)
    assert 2 < low < 3 < 6 < high < 7
    assert result.conclusion.startswith(f"No significant break from {low:.3g} to {high:.3g} d.")


def test_one_break_confirms_only_the_nearest_quoted_period(empty_home):
    planted = survey(lambda x: 0.15 + 0.2 * (x > 0.56), galaxy="LMC", **{"class": "FO"})
    verdicts = vd.breaks(planted).quoted.set_index("label")["verdict"]
    assert list(verdicts[verdicts == "break"].index) == ["3.2 d"]


def test_a_break_planted_in_light_curves_is_found_after_import(empty_home):
    result = vd.breaks(survey(lambda x: 0.15 + 0.1 * x + 0.12 * (x > 0.77)))
    (found,) = result.table.itertuples()
    assert found.low <= 0.77 <= found.high
    assert found.fourier_best == "r21"
    assert result.quoted.empty


def test_light_curves_that_change_smoothly_have_no_break(empty_home, cli):
    assert vd.breaks(survey(lambda x: 0.25 + 0.1 * np.sin(4 * x))).table.empty
    assert json.loads(cli("breaks", "planted", "--json").stdout)["breaks"] == []
    assert "No significant break" in cli("breaks", "planted").stdout


def test_each_method_is_scored_by_its_best_series(demo):
    result = vd.breaks(demo.select(galaxies=["LMC"], classes=["FU"]))
    table, sharpness = result.table, result.sharpness
    assert table["strength"].is_monotonic_decreasing
    assert list(table["ica"]) == list(sharpness.filter(regex="^ic").max(axis=1))
    winners = table[["pca", "ica", "fourier"]].idxmax(axis=1)
    assert len(winners)
    assert list(table["sharpest"].str.lower()) == list(winners)


def test_the_command_gives_the_numbers_of_the_python_call_and_says_simulated(demo, cli, tmp_path):
    choice = "breaks", "demo", "--galaxy", "smc", "--classes", "fu", "--where", "period > 2"
    printed = json.loads(cli(*choice, "--json", "--out", tmp_path / "breaks.ecsv").stdout)
    table = vd.breaks(demo.select(galaxies=["SMC"], classes=["FU"], where="period > 2")).table
    columns = ["log_period", "low", "high", "p_value"]
    pd.testing.assert_frame_equal(pd.DataFrame(printed["breaks"])[columns], table[columns])
    assert printed["simulated"]
    assert printed["quoted"][-1]["p_value"] is None  # no star is near 63 days
    assert "simulated" in (tmp_path / "breaks.ecsv").read_text().lower()
    assert "SIMULATED" in cli(*choice).stdout


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        (["--classes", "FU,FO"], "choose one class"),
        (["--galaxy", "SMC", "--classes", "T2"], "at least 50"),
        (["--classes", "DCEP"], "no class 'DCEP'"),
        (["--classes", "FU", "--components", "0"], "whole number"),
    ],
)
def test_a_selection_that_cannot_be_searched_is_explained(demo, cli, choice, cause):
    result = cli("breaks", "demo", *choice)
    assert result.exit_code == 1
    assert cause in result.stderr


def test_the_progression_shows_the_bump_cross_from_the_falling_to_the_rising_branch(fundamental):
    result = vd.progression(fundamental, method="smooth")
    assert result.table["stars"].sum() >= 0.99 * len(fundamental)

    def bump(period):
        """Where the curve is flattest, away from both extremes, as a phase from maximum."""
        step = (result.table["log_period"] - np.log10(period)).abs().argmin()
        curve = np.roll(result.curves[step], 500 - result.curves[step].argmin())
        slope = np.where((curve > 0.08) & (curve < 0.75), np.abs(np.gradient(curve)), np.inf)
        return (slope.argmin() - 500) / 1000

    assert bump(6) > bump(8) > 0 > bump(12)


def test_the_progression_command_gives_the_curves_of_the_python_call(demo, cli, tmp_path):
    choice = "progression", "demo", "--classes", "FU", "--period", "3:30", "--where", "I < 16"
    options = "--method", "linear", "--steps", 5
    printed = json.loads(cli(*choice, *options, "--json", "--out", tmp_path / "p.ecsv").stdout)
    sample = demo.select(classes=["FU"], period=(3, 30), where="I < 16")
    result = vd.progression(sample, method="linear", steps=5)
    assert np.array_equal([step["curve"] for step in printed["steps"]], result.curves)
    saved = Table.read(tmp_path / "p.ecsv")
    assert list(saved["id"]) == list(result.table["id"])
    assert list(saved["phase_25"]) == pytest.approx(result.curves[:, 250])
    expected = {"content_id": demo.key, "where": "I < 16", "method": "linear", "steps": 5}
    assert expected.items() <= saved.meta["parameters"].items()
    words = cli(*choice, *options).stdout
    assert "SIMULATED" in words
    assert result.table["id"][0] in words


def test_a_progression_says_what_it_mixed_and_left_out(demo):
    sample = demo.select(["LMC"], ["FU", "FO"])
    result = vd.progression(sample, steps=60)
    mixed, left_out = result.notes
    assert "FU, FO" in mixed
    assert f"{len(sample) - result.table['stars'].sum()} stars" in left_out


def test_a_progression_needs_stars_in_its_steps(demo):
    sparse = demo.select(galaxies=["LMC"], classes=["Mira"]).subset(range(4))
    with pytest.raises(vd.VarstarError, match="fewer steps"):
        vd.progression(sparse, steps=100)
