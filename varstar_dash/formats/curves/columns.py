"""Which columns of a table hold the times, the brightness and its errors."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.surveys import Survey, is_among, surveys
from varstar_dash.formats.tables.cells import Table, cased_key, column_key
from varstar_dash.resources import data_toml
from varstar_dash.words import listed, shorten

NO_ERRORS = "none"
"""Given as the error column, it means that errors are not to be used."""

FAINTEST = 29.9  # surveys write 29.999, 99.99 and the like where they have no magnitude
_FLUX_UNIT = re.compile(r"jy|/ ?s|s-1|count|adu|pp[mt]|%")
CHOOSE = "Name the columns on the page, or with --time, --mag and --err."


@dataclass(frozen=True)
class PointColumns:
    """The columns of one series. A table with columns for each band has several."""

    time: str
    mag: str
    err: str | None = None
    is_flux: bool = False
    signal_to_noise: str | None = None
    band: str | None = None  # the band of the whole series
    rejected: tuple[str, ...] = ()  # columns that mark its bad points


def aliases() -> dict[str, dict[str, list[str]]]:
    """Return the table of column names."""
    return data_toml("columns.toml")


def known_names() -> list[str]:
    """Return the names by which the header of a light curve is recognised."""
    names = aliases()["light_curve"]
    roles = "time", "mag", "flux", "mag_error", "flux_error", "error", "band", "star"
    own = [name for survey in surveys() for name in (*survey.time, *survey.brightness)]
    return [*(name for role in roles for name in names[role]), *own, *_for_each_band("time")]


def needed_names(chosen: Iterable[str] = ()) -> frozenset[str]:
    """Return the key of every column that may be read, with the user's `chosen` ones."""
    more = _with_errors(chosen)
    return _usual_keys() | more if more else _usual_keys()  # a union copies thousands of keys


@cache
def _usual_keys() -> frozenset[str]:
    general = [name for names in aliases()["light_curve"].values() for name in names]
    own = [name for survey in surveys() for name in survey.columns]
    by_band = [name for role in aliases()["wide"] for name in _for_each_band(role)]
    apertures = [f"{kind}{n}" for kind in ("mag", "mer") for n in range(10)]
    return _with_errors([*general, *own, *by_band, *apertures, "simulated"])


def _with_errors(names: Iterable[str]) -> frozenset[str]:
    patterns = "{}", *aliases()["light_curve"]["paired_error"]
    forms = [pattern.replace("_", "") for pattern in patterns]
    return frozenset(form.format(key) for key in map(column_key, names) for form in forms)


def _for_each_band(role: str) -> list[str]:
    wide = aliases()["wide"]
    return [pattern.format(band) for pattern in wide[role] for band in wide["bands"]]


@cache
def band_names() -> frozenset[str]:
    """Return the names of common bands, in lower case."""
    return frozenset(map(str.lower, aliases()["wide"]["bands"] + aliases()["light_curve"]["bands"]))


def name_columns(table: Table) -> Table:
    """Give a table without a header the names that its layout implies, if it implies any."""
    if table.has_header:
        return table
    names = table.columns
    [aavso] = (survey.headless for survey in surveys() if survey.headless)
    if len(names) >= len(aavso) and _is_numeric(table, "1") and not _is_numeric(table, "5"):
        names[: len(aavso)] = aavso
        return replace(table, cells=table.cells.rename_columns(names), has_header=True)
    return table


