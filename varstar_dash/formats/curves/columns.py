"""Which columns of a table hold the times, the brightness and its errors."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.formats.tables.cells import Table, column_key
from varstar_dash.resources import data_toml
from varstar_dash.words import listed

NO_ERRORS = "none"
"""Given as the error column, it means that errors are not to be used."""

FAINTEST = 29.9  # surveys write 29.999, 99.99 and the like where they have no magnitude
CHOOSE = "Name the columns on the page, or with --time, --mag and --err."


@dataclass(frozen=True)
class Columns:
    """The columns of one series. A table with columns for each band has several."""

    time: str
    mag: str
    err: str | None = None
    is_flux: bool = False
    signal_to_noise: str | None = None
    band: str | None = None  # the band of the whole series
    rejected: str | None = None


def aliases() -> dict[str, Any]:
    """Return the table of column names."""
    return data_toml("columns.toml")


def known_names() -> list[str]:
    """Return the names by which the header of a light curve is recognised."""
    names = aliases()["light_curve"]
    roles = "time", "mag", "flux", "mag_error", "flux_error", "error", "band", "star"
    wide = aliases()["wide"]
    by_band = [pattern.format(band) for pattern in wide["time"] for band in wide["bands"]]
    return [name for role in roles for name in names[role]] + by_band


@cache
def band_names() -> frozenset[str]:
    """Return the names of common bands, in lower case."""
    return frozenset(map(str.lower, aliases()["wide"]["bands"] + aliases()["light_curve"]["bands"]))


def name_columns(table: Table) -> Table:
    """Give a table without a header the names that its layout implies, if it implies any."""
    if table.has_header:
        return table
    names = table.columns
    aavso = aliases()["light_curve"]["aavso"]
    if len(names) >= len(aavso) and _is_numeric(table, "1") and not _is_numeric(table, "5"):
        names[: len(aavso)] = aavso
        return replace(table, cells=table.cells.rename_columns(names), has_header=True)
    return table


def find_columns(
    table: Table, *, time: str | None = None, mag: str | None = None, err: str | None = None
) -> tuple[list[Columns], list[str]]:
    """Return the series in `table` and notes on any guess. The arguments override the aliases."""
    names = aliases()["light_curve"]
    time = table.require(time) if time else _filled(table, names["time"])
    usual = (
        _filled(table, names["mag"])
        or next((c for c in table.columns if re.fullmatch(r"mag\d", column_key(c))), None)
        or _filled(table, names["flux"])
        or _filled(table, names["brightness"])
    )
    wide = _series_by_band(table, time)
    mag = table.require(mag) if mag else None
    notes = []
    if wide and (mag in [series.mag for series in wide] or not (mag or usual)):
        found = [series for series in wide if mag in (None, series.mag)]
    elif time and (column := mag or usual):
        found = [_series(table, time, column, is_usual=column == usual or usual is None)]
    elif (time or usual) and table.has_header:
        lacks = "magnitude or flux" if time else "time"
        raise VarstarError(
            f"{table.name} has no {lacks} column that is known by name. Its columns are "
            f"{listed(table.columns)}. {CHOOSE}"
        )
    else:
        found = [_series_by_position(table, time, mag)]
        if table.has_header:
            notes.append("No column is known by name, so they were taken in order.")
    if err:
        chosen = None if err.casefold() == NO_ERRORS else table.require(err)
        found = [replace(series, err=chosen, signal_to_noise=None) for series in found]
    return found, notes


def find_labels(table: Table, role: str, series: list[Columns]) -> str | None:
    """Return the column that tells bands (`role` "band") or stars ("star") apart."""
    used = {name for one in series for name in (one.time, one.mag, one.err)}
    candidates = [table.find(alias) for alias in aliases()["light_curve"][role]]
    if role == "band":
        candidates += [name for name in table.columns if _holds_bands(table, name)]
    elif not table.has_header:
        words = [name for name in table.columns if not _is_numeric(table, name)]
        candidates += [name for name in words if max(map(len, table.categories(name)[1])) > 3]
    for column in candidates:
        if column and column not in used:
            values = table.categories(column)[1]
            # A column that differs in every row numbers the rows.
            if values != [""] and (len(values) < len(table) or len(table) < 3):
                return column
    return None


def is_simulated(table: Table) -> bool:
    """Tell whether `table` has the mark that our exports put on simulated data."""
    column = table.find("simulated")
    return column is not None and bool(table.booleans(column).any())


def _filled(table: Table, names: list[str]) -> str | None:
    """Return the first named column that is mostly numbers: AAVSO's HJD is mostly empty."""
    present = [column for name in names if (column := table.find(name))]
    if len(present) < 2:
        return next(iter(present), None)
    counts = [np.isfinite(table.days(column, strict=False)).sum() for column in present]
    return next(c for c, count in zip(present, counts, strict=True) if count >= 0.8 * max(counts))


