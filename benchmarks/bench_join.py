"""Joining a million rows by position to the paper-scale demo, beside astropy."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from astropy.coordinates import SkyCoord
from astropy.table import Table

from benchmarks.harness import Row, collection, median_times
from varstar_dash.analysis.columns.join import match_table
from varstar_dash.formats.source import MANY_STARS
from varstar_dash.science.sky import match_positions

ROWS = 1_000_000


def survey_table(stars: pd.DataFrame) -> pd.DataFrame:
    """Most of the stars, 0.2″ off, shuffled among others in the same fields."""
    rng = np.random.default_rng(0)
    seen = stars.sample(frac=0.8, random_state=0)
    places = pd.concat([seen, stars.sample(ROWS - len(seen), replace=True, random_state=1)])
    scatter = np.where(np.arange(ROWS) < len(seen), 0.2 / 3600, 0.1)
    table = {
        "source_id": rng.integers(10**18, 2 * 10**18, ROWS),
        "ra": (places["ra"].to_numpy() + rng.normal(0, scatter)) % 360,
        "dec": (places["dec"].to_numpy() + rng.normal(0, scatter)).clip(-90, 90),
        "feh": rng.normal(-1.5, 0.4, ROWS).round(3),
    }
    return pd.DataFrame(table).sample(frac=1, random_state=2)


def rows() -> Iterator[Row]:
    paper = collection("paper")
    stars = paper.stars
    table = survey_table(stars)
    theirs, ours = ((frame["ra"].to_numpy(), frame["dec"].to_numpy()) for frame in (table, stars))

    def astropy_match(positions=theirs):
        catalogue = SkyCoord(*ours, unit="deg")
        nearest, apart, _ = SkyCoord(*positions, unit="deg").match_to_catalog_sky(catalogue)
        return np.where(apart.arcsec <= 1, nearest, -1)

    assert np.array_equal(match_positions(theirs, ours, 1).star, astropy_match())
    times = median_times(lambda: match_positions(theirs, ours, 1), astropy_match, repeats=3)
    yield Row("A million positions matched to 143,931 stars", *times, target=2)

    def astropy_join(path):
        read = Table.read(path)
        return read[astropy_match((read["ra"], read["dec"])) >= 0]

    with tempfile.TemporaryDirectory() as folder:
        for kind in ("FITS", "CSV"):
            path = Path(folder) / f"survey.{kind.lower()}"
            Table.from_pandas(table).write(path)
            ours_join = partial(match_table, paper, path, limits=MANY_STARS)
            times = median_times(ours_join, partial(astropy_join, path), repeats=3)
            yield Row(f"The same from a {kind} file, with its columns", *times, target=2)
