import os
import shutil
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd

from tests.support import ROOT
from varstar_dash.classes import CLASSES, OGLE_CLASSES, STAR_CLASSES, UNKNOWN
from varstar_dash.sources.pipeline.star_table import standard_table
from varstar_dash.web.figures.palette import colours

# Machado, Oliveira and Fernandes 2009, on linear RGB: normal, protan, deutan and tritan.
VISION = np.array(
    [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ]
)
XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])

ADDED = """
[HB]
description = "Heartbeat star"
group = "EB"
colour = "#123456"
eclipsing = true
spellings = ["Heartbeat"]
relation.fitted = true
ogle = [{ file = "hb.dat" }]
"""

USES = """
import pandas as pd
from varstar_dash import classes
from varstar_dash.formats.ogle.tables import TABLES
from varstar_dash.formats.spellings import standard_names
from varstar_dash.sources.demo.populations import survey_counts
from varstar_dash.web.figures.palette import colours

assert standard_names(pd.DataFrame({"class": ["HEARTBEAT"]})) == {"HEARTBEAT": "HB"}
assert (TABLES["hb.dat"], colours(["HB"])["HB"]) == ("HB", "#123456")
assert "HB" in classes.ECLIPSING and classes.STAR_CLASSES["HB"].fitted
assert len(survey_counts("small")) == 21
"""


def lab(colour):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = (VISION @ linear).clip(0, 1) @ XYZ.T / XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.stack([116 * y, 500 * (x - y), 200 * (y - z)], axis=1)


def test_the_classes_beyond_ogles_seven_stand_apart_with_any_colour_vision():
    assert " ".join(CLASSES) == "RRab RRc RRd FU FO CEPM ACEP T2 DSCT EB ROT Mira SR"
    seen = {name: lab(colour) for name, colour in colours([*CLASSES, UNKNOWN]).items()}
    for pair in combinations(seen, 2):
        if not set(pair) <= {*OGLE_CLASSES, UNKNOWN}:
            assert np.linalg.norm(seen[pair[0]] - seen[pair[1]], axis=1).min() > 15, pair


def test_a_catalogues_own_class_does_not_take_the_colour_of_an_absent_one():
    given = colours(["RRab", "Mira|SR", "other"])
    assert {given["Mira|SR"], given["other"]}.isdisjoint(colours([*CLASSES, UNKNOWN]).values())


def test_adding_a_class_touches_no_python(tmp_path):
    for folder in ("varstar_dash", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.nb?"))
    with (tmp_path / "data" / "classes.toml").open("a") as file:
        file.write(ADDED)
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", USES], cwd=tmp_path, env=env, check=True)


def test_describing_a_class_does_not_move_its_stars_in_a_collection():
    names = ["SR", "RRd", "Mira", "Be", "RRab", "ACEP"]
    table = standard_table(pd.DataFrame({"id": names, "class": names}))
    assert table["class"].cat.categories[:6].tolist() == ["RRab", "Mira", "ACEP", "Be", "RRd", "SR"]


def test_the_relations_leave_out_what_is_off_the_line():
    assert [c for c in CLASSES if STAR_CLASSES[c].fitted] == ["RRab", "RRc", "FU", "FO", "T2"]
    (bright,), (short,) = STAR_CLASSES["T2"].left_out, STAR_CLASSES["FO"].left_out
    subtypes = ["BLHer", "WVir", "RV_Tau", "RVB", "pWVir", "unknown"]
    assert list(filter(bright.has_subtype, subtypes)) == ["RV_Tau", "RVB", "pWVir"]
    assert (bright.up_to, short.up_to, any(map(short.has_subtype, subtypes))) == (0, 0.5, False)