def _holds_bands(table: Table, column: str) -> bool:
    """Recognise a column of bands whose name is not a known one, or that has none."""
    flags = {column_key(rule["column"]) for rule in aliases()["flags"]}
    if column_key(column) in flags:
        return False
    if _is_numeric(table, column):  # bands are sometimes numbered
        is_spare = not table.has_header and table.columns.index(column) > 2
        values = table.categories(column)[1] if is_spare else []
        return len(values) > 1 and all(re.fullmatch(r"\d", value) for value in values)
    cells = table.strings(column)[:200].to_pylist()
    return 2 * sum(cell.lower() in band_names() for cell in cells) > len(cells)


def _median(table: Table, column: str) -> float:
    values = table.numbers(column, strict=False)
    values = values[np.isfinite(values)]
    return float(np.median(values)) if len(values) else np.nan


def _is_numeric(table: Table, column: str) -> bool:
    cells = [str(cell) for cell in table.cells[column][:30].to_pylist() if cell]
    return 2 * sum(cell.lstrip("-+<>.")[:1].isdigit() for cell in cells) >= len(cells)


def _series(table: Table, time: str, mag: str, *, is_usual: bool) -> Columns:
    names = aliases()["light_curve"]
    key, unit = column_key(mag), table.unit(mag).lower()
    if "flux" in key or key in map(column_key, names["flux"]):
        is_flux = True
    elif "mag" in key or "mag" in unit or key in map(column_key, names["mag"]):
        is_flux = False
    else:
        is_flux = bool(re.search(r"jy|/ ?s|s-1|count|adu", unit)) or _median(table, mag) > FAINTEST
    errors = [pattern.format(key) for pattern in names["paired_error"]]
    errors += [re.sub(r"^mag(?=\d$)", "mer", key)] if re.fullmatch(r"mag\d", key) else []
    if is_usual:
        errors += names["flux_error" if is_flux else "mag_error"] + names["error"]
    err = table.find(*errors)
    ratio = None if err or is_flux else table.find(*names["signal_to_noise"])
    return Columns(time, mag, err, is_flux, ratio)


def _series_by_band(table: Table, time: str | None) -> list[Columns]:
    wide = aliases()["wide"]
    keys = set(map(column_key, table.columns))
    is_gaia = any(key.startswith(("bp", "rp", "gtransit")) for key in keys)

    def find(role: str, band: str) -> str | None:
        return table.find(*(pattern.format(band) for pattern in wide[role]))

    found = []
    for band in wide["bands"]:
        if not any(column_key(pattern.format(band)) in keys for pattern in wide["mag"]):
            continue
        mag, when = find("mag", band), find("time", band) or time
        if mag and when:
            # The spelling tells Sloan's r from Cousins's R.
            spelt = re.search(band, re.sub("(?i)mag(nitude)?", "", mag), re.IGNORECASE)
            paired = _series(table, when, mag, is_usual=False).err
            found.append(
                Columns(
                    when,
                    mag,
                    paired or find("error", band),
                    signal_to_noise=find("signal_to_noise", band),
                    band=spelt[0] if spelt and not is_gaia else band,
                    rejected=find("rejected", band),
                )
            )
    if len(found) == 1 and not found[0].err:
        found = [replace(found[0], err=_series(table, "", found[0].mag, is_usual=True).err)]
    return found


def _series_by_position(table: Table, time: str | None, mag: str | None) -> Columns:
    """Take the numeric columns as time, magnitude and error, where their values allow it."""
    free = [c for c in table.columns if c not in (time, mag) and _is_numeric(table, c)]
    if len(free) < (time is None) + (mag is None):
        raise VarstarError(
            f"{table.name} is not a light curve: it needs a column of times and one of "
            "magnitudes or fluxes, separated by commas, semicolons, tabs or spaces."
        )
    if time and mag:
        return _series(table, time, mag, is_usual=True)
    named = mag is not None
    series = _series(table, time or free.pop(0), mag or free.pop(0), is_usual=False)
    error = _median(table, free[0]) if free else np.nan
    if not named and (series.is_flux or error < 0 or error > 1):
        raise VarstarError(
            f"{table.name} does not name its columns in a known way, and the values of "
            f"{listed([series.time, series.mag, *free[:1]])} do not look like time, magnitude "
            f"and error. {CHOOSE}"
        )
    return replace(series, err=free[0]) if 0 < error <= 1 else series
