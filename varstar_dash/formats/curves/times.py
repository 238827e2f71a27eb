"""The times of a light curve, and the Julian date from which they count."""

import re

import numpy as np
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.columns import aliases
from varstar_dash.formats.curves.surveys import Survey, is_among
from varstar_dash.formats.tables.cells import NUMBER, OFFSET, Table, column_key
from varstar_dash.formats.tables.dates import julian_dates
from varstar_dash.resources import data_toml
from varstar_dash.words import shorten

_PLAUSIBLE = 2_378_000, 2_500_000  # Julian dates, from 1800 to 2130


def read_times(table: Table, column: str) -> np.ndarray:
    """Return days on the file's own scale. Dates take the time of day from a column of its own."""
    time = table.days(column, strict=False)
    if np.isnan(time).all() and (first := table.first_cells(column, 1)[0]):
        raise VarstarError(
            f"{table.where(0)}: {shorten(first)} in column {shorten(column)} is not a time. "
            "Give Julian dates with any offset, or dates like 2024-01-31T22:15:00."
        )
    if table.has_dates(column) and not np.any(time % 1 != 0.5, where=np.isfinite(time)):
        for clock in map(table.find, aliases()["light_curve"]["clock"]):
            if clock and any(re.match(r"\d\d?:\d\d", c) for c in table.first_cells(clock, 20)):
                day = pc.replace_substring_regex(table.strings(column), r"[ T]00:00.*", "")
                both = pc.binary_join_element_wise(day, table.strings(clock), " ")
                return julian_dates(both, table.where)
    return time


def time_offset(table: Table, survey: Survey, column: str, time: np.ndarray) -> float | None:
    """Return what must be added to `time` to give Julian dates, if the file or its survey says."""
    in_header = [table.meta.get(key, "") for key in ("bjdrefi", "timeorigin")]
    by_name = data_toml("columns.toml")["offsets"].items()
    offsets = [
        0.0,
        *(found[1] for found in OFFSET.finditer(f"{column} {table.unit(column)}")),
        *(days for name, days in by_name if name in column_key(column)),
        *(value for value in in_header if re.fullmatch(NUMBER, value)),
        *([survey.offset] if survey.offset and is_among(column, survey.time) else []),
    ]
    low, high = _PLAUSIBLE
    return next((days for days in map(float, offsets) if low < time[0] + days < high), None)
