import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

import varstar_dash as vd
from tests.sources.toy_survey import LONG, PERIODS, STARS, points
from varstar_dash.errors import VarstarError
from varstar_dash.sources.curves.importing import import_curves


def files(pattern, columns=("time", "mag", "err")):
    return {
        pattern.format(id=star, id_=star.replace(" ", "_").lower(), band=band): part[list(columns)]
        for (star, band), part in LONG.groupby(["id", "band"])
    }


def test_a_long_table_gives_each_star_its_own_points_by_band(build):
    collection = build()
    assert set(collection.stars["class"]) == set(collection.stars["galaxy"]) == {"unknown"}
    for row, star in enumerate(collection.stars["id"]):
        bands = collection.photometry(row)
        assert list(bands) == ["I", "V"]
        np.testing.assert_array_equal(bands["I"].mag, points(star)["mag"])
    np.testing.assert_allclose(collection.stars["v_mag"] - collection.stars["i_mag"], 1, atol=0.2)
    assert vd.analyse(collection.select(), components=2, clusters=2).table.shape[0] == 8


LAYOUTS = {
    "band folders": files("{band}/{id}.dat"),
    "band in the name": files("deep/er/{id_}_{band}.CSV"),
    "star folders": files("{id}/{band}.txt"),
    "a file a star": {f"{star}.csv": part for star, part in LONG.groupby("id")},
    "shuffled and repeated": pd.concat([LONG, LONG[:50]]).sample(frac=1, random_state=0),
    "another spelling": LONG.assign(id=LONG["id"].str.upper()).rename(columns={"id": "Source_ID"}),
    "a spreadsheet's": "\ufeffPoints\r\n" + LONG.to_csv(index=False, sep=";", decimal=","),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_of_the_photometry_gives_the_same_collection(build, layout):
    assert build(photometry=LAYOUTS[layout]).key == build().key


def test_a_catalogue_may_name_the_files(build):
    named = {f"{n}.csv": points(star) for n, star in enumerate(PERIODS)}
    assert (
        build(STARS.assign(file=list(named)), named).key
        == build(STARS, LONG.query("band == 'I'")).key
    )


def test_a_long_table_or_nested_parquet_may_be_its_own_catalogue(build, tmp_path):
    stars = STARS[["id", "period"]]
    LONG.merge(stars).to_csv(tmp_path / "long.csv", index=False)
    curves = [part.drop(columns="id").to_dict("records") for _, part in LONG.groupby("id")]
    stars.assign(lc=curves).to_parquet(tmp_path / "nested.parquet")
    keys = {
        import_curves(tmp_path / name, name=name).key for name in ("long.csv", "nested.parquet")
    }
    assert keys == {build(stars).key}


def test_another_time_offset_gives_the_same_curves(build):
    moved = build(STARS.assign(epoch=2455000.0), LONG.assign(time=LONG["time"] + 2450000))
    np.testing.assert_allclose(moved.matrix(), build().matrix(), atol=1e-4)


def test_an_epoch_on_another_offset_than_the_points_is_not_used(build):
    mismatched = build(STARS.assign(epoch=2455000.0))
    assert mismatched.key == build(STARS.drop(columns="epoch")).key
    assert any("Epoch measured" in label for label in mismatched.manifest.provenance)


def test_missing_periods_are_searched_for_and_noise_is_left_out(build):
    noise = points("V 7 Cyg").assign(mag=np.random.default_rng(1).normal(15, 0.01, 80))
    stars = STARS.assign(period=STARS["period"].mask(STARS.index >= 5))
    collection = build(stars, pd.concat([LONG[LONG["id"] != "V 7 Cyg"], noise]))
    np.testing.assert_allclose(collection.stars["period"], STARS["period"][:7], rtol=1e-3)
    assert list(collection.stars["period_searched"]) == [False] * 5 + [True] * 2
    [(reason, ids)] = collection.manifest.left_out.items()
    assert ("no significant" in reason, ids) == (True, ["V 7 Cyg"])


def test_the_band_of_every_star_is_on_record_and_can_be_chosen(build):
    mixed = LONG[(LONG["id"] != "V 0 Cyg") | (LONG["band"] == "V")]
    provenance = build(STARS, mixed).manifest.provenance
    assert provenance["Curves from band I"].startswith("7 stars")
    assert "V 0 Cyg" in provenance["Curves from band V"]
    assert build(STARS, mixed, band="I").manifest.left_out == {
        "It has no band 'I'. It has V.": ["V 0 Cyg"]
    }


def test_a_band_that_nearly_all_stars_have_is_required_of_the_rest(build):
    copies = pd.concat([STARS, STARS.assign(id=STARS["id"] + "b")])
    mixed = pd.concat([LONG, LONG.assign(id=LONG["id"] + "b")])
    mixed = mixed[(mixed["id"] != "V 0 Cyg") | (mixed["band"] == "V")]
    [(reason, ids)] = build(copies, mixed).manifest.left_out.items()
    assert ("no band I" in reason, ids) == (True, ["V 0 Cyg"])
    assert len(build(copies, mixed, band="any")) == 16


def test_bad_missing_doubled_and_stray_files_are_all_reported(build):
    folder = {f"{star}.csv": points(star) for star in list(PERIODS)[1:]}
    folder |= {"V 1 Cyg.csv": "<html>", "V_2_Cyg.txt": points("V 2 Cyg"), "notes.md": "x"}
    folder["V/V 3 Cyg.csv"] = "<html>"
    manifest = build(STARS, folder).manifest
    reasons = {ids[0]: reason for reason, ids in manifest.left_out.items()}
    assert manifest.total == 5
    assert manifest.provenance["Band V left out, as unreadable or too short"] == "V 3 Cyg"
    assert "no light curve" in reasons["V 0 Cyg"]
    assert "web page" in reasons["V 1 Cyg"]
    assert "both this star" in reasons["V 2 Cyg"]
    assert manifest.provenance["Not in the catalogue, so not read"] == "notes.md"


@pytest.mark.parametrize("layout", ["long", "itself", "nested", "files", "named files"])
def test_stars_whose_names_differ_in_a_letters_case_stay_apart(build, tmp_path, layout):
    names = {"V 0 Cyg": "U Her", "V 1 Cyg": "u Her", "V 2 Cyg": "RR Lyr"}
    stars = STARS[:3].replace(names)
    long = LONG[LONG["id"].isin(names) & (LONG["band"] == "I")].replace(names)
    long["id"] = long["id"].replace({"RR Lyr": "rr lyr"})
    parts = {star: long[long["id"] == star].drop(columns="id") for star in long["id"].unique()}
    folder = {f"{star.replace(' ', '_')}.csv": part for star, part in parts.items()}
    if layout == "itself":
        stars.assign(id=list(parts)).merge(long).to_parquet(tmp_path / "all.parquet")
    elif layout == "nested":
        curves = [part.to_dict("records") for part in parts.values()]
        stars.assign(lc=curves).to_parquet(tmp_path / "all.parquet")
    collection = {
        "long": lambda: build(stars, long),
        "files": lambda: build(stars, folder),
        "named files": lambda: build(
            stars.assign(file=[f.replace("rr_", "RR_") for f in folder]), folder
        ),
    }.get(layout, lambda: import_curves(tmp_path / "all.parquet", name="all"))()
    for given, name in names.items():
        found = collection.photometry(collection.find(name))["I"]
        np.testing.assert_array_equal(found.mag, points(given)["mag"])


def test_a_star_never_takes_the_points_of_its_namesake(build):
    stars = STARS.replace({"V 0 Cyg": "U Her", "V 1 Cyg": "u Her"})
    long = LONG[LONG["id"] != "V 0 Cyg"].replace({"V 1 Cyg": "u Her"})
    for photometry in long, {f"{star}.csv": part for star, part in long.groupby("id")}:
        assert list(build(stars, photometry).manifest.left_out.values()) == [["U Her"]]


def test_a_cluster_gives_the_plain_import(build):
    stars, folder = STARS.assign(period=STARS["period"][1:]), LAYOUTS["band folders"]
    with LocalCluster(
        processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as c:
        assert build(stars, folder, scheduler=c.scheduler_address).key == build(stars, folder).key


def test_simulated_photometry_stays_marked(build):
    assert not build().simulated
    assert build(STARS, LONG.assign(simulated=True)).simulated


@pytest.mark.parametrize(
    ("photometry", "message"),
    [
        (LONG.drop(columns="id"), "no column that tells the stars apart"),
        (LONG.assign(id="x" + LONG["id"]), "No star of stars.csv, such as 'V 0 Cyg'"),
        (LONG.assign(time=LONG["time"] * 24), "do not fold"),
    ],
    ids=["no ids", "other ids", "hours"],
)
def test_photometry_that_does_not_fit_the_catalogue_is_refused(build, photometry, message):
    with pytest.raises(VarstarError, match=message):
        build(STARS, photometry)


def test_real_stars_from_a_plain_catalogue_equal_those_from_the_archive(
    ogle, cli, tmp_path, empty_home
):
    sample = ogle.select(classes=["T2"]).stars.iloc[:40]
    sample[["id", "period", "epoch"]].assign(type="CWA").to_csv(tmp_path / "t2.csv", index=False)
    for row, star in sample["id"].items():
        points = ogle.photometry(row)["I"]
        np.savetxt(tmp_path / f"{star}.dat", np.c_[points.time, points.mag, points.err])
    result = cli("import", "curves", tmp_path / "t2.csv", "--photometry", tmp_path, "--name", "t2")
    assert "40 stars (T2 40)" in result.stdout
    np.testing.assert_allclose(
        vd.open_collection("t2").matrix(), ogle.matrix()[sample.index], atol=1e-5
    )


def test_epochs_that_are_half_a_day_off_give_way_to_measured_ones(own_demo, tmp_path):
    sample = own_demo.select(classes=["RRc", "FO"])
    stars = sample.stars[:: len(sample) // 30]
    curves = {star.id: own_demo.photometry(row)["I"] for row, star in stars.iterrows()}
    long = pd.concat(
        pd.DataFrame({"id": id, "hjd": p.time, "mag": p.mag}) for id, p in curves.items()
    )
    long.to_csv(tmp_path / "points.csv", index=False)
    for name, offset in ("right", 0), ("off", 0.5):
        table = stars[["id", "period"]].assign(epoch=stars.epoch + offset)
        table.to_csv(tmp_path / "stars.csv", index=False)
        imported = import_curves(tmp_path / "stars.csv", tmp_path / "points.csv", name=name)
        assert set(imported.stars.epoch_measured) == {bool(offset)}
        assert np.median(imported.matrix()[:, 0]) < 0.05
