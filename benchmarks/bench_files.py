"""Reading users' files, exporting a collection and importing it again."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import varstar_dash as vd
from benchmarks.harness import Row, collection, median_times
from tests.support import REAL_DATA
from varstar_dash.formats.source import ONE_FILE
from varstar_dash.store.registry import remove


def rows() -> Iterator[Row]:
    for survey, file in ("ZTF", "ztf_irsa_dde60_zr.csv"), ("AAVSO", "aavso_eta_aql.csv"):
        path = REAL_DATA / "lightcurve-files" / file
        [ours] = median_times(lambda path=path: vd.read_light_curve(path))
        yield Row(f"Read a light curve from {survey}", ours)

    time = 5000 + 0.01 * np.arange(ONE_FILE.rows)
    points = pd.DataFrame({"time": time, "mag": 15 + np.sin(time), "err": 0.02}).round(3)
    largest = "largest.csv", points.to_csv(index=False).encode()
    [ours] = median_times(lambda: vd.read_light_curve(largest), repeats=1)
    yield Row(f"Read a light curve of {ONE_FILE.rows:,} points", ours)

    stripe82 = REAL_DATA / "surveys" / "stripe82"
    with tempfile.TemporaryDirectory() as folder:
        for star, curve in pd.read_parquet(stripe82 / "points.parquet").groupby("id"):
            curve.drop(columns="id").to_csv(Path(folder, f"{star}.csv"), index=False)
        stars = stripe82 / "stars.csv"
        [ours] = median_times(
            lambda: vd.import_curves(stars, folder, name="bench-export", replace=True)
        )
    yield Row("Import stripe82 from a file for each star", ours)

    for survey in "stripe82", "catalina":
        files = [REAL_DATA / "surveys" / survey / name for name in ("stars.csv", "points.parquet")]
        [ours] = median_times(
            lambda files=files: vd.import_curves(*files, name="bench-export", replace=True)
        )
        yield Row(f"Import {survey} from a catalogue and a long table", ours)

    ogle = collection("ogle")
    [ours] = median_times(
        lambda: vd.combine([ogle, "bench-export"], name="bench-both", replace=True)
    )
    remove("bench-both")
    yield Row("Combine catalina with the OGLE stars", ours)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ogle.parquet"
        exporting, importing = median_times(
            lambda: vd.export(ogle, path, replace=True),
            lambda: vd.import_curves(path, name="bench-export", replace=True),
            repeats=1,
        )
    remove("bench-export")
    yield Row(f"Export {len(ogle):,} stars", exporting)
    yield Row("Import that export", importing)
