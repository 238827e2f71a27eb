import json
import pickle

import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table

import varstar_dash as vd
from tests.analysis.toy_stars import toy_collection, wave
from varstar_dash.analysis.columns.join import keep_join, match_table
from varstar_dash.store.columns.adding import define

GAIA = 4654159362336311041
IDS = [f"OGLE-LMC-CEP-000{number}" for number in range(1, 7)]
RA = [10.0, 20.0, 359.9999, 40.0, 40.0, np.nan]
DEC = [-70.0, -0.5, 0.0, 30.0, 30.0004, np.nan]


@pytest.fixture
def toy(empty_home):
    """The fourth and fifth stars are 1.44″ apart, and the sixth has no position."""
    return toy_collection([wave()] * 6, id=IDS, ra=RA, dec=DEC)


def text(content, name="t.csv"):
    return name, content.encode()


def known(collection, name):
    return collection.column(name).dropna().to_dict()


def test_the_gaia_table_matches_the_stars_that_astropy_does(ogle, real_data):
    path = real_data / "tables" / "gaia_lmc_rrlyrae.csv"
    join = pickle.loads(pickle.dumps(match_table(ogle, path)))
    assert (join.matched, join.unmatched, join.ambiguous) == (181, 13_547, 0)

    table, stars = pd.read_csv(path, dtype={"source_id": str}), ogle.stars.dropna(subset="ra")
    ours = SkyCoord(stars.ra, stars.dec, unit="deg")
    nearest, apart, _ = SkyCoord(table.RA, table.DEC, unit="deg").match_to_catalog_sky(ours)
    near = apart.arcsec <= 1
    expected = dict(zip(stars.id.iloc[nearest[near]], table.source_id[near], strict=True))
    assert dict(zip(join.ids, join.values.source_id, strict=True)) == expected
    assert [column.name for column in join.columns] == [*table.columns, "separation"]
    assert not ogle.columns.added


@pytest.mark.filterwarnings("ignore::astropy.utils.exceptions.AstropyWarning")
@pytest.mark.parametrize("form", ["ascii.csv", "ascii.ecsv", "mrt", "fits", "votable", "parquet"])
def test_every_format_keeps_long_ids_and_awkward_names(toy, tmp_path, form):
    columns = {"gaia": [GAIA, GAIA + 1, 7], "RA": [10, 0.0001, 5], "Dec": [-70.0001, 0, 0]}
    Table(columns | {"[Fe/H]": [-1.5, -2, 0]}).write(tmp_path / "t", format=form)
    join = vd.attach(toy, tmp_path / "t")
    assert (join.matched, join.unmatched, join.id_column) == (2, 1, None)
    assert known(toy, "gaia") == {0: str(GAIA), 2: str(GAIA + 1)}
    assert known(toy, "[Fe/H]") == {0: -1.5, 2: -2}
    assert known(toy, "separation") == {0: 0.36, 2: 0.72}


def test_sexagesimal_and_missing_positions(toy):
    table = "_RAJ2000,RAJ2000,DEJ2000,x\n20,01:20:00.0,-00:30:00,1\n,,,2\n10,00 40 00,-70 00 00,3"
    join = vd.attach(toy, text(table))
    assert (join.matched, join.unmatched) == (2, 1)
    assert known(toy, "x") == {0: 3, 1: 1}
    assert join.notes == ("t.csv has no position in 1 row.", "toy has no position for 1 star.")


def test_a_table_as_a_spreadsheet_saves_it(toy):
    rows = [f"{star};{GAIA}.0;{feh};" for star, feh in zip(IDS, ["<-2", -1, 0], strict=False)]
    join = vd.attach(toy, text("\n".join(["id;gaia;feh;", *rows])))
    assert list(toy.columns.added) == ["gaia", "feh"]
    assert known(toy, "gaia")[0] == str(GAIA)
    assert "'feh' is kept as text, because '<-2' is not a number" in join.notes[0]


@pytest.mark.parametrize("spelling", [IDS[5], "LMC-CEP-0006", "ogle lmc-cep-6"])
def test_ids_are_found_in_any_column_before_positions(toy, spelling):
    join = vd.attach(toy, text(f"id,ra,dec,cross,x\n1,10,-70,{spelling},5\n2,20,-0.5,,6"))
    assert (join.id_column, join.unmatched, known(toy, "x")) == ("cross", 1, {5: 5})
    assert [column.name for column in join.columns] == ["id_2", "ra_2", "dec_2", "x"]


def test_either_way_can_be_forced(toy):
    table = text(f"name,ra,dec,x\n{IDS[1]},10,-70,5")
    assert match_table(toy, table).ids.tolist() == [IDS[1]]
    assert match_table(toy, table, by="position").ids.tolist() == [IDS[0]]
    with pytest.raises(vd.VarstarError, match=r"No column of t.csv has the ids of toy, such as"):
        match_table(toy, text("ra,dec\n10,-70"), by="id")
    with pytest.raises(vd.VarstarError, match="needs columns called RA and Dec, and has a, b"):
        match_table(toy, text("a,b\n10,-70"))
    for radius in 0, -1, np.nan, np.inf:
        with pytest.raises(vd.VarstarError, match="The radius"):
            match_table(toy, table, radius=radius)


