"""An import keeps every column of the catalogue, and a mean magnitude for every band."""

import numpy as np
import pandas as pd
import pytest

import varstar_dash as vd
from tests.sources.toy_survey import LONG, STARS, in_bands
from varstar_dash.errors import VarstarError
from varstar_dash.store.columns.adding import define, keep_joined
from varstar_dash.store.columns.description import Column

GAIA = [str(5813181197970338561 + n) for n in range(8)]
OWN = {
    "[Fe/H]": [-1.5, None, -0.5, -2.25, -1.0, -1.25, -0.75, 0.0],
    "Gaia DR3": [None, *GAIA[1:]],
    "visits": pd.array([3, None, 5, 6, 7, 8, 9, 10], "Int64"),
    "blended": pd.array([True, False, None, *[False] * 5], "boolean"),
    "label": ["ab", "c", None, "=1+1", "<b>δ", "ab", "ab", "c"],
    "d (kpc)": np.arange(8) + 0.5,
    "No.": ["007", *"1234567"],
}


def values(collection, name):
    return [None if pd.isna(value) else value for value in collection.column(name)]


def plain_mean(points):
    return -2.5 * np.log10(np.mean(10 ** (-0.4 * points.mag)))


def test_own_columns_keep_their_names_values_types_and_units(build):
    collection = build(STARS.assign(**{"class": "RRab"}, **OWN))
    assert list(collection.columns.stored.frame)[-len(OWN) :] == list(OWN)
    for name, given in OWN.items():
        assert values(collection, name) == [None if pd.isna(one) else one for one in given]
    kinds = [collection.columns[name].kind for name in OWN]
    assert kinds == ["number", "text", "number", "flag", "text", "number", "text"]
    assert (collection.column("visits").dtype, collection.columns["d (kpc)"].unit) == (
        "Int64",
        "kpc",
    )
    assert len(collection.select(where="`[Fe/H]` < -1 and not blended")) == 2
    assert collection.columns["d (kpc)"].title == "d (kpc)"
    assert collection.manifest.format == 1


def test_long_ids_that_were_given_a_point_stay_exact(build):
    assert values(build(STARS.assign(gaia=[f"{star}.0" for star in GAIA])), "gaia") == GAIA


def test_the_report_points_at_the_cell_that_makes_a_column_text(build):
    collection = build(STARS.assign(feh=[-1.5, "<-2", *[-0.5] * 6], gaia=GAIA))
    assert values(collection, "feh")[:2] == ["-1.5", "<-2"]
    assert "feh (stars.csv, line 3)" in collection.manifest.provenance.values()


def test_arrays_and_raw_bytes_are_named_as_not_kept(empty_home, tmp_path):
    stars = STARS.assign(apertures=[[1, 2]] * 8, stamp=b"\xff\0", ratio=[np.inf, *[0.5] * 7])
    stars.to_parquet(tmp_path / "stars.parquet")
    LONG.to_parquet(tmp_path / "points.parquet")
    collection = vd.import_curves(tmp_path / "stars.parquet", tmp_path / "points.parquet", name="a")
    assert "apertures, stamp" in collection.manifest.provenance.values()
    assert values(collection, "ratio")[:2] == [None, 0.5]


def test_the_content_id_follows_own_values_and_units(build):
    stars = STARS.assign(**OWN)
    others = [
        stars.assign(visits=stars["visits"].fillna(0)),
        stars.assign(label=stars["label"].fillna("d")),
        stars.rename(columns={"d (kpc)": "d (pc)"}),
    ]
    assert build(stars).key == build(stars).key
    assert len({build(one).key for one in [STARS, stars, *others]}) == 5


def test_padding_row_numbers_and_marks_are_not_columns(build):
    padded = STARS.to_csv().replace("\n", ",,\n")
    assert build(padded).key == build(STARS.assign(simulated=False)).key == build().key
    assert "columns.json" not in build().manifest.checksums


