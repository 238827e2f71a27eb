"""Filters, formulas and joined columns, on a copy of the demo."""

import re

import numpy as np
import pandas as pd
import pytest

import varstar_dash as vd
from varstar_dash.store.columns.adding import define, drop_columns, keep_joined
from varstar_dash.store.columns.description import described, free_name

GAIA = "4654159362336311041"


def join(collection, origin="gaia.csv", **columns):
    """Give the first stars these values."""
    table = pd.DataFrame(columns)
    about = [described(name, values, origin=origin) for name, values in table.items()]
    keep_joined(collection, table.assign(id=collection.column("id")[: len(table)]), about)


@pytest.fixture
def joined(own_demo):
    join(
        own_demo,
        **{
            "[Fe/H]": [-2.0, -1.0, np.nan],
            "E(B-V)": [0.1, 0.2, 0.3],
            "source_id": [GAIA, "4654159362336311042", None],
            "Ks": [14.0, 15.0, 16.0],
            "blazhko": pd.array([True, False, None]),
            "visits": pd.array([3, None, 5]),
        },
    )
    return own_demo


def test_a_filter_chooses_what_pandas_does(demo):
    stars = demo.stars
    colour, period = stars.v_mag - stars.i_mag, stars.period
    cases = {
        "V - I < 0.7 and period > 0.5": (colour < 0.7) & (period > 0.5),
        "V − I < 0.7 & Period > .5": (colour < 0.7) & (period > 0.5),
        "1 <= period < 1e1 OR class = rrc": period.between(1, 10) | (stars["class"] == "RRc"),
        "class in (FU, 'FO') and not galaxy == \"LMC\"": stars["class"].isin(["FU", "FO"])
        & (stars.galaxy != "LMC"),
        "log10(period)^2 > 1": np.log10(period) ** 2 > 1,
        "not known(V)": stars.v_mag.isna(),
        "W < 14": stars.i_mag - 1.55 * colour < 14,
    }
    for where, expected in cases.items():
        assert expected.any()
        assert demo.select(where=where).rows.tolist() == np.flatnonzero(expected).tolist(), where


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("[Fe/H] < -1.5", [0]),
        ("not `[Fe/H]` < -1.5", [1]),
        ('"[Fe/H]" != -2', [1]),
        ("[Fe/H] < -1.5 or 'E(B-V)' > 0.25", [0, 2]),
        (f"source_id == {GAIA}", [0]),
        ("blazhko", [0]),
        ("not blazhko", [1]),
        ("visits > 3", [2]),
    ],
)
def test_a_star_without_a_value_passes_neither_a_condition_nor_its_opposite(joined, where, rows):
    assert joined.select(where=where).rows.tolist() == rows


def test_a_filter_counts_the_stars_that_it_cannot_judge(joined):
    (note,) = joined.select(where="[Fe/H] < 0 and period > 0").notes
    assert note == f"The filter leaves out {len(joined) - 2:,} stars without [Fe/H]."


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("perod > 1", "In ▶perod◀ > 1: There is no column 'perod'. Did you mean period?"),
        ("i < 15", "Did you mean I?"),
        ("period >", "period ▶>◀: Something must follow"),
        ("(period > 1", "▶(◀period > 1: This bracket is not closed"),
        ("period > 1 amplitude < 2", "▶amplitude◀"),
        ("period > 0,5", "Write 1.5, not 1,5"),
        ("period", "A filter is a condition"),
        ("period and I > 3", "▶period◀ and I > 3: This is not a condition"),
        ("class > 3", "▶class◀ > 3: This is text"),
        ("class == RRx", "No star has 'RRx', but RRab"),
        ("log(period) > 1", "Write log10"),
        ("E(B-V) < 1", "in quotes"),
        ("pc1 > 0", "lasso them"),
        ("__import__('os') > 1", "The functions are"),
        ("period.real > 1", "▶.◀"),
        ("period > 1 and " * 50, "may have 500 characters"),
    ],
)
def test_a_mistake_is_pointed_at(demo, where, words):
    with pytest.raises(vd.VarstarError, match=re.escape(words)):
        demo.select(where=where)


