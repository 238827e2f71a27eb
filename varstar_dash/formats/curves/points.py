"""Every point of a light-curve table in magnitudes, with the reason if it cannot be used."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.columns import CHOOSE, FAINTEST, Columns, aliases
from varstar_dash.formats.tables.cells import Table, column_key
from varstar_dash.words import shorten

_MAG_PER_FRACTION = 2.5 / np.log(10)
_ZERO_POINTS = {"ujy": 23.9, "mjy": 16.4, "njy": 31.4, "jy": 8.9}  # AB magnitudes
_ARBITRARY_ZERO_POINT = 25.0
_LOW_PLACEHOLDERS = (0, -1, -9, -9.9, -9.99, -9.999)
_GOOD_FLAGS = ["", "0", "0.0", "false", "f", "no", "n", "null", "nan"]


@dataclass(frozen=True)
class Points:
    """One series, with a value for each row of its table."""

    columns: Columns
    time: np.ndarray
    mag: np.ndarray
    err: np.ndarray  # NaN where there is none
    faults: dict[str, np.ndarray]  # reason -> rows; the first reason that applies is counted
    notes: tuple[str, ...]

    @property
    def usable(self) -> np.ndarray:
        return ~np.any(list(self.faults.values()), axis=0)


def read_points(table: Table, columns: Columns) -> Points:
    """Convert one series of `table`, and mark limits, placeholders and flagged points."""
    time = table.days(columns.time, strict=False)
    value = table.numbers(columns.mag, strict=False)
    err = np.full(len(table), np.nan)
    if columns.err:
        err = table.numbers(columns.err, strict=False)
    _check_kind(table, columns, time)
    faults = {}
    if np.isnan(value).any():
        limit = pc.match_substring_regex(table.strings(columns.mag), r"^[<>\[(]")
        faults["upper limit"] = limit.to_numpy()
    faults[f"no number in {columns.mag}"] = np.isnan(value)
    faults[f"no number in {columns.time}"] = np.isnan(time)
    lacks_error = np.isnan(err) & np.isfinite(value)
    if table.lines is not None and len(table) > 1 and lacks_error[-1] and lacks_error.sum() == 1:
        faults["last row cut short"] = lacks_error

    # ATLAS writes the magnitude of a negative flux with a minus sign.
    if columns.is_flux or table.find("duJy"):
        faults["flux not positive"] = value <= 0
        if np.sum(value <= 0) > 0.25 * np.isfinite(value).sum():
            raise VarstarError(
                f"{table.name}: much of {shorten(columns.mag)} is zero or negative, as in "
                "difference or mean-subtracted photometry, which gives no magnitudes. Add the "
                "star's reference flux, or ask the survey for total fluxes."
            )
    notes: tuple[str, ...] = ()
    with np.errstate(divide="ignore", invalid="ignore"):
        if columns.is_flux:
            mag, err, notes = _from_flux(table, columns.mag, value, err)
        else:
            mag = value
            if columns.signal_to_noise and not columns.err:
                err = _MAG_PER_FRACTION / table.numbers(columns.signal_to_noise, strict=False)
            faults["placeholder value"] = _placeholders(table, columns, mag, err)

    rejected = [{"column": columns.rejected}] if columns.rejected else []
    for rule in aliases()["flags"] + rejected:
        column = table.find(rule["column"])
        if column and table.find(rule.get("beside", column)):
            reason = rule.get("reason", f"flagged in {column}")
            faults[reason] = faults.get(reason, False) | _flagged(table, column, rule, mag)
    err = np.where(np.isfinite(err) & (err > 0), err, np.nan)
    return Points(columns, time, mag, err, faults, notes)


def _check_kind(table: Table, columns: Columns, time: np.ndarray) -> None:
    if np.isnan(time).all() and (first := table.strings(columns.time)[0].as_py()):
        raise VarstarError(
            f"{table.where(0)}: {shorten(first)} in column {shorten(columns.time)} is not a time. "
            "Give Julian dates with any offset, or dates like 2024-01-31T22:15:00."
        )
    if column_key(columns.mag) == "magpsf" and table.find("isdiffpos"):
        raise VarstarError(
            f"{table.name} holds alerts, whose {columns.mag} measures a difference image and not "
            "the star. Use magpsf_corr, or the light curve from a data release."
        )


def _from_flux(
    table: Table, column: str, flux: np.ndarray, err: np.ndarray
) -> tuple[np.ndarray, np.ndarray, tuple[str, ...]]:
    unit = column_key(table.unit(column)) or column_key(column).removeprefix("flux")
    zero = _ZERO_POINTS.get(unit)
    scale = "AB magnitudes" if zero else "magnitudes with an arbitrary zero point"
    mag = (zero or _ARBITRARY_ZERO_POINT) - 2.5 * np.log10(flux)
    return mag, _MAG_PER_FRACTION * err / flux, (f"The fluxes in {column} became {scale}.",)


def _placeholders(table: Table, columns: Columns, mag: np.ndarray, err: np.ndarray) -> np.ndarray:
    impossible = np.abs(mag) > FAINTEST
    if impossible.sum() > 0.5 * np.isfinite(mag).sum() and len(np.unique(mag[impossible])) > 5:
        row = int(np.argmax(impossible))
        raise VarstarError(
            f"{table.where(row)}: {mag[row]:g} in {shorten(columns.mag)} cannot be a magnitude. "
            f'If the column holds fluxes, call it "flux". {CHOOSE}'
        )
    # Zero and -9.99 are real values among differential or instrumental magnitudes.
    among_faint = np.sum(mag > 3) > 10 * np.sum((mag < 3) & ~np.isin(mag, _LOW_PLACEHOLDERS))
    return impossible | (err >= 9) | (np.isin(mag, _LOW_PLACEHOLDERS) & among_faint)


def _flagged(table: Table, column: str, rule: dict[str, Any], mag: np.ndarray) -> np.ndarray:
    if "fainter_by" in rule:
        return mag > table.numbers(column, strict=False) + rule["fainter_by"]
    if "below" in rule:
        return table.numbers(column, strict=False) < rule["below"]
    if "above" in rule:
        return table.numbers(column, strict=False) > rule["above"]
    codes, values = table.categories(column)
    lower = [value.lower() for value in values]
    bad = np.isin(lower, rule["among"]) if "among" in rule else ~np.isin(lower, _GOOD_FLAGS)
    return bad[codes]