def test_a_taken_name_gets_a_number_and_the_report_says_so(build):
    stars = STARS.assign(amplitude=0.7, pc1="x", z=0.02, z_2=1.5, a=1, b=2)
    collection = build(stars.to_csv(index=False).replace(",b\n", ",a\n", 1), in_bands("g", "z"))
    found = {
        name: collection.column(name)[0]
        for name in ("amplitude_2", "pc1_2", "z_2", "z_3", "a (1)", "a (2)")
    }
    assert found == {
        "amplitude_2": 0.7,
        "pc1_2": "x",
        "z_2": 1.5,
        "z_3": 0.02,
        "a (1)": 1,
        "a (2)": 2,
    }
    assert collection.column("z").between(15.5, 16.5).all()
    assert "z is z_3" in collection.manifest.provenance["Columns renamed, as the name is taken"]


def test_every_band_gets_its_intensity_mean_and_letter_case_tells_bands_apart(build):
    collection = build(STARS, in_bands("I", "i", "g", "R", "r"))
    assert collection.columns.stored.bands == ["g", "r", "R", "i", "I"]
    for band in "IigRr":
        means = [plain_mean(collection.photometry(row)[band]) for row in range(8)]
        np.testing.assert_allclose(
            collection.column(band), means, atol=0.01 if band == "I" else 1e-9
        )
    assert values(collection, "I") == values(collection, "i_mag")


@pytest.mark.parametrize("header", ["g", "gmag", "g_mag", "<g>", "mean_g", "MAG_G", "g (mag)"])
def test_the_catalogues_mean_wins_and_the_points_fill_its_gaps(build, header):
    listed = [17.25, 99.999, None, *[17.5] * 5]
    collection = build(STARS.assign(**{header: listed}), in_bands("g", "r"))
    gaps = [plain_mean(collection.photometry(row)["g"]) for row in (1, 2)]
    np.testing.assert_allclose(collection.column("g"), [17.25, *gaps, *[17.5] * 5], atol=0.01)
    assert collection.columns.stored.bands == ["g", "r"]
    assert collection.column(header)[0] == 17.25


@pytest.mark.parametrize(
    ("headers", "bands", "meant"),
    [
        ("i v", "IV", "I V"),
        ("i", [""], "I"),
        ("imag", "I", "I"),
        ("i_mag v_mag", "gr", "I V"),
        ("IMAG VMAG", [""], "I V"),
        ("b v r i", [""], "b V r I"),
        ("I", "i", "I"),
        ("i", "i", "i"),
        ("i_mag", "gr", "i"),
        ("g r i", [""], "g r i"),
        ("g r i", "I", "g r i"),
        ("gmag imag Vmag", [""], "g i V"),
        ("MAG_G MAG_I", "gi", "g i"),
        ("I i", "I", "I i"),
        ("Jmag ksmag", "I", "J Ks"),
    ],
)
def test_a_small_i_is_cousins_only_where_it_cannot_be_sloans(build, headers, bands, meant):
    stars = STARS.assign(**{header: 11.5 + at for at, header in enumerate(headers.split())})
    long = in_bands(*bands) if bands != [""] else in_bands("I").drop(columns="band")
    collection = build(stars, long)
    found = [collection.column(band)[0] for band in meant.split()]
    assert found == [11.5 + at for at in range(len(found))]
    assert set(collection.columns.stored.bands) == {*meant.split(), *filter(None, bands)}


def test_an_inclination_and_a_velocity_are_not_magnitudes(build):
    given = {"i": np.linspace(20.5, 89.5, 8), "v": np.linspace(-80.5, 25.5, 8), "V (km/s)": 12.5}
    collection = build(STARS.assign(**given))
    for name, expected in given.items():
        np.testing.assert_allclose(collection.column(name), expected)
    assert values(collection, "V") == values(build(), "V")


def test_a_mistyped_magnitude_is_refused_by_its_line(build):
    with pytest.raises(VarstarError, match="line 3: 'about 15'"):
        build(STARS.assign(Imag=[15, "about 15", *[15] * 6]))


