import numpy as np
import pandas as pd
import pytest

import varstar_dash as vd
from tests.sources.toy_survey import LONG, STARS, in_bands
from varstar_dash.sources.combined import copying
from varstar_dash.store.columns.adding import define, keep_joined
from varstar_dash.store.columns.description import Column


def others(frame):
    return frame.assign(id=frame["id"].str.replace("Cyg", "Aql"))


def by_origin(collection, name):
    found = collection.column(name).astype(object).groupby(collection.column("origin")).first()
    return [None if pd.isna(value) else value for value in found]


def assert_holds(combined, part):
    rows = np.flatnonzero(combined.column("origin") == part.name)
    rows = rows[pd.Index(combined.column("id")[rows]).get_indexer(part.column("id"))]
    for method in ("linear", "smooth"):
        np.testing.assert_array_equal(combined.matrix(method)[rows], part.matrix(method))
    found = combined.stars[list(part.stars)].iloc[rows].reset_index(drop=True)
    text = dict.fromkeys(found.select_dtypes("category"), "str")
    pd.testing.assert_frame_equal(found.astype(text), part.stars.astype(text), check_exact=True)
    for at in range(0, len(part), 1 + len(part) // 50):
        ours, theirs = combined.photometry(rows[at]), part.photometry(at)
        assert list(ours) == list(theirs)
        np.testing.assert_equal([*map(vars, ours.values())], [*map(vars, theirs.values())])


def test_every_star_keeps_its_curves_points_and_columns(build, monkeypatch):
    monkeypatch.setattr(copying, "_CHUNK_STARS", 3)
    first = build(STARS.assign(**{"class": ["FU", "RRab"] * 4}, feh=-1.5))
    second = build(others(STARS).assign(**{"class": "RRab"}), others(in_bands("I", "g")))
    combined = vd.combine([first, second.name], name="both")
    assert combined.manifest.counts == {"RRab": 12, "FU": 4}
    assert not combined.simulated
    assert not {"original_id", "curve_band"} & set(combined.columns)
    for part in first, second:
        assert_holds(combined, part)
    assert by_origin(combined, "feh") == [-1.5, None]
    assert len(combined.select(where=f"origin == '{second.name}' and g > 15")) == 8


def test_real_and_simulated_stars_share_one_fit(ogle, demo, cli, empty_home):
    combined = vd.combine([ogle, demo], name="both")
    assert combined.simulated
    assert combined.manifest.citations == ogle.manifest.citations
    assert combined.manifest.provenance["ogle: Source"] == ogle.manifest.provenance["Source"]
    assert combined.manifest.total_left_out == ogle.manifest.total_left_out
    for part in ogle, demo:
        assert_holds(combined, part)
    curves = np.vstack([part.select(classes=["FU"]).curves() for part in (ogle, demo)])
    variances = np.linalg.eigvalsh(np.cov(curves.T))[::-1]
    result = vd.analyse(combined.select(classes=["FU"]), components=3)
    np.testing.assert_allclose(result.explained[:3], variances[:3] / variances.sum(), rtol=1e-4)
    assert cli("verify", "both").exit_code == 0


def test_the_readme_that_a_citation_points_to_is_kept(build, cli, real_data):
    archive = vd.import_ogle(real_data / "ogle/ogle3/OIII-CVS/lmc/t2cep", name="t2")
    vd.combine([build(), archive], name="both")
    assert "Cepheid" in cli("list", "both", "--readme").stdout


def test_ids_that_clash_get_their_origin(build, cli, tmp_path):
    first, second = build(), build(STARS[:5].assign(id=STARS["id"][:5].str.upper()))
    a, b = first.name, second.name
    assert "10 stars, such as" in cli("combine", a, b, "--name", "both").stdout
    both = vd.open_collection("both")
    assert both.stars["id"][[0, 7, 8]].tolist() == [f"V 0 Cyg ({a})", "V 7 Cyg", f"V 0 CYG ({b})"]
    assert both.stars["original_id"][8] == "V 0 CYG"

    nested = vd.combine([both, first, second], name="nested")
    assert nested.stars["id"].nunique() == len(nested) == 26
    assert nested.column("origin").value_counts().to_dict() == {"both": 13, a: 8, b: 5}
    assert nested.column("origin_2").dropna().tolist() == both.column("origin").tolist()
    vd.export(nested, tmp_path / "nested.parquet")
    assert vd.import_curves(tmp_path / "nested.parquet", name="back").key == nested.key


def test_different_bands_are_recorded_and_can_be_made_one(build, tmp_path):
    parts = build(), build(others(STARS), others(in_bands("V", "I")))
    both = vd.combine(parts, name="both")
    assert by_origin(both, "curve_band") == ["I", "V"]
    assert "--band" in both.manifest.provenance["Curves are from different bands"]
    vd.export(both, tmp_path / "both.parquet")
    in_v = vd.import_curves(tmp_path / "both.parquet", name="v", band="V")
    assert (set(in_v.curve_bands()), len(in_v), "curve_band" in in_v.columns) == ({"V"}, 16, False)
    assert in_v.column("origin").tolist() == both.column("origin").tolist()


def test_columns_of_one_name_merge_only_if_they_are_alike(build):
    given = STARS.assign(z=0.5, n=3, flag=True, origin="halo", tag="a")
    first = build(given)
    second = build(others(STARS).assign(n=2.5, tag=7), others(in_bands("I", "z")))
    for part, unit in (first, "pc"), (second, "kpc"):
        table = part.stars[["id"]].assign(d=len(unit) + 0.5)
        keep_joined(part, table, [Column("d", unit=unit, origin="t.csv", simulated=unit == "pc")])
    define(first, "twice", "2 * n")
    define(second, "ratio", "pc1 / pc2")
    both = vd.combine([first, second], name="both")
    expected = {
        "n": [3, 2.5],
        "flag": [True, None],
        "z_2": [0.5, None],
        "origin_2": ["halo", None],
        "tag": ["a", None],
        "tag_2": [None, 7],
        "d": [2.5, None],
        "d_2": [None, 3.5],
        "twice": [6, None],
    }
    assert {name: by_origin(both, name) for name in expected} == expected
    assert [both.columns[name].unit for name in ("z", "d", "d_2")] == ["mag", "pc", "kpc"]
    assert both.columns["d"].simulated
    assert both.columns["ratio"].formula == "pc1 / pc2"


def test_a_part_can_be_replaced_by_the_combination(build, cli):
    first, second = build().name, build(others(STARS), others(LONG)).name
    assert "--replace" in cli("combine", first, second, "--name", first).stderr
    assert cli("combine", first, second, "--name", first, "--replace").exit_code == 0
    assert len(vd.open_collection(first)) == 16


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["demo"], "two or more different"),
        (["demo", "DEMO"], "two or more different"),
        (["demo", "nowhere"], "no collection named 'nowhere'"),
        (["demo", "demo-spectra"], "holds spectra"),
    ],
)
def test_what_cannot_be_combined_is_refused(demo_spectra, cli, names, message):
    result = cli("combine", *names, "--name", "refused")
    assert (result.exit_code, message in result.stderr) == (1, True)


def test_a_formula_follows_its_column_to_a_new_name(own_demo, tmp_path):
    vd.export(own_demo, tmp_path / "all.parquet")
    for name, start, value in ("a", 0, "high"), ("b", 20, 2.0):
        stars = own_demo.stars[["id", "period"]][start : start + 20].assign(mh=value)
        stars.to_csv(tmp_path / "stars.csv", index=False)
        part = vd.import_curves(tmp_path / "stars.csv", tmp_path / "all.parquet", name=name)
    vd.define(part, "f", "pc1 * mh")
    table = vd.analyse(vd.combine(["a", "b"], name="both").select(where="origin == b")).table
    np.testing.assert_allclose(table.f, 2 * table.pc1)
