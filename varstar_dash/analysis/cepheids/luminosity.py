"""Magnitudes in any band, and period-luminosity fits per galaxy and class."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varstar_dash.analysis.checks import require_stars
from varstar_dash.classes import CLASSES, GALAXIES, STAR_CLASSES, UNKNOWN, in_order
from varstar_dash.errors import VarstarError
from varstar_dash.resources import data_rows
from varstar_dash.science.expression.syntax import quoted
from varstar_dash.science.period_luminosity import fit_relation, relative_modulus
from varstar_dash.store.columns.description import Column
from varstar_dash.store.columns.reading import ABSOLUTE, Columns
from varstar_dash.store.matrix import blocks_of
from varstar_dash.store.sample import Sample
from varstar_dash.words import counted, spelt

Moduli = Mapping[str, float] | tuple[tuple[str, float], ...]
"""Distance moduli by galaxy, in magnitudes. Pairs are accepted because they are hashable."""

_NO_COMMON_DISTANCE = ("MW", UNKNOWN)
_NEEDED = ("galaxy", "class", "subtype", "period")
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


def wesenheit(band: str, bluer: str, coefficient: float, redder: str | None = None) -> str:
    """Return the expression `band` − `coefficient` (`bluer` − `redder`), for use as a column.

    `redder` is `band` unless it is given.
    """
    colour = f"{quoted(bluer)} - {quoted(redder or band)}"
    return f"{quoted(band)} - {float(coefficient)!r} * ({colour})"


def magnitudes(sample: Sample, band: str, moduli: Moduli | None = None) -> NDArray[np.float64]:
    """Return a column or an expression, in which `M_` makes any magnitude absolute.

    `moduli` add to, or replace, the published ones of the LMC and SMC.
    """
    columns = sample.collection.columns

    def absolute(name: str) -> pd.Series:
        if columns[name].kind != "magnitude":
            raise VarstarError(
                f"{columns[name].label} is no magnitude, so it has no such relation."
            )
        modulus = sample.column("galaxy").map(_moduli(sample, moduli)).astype(float)
        return columns.read(name.removeprefix(ABSOLUTE), sample.rows) - modulus

    return columns.read(band, sample.rows, absolute).to_numpy(float)


def period_luminosity(
    sample: Sample,
    band: str | None = None,
    moduli: Moduli | None = None,
    *,
    all_classes: bool = False,
) -> PeriodLuminosity:
    """Fit magnitude against log P for each galaxy and class, clipping at 3σ.

    `band` is any column of magnitudes, or an expression such as `wesenheit` gives. By default it
    is W, or without V and I the collection's redder band. Milky Way stars get a fit only if
    `moduli` gives them a distance. Miras, binaries and a catalogue's own classes get one only with
    `all_classes`.
    """
    require_stars(sample, 0, "a relation")
    columns = sample.collection.columns
    column = _band(columns, band)
    stars = pd.DataFrame({name: sample.column(name) for name in _NEEDED}, copy=False)
    distances = _moduli(sample, moduli)
    log_period = np.log10(stars["period"].to_numpy(float))
    mag, is_absolute = magnitudes(sample, column.name, moduli), columns.follows_fit(column.name)
    apparent = mag + stars["galaxy"].map(distances).to_numpy(float) if is_absolute else mag
    eligible, notes = _eligible(stars, distances, is_absolute, all_classes=all_classes)
    on_relation, exceptions = _on_relation(stars, eligible)
    usable = eligible & on_relation & np.isfinite(mag)
    if missing := int((eligible & ~np.isfinite(mag)).sum()):
        exceptions.append(f"The fits leave out {counted(missing, 'star')} with no {column.label}.")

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
            notes.append(
                f"{galaxy} {name} has too few stars with {column.label} and different periods."
            )
            continue
        kept = chosen[relation.kept]
        residuals[members], used[kept] = mag[members] - relation(log_period[members]), True
        fitted.setdefault(name, {})[galaxy] = log_period[kept], apparent[kept]
        line = relation.slope, relation.slope_err, relation.intercept, relation.intercept_err
        counts = len(kept), len(chosen) - len(kept), len(members) - len(chosen)
        span = log_period[kept].min(), log_period[kept].max()
        rows.append((galaxy, name, *line, relation.scatter, *counts, *span))

    relative = _relative_moduli(fitted)
    read = columns.reads(column.name)
    bands = [
        one.label
        for one in read.values()
        if one.kind == "magnitude" and not one.formula and one.origin != "fit"
    ]
    if len(relative) and len(bands) == 1:
        notes.append(f"Relative moduli in {bands[0]} include the difference in extinction.")
    if "W" in read and {row[0] for row in rows} - {"LMC", "SMC"}:
        notes.append("The 1.55 in W was made for the Magellanic Clouds' reddening law.")
    table = pd.DataFrame(rows, columns=_FIT_COLUMNS.split())
    return PeriodLuminosity(column.name, table, residuals, used, relative, (*exceptions, *notes))


def _band(columns: Columns, band: str | None) -> Column:
    band = band or columns.stored.magnitude
    column = columns.describe(
        band.upper() if band not in columns and band.upper() in columns else band
    )
    if not column.is_numeric:
        raise VarstarError(
            f"{column.label} is no magnitude. Choose from {', '.join(columns.magnitudes)}."
        )
    return column


def _moduli(sample: Sample, given: Moduli | None) -> dict[str, float]:
    """The published moduli and the user's, under the collection's spelling of each galaxy."""
    known = {row["galaxy"]: float(row["modulus"]) for row in data_rows("distances.csv")}
    galaxies = [*GALAXIES, *sample.collection.column("galaxy").cat.categories]
    for name, modulus in dict(given or ()).items():
        (galaxy,) = spelt(name, galaxies, owner="For distance moduli, the sample", what="galaxy")
        if not 0 <= modulus <= 50:
            raise VarstarError(f"A distance modulus is 0 to 50 mag, but {name}'s is {modulus:g}.")
        known[galaxy] = float(modulus)
    return known


def _eligible(
    stars: pd.DataFrame, distances: dict[str, float], is_absolute: bool, *, all_classes: bool
) -> tuple[NDArray[np.bool_], list[str]]:
    """Mark the stars whose galaxy and class get a relation, and say why the others get none."""
    unplaced = [
        galaxy
        for galaxy in in_order(stars["galaxy"].unique(), GALAXIES)
        if galaxy not in distances and (galaxy in _NO_COMMON_DISTANCE or is_absolute)
    ]
    fitted = {name for name, one in STAR_CLASSES.items() if one.fitted}
    present = in_order(stars["class"].unique(), CLASSES)
    unfitted = [name for name in present if not (all_classes or name in fitted)]
    notes = [
        f"Stars of the galaxy “{galaxy}” are at no common distance that we know of. To fit them, "
        f"give a distance modulus, as in {galaxy}=14.5."
        for galaxy in unplaced
    ]
    if unfitted:
        notes.append(f"No relation is fitted to {', '.join(unfitted)} unless you ask for it.")
    return ~(stars["galaxy"].isin(unplaced) | stars["class"].isin(unfitted)).to_numpy(), notes


def _on_relation(
    stars: pd.DataFrame, eligible: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], list[str]]:
    """Unmark the kinds of star that are known to leave their class's straight line."""
    leaving, notes = np.zeros(len(stars), bool), []
    subtypes = stars["subtype"].dropna().unique()
    for name, star_class in STAR_CLASSES.items():
        for rule in star_class.left_out:
            of_kind = stars["subtype"].isin(list(filter(rule.has_subtype, subtypes)))
            mask = eligible & (stars["class"] == name) & (of_kind | (stars["period"] <= rule.up_to))
            if mask.any():
                leaving |= mask.to_numpy()
                notes.append(rule.reason.format(stars=counted(mask.sum(), "star")))
    return ~leaving, notes


def _relative_moduli(fitted: dict[str, dict[str, tuple[NDArray, NDArray]]]) -> pd.DataFrame:
    rows = [
        (name, far, near, *offset)
        for name, galaxies in fitted.items()
        for near, far in combinations(galaxies, 2)
        if (offset := relative_modulus(galaxies[near], galaxies[far]))
    ]
    return pd.DataFrame(rows, columns=["class", "galaxy", "reference", "modulus", "modulus_err"])
