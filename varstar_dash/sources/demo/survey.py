"""A simulated survey, observed from the ground and imported like a real one."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varstar_dash.errors import VarstarError
from varstar_dash.progress import Progress, silent
from varstar_dash.resources import data_table
from varstar_dash.science.photometry import Photometry
from varstar_dash.sources.demo.populations import draw_catalogue, survey_counts
from varstar_dash.sources.demo.shapes import variation
from varstar_dash.sources.pipeline.build import build_collection
from varstar_dash.sources.pipeline.chunks import Chunk, StarBand
from varstar_dash.store.collection import Collection
from varstar_dash.store.manifest import Origin
from varstar_dash.store.registry import require_free

MOST_STARS = 20_000_000

_SEED = 1992
_I_POINTS = {"small": (250, 600), "paper": (150, 350)}
_STREAMED_POINTS = 100
_V_SHARE = 0.1
_V_AMPLITUDE = {"EB": 1.03, "Mira": 1.5}  # over the amplitude in I
_PULSATOR_V_AMPLITUDE = 1.6
_FIRST_YEAR = 5460.0  # HJD − 2450000 of the 2010 September equinox, when RA 0 is up at midnight
_SEASONS, _SEASON_NIGHTS = 6, 240
_BAD_POINTS = 0.002


def demo_origin(scale: str = "small", stars: int | None = None) -> Origin:
    """Describe the simulated survey of that `scale`, or of that many `stars`."""
    if scale not in _I_POINTS:
        raise VarstarError(f"The scale is 'small' or 'paper', not {scale!r}.")
    if stars is not None and not 1 <= stars <= MOST_STARS:
        raise VarstarError(f"Simulate from 1 to {MOST_STARS:,} stars, not {stars:,}.")
    recipe = f"--scale {scale}" if stars is None else f"--stars {stars}"
    provenance = {
        "Source": f"Simulated by varstar-dash demo {recipe}. None of these stars exists.",
        "Populations": "Periods, magnitudes, shapes and noise follow OGLE's catalogues.",
    }
    return Origin(provenance, simulated=True)


def build_demo(
    name: str = "demo",
    *,
    scale: str = "small",
    stars: int | None = None,
    replace: bool = False,
    progress: Progress = silent,
) -> Collection:
    """Simulate and import a survey, the same one each time.

    `scale` "paper" has the counts of the paper's Table 1. `stars` overrides it with that many in
    the same proportions, each of 100 points in I alone.
    """
    origin = demo_origin(scale, stars)
    require_free(name, replace=replace)
    catalogue = draw_catalogue(survey_counts(scale, stars), np.random.default_rng(_SEED))
    catalogue["survey"] = pd.Categorical(["simulated"]).repeat(len(catalogue))
    points = _I_POINTS[scale] if stars is None else (_STREAMED_POINTS, _STREAMED_POINTS)
    chunks = _pointings(catalogue, points, with_v=stars is None)
    return build_collection(
        name, catalogue, chunks, origin=origin, replace=replace, progress=progress
    )


def _pointings(
    catalogue: pd.DataFrame, points: tuple[int, int], *, with_v: bool
) -> Iterator[Chunk]:
    """Split the stars into groups of one class that are observed on the same nights."""
    size = 100 if len(catalogue) < 10_000 else 250
    for rows in catalogue.groupby(["field", "class"], observed=True).indices.values():
        for start in range(0, len(rows), size):
            yield partial(_observe, catalogue.iloc[rows[start : start + size]], points, with_v)


def _observe(stars: pd.DataFrame, points: tuple[int, int], with_v: bool) -> Iterator[StarBand]:
    rng = np.random.default_rng([_SEED, stars.index[0]])
    i_count = int(rng.integers(*points, endpoint=True))
    v_count = int(with_v * _V_SHARE * i_count)
    time = _observing_times(i_count + v_count, stars["ra"].iloc[0], rng)
    change = variation(stars, time, rng)
    in_v = rng.permutation(len(time)) < v_count

    bands = [("I", ~in_v, "i_mag", 1.0)]
    if with_v:
        gain = _V_AMPLITUDE.get(stars["class"].iloc[0], _PULSATOR_V_AMPLITUDE)
        bands.append(("V", in_v, "v_mag", gain))
    for band, nights, column, gain in bands:
        seen = stars[column].notna().to_numpy()
        true = stars[[column]].to_numpy()[seen] + gain * change[np.ix_(seen, nights)]
        mag, err = _measure(true, band, rng)
        times = time[nights]
        for row, star_mag, star_err in zip(stars.index[seen], mag, err, strict=True):
            yield StarBand(row, band, Photometry(times, star_mag, star_err), main=band == "I")


def _observing_times(count: int, ra: float, rng: np.random.Generator) -> NDArray[np.float64]:
    """Ascending times on clear nights of each season, within hours of local midnight."""
    nights = np.sort(rng.choice(_SEASONS * _SEASON_NIGHTS, count, replace=False))
    season, night = np.divmod(nights, _SEASON_NIGHTS)
    from_middle = night / _SEASON_NIGHTS - 0.5
    day = np.round(_FIRST_YEAR + 365.25 * (season + ra / 360) + _SEASON_NIGHTS * from_middle)
    # The field is up before dawn early in its season, and after dusk late in it.
    return (day + 0.7 - 0.25 * from_middle + rng.uniform(-0.08, 0.08, count)).round(5)


def _measure(true: NDArray, band: str, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """Add noise that grows with magnitude and with each night's seeing, and a few bad points."""
    mags, log_errors = _noise_law(band)
    seeing = rng.lognormal(0, 0.2, true.shape[1])
    err = (np.exp(np.interp(true, mags, log_errors)) * seeing).round(3)
    noise = rng.standard_normal(true.shape)
    noise[rng.random(true.shape) < _BAD_POINTS] *= 5
    return (true + err * noise).round(3), err


@cache
def _noise_law(band: str) -> tuple[NDArray, NDArray]:
    law = data_table("demo/noise.csv").query("band == @band")
    return law["mag"].to_numpy(), np.log(law["err"].to_numpy())