def test_a_row_counter_is_not_taken_for_our_ids(empty_home):
    toy = toy_collection([wave()] * 3, id=["1", "2", "3"], ra=[10, 20, 30], dec=0.0)
    join = match_table(toy, text("id,ra,dec,x\n1,30,0,7\n2,10,0,8"))
    assert dict(zip(join.ids, join.values.x, strict=True)) == {"3": 7, "1": 8}
    assert "elsewhere on the sky" in join.notes[0]

    table = text("recno,x\n1,7.5\n2,8.5")
    with pytest.raises(vd.VarstarError, match="can agree by chance"):
        match_table(toy, table)
    assert match_table(toy, table, id_column="recno").ids.tolist() == ["1", "2"]
    assert match_table(toy, text("id,x\n1.0,7.5\n2.0,8.5")).ids.tolist() == ["1", "2"]


def test_scattered_numbers_are_our_ids_under_any_name(empty_home):
    toy = toy_collection([wave()] * 3, id=["13350", "4099", "991"])
    assert match_table(toy, text("n,sesar\n1,4099\n2,13350")).id_column == "sesar"


def test_ambiguous_rows_are_left_out_and_named(toy):
    rows = ["10,-70,1", "10,-70.0001,2", "40,30.0002,3", "40,29.9999,4", "20,-0.5,5", "20,-0.5,5"]
    table = text("\n".join(["ra,dec,x", *rows]))
    join = vd.attach(toy, table)
    assert (join.matched, join.ambiguous, join.repeated, known(toy, "x")) == (1, 4, 1, {1: 5})
    assert f"See line 2 ({IDS[0]}), line 3 ({IDS[0]}), line 4" in join.notes[0]
    assert match_table(toy, table, radius=0.2).ambiguous == 0

    join = match_table(toy, text(f"id,x\n{IDS[0]},1\nLMC-CEP-1,2\n{IDS[1]},3"))
    assert (join.ambiguous, join.ids.tolist()) == (2, [IDS[1]])


def test_a_table_attached_again_replaces_its_columns(toy):
    table = f"id,period,x\n{IDS[0]},2.5,1"
    join = match_table(toy, text(table))
    assert not toy.columns.added
    keep_join(toy, join)
    keep_join(toy, join)
    define(toy, "twice", "2 * x")
    vd.attach(toy, text(table, "copy.csv"))
    vd.attach(toy, text(f"id,period,x,y\n{IDS[0]},2.5,,\n{IDS[1]},2.5,4,9"))
    assert set(toy.columns.added) == {"period_2", "x", "twice", "y"}
    assert known(toy, "twice") == {1: 8}


def test_another_table_loses_nothing_of_an_earlier_one(toy):
    vd.attach(toy, text(f"id,x,y\n{IDS[0]},1,2\n{IDS[1]},3,4", "asu.csv"))
    for _ in range(2):
        vd.attach(toy, text(f"id,x,z\n{IDS[0]},5,6", "asu.csv"))
        vd.attach(toy, text(f"id,x,y\n{IDS[0]},1,2", "part.csv"))
    assert list(toy.columns.added) == ["x", "y", "x_2", "z", "x_3", "y_2"]
    assert (known(toy, "x"), known(toy, "x_2")) == ({0: 1, 1: 3}, {0: 5})


def test_a_download_of_the_same_name_for_other_stars_is_another_table(toy):
    for star in 0, 1:
        vd.attach(toy, text(f"id,x\n{IDS[star]},{star + 5}", "asu.csv"))
    assert (known(toy, "x"), known(toy, "x_2")) == ({0: 5}, {1: 6})


def test_a_placeholder_is_no_magnitude(toy):
    join = vd.attach(toy, pd.DataFrame({"id": IDS[:3], "Kmag": [14.5, 99.999, -99], "v_r": 99.999}))
    assert (known(toy, "Kmag"), len(known(toy, "v_r"))) == ({0: 14.5}, 3)
    assert "Kmag has 2 placeholders" in repr(join)


def test_a_list_of_ids_becomes_a_flag(toy):
    vd.attach(toy, text(f"{IDS[0]}\n{IDS[2]}\n", "best.txt"))
    assert toy.select(where="in_best").rows.tolist() == [0, 2]


def test_simulated_values_stay_marked(toy):
    join = vd.attach(toy, text(f"id,x,simulated\n{IDS[0]},1,True"))
    assert "1 simulated row" in join.report[1]
    assert toy.columns["x"].label == "x (simulated)"
    assert known(toy, "simulated_values") == {0: True}


def test_the_command_reports_and_then_keeps(toy, cli, tmp_path, monkeypatch):
    path = tmp_path / "t.csv"
    path.write_text("ra,dec,x\n10,-70.0005,1\n20,-0.5,2\n")
    assert "1 matched, 1 unmatched" in cli("attach", "toy", path, "--dry-run").stdout
    with monkeypatch.context() as patch:
        patch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda self: True, raising=False)
        unanswered = cli("attach", "toy", path)
        assert unanswered.exit_code == 1
        assert "Keep these columns?" in unanswered.stderr
        assert not toy.columns.added
        assert cli("attach", "toy", path, "--yes").exit_code == 0
    summary = json.loads(cli("attach", "toy", path, "--radius", 2, "--json").stdout)
    assert (summary["matched"], summary["by"], summary["kept"]) == (2, "position", True)
    assert summary["separations"]["max"] == pytest.approx(1.8)
    assert known(toy, "x") == {0: 1, 1: 2}

    path.write_text("ra,dec,x\n1,1,1\n")
    failed = cli("attach", "toy", path)
    assert failed.exit_code == 1
    assert "Nothing was added" in failed.stderr
    assert known(toy, "x") == {0: 1, 1: 2}
