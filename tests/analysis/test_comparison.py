import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import varstar_dash as vd
from tests.analysis.toy_stars import toy_collection, wave
from varstar_dash.analysis.shapes import comparison


def test_fundamental_and_type_two_cepheids_differ(ogle, cli, tmp_path):
    path = tmp_path / "curves.csv"
    done = cli("compare", "ogle", "--by", "class", "--groups", "fu,T2", "--json", "--out", path)
    summary = json.loads(done.stdout)
    assert summary["p_value"] <= 0.01
    assert (summary["groups"], summary["stars"]) == (["FU", "T2"], [2429, 203])

    swapped = pickle.loads(pickle.dumps(vd.compare(ogle.select(), by="class", groups=["T2", "FU"])))
    assert swapped.p_value == summary["p_value"]
    assert np.allclose(pd.read_csv(path).difference, -swapped.curves.difference, atol=1e-6)
    assert "The shapes of T2 and FU differ at equal period" in swapped.verdict


def test_groups_of_other_periods_get_no_p_value(ogle, cli):
    arguments = "compare", "ogle", "--by", "class", "--groups", "Mira,RRab"
    assert json.loads(cli(*arguments, "--json").stdout)["p_value"] is None
    assert "too few periods in common" in cli(*arguments).stdout


def test_the_mean_curves_are_those_that_were_planted(empty_home):
    curves = [wave(0.2 + 0.1 * (n % 2), noise=0.02, seed=n) for n in range(80)]
    toy = toy_collection(curves, galaxy=["LMC", "SMC"] * 40)
    result = vd.compare(toy.select(), by="galaxy")
    assert (result.names, result.p_value) == (("LMC", "SMC"), 0.0005)
    harmonics = np.abs(np.fft.rfft(result.curves[["first", "second"]], axis=0))
    assert harmonics[2] / harmonics[1] == pytest.approx([0.2, 0.3], abs=0.003)
    assert "40 simulated stars" in repr(result)


def test_identical_stars_do_not_differ(empty_home):
    toy = toy_collection([wave()] * 40, galaxy=["LMC", "SMC"] * 20)
    assert vd.compare(toy.select(), by="galaxy").p_value == 1


def test_another_mix_of_classes_is_no_difference_in_shape(ogle):
    sample = ogle.select(classes=["FU", "FO"], period=(2, 3))
    share = np.where(sample.column("class") == "FU", 0.7, 0.3)
    result = vd.compare(sample.subset(np.random.default_rng(0).random(len(sample)) < share), sample)
    assert result.p_value > 0.05
    assert "the same class" in repr(result)


def test_a_condition_a_selection_and_one_group_all_face_the_rest(demo):
    sample = demo.select(classes=["FU"])
    results = [
        vd.compare(sample, by="galaxy", groups="SMC"),
        vd.compare(sample, by="galaxy == SMC"),
        vd.compare(demo.select(["SMC"], ["FU"]), sample),
    ]
    assert [result.names[1] for result in results] == ["the rest"] * 3
    assert all(result.curves.equals(results[0].curves) for result in results)
    assert sum(results[0].stars) == len(sample)


def test_only_so_many_pairs_are_read(demo, monkeypatch):
    monkeypatch.setattr(comparison, "MOST_PAIRS", 200)
    result = vd.compare(demo.select(), by="galaxy", groups="LMC")
    assert len(result.pairs) == result.curves.pairs[0] == 200
    assert "Of these, 200 spread over all periods are compared." in result.notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "compare takes a sample and the column"),
        ({"by": "galxy"}, "Did you mean galaxy"),
        ({"by": "galaxy"}, "Name two different groups"),
        ({"by": "galaxy", "groups": ["LMC", "lmc"]}, "Name two different groups"),
        ({"by": "galaxy", "groups": ["LMC", "M31"]}, "no group 'M31'"),
        ({"by": "amplitude"}, "such as amplitude > 0."),
        ({"by": "period > 0"}, "only the value true"),
        ({"by": "id"}, "too many for groups"),
    ],
)
def test_a_bad_choice_of_groups_is_explained(demo, options, message):
    with pytest.raises(vd.VarstarError, match=message):
        vd.compare(demo.select(), **options)


def test_the_column_that_follows_shape_ranks_first(own_demo, cli):
    result = vd.analyse(own_demo.select(classes=["FU"]))
    table = result.table[["id", "period", "pc2"]].rename(columns={"period": "p"})
    noise = np.random.default_rng(0).normal(size=(2, len(table)))
    table = table.assign(
        metals=noise[0] * table.pc2.std() / 10 - table.pc2,
        age=np.log10(table.p) + noise[1] / 50,
        rare=table.pc2[:5],
    )
    vd.attach(own_demo, ("t.csv", table.drop(columns="pc2")[5:].to_csv(index=False).encode()))
    found = vd.correlations(result)
    assert found.loc[0, ["column", "component", "stars"]].tolist() == [
        "metals",
        "pc2",
        len(table) - 5,
    ]
    assert found.correlation[0] < -0.9
    assert found.query("column == 'age'").p_corrected.min() > 0.05
    assert set(found[found.correlation.isna()].column) == {"p", "rare"}
    assert not {"r21", "period", "pc1"} & set(found.column)

    printed = cli("correlations", "demo", "--classes", "FU").stdout
    assert printed.splitlines()[3].split()[:2] == ["metals", "pc2"]
    assert "Fewer than 20 stars have a value of rare." in printed
    done = cli("correlations", "demo", "--classes", "FU", "--column", "2 * metals", "--json")
    assert json.loads(done.stdout)["correlations"][0]["correlation"] == found.correlation[0]


def test_two_surveys_are_compared_by_origin_whatever_their_noise_and_epochs(
    ogle, tmp_path, request
):
    stars, rng = ogle.select(classes=["FU"]).stars[::6], np.random.default_rng(0)
    photometry = {row: ogle.photometry(row)["I"] for row in stars.index}
    request.getfixturevalue("empty_home")
    for name, half, noise in ("quiet", stars[::2], 0), ("noisy", stars[1::2], 0.06):
        points = pd.concat(
            pd.DataFrame({"id": id, "time": photometry[row].time, "mag": photometry[row].mag})
            for row, id in half.id.items()
        )
        points["mag"] += rng.normal(0, noise, len(points))
        points.to_parquet(tmp_path / "points.parquet", index=False)
        catalogue = half[["id", "period"]].assign(epoch=half.epoch + 5 * noise * half.period)
        catalogue.to_csv(tmp_path / "stars.csv", index=False)
        vd.import_curves(tmp_path / "stars.csv", photometry=tmp_path / "points.parquet", name=name)
    result = vd.compare(vd.combine(["quiet", "noisy"], name="both").select(), by="origin")
    assert result.p_value > 0.05
    assert result.ranges[0].difference.abs().max() < 0.02


def test_a_difference_between_curves_of_two_bands_is_not_put_down_to_the_stars(own_demo, tmp_path):
    vd.export(own_demo, tmp_path / "all.parquet")
    stars = own_demo.select(classes=["FU"], where="known(V)").stars[["id", "class", "period"]]
    for band, some in ("I", stars[:60]), ("V", stars[60:120]):
        some.to_csv(tmp_path / "stars.csv", index=False)
        vd.import_curves(tmp_path / "stars.csv", tmp_path / "all.parquet", name=band, band=band)
    result = vd.compare(
        vd.combine(["I", "V"], name="both").select(), by="origin", groups=["I", "V"]
    )
    assert result.bands == ("I", "V")
    assert "different bands (I against V)" in replace(result, p_value=0.001).verdict
