"""Every point of a light-curve table in magnitudes, with the reason if it cannot be used."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.columns import CHOOSE, FAINTEST, PointColumns
from varstar_dash.formats.curves.surveys import Flag, Survey, is_among
from varstar_dash.formats.curves.times import read_times
from varstar_dash.formats.tables.cells import Table, column_key
from varstar_dash.words import shorten

_MAG_PER_FRACTION = 2.5 / np.log(10)
_ZERO_POINTS = {"ujy": 23.9, "μjy": 23.9, "mjy": 16.4, "njy": 31.4, "jy": 8.9}  # AB magnitudes
_FRACTIONS = {"ppm": 1e-6, "ppt": 1e-3, "%": 1e-2, "mmag": 1e-3}
_ARBITRARY_ZERO_POINT = 25.0
_LOW_PLACEHOLDERS = (0, -1, -9, -9.9, -9.99, -9.999)
_GOOD_FLAG = r"|0|0[.,]0+|false|f|no|n|null|nan|none|n/?a|-+"


@dataclass(frozen=True)
class Points:
    """One series, with a value for each row of its table."""

    columns: PointColumns
    time: np.ndarray
    mag: np.ndarray
    err: np.ndarray  # NaN where there is none
    faults: dict[str, np.ndarray]  # reason -> rows; the first reason that applies is counted
    notes: tuple[str, ...]
    has_zero_point: bool

    @property
    def usable(self) -> np.ndarray:
        return ~np.any(list(self.faults.values()), axis=0)


def read_points(table: Table, survey: Survey, columns: PointColumns) -> Points:
    """Convert one series of `table`, and mark limits, placeholders and flagged points."""
    time = read_times(table, columns.time)
    value = table.numbers(columns.mag, strict=False)
    err = table.numbers(columns.err, strict=False) if columns.err else np.full(len(table), np.nan)
    faults = {}
    if np.isnan(value).any():
        limit = pc.match_substring_regex(table.strings(columns.mag), r"^[<>\[(]")
        faults["upper limit"] = limit.to_numpy()
    faults[f"no number in {columns.mag}"] = np.isnan(value)
    faults[f"no number in {columns.time}"] = np.isnan(time)
    lacks_error = np.isnan(err) & np.isfinite(value)
    if table.lines is not None and len(table) > 1 and lacks_error[-1] and lacks_error.sum() == 1:
        faults["last row cut short"] = lacks_error
    err[err == survey.no_error] = np.nan

    unit = _unit(table, columns.mag)
    value *= _FRACTIONS.get(unit, 1)
    if columns.err:
        err *= _FRACTIONS.get(_unit(table, columns.err) or unit, 1)
    notes: tuple[str, ...] = ()
    has_zero_point = True
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if columns.is_flux:
            flux, zero_point, scale = _whole_flux(table, survey, columns.mag, value)
            faults["flux not positive"] = _not_positive(table, columns.mag, flux, err)
            faults["no reference flux"] = np.isnan(flux)
            mag, err = zero_point - 2.5 * np.log10(flux), _MAG_PER_FRACTION * err / flux
            notes = (f"The fluxes in {columns.mag} became {scale}.",)
            has_zero_point = zero_point is not _ARBITRARY_ZERO_POINT
        else:
            mag = value
            if survey.signed:
                faults["flux not positive"] = _not_positive(table, columns.mag, mag, np.nan)
            if columns.signal_to_noise and not columns.err:
                err = _MAG_PER_FRACTION / table.numbers(columns.signal_to_noise, strict=False)
            faults["placeholder value"] = _placeholders(table, columns, mag, err)

    for flag in (*survey.flags, *map(Flag, columns.rejected)):
        if column := table.find(flag.column):
            reason = flag.reason or f"flagged in {column}"
            faults[reason] = faults.get(reason, False) | _flagged(table, column, flag, mag)
    err[~(np.isfinite(err) & (err > 0))] = np.nan
    return Points(columns, time, mag, err, faults, notes, has_zero_point)


def _unit(table: Table, column: str) -> str:
    """Return the unit in lower case, also from a name such as `flux_ppm`."""
    if unit := table.unit(column):
        return column_key(unit) or unit
    in_name = re.search(r"(?:^|flux|err)([mun]?jy|pp[mt])$", column_key(column))
    return in_name[1] if in_name else ""


def _whole_flux(
    table: Table, survey: Survey, column: str, flux: np.ndarray
) -> tuple[np.ndarray, np.ndarray | float, str]:
    """Return the star's whole flux, its zero point, and the kind of magnitudes that they give."""
    is_own = is_among(column, survey.brightness)
    if survey.reference and is_own:
        names = survey.reference["zero_point"], survey.reference["magnitude"]
        if not all(map(table.find, names)):
            raise VarstarError(
                f"{table.name}: {column} is a difference from the reference image. Keep the "
                f"columns {' and '.join(names)}, with which the star's flux is added back."
            )
        zero, reference = (table.numbers(table.require(name), strict=False) for name in names)
        scale = "magnitudes, with the reference star's flux added back"
        return flux + 10 ** (0.4 * (zero - reference)), zero, scale
    unit = _unit(table, column) or (survey.unit.lower() if is_own else "")
    if unit in _ZERO_POINTS:
        return flux, _ZERO_POINTS[unit], "AB magnitudes"
    if unit in _FRACTIONS and np.mean(np.abs(flux) < 0.5) > np.mean(np.abs(flux) >= 0.5):
        flux = 1 + flux  # parts of the mean, counted from the mean
    return flux, _ARBITRARY_ZERO_POINT, "magnitudes with an arbitrary zero point"


def _not_positive(
    table: Table, column: str, flux: np.ndarray, err: np.ndarray | float
) -> np.ndarray:
    """Noise takes a faint star's flux below zero, but neither often nor far."""
    count = np.isfinite(flux).sum()
    if np.sum(flux <= 0) > 0.25 * count or np.sum((flux < -5 * err) & (err > 0)) > 0.05 * count + 1:
        raise VarstarError(
            f"{table.name}: much of {shorten(column)} is zero or negative, as in difference or "
            "mean-subtracted photometry, which gives no magnitudes. Add the star's reference "
            'flux, or give the unit of a relative flux, as in "flux [ppm]".'
        )
    return flux <= 0


def _placeholders(
    table: Table, columns: PointColumns, mag: np.ndarray, err: np.ndarray
) -> np.ndarray:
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


def _flagged(table: Table, column: str, flag: Flag, mag: np.ndarray) -> np.ndarray:
    if flag.fainter_by is not None:
        return mag > table.numbers(column, strict=False) + flag.fainter_by
    if flag.below is not None:
        return table.numbers(column, strict=False) < flag.below
    if flag.above is not None:
        return table.numbers(column, strict=False) > flag.above
    pattern = f"^(?:{flag.matches or _GOOD_FLAG})$"
    found = pc.match_substring_regex(table.strings(column), pattern, ignore_case=True).to_numpy()
    return found if flag.matches else ~found