def find_columns(
    table: Table,
    survey: Survey,
    *,
    time: str | None = None,
    mag: str | None = None,
    err: str | None = None,
) -> tuple[list[PointColumns], list[str]]:
    """Return the series in `table` and notes on any guess. The arguments override the names."""
    names = aliases()["light_curve"]
    if time:
        time = table.require(time)
    else:
        time = _filled(table, survey.time) or _filled(table, names["time"])
    mag = table.require(mag) if mag else None
    usual = _surveys_brightness(table, survey, mag) or (
        _filled(table, names["mag"])
        or next((c for c in table.columns if re.fullmatch(r"mag\d", column_key(c))), None)
        or _filled(table, names["flux"])
        or _filled(table, names["brightness"])
    )
    wide = _series_by_band(table, time)
    notes = []
    if wide and (mag in [series.mag for series in wide] or not (mag or usual)):
        found = [series for series in wide if mag in (None, series.mag)]
    elif time and (column := mag or usual):
        series = _series(table, time, column, is_usual=column == usual or usual is None)
        own_error = table.find(*survey.error) if column == usual else None
        found = [replace(series, err=own_error or series.err)]
    elif (time or usual) and table.has_header:
        lacks = "magnitude or flux" if time else "time"
        raise VarstarError(
            f"{table.name} has no {lacks} column that is known by name. Its columns are "
            f"{listed([*table.columns, *table.unread])}. {CHOOSE}"
        )
    else:
        found = [_series_by_position(table, time, mag)]
        if table.has_header:
            notes.append("No column is known by name, so they were taken in order.")
    if err:
        chosen = None if err.casefold() == NO_ERRORS else table.require(err)
        found = [replace(series, err=chosen, signal_to_noise=None) for series in found]
    return found, notes


def _surveys_brightness(table: Table, survey: Survey, chosen: str | None) -> str | None:
    """Return the column that the survey's entry names, and refuse those that it rules out."""
    own = _filled(table, survey.brightness)
    column = chosen or own or table.find(*survey.differences)
    if column and is_among(column, survey.differences):
        cure = f"Use {own}." if own else survey.lacking
        raise VarstarError(
            f"{table.name} is a table of {survey.name}, whose {column} measures a difference "
            f"image and not the star. {cure}"
        )
    if survey.lacking and not column:
        raise VarstarError(f"{table.name} has no {survey.brightness[0]}. {survey.lacking}")
    return own


def find_labels(
    table: Table, survey: Survey, role: str, series: list[PointColumns], most: int
) -> str | None:
    """Return the column that tells bands (`role` "band") or stars ("star") apart, up to `most`."""
    used = {name for one in series for name in (one.time, one.mag, one.err)}
    own = survey.star if role == "star" else ()
    candidates = [table.find(alias) for alias in (*own, *aliases()["light_curve"][role])]
    if role == "band":
        others = [name for name in table.columns if not is_among(name, survey.columns)]
        candidates += [name for name in others if _holds_bands(table, name)]
    elif not table.has_header:
        words = [name for name in table.columns if not _is_numeric(table, name)]
        candidates += [name for name in words if max(map(len, table.categories(name)[1])) > 3]
    for column in candidates:
        if column and column not in used:
            values = pc.unique(table.strings(column))
            # A column that differs in every row numbers the rows.
            if values[:2].to_pylist() == [""] or len(values) == len(table) >= 3:
                continue
            if len(values) > most:
                raise VarstarError(
                    f"{table.name} has {len(values):,} {role}s in column {shorten(column)}, and "
                    f"the limit for one file is {most:,}. Split the file, or rename that column."
                )
            return column
    return None


def is_simulated(table: Table) -> bool:
    """Tell whether `table` has the mark that our exports put on simulated data."""
    column = table.find("simulated")
    return column is not None and bool(table.booleans(column).any())


def _filled(table: Table, names: Sequence[str]) -> str | None:
    """Return the first named column that is mostly numbers: AAVSO's HJD is mostly empty."""
    present = [column for name in names if (column := table.find(name))]
    if len(present) < 2:
        return next(iter(present), None)
    counts = [_count_values(table, present[0])]
    if counts[0] >= 0.8 * len(table):
        return present[0]
    counts += [_count_values(table, column) for column in present[1:]]
    return next(c for c, count in zip(present, counts, strict=True) if count >= 0.8 * max(counts))


