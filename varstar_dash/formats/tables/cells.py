"""A table that was read from a file, and its cells as text, numbers and days."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.words import listed, shorten

NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
COMMA_NUMBER = r"[-+]?[0-9]*,[0-9]+(?:[eE][-+]?[0-9]+)?"
MISSING = ("", "-", "--", "---", "—", "?", "na", "n/a", "#n/a", "nan", "none", "null", "<na>")

DAYS_IN = {
    **dict.fromkeys(("s", "sec", "seconds"), 1 / 86400),
    **dict.fromkeys(("min", "minutes"), 1 / 1440),
    **dict.fromkeys(("h", "hr", "hours"), 1 / 24),
    **dict.fromkeys(("yr", "year", "years"), 365.25),
}

_BRACKETED = re.compile(r"(?<=.)[(\[]([^()\[\]]*)[)\]]\s*$")
_OFFSET = re.compile(r"[-−_]\s*24\d{5}(\.\d*)?")
_GROUPED = r"^[-+]?[0-9]+([.,'\x{a0}\x{202f} ][0-9]+)+$"


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Reduce a column name to what identifies it: `HJD-2450000 (d)` and `hjd` are the same."""
    bare = _OFFSET.sub("", _BRACKETED.sub("", name_key(name)))
    return re.sub(r"[\W_]", "", bare)


def name_key(name: str) -> str:
    """Reduce a star's name to what identifies it. A spreadsheet writes the id 12 as 12.0."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"^(\d+)\.0$", r"\1", " ".join(folded.split()))


@dataclass(frozen=True)
class Table:
    """Named columns. Those of a file without a header are called "1", "2" and so on."""

    name: str
    cells: pa.Table
    lines: np.ndarray | None = None  # each row's line in a text file
    has_header: bool = True
    decimal_comma: bool = False
    units: Mapping[str, str] = field(default_factory=dict)
    meta: Mapping[str, str] = field(default_factory=dict)  # header values, by `column_key`

    def __len__(self) -> int:
        return self.cells.num_rows

    @property
    def columns(self) -> list[str]:
        return self.cells.column_names

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for column in self.columns:
            found.setdefault(column_key(column), []).append(column)
        return found

    def find(self, *aliases: str) -> str | None:
        """Return the column called by the first of `aliases` that the table has, in any case."""
        for alias in aliases:
            matches = self._by_key.get(column_key(alias), [])
            if len(matches) > 1:
                raise VarstarError(
                    f"{self.name} has {len(matches)} columns that mean {shorten(alias)}: "
                    f"{listed(matches)}. Rename or remove all but one."
                )
            if matches:
                return matches[0]
        return None

    def require(self, *aliases: str) -> str:
        """Like `find`, but a missing column is an error that lists those there are."""
        column = aliases[0] if self.columns.count(aliases[0]) == 1 else self.find(*aliases)
        if column is None:
            there = f"Its columns are {listed(self.columns)}."
            if not self.has_header:
                there = f"It has no header line, so its columns are 1 to {len(self.columns)}."
            raise VarstarError(f"{self.name} has no column called {shorten(aliases[0])}. {there}")
        return column

    def where(self, row: int) -> str:
        """Name a row in a message, as in `stars.csv, line 12`."""
        if self.lines is None:
            return f"{self.name}, row {row + 1}"
        return f"{self.name}, line {self.lines[row]}"

    def unit(self, column: str) -> str:
        """Return the unit that the file gives for `column`, or an empty string."""
        in_name = _BRACKETED.search(column)
        return self.units.get(column) or (in_name[1].strip() if in_name else "")

    def strings(self, column: str) -> pa.ChunkedArray:
        """Return `column` as Arrow text."""
        return pc.fill_null(self.cells[column].cast(pa.string()), "")

    def text(self, column: str) -> np.ndarray:
        """Return `column` as an object array of `str`. An empty cell is an empty string."""
        codes, names = self.categories(column)
        return np.array(names, dtype=object)[codes]

    def categories(self, column: str) -> tuple[np.ndarray, list[str]]:
        """Return the distinct texts of `column`, and each row's position among them."""
        encoded = self.strings(column).combine_chunks().dictionary_encode()
        codes, names = encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
        for code, name in enumerate(names):
            if "\ufffd" in name:
                raise VarstarError(
                    f"{self.where(int(np.argmax(codes == code)))}: {shorten(name)} has a letter "
                    "that is not UTF-8. Save the file as UTF-8."
                )
        return codes, names

    def booleans(self, column: str) -> np.ndarray:
        """Return where `column` says yes."""
        codes, names = self.categories(column)
        return np.isin([name.lower() for name in names], ["true", "t", "yes", "1"])[codes]

    def numbers(self, column: str, *, strict: bool = True) -> np.ndarray:
        """Return `column` as float64, with NaN for a missing value.

        Any other word is an error, or NaN when not `strict`. A number that could be read in
        two ways is always an error.
        """
        cells = self.cells[column]
        if not (pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)):
            cells = self.strings(column)
        try:
            numbers = cells.cast(pa.float64(), safe=False)
        except pa.ArrowInvalid:
            if self._has_decimal_comma(cells):
                cells = pc.replace_substring(cells, ",", ".")
            cells = pc.replace_substring(cells, "−", "-")
            readable = pc.match_substring_regex(cells, f"^{NUMBER}$")
            wrong = pc.match_substring_regex(cells, _GROUPED)
            if strict:
                wrong = pc.invert(pc.is_in(pc.utf8_lower(cells), pa.array(MISSING)))
            row = pc.index(pc.and_not(wrong, readable), True).as_py()
            if row >= 0:
                raise VarstarError(
                    f"{self.where(row)}: {shorten(self.cells[column][row])} in column "
                    f"{shorten(column)} is not a plain number. Write numbers like 1234.5, without "
                    "thousands separators, or leave the cell empty."
                ) from None
            numbers = pc.if_else(readable, cells, None).cast(pa.float64())
        values = numbers.to_numpy()
        return np.where(np.isfinite(values), values, np.nan)

    def _has_decimal_comma(self, cells: pa.ChunkedArray) -> bool:
        """Tell 14,794 from fourteen thousand by the other cells of the column, or of the table."""
        commas = cells.filter(pc.match_substring_regex(cells, f"^{COMMA_NUMBER}$"))
        could_be_thousands = pc.match_substring_regex(commas, r"^[-+]?[1-9][0-9]{0,2},[0-9]{3}$")
        return self.decimal_comma or not pc.all(could_be_thousands, min_count=0).as_py()

    def days(self, column: str, *, strict: bool = True) -> np.ndarray:
        """Return times or periods in days. Calendar dates (ISO 8601) become Julian dates."""
        first = self.cells[column][:20].to_pylist()
        if any(re.match(r"\d{4}-\d\d-\d\d", str(cell)) for cell in first):
            import pandas as pd

            text = self.text(column)
            dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
            return dates.to_julian_date().to_numpy(float)
        return self.numbers(column, strict=strict) * DAYS_IN.get(self.unit(column).lower(), 1.0)
