"""A column whose meaning we do not know, as the numbers, flags or text that it holds."""

from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.columns import FAINTEST
from varstar_dash.formats.tables.cells import MISSING, Table

_INTEGER = r"^[-+]?[0-9]+$"
_IDENTIFIER = r"^[-+]?(0[0-9]+|[0-9]{16,})$"  # a number would lose its zeros or its last digits
_FLAGS = ("true", "false")
_MOST_CATEGORIES = 1000


def typed_column(table: Table, column: str) -> pd.Series:
    """Return floats, nullable integers or booleans, or else text. Long integers are text."""
    cells = table.cells[column]
    if pa.types.is_floating(cells.type):
        return pc.if_else(pc.is_finite(cells), cells, None).to_pandas()
    # A long id stays one where a program has written 12 as 12.0.
    text = pc.replace_substring_regex(table.strings(column), r"^([0-9]{16,})\.0$", r"\1")
    lower = pc.utf8_lower(text)
    given = pc.if_else(pc.is_in(lower, pa.array(MISSING)), None, text)
    if pc.all(pc.is_in(lower, pa.array(_FLAGS + MISSING))).as_py() and given.null_count < len(
        given
    ):
        return pc.equal(pc.utf8_lower(given), "true").to_pandas().astype("boolean")
    if pc.any(pc.ends_with(given, ".0")).as_py():  # as a spreadsheet writes an id
        given = pc.replace_substring_regex(given, r"^([0-9]{16,})\.0$", r"\1")
    if not pc.any(pc.match_substring_regex(given, _IDENTIFIER)).as_py():
        with suppress(VarstarError):
            numbers = pd.Series(table.numbers(column))
            is_whole = pc.all(pc.match_substring_regex(given, _INTEGER)).as_py()
            return numbers.astype("Int64") if is_whole else numbers
    _, names = table.categories(column)
    values = given.to_pandas()
    return values.astype("category") if len(names) <= _MOST_CATEGORIES else values


def without_placeholders(magnitudes: pd.Series) -> tuple[pd.Series, int]:
    """Blank the likes of 99.999 and −99, which stand for no magnitude, and count them."""
    marks = (magnitudes.abs() >= FAINTEST).to_numpy(bool, na_value=False)
    return magnitudes.mask(marks), int(marks.sum())
