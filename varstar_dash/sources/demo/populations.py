"""The catalogue of the simulated survey, drawn from the tables in `data/demo/`."""

from collections.abc import Mapping

import erfa
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varstar_dash.resources import data_table

Counts = Mapping[tuple[str, str], int]
"""The number of stars of each (galaxy, class)."""

_SIMULATED = "RRab", "RRc", "FU", "FO", "T2", "EB", "Mira"
_TABLE_1 = {
    "LMC": (28_858, 9_903, 2_428, 1_766, 286, 26_121, 1_663),
    "SMC": (5_193, 831, 2_739, 1_783, 53, 7_938, 352),
    "MW": (19_568, 7_231, 1_184, 542, 1_374, 17_590, 6_528),
}
# Cepheids are over-represented, so that a small survey still shows their resonances.
_SMALL = {
    "LMC": (300, 120, 600, 300, 80, 300, 80),
    "SMC": (100, 40, 450, 250, 30, 100, 30),
    "MW": (200, 80, 250, 120, 60, 200, 80),
}
_BRIGHTEST, _FAINTEST = 10.0, 21.0  # I magnitudes that the survey can measure
_BLENDED = 0.015


def survey_counts(scale: str, stars: int | None = None) -> Counts:
    """The counts of the "small" or the "paper" survey, or `stars` in the paper's proportions."""
    table = _SMALL if scale == "small" and stars is None else _TABLE_1
    keys = [(galaxy, name) for galaxy in table for name in _SIMULATED]
    counts = np.concatenate(list(table.values()))
    if stars is not None:
        counts = np.diff(np.round(np.cumsum([0, *counts]) * stars / counts.sum())).astype(int)
    return dict(zip(keys, counts.tolist(), strict=True))


def draw_catalogue(counts: Counts, rng: np.random.Generator) -> pd.DataFrame:
    """Draw the stars, one population after another.

    Besides the catalogue's columns there are three that only the light curves need: `amplitude`,
    `vigour` (amplitude over the usual one at that period) and `shape_period` (the log P at which
    an LMC star has this one's shape).
    """
    populations, trends = data_table("demo/populations.csv"), data_table("demo/trends.csv")
    populations = populations.assign(galaxy=populations["field"].replace({"BLG": "MW", "GD": "MW"}))
    key = ["field", "class", "subtype"]
    by_population = trends.groupby(key)
    parts, sizes, rows = [], [], []
    for (galaxy, name), count in counts.items():
        kinds = populations[(populations["galaxy"] == galaxy) & (populations["class"] == name)]
        shares = rng.multinomial(count, kinds["stars"] / kinds["stars"].sum())
        for (row, kind), size in zip(kinds.iterrows(), shares, strict=True):
            trend = by_population.get_group(tuple(kind[key]))
            parts.append(pd.DataFrame(_draw_stars(kind, trend, size, rng) | _sky(kind, size, rng)))
            sizes.append(size)
            rows.append(row)
    names = populations[["galaxy", *key]].astype("category").loc[np.repeat(rows, sizes)]
    stars = pd.concat([names.reset_index(drop=True), pd.concat(parts, ignore_index=True)], axis=1)
    digits = len(str(max(counts.values())))
    stars["id"] = [
        f"SIM-{galaxy}-{name}-{number:0{digits}}"
        for (galaxy, name), count in counts.items()
        for number in range(1, count + 1)
    ]
    return stars


def _draw_stars(
    kind: pd.Series, trend: pd.DataFrame, size: int, rng: np.random.Generator
) -> dict[str, NDArray]:
    log_period = np.interp(rng.random(size), trend["quantile"], trend["log_period"])

    def usual(column: str) -> NDArray:
        return np.interp(log_period, trend["log_period"], trend[column])

    # Redder stars are fainter, through dust and the width of the instability strip. That
    # correlation is what makes the Wesenheit relation tighter than the one in I.
    redder, fainter, stronger = rng.standard_normal((3, size))
    correlation = usual("correlation")
    fainter = correlation * redder + np.sqrt(1 - correlation**2) * fainter
    i_mag = _reflect(usual("i_mag") + usual("i_scatter") * fainter, _BRIGHTEST, _FAINTEST)
    v_mag = i_mag + usual("colour") + usual("colour_scatter") * redder
    v_mag[rng.random(size) < kind["without_v"]] = np.nan

    median = usual("amplitude_50")
    one_sigma = np.where(stronger > 0, usual("amplitude_84"), usual("amplitude_16")) / median
    vigour = one_sigma ** np.where(stronger > 0, 1.3 * np.tanh(stronger), -stronger.clip(-2.5))
    # An unresolved neighbour adds light and dilutes the variation.
    light = 1 + (rng.random(size) < _BLENDED) * rng.exponential(0.6, size)
    period = 10**log_period
    return {
        "period": period.round(7),
        "epoch": (6000 + period * rng.random(size)).round(5),
        "i_mag": (i_mag - 2.5 * np.log10(light)).round(3),
        "v_mag": (v_mag - 2.5 * np.log10(light)).round(3),
        "amplitude": median * vigour / light,
        "vigour": vigour,
        "shape_period": log_period - kind["shape_shift"] + rng.normal(0, 0.02, size),
    }


def _sky(kind: pd.Series, size: int, rng: np.random.Generator) -> dict[str, NDArray]:
    along, across = rng.standard_normal((2, size))
    across = kind["sky_correlation"] * along + np.sqrt(1 - kind["sky_correlation"] ** 2) * across
    longitude = kind["l"] + kind["l_scatter"] * along
    latitude = kind["b"] + kind["b_scatter"] * across
    ra, dec = np.degrees(erfa.g2icrs(np.radians(longitude), np.radians(latitude))).round(5)
    return {"ra": ra, "dec": dec}


def _reflect(values: NDArray, low: float, high: float) -> NDArray:
    """Fold the tails back inside the limits, where clipping would pile stars up on them."""
    return low + np.abs(high - np.abs(high - values) - low)