def test_any_jumble_gives_stars_or_a_sentence(joined):
    pieces = "period I class [Fe/H] blazhko source_id 1 9e999 'FU' ( ) [ ] , + - * / ** % < == in"
    pieces = [*pieces.split(), "and", "not", "known(", "max(", "`", "=", "pi", "is", "if"]
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(3000):
        try:
            joined.select(where=" ".join(rng.choice(pieces, rng.integers(1, 7))))
            outcomes.add("stars")
        except vd.VarstarError:
            outcomes.add("sentence")
    assert outcomes == {"stars", "sentence"}
    for deep in "-" * 490 + "I > 1", "(" * 240 + "I > 1" + ")" * 240, "I" + "+I" * 240 + ">1":
        with pytest.raises(vd.VarstarError, match="too"):
            joined.select(where=deep)


def test_a_formula_is_a_magnitude_if_it_grows_as_its_magnitudes_do(joined):
    cases = {
        "Ks - 0.13 * (V - Ks)": ("magnitude", "mag"),
        "I - Ks": ("number", "mag"),
        "I / Ks": ("number", ""),
        "period > 1": ("flag", ""),
        "pc1 / pc2": ("number", ""),
    }
    for number, (formula, expected) in enumerate(cases.items()):
        column = define(joined, f"c{number}", formula)
        assert (column.kind, column.unit) == expected
    np.testing.assert_allclose(joined.stars.c1[:3], joined.stars.I[:3] - [14, 15, 16])


def test_added_columns_follow_their_stars_through_a_replacement(joined, cli):
    define(joined, "metal_poor", "[Fe/H] < -1.5")
    define(joined, "smc", "galaxy == SMC")
    first = joined.stars.iloc[0]
    vd.export(joined, joined.folder.parents[2] / "all.parquet")
    catalogue = joined.folder.parents[2] / "two.csv"
    joined.stars.loc[[1, 0], ["id", "period"]].to_csv(catalogue, index=False)
    new = vd.import_curves(catalogue, catalogue.with_name("all.parquet"), name="demo", replace=True)
    star = vd.open_star(new, first.id)
    assert (star.row, star.values["source_id"], star.values["metal_poor"]) == (1, GAIA, True)
    with pytest.raises(vd.VarstarError, match=r"'smc' cannot be used.*No star has 'SMC'"):
        new.select(where="smc")


def test_columns_are_dropped_by_name_or_table_unless_a_formula_needs_them(joined):
    define(joined, "poor", "[Fe/H] < -1.5")
    define(joined, "poor", "[Fe/H] < -1.5")  # a browser may repeat a request
    for name, words in ("poor", "already a column"), ("pc7", "is taken"), ("W", "is taken"):
        with pytest.raises(vd.VarstarError, match=words):
            define(joined, name, "I")
    for name, words in ("gaia.csv", "'poor' is worked out from"), ("period", "is part of"):
        with pytest.raises(vd.VarstarError, match=words):
            drop_columns(joined, name)
    assert len(drop_columns(joined, ["gaia.csv", "poor"])) == 7
    assert not joined.columns.added
    assert not list(joined.workspace.folder.glob("*.parquet"))


def test_a_stamp_changes_with_what_is_read_and_nothing_else(joined):
    define(joined, "x", "Ks + 1")
    before = joined.columns.stamp("x > 15")
    define(joined, "other", "I")
    assert joined.columns.stamp("x > 15") == before
    drop_columns(joined, "x")
    define(joined, "x", "Ks + 2")
    assert joined.columns.stamp("x > 15") != before


def test_a_formula_keeps_its_meaning_when_a_like_name_arrives(own_demo):
    define(own_demo, "twice", "2 * Period")
    join(own_demo, Period=[1.0])
    np.testing.assert_array_equal(own_demo.stars.twice, 2 * own_demo.stars.period)


def test_a_name_that_is_taken_gets_a_number():
    assert [free_name(name, {"feh", "feh_2"}) for name in ("g", "feh", "cluster")] == [
        "g",
        "feh_3",
        "cluster_2",
    ]


def test_text_is_neither_taken_for_a_column_nor_guessed_at(own_demo):
    join(own_demo, env=["cluster", "field", "U Her", "u Her"])
    assert own_demo.select(where="env == cluster").rows.tolist() == [0]
    assert own_demo.select(where="env in ('field', 'u Her')").rows.tolist() == [1, 3]
    with pytest.raises(vd.VarstarError, match="could be U Her, u Her"):
        own_demo.select(where="env == 'U HER'")


def test_a_condition_is_one_where_it_holds(demo):
    assert (vd.quantity(vd.analyse(demo.select(classes=["Mira"])), "period > 0") == 1).all()


def test_added_columns_go_with_a_collection_that_is_removed(joined, cli):
    cli("remove", "demo")
    assert not joined.workspace.folder.exists()