def _count_values(table: Table, column: str) -> int:
    if table.has_dates(column):  # ambiguous dates matter only if they are used
        return int(np.count_nonzero(pc.binary_length(table.strings(column))))
    return int(np.isfinite(table.numbers(column, strict=False)).sum())


def _holds_bands(table: Table, column: str) -> bool:
    """Recognise a column of bands whose name is not a known one, or that has none."""
    if _is_numeric(table, column):  # bands are sometimes numbered
        is_spare = not table.has_header and table.columns.index(column) > 2
        values = table.categories(column)[1] if is_spare else []
        return len(values) > 1 and all(re.fullmatch(r"\d", value) for value in values)
    cells = table.first_cells(column, 200)
    return 2 * sum(cell.lower() in band_names() for cell in cells) > len(cells)


def _median(table: Table, column: str) -> float:
    values = table.numbers(column, strict=False)
    values = values[np.isfinite(values)]
    return float(np.median(values)) if len(values) else np.nan


def _is_numeric(table: Table, column: str) -> bool:
    cells = [str(cell) for cell in table.cells[column][:30].to_pylist() if cell]
    return 2 * sum(cell.lstrip("-+<>.")[:1].isdigit() for cell in cells) >= len(cells)


def _series(table: Table, time: str, mag: str, *, is_usual: bool) -> PointColumns:
    names = aliases()["light_curve"]
    key, unit = column_key(mag), table.unit(mag).lower()
    if "flux" in key or key in map(column_key, names["flux"]):
        is_flux = True
    elif "mag" in key or "mag" in unit or key in map(column_key, names["mag"]):
        is_flux = False
    else:
        is_flux = bool(_FLUX_UNIT.search(unit)) or _median(table, mag) > FAINTEST
    errors = [pattern.format(cased_key(mag)) for pattern in names["paired_error"]]
    errors += [re.sub(r"^mag(?=\d$)", "mer", key)] if re.fullmatch(r"mag\d", key) else []
    if is_usual:
        errors += names["flux_error" if is_flux else "mag_error"] + names["error"]
    err = table.find(*errors)
    ratio = None if err or is_flux else table.find(*names["signal_to_noise"])
    return PointColumns(time, mag, err, is_flux, ratio)


def _series_by_band(table: Table, time: str | None) -> list[PointColumns]:
    wide = aliases()["wide"]
    keys = set(map(column_key, table.columns))
    is_gaia = any(key.startswith(("bp", "rp", "gtransit")) for key in keys)

    def find(role: str, band: str) -> list[str]:
        names = [pattern.format(band) for pattern in wide[role]]
        return [column for name in names if (column := table.find(name))]

    def spelling(band: str, column: str) -> str:
        """Tell Sloan's r from Cousins's R."""
        letters = re.sub("(?i)mag(nitude)?|err(or)?|time|transit", "", cased_key(column))
        found = re.search(band, letters, re.IGNORECASE)
        return found[0] if found and not is_gaia else band

    mags: dict[str, str] = {}
    for band in wide["bands"]:
        if any(column_key(pattern.format(band)) in keys for pattern in wide["mag"]):
            for column in find("mag", band) + find("mag", band.lower()):
                mags.setdefault(spelling(band, column), column)

    def first(band: str, columns: Iterable[str | None]) -> str | None:
        """Return the first column that is not that of the band in the other letter case."""
        others = mags.keys() - {band}
        return next((c for c in columns if c and spelling(band, c) not in others), None)

    found = [
        PointColumns(
            when,
            mag,
            first(band, [_series(table, when, mag, is_usual=False).err, *find("error", band)]),
            signal_to_noise=first(band, find("signal_to_noise", band)),
            band=band,
            rejected=tuple(find("rejected", band)),
        )
        for band, mag in mags.items()
        if (when := first(band, find("time", band)) or time)
    ]
    if len(found) == 1 and not found[0].err:
        found = [replace(found[0], err=_series(table, "", found[0].mag, is_usual=True).err)]
    return found


def _series_by_position(table: Table, time: str | None, mag: str | None) -> PointColumns:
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
