"""Calendar dates as people write them, in Julian days."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.words import shorten

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_REST = r"(?P<fraction>\.\d+)?(?:(?:,? +|t)(?P<clock>\d.*?) *(?P<half>[ap]m)?)? *(?:utc?)?$"
_FORMS = (
    rf"^(?P<year>\d{{4}})[-/. ](?P<month>\d\d?|{_MONTH})[-/. ]+(?P<day>\d\d?){_REST}",
    rf"^(?P<day>\d\d?)(?:\.|st|nd|rd|th)?[-/ ]?(?P<month>{_MONTH})[-/, ]*(?P<year>\d{{4}}){_REST}",
    rf"^(?P<month>{_MONTH}) (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}}){_REST}",
    rf"^(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{{4}}){_REST}",  # or month first
)
_MOST_DATES = 300_000  # in other forms than ISO's, which are slow to read
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d[-+:.\dZ]*)?"


def holds_dates(cells: list[str]) -> bool:
    """Tell whether a column that starts with `cells` is one of calendar dates."""
    words = (cell for cell in cells if not cell.replace(".", "", 1).isdecimal())  # most are numbers
    return any(re.match(form, cell[:60].lower()) for cell in words for form in _FORMS)


def julian_dates(cells: pa.ChunkedArray, where: Callable[[int], str]) -> np.ndarray:
    """Convert a column of dates, with NaN for anything else. `where` names a row in a message."""
    if pc.all(pc.match_substring_regex(cells, f"^(?:{_ISO})?$")).as_py():
        return _from_iso(cells)
    if len(cells) > _MOST_DATES:
        raise VarstarError(
            f"{where(_MOST_DATES)}: more than {_MOST_DATES:,} dates must all be written like "
            "2024-01-31T22:15:00, or as Julian dates."
        )
    days = np.full(len(cells), np.nan)
    for form in _FORMS:
        found = pc.extract_regex(pc.utf8_lower(cells), form)
        rows = np.flatnonzero(found.is_valid())
        part = dict(zip(found.type.names, found.drop_null().flatten(), strict=True))
        if form == _FORMS[-1] and len(rows):
            first, second = (part[key].cast(pa.int8()).to_numpy() for key in ("day", "month"))
            if (first > 12).any() == (second > 12).any() and (first != second).any():
                row = int(rows[np.argmax(first != second)])
                raise VarstarError(
                    f"{where(row)}: {shorten(cells[row])} could have the day or the month first, "
                    "and the other dates do not settle which. Write dates like 2024-01-31."
                )
            if (second > 12).any():
                part["day"], part["month"] = part["month"], part["day"]
        days[rows] = _from_parts(part)
    return days


def _from_parts(part: dict[str, pa.ChunkedArray]) -> np.ndarray:
    named = pc.index_in(pc.utf8_slice_codeunits(part["month"], 0, 3), pa.array(["", *_MONTHS]))
    month = pc.coalesce(named.cast(pa.string()), part["month"])
    date = pc.binary_join_element_wise(part["year"], month, part["day"], "-")
    text = pc.binary_join_element_wise(date, pc.utf8_upper(part["clock"]), " ")
    fraction = pc.binary_join_element_wise("0", part["fraction"], "").cast(pa.float64())
    is_am, is_pm = (pc.equal(part["half"], half).to_numpy() for half in ("am", "pm"))
    is_twelve = pc.starts_with(part["clock"], "12").to_numpy()
    halves = (is_pm & ~is_twelve).astype(int) - (is_am & is_twelve)
    return _from_iso(pc.utf8_rtrim_whitespace(text)) + fraction.to_numpy() + halves / 2


def _from_iso(cells: pa.ChunkedArray) -> np.ndarray:
    dates = pd.to_datetime(cells.to_numpy(), format="ISO8601", errors="coerce", utc=True)
    return dates.to_julian_date().to_numpy(float)