def test_fluxes_give_a_mean_only_if_they_have_a_zero_point(build):
    long = in_bands("g")
    flux = long.assign(mag=10 ** (0.4 * (23.9 - long["mag"]))).drop(columns="err")
    assert "g" not in build(STARS, flux.rename(columns={"mag": "flux"})).columns
    in_jansky = build(STARS, flux.rename(columns={"mag": "flux (uJy)"}))
    np.testing.assert_allclose(in_jansky.column("g"), build(STARS, long).column("g"), atol=0.01)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_long_table_keeps_what_is_constant_within_each_star(build, tmp_path, suffix):
    stars = STARS.assign(ra=np.arange(8) + 0.5, dec=-3.5, **OWN).drop(columns="label")
    long = stars.merge(LONG).assign(airmass=lambda rows: 1 + rows.index % 7 / 10)
    long["[Fe/H]"] = long["[Fe/H]"].mask(long["id"].duplicated())  # in a star's first row alone
    path = tmp_path / f"long.{suffix}"
    getattr(long, f"to_{suffix}")(path, index=False)
    collection = vd.import_curves(path, name="long")
    assert collection.key == build(stars).key
    assert "airmass" in collection.manifest.provenance.values()


def test_a_long_table_with_two_periods_for_a_star_is_refused(tmp_path, empty_home):
    long = STARS.merge(LONG)
    long.loc[5, "period"] = 9.5
    long.to_csv(tmp_path / "long.csv", index=False)
    with pytest.raises(VarstarError, match=r"line 7: 'V 0 Cyg' is also in .* another 'period'"):
        vd.import_curves(tmp_path / "long.csv", name="long")


@pytest.fixture
def enriched(build):
    collection = build(STARS.assign(**{"class": "RRab"}, **OWN, gmag=17.5), in_bands("g", "i", "V"))
    joined = pd.DataFrame({"id": STARS["id"][:3], "Ks": [13.5, 14.5, None], "type": GAIA[:3]})
    descriptions = [
        Column("Ks", "magnitude", "mag", "vmc.csv"),
        Column("type", "text", "", "vmc.csv"),
    ]
    keep_joined(collection, joined, descriptions)
    define(collection, "g − Ks", "g - Ks")
    define(collection, "ratio", "pc1 / pc2")
    return collection


def test_an_export_gives_back_own_and_added_columns(enriched, tmp_path):
    vd.export(enriched, tmp_path / "out.parquet")
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert (written["g − Ks"][0], written["Gaia DR3"][7]) == (4, GAIA[7])
    back = vd.import_curves(tmp_path / "out.parquet", name="back")
    assert back.key == enriched.key
    assert dict(back.columns) == dict(enriched.columns)
    assert list(back.columns.added) == ["Ks", "type", "g − Ks", "ratio"]
    pd.testing.assert_frame_equal(back.stars, enriched.stars)


def test_an_export_does_not_overwrite_a_workspace(enriched, tmp_path):
    vd.export(enriched, tmp_path / "out.parquet")
    newer = pd.DataFrame({"id": STARS["id"], "Ks": 12.0})
    keep_joined(enriched, newer, [enriched.columns["Ks"]], replacing=["Ks"])
    back = vd.import_curves(tmp_path / "out.parquet", name=enriched.name, replace=True)
    assert values(back, "Ks") == [12] * 8
    assert any("Ks" in text for text in back.manifest.provenance.values())


def test_a_table_of_our_stars_is_a_catalogue_again(build):
    first = build(STARS.assign(gmag=17.5, I=14.5), in_bands("g", "i"))
    again = build(first.stars, in_bands("g", "i"))
    pd.testing.assert_frame_equal(again.stars, first.stars, check_like=True)


def test_stripe_82_has_five_bands_and_its_label(real_data, empty_home):
    folder = real_data / "surveys" / "stripe82"
    stars = vd.import_curves(folder / "stars.csv", folder / "points.parquet", name="s82").stars
    assert list(stars)[-6:] == ["label", *"ugriz"]
    assert stars["i_mag"].isna().all()
    points = pd.read_parquet(folder / "points.parquet").astype({"id": "str"}).query("mag < 29")
    flux = (10 ** (-0.4 * points["mag"])).groupby([points["id"], points["band"]]).mean().unstack()
    errors = stars.set_index("id")[list("ugriz")] + 2.5 * np.log10(flux)
    assert errors.notna().all(axis=None)
    assert errors.abs().quantile(0.95).max() < 0.01
