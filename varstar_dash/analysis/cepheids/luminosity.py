"""Magnitudes in any band, and period-luminosity fits per galaxy and class."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varstar_dash.classes import CLASSES, GALAXIES, UNKNOWN, in_order
from varstar_dash.errors import VarstarError
from varstar_dash.resources import data_rows
from varstar_dash.science.period_luminosity import fit_relation, relative_modulus, wesenheit
from varstar_dash.store.matrix import blocks_of
from varstar_dash.store.sample import Sample
from varstar_dash.words import counted, spelt

Moduli = Mapping[str, float] | tuple[tuple[str, float], ...]
"""Distance moduli by galaxy, in magnitudes. Pairs are accepted because they are hashable."""

BANDS = {
    "I": "I (mag)",
    "V": "V (mag)",
    "W": "W = I − 1.55 (V − I) (mag)",
    "M_I": "Absolute I (mag), not corrected for extinction",
    "M_V": "Absolute V (mag), not corrected for extinction",
    "M_W": "Absolute W (mag)",
}
"""Each band, with its axis title."""

_FITTED_CLASSES = ("RRab", "RRc", "FU", "FO", "T2")
_NO_COMMON_DISTANCE = ("MW", UNKNOWN)
_NEEDED = ("galaxy", "class", "subtype", "period", "i_mag", "v_mag")
_FIT_COLUMNS = (
    "galaxy class slope slope_err intercept intercept_err scatter stars clipped left_out "
    "log_period_min log_period_max"
)


@dataclass(frozen=True)
class PeriodLuminosity:
    """The fits of one sample in one band.

    `table` has a row per galaxy and class. Its `stars` is the N of the fit, `clipped` counts those
    beyond 3σ, and `left_out` those with no magnitude or of a kind that `notes` names.
    `residuals` (n,) is each star's magnitude minus its relation, so positive is fainter; clipped
    and left-out stars have one too, and stars with no relation have NaN. `used` (n,) marks the
    stars that define a fit. `relative_moduli` has a row per class and pair of galaxies: how much
    farther `galaxy` is than `reference`, in magnitudes, with the statistical error alone.
    """

    band: str
    table: pd.DataFrame
    residuals: NDArray[np.float64]
    used: NDArray[np.bool_]
    relative_moduli: pd.DataFrame
    notes: tuple[str, ...]


def parse_moduli(text: str) -> tuple[tuple[str, float], ...]:
    """Read moduli as a user types them: `MW=14.5, LMC=18.49`."""
    entry = r"([^=:,;\s][^=:,;]*?)[=:\s]+(\d+(?:[.,]\d+)?)(?![^,;\s])"
    if len(text) > 200 or re.sub(entry, "", text).strip(",; \t\n"):
        raise VarstarError(f"Cannot read {text[:40]!r}: write moduli as MW=14.5, LMC=18.5.")
    return tuple((name, float(value.replace(",", "."))) for name, value in re.findall(entry, text))


def magnitudes(stars: pd.DataFrame, band: str, moduli: Moduli | None = None) -> NDArray[np.float64]:
    """Return each star's magnitude in one of `BANDS`, or NaN where it has none.

    `moduli` add to, or replace, the published ones of the LMC and SMC.
    """
    band = _band(band)
    i_mag, v_mag = stars["i_mag"].to_numpy(float), stars["v_mag"].to_numpy(float)
    apparent = wesenheit(i_mag, v_mag) if band[-1] == "W" else {"I": i_mag, "V": v_mag}[band[-1]]
    if not band.startswith("M_"):
        return apparent
    return apparent - stars["galaxy"].map(_moduli(stars, moduli)).to_numpy(float)


def period_luminosity(
    sample: Sample, band: str = "W", moduli: Moduli | None = None, *, all_classes: bool = False
) -> PeriodLuminosity:
    """Fit magnitude against log P for each galaxy and class, clipping at 3σ.

    Milky Way stars get a fit only if `moduli` gives them a distance. Miras, binaries and a
    catalogue's own classes get one only with `all_classes`.
    """
    band = _band(band)
    stars = pd.DataFrame({name: sample.column(name) for name in _NEEDED}, copy=False)
    distances = _moduli(stars, moduli)
    log_period = np.log10(stars["period"].to_numpy(float))
    mag, apparent = magnitudes(stars, band, moduli), magnitudes(stars, band[-1])
    eligible, notes = _eligible(stars, distances, band, all_classes=all_classes)
    on_relation, exceptions = _on_relation(stars, eligible)
    usable = eligible & on_relation & np.isfinite(mag)
    if missing := int((eligible & ~np.isfinite(mag)).sum()):
        exceptions.append(
            f"The fits leave out {counted(missing, 'star')} with no {band[-1]} magnitude."
        )

    residuals, used = np.full(len(stars), np.nan), np.zeros(len(stars), dtype=bool)
    rows = []
    fitted: dict[str, dict[str, tuple[NDArray, NDArray]]] = {}
    for block in blocks_of(stars):
        if not eligible[block.start]:
            continue
        galaxy, name, members = block.galaxy, block.star_class, np.arange(block.start, block.stop)
        chosen = members[usable[members]]
        relation = fit_relation(log_period[chosen], mag[chosen])
        if relation is None:
            notes.append(f"{galaxy} {name} has too few stars of different periods for a fit.")
            continue
        kept = chosen[relation.kept]
        residuals[members], used[kept] = mag[members] - relation(log_period[members]), True
        fitted.setdefault(name, {})[galaxy] = log_period[kept], apparent[kept]
        line = relation.slope, relation.slope_err, relation.intercept, relation.intercept_err
        counts = len(kept), len(chosen) - len(kept), len(members) - len(chosen)
        span = log_period[kept].min(), log_period[kept].max()
        rows.append((galaxy, name, *line, relation.scatter, *counts, *span))

    relative = _relative_moduli(fitted)
    if len(relative) and band[-1] != "W":
        notes.append(f"Relative moduli in {band[-1]} include the difference in extinction.")
    if band[-1] == "W" and {row[0] for row in rows} - {"LMC", "SMC"}:
        notes.append("The 1.55 in W was made for the Magellanic Clouds' reddening law.")
    table = pd.DataFrame(rows, columns=_FIT_COLUMNS.split())
    return PeriodLuminosity(band, table, residuals, used, relative, (*exceptions, *notes))


def _band(band: str) -> str:
    if band.upper() not in BANDS:
        raise VarstarError(f"There is no band {band!r}: choose from {', '.join(BANDS)}.")
    return band.upper()


def _moduli(stars: pd.DataFrame, given: Moduli | None) -> dict[str, float]:
    """The published moduli and the user's, under the collection's spelling of each galaxy."""
    known = {row["galaxy"]: float(row["modulus"]) for row in data_rows("distances.csv")}
    galaxies = [*GALAXIES, *stars["galaxy"].astype("category").cat.categories]
    for name, modulus in dict(given or ()).items():
        (galaxy,) = spelt(name, galaxies, owner="For distance moduli, the sample", what="galaxy")
        if not 0 <= modulus <= 50:
            raise VarstarError(f"A distance modulus is 0 to 50 mag, but {name}'s is {modulus:g}.")
        known[galaxy] = float(modulus)
    return known


def _eligible(
    stars: pd.DataFrame, distances: dict[str, float], band: str, *, all_classes: bool
) -> tuple[NDArray[np.bool_], list[str]]:
    """Mark the stars whose galaxy and class get a relation, and say why the others get none."""
    unplaced = [
        galaxy
        for galaxy in in_order(stars["galaxy"].unique(), GALAXIES)
        if galaxy not in distances and (galaxy in _NO_COMMON_DISTANCE or band.startswith("M_"))
    ]
    present = in_order(stars["class"].unique(), CLASSES)
    unfitted = [] if all_classes else [name for name in present if name not in _FITTED_CLASSES]
    notes = [
        f"{galaxy} stars get no fit unless you give them a distance modulus." for galaxy in unplaced
    ]
    if unfitted:
        notes.append(f"No relation is fitted to {', '.join(unfitted)} unless you ask for it.")
    return ~(stars["galaxy"].isin(unplaced) | stars["class"].isin(unfitted)).to_numpy(), notes


def _on_relation(
    stars: pd.DataFrame, eligible: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], list[str]]:
    """Unmark the kinds of star that are known to leave their class's straight line."""
    too_bright = [
        name
        for name in stars["subtype"].dropna().unique()
        if re.match("rvtau|rv[ab]$|pwvir|peculiar", re.sub(r"[\W_]", "", name).casefold())
    ]
    kinds = {
        "The Type II fit leaves out {} of the brighter RV Tau and peculiar W Vir kinds.": (
            (stars["class"] == "T2") & stars["subtype"].isin(too_bright)
        ),
        "The FO fit leaves out {} with P ≤ 0.5 d, where the slope changes.": (
            (stars["class"] == "FO") & (stars["period"] <= 0.5)
        ),
    }
    masks = {note: eligible & mask.to_numpy() for note, mask in kinds.items()}
    notes = [note.format(counted(mask.sum(), "star")) for note, mask in masks.items() if mask.any()]
    return ~np.logical_or.reduce(list(masks.values())), notes


def _relative_moduli(fitted: dict[str, dict[str, tuple[NDArray, NDArray]]]) -> pd.DataFrame:
    rows = [
        (name, far, near, *offset)
        for name, galaxies in fitted.items()
        for near, far in combinations(galaxies, 2)
        if (offset := relative_modulus(galaxies[near], galaxies[far]))
    ]
    return pd.DataFrame(rows, columns=["class", "galaxy", "reference", "modulus", "modulus_err"])
