import numpy as np
import pandas as pd
import pytest

from varstar_dash.errors import VarstarError
from varstar_dash.formats.catalogue import catalogue_names, read_catalogue
from varstar_dash.formats.tables.reader import read_table
from varstar_dash.sources.curves.own_columns import own_columns

CLEAN = """id,period,epoch,class,galaxy,I,V,RA,Dec
007,0.5,5000.25,RRab,LMC,18.5,19.25,82.5,-0.5
V 12 Cyg,,,,MW,99.99,,300,45.25
"""


def read(text):
    return read_catalogue(read_table(("stars.csv", text.encode()), expect=catalogue_names()))


def test_a_catalogue_gives_its_values_and_marks_what_is_missing():
    first, second = read(CLEAN).stars.to_dict("records")
    assert first == {
        "id": "007",
        "class": "RRab",
        "subtype": "unknown",
        "galaxy": "LMC",
        "period": 0.5,
        "epoch": 5000.25,
        "ra": 82.5,
        "dec": -0.5,
    }
    assert second["class"] == "unknown"
    assert np.isnan([second[column] for column in ("period", "epoch")]).all()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        "\ufeffMy stars\r\n\r\n" + CLEAN.replace(",", "\t").replace("\n", "\r\n\r\n"),
        CLEAN.replace("RRab,LMC", "rrab,lmc").replace("MW", "Milky Way"),
        CLEAN.replace("id,period,epoch,class", "Name,P (d),T0,Type").replace("I,V", "Imag,<V>"),
        CLEAN.replace("period", "Period [h]").replace("007,0.5", "007,12"),
        CLEAN.replace("82.5,-0.5", "05:30:00,-00:30:00").replace("300,45.25", "20 00 00,+45 15 00"),
        CLEAN.replace("Cyg,,,", "Cyg,-99,NaN,N/A"),
        CLEAN + CLEAN.splitlines()[1],
    ],
)
def test_a_catalogue_reads_the_same_however_it_was_saved(text):
    pd.testing.assert_frame_equal(read(text).stars, read(CLEAN).stars)
    own, _ = own_columns(read(text).rest, [])
    means = pd.DataFrame({column.name: values for column, values in own.items()})
    expected = pd.DataFrame({"i_mag": [18.5, np.nan], "v_mag": [19.25, np.nan]})
    pd.testing.assert_frame_equal(means, expected)


@pytest.mark.parametrize(
    ("given", "ours"),
    [
        ("RRAB,", ("RRab", "unknown")),
        ("RRLyr,RRc", ("RRc", "RRc")),
        ("DCEP,", ("FU", "unknown")),
        ("DCEPS,", ("FO", "unknown")),
        ("DCEP,FIRST_OVERTONE", ("FO", "FIRST_OVERTONE")),
        ("DCEP,MULTI", ("CEPM", "MULTI")),
        ("Cep,F", ("FU", "F")),
        ("Cep,F/1O", ("CEPM", "F/1O")),
        ("DCEP,2O", ("DCEP", "2O")),
        ("DCEP(B),", ("CEPM", "unknown")),
        ("RR(B),", ("RRd", "unknown")),
        ("RRb,", ("RRb", "unknown")),
        ("RRab (Blazhko),", ("RRab", "unknown")),
        ("EA|EW,", ("EB", "unknown")),
        ("Mira|SR,", ("Mira|SR", "unknown")),
        ("DSCT|other,", ("DSCT|other", "unknown")),
        ("GDOR|SPB,", ("GDOR|SPB", "unknown")),
        ("SRB,", ("SR", "SRB")),
        ("Unknown,", ("unknown", "unknown")),
        ("CEP,", ("CEP", "unknown")),
        ("RVA,", ("T2", "RVTau")),
        ("EW,", ("EB", "EW")),
        ("M,", ("Mira", "unknown")),
        ("RRd,", ("RRd", "unknown")),
    ],
)
def test_other_spellings_of_a_class_become_ours_only_where_they_are_sure(given, ours):
    stars = read(f"id,class,subtype\na,{given}\n").stars
    assert (stars["class"][0], stars["subtype"][0]) == ours


def test_own_classes_that_differ_in_letter_case_are_one():
    assert set(read("id,class\na,GDOR\nb,gDor\n").stars["class"]) == {"GDOR"}


def test_the_notes_say_what_was_renamed():
    notes = read("Name,Periode,Type\na,1.5,DCEP\n").notes
    assert notes == {
        "Columns": "id from 'Name', class from 'Type'",
        "Names": "DCEP is FU",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,period\na,1\nb,about 2\n", "line 3: 'about 2' in column 'period'"),
        ("id,period\nab,1\nAB,2\n", "line 3: 'AB' is also in stars.csv, line 2"),
        ("id,feh\na,1\na,2\n", "line 3: 'a' is also in stars.csv, line 2, with another 'feh'"),
        ("id,period\na,1\n,2\n", "line 3: the star has no id"),
        ("id,dec\na,-95\n", "line 2: -95°"),
        ("id,ra\na,05:30:00\nb,82.5\n", "line 3: '82.5'"),
        ("number,period\n1,2\n", "no column called 'id'"),
    ],
)
def test_a_doubtful_catalogue_is_refused_by_line(text, message):
    with pytest.raises(VarstarError, match=message):
        read(text)
