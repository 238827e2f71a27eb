"""Commands on any columns give what the Python calls give."""

import json

import numpy as np
import pandas as pd
import pytest

import varstar_dash as vd

RELEASED = (
    "id galaxy class period pc1 pc2 ic1 ic2 cluster r21 phi21 r31 phi31 amplitude r21_err "
    "phi21_err r31_err phi31_err amplitude_err subtype field epoch i_mag v_mag ra dec points"
)


def test_defined_columns_are_listed_filtered_on_exported_and_dropped(cli, own_demo, tmp_path):
    for name, expression in ("ratio", "pc1 / pc2"), ("my colour", "-I + V"), ("far", "pc9"):
        assert cli("define", "demo", name, expression).exit_code == 0
    listed = {row["name"]: row for row in json.loads(cli("columns", "demo", "--json").stdout)}
    assert listed["my colour"]["stars"] == own_demo.stars.v_mag.notna().sum()
    assert "-I + V" in cli("columns", "demo").stdout

    out, where = tmp_path / "x.csv", '"my colour" < 0.6 and period > 0.5'
    cli("analyse", "demo", "--where", where, "--components", 2, "--out", out)
    table, stars = pd.read_csv(out), own_demo.stars
    assert list(table)[: len(RELEASED.split())] == RELEASED.split()
    assert list(table.id) == list(stars.id[(stars.V - stars.I < 0.6) & (stars.period > 0.5)])
    np.testing.assert_allclose(table.ratio, table.pc1 / table.pc2, rtol=1e-5)
    assert table.far.isna().all()

    cli("columns", "demo", "--drop", "ratio", "--drop", "far")
    assert list(own_demo.columns.added) == ["my colour"]


def test_relations_take_any_magnitude(cli, own_demo):
    vd.define(own_demo, "Wi", vd.wesenheit("I", "V", 1.55))
    expected = vd.period_luminosity(own_demo.select(["LMC"], ["FU"])).table.to_dict("records")
    for band in "W", "Wi", "V - 2.55 * (V - I)":
        done = cli(
            "relations", "demo", "--band", band, "--galaxy", "LMC", "--classes", "FU", "--json"
        )
        assert json.loads(done.stdout)["relations"] == [pytest.approx(row) for row in expected]
    assert f"{expected[0]['slope']:.4f}" in cli("relations", "demo").stdout
    assert "is no magnitude" in cli("relations", "demo", "--band", "class").stderr


@pytest.mark.parametrize("ranking", ["oddest", "misfits", "nearest"])
def test_rankings_are_commands(cli, demo, ranking):
    star = [demo.stars.id[0]] if ranking == "nearest" else []
    expected = getattr(vd, ranking)(demo.select(where="period < 5"), *star, count=4)
    arguments = ranking, "demo", *star, "--where", "period < 5", "--count", 4
    assert [row["id"] for row in json.loads(cli(*arguments, "--json").stdout)] == list(expected.id)
    text = cli(*arguments).stdout
    assert "simulated" in text
    assert all(star in text for star in expected.id)


def test_any_column_can_be_clustered_on_unless_most_stars_lack_it(own_demo):
    sample = own_demo.select(classes=["FU"])
    by_galaxy = vd.analyse(sample, clusters=3, features=["galaxy"])
    assert (pd.crosstab(by_galaxy.labels, sample.stars.galaxy) > 0).sum(axis=1).max() == 1
    vd.define(own_demo, "rare", "sqrt(period - 20)")
    with pytest.raises(vd.VarstarError, match=r"known\(rare\)"):
        vd.analyse(sample, features="rare")
    assert vd.analyse(own_demo.select(where="known(rare)"), features="rare").inertia > 0
