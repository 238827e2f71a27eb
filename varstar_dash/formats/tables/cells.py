"""A table that was read from a file, and its cells as text, numbers and days."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.formats.tables.dates import holds_dates, julian_dates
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

UNIT = (
    r"d|days?|[hbm]?jd|m?mag|deg|rad|arcsec|mas|dex|k|k?pc|km/s|[munµμ]?jy|e-?/s|counts|adu|pp[mt]|%"
    r"|[nuµμ]m|microns?|å|angstroms?|hourangle|" + "|".join(DAYS_IN)
)

_LETTER = re.compile(r"(?<![^\W\d_])([a-z]|mu|nu|xi|pi)(?![^\W\d_])", re.IGNORECASE)
_BRACKETED = re.compile(r"(?<=.)[(\[]([^()\[\]]*)[)\]]\s*$")
OFFSET = re.compile(r"[-−_]\s*(24\d{5}(?:\.\d*)?)")
_GROUPED = r"^[-+]?[0-9]+([.,'\x{a0}\x{202f} ][0-9]+)+$"


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Reduce a column name to what identifies it: `HJD-2450000 (d)` and `hjd` are the same."""
    return cased_key(name).casefold()


def cased_key(name: str) -> str:
    """Like `column_key`, but `R_mag` and `r_mag` differ."""
    bare = OFFSET.sub("", _BRACKETED.sub("", unicodedata.normalize("NFKC", name).strip()))
    return re.sub(r"[\W_]", "", bare)


def name_key(name: str) -> str:
    """Reduce the name of a star or band to what identifies it among others in its table.

    The case of a word does not count, but that of a letter does: `U Her` and `u Her` are two
    stars, and so are `MU Cep` and `mu Cep`. A spreadsheet writes the id 12 as 12.0.
    """
    plain = " ".join(unicodedata.normalize("NFKC", name).split())
    if (whole := plain.removesuffix(".0")).isdecimal():
        return whole
    parts = _LETTER.split(plain)
    parts[::2] = map(str.casefold, parts[::2])
    return "".join(parts)


def match_names(given: Sequence[str], known: Sequence[str]) -> np.ndarray:
    """Return the position in `known` of each `given` name, or -1.

    The exact spelling comes first, then `name_key`. A letter in the other case matches only
    where neither list has it both ways, so give whole lists and not one name at a time.
    """
    exact = _positions(known)
    found = np.array([exact.get(name, -1) for name in given], dtype=np.intp)
    if (found >= 0).all():
        return found
    by_key = _positions([name_key(name) for name in known])
    keys = [name_key(name) for name in given]
    ours, theirs = _only_spellings(by_key), _only_spellings(set(keys))
    for n in np.flatnonzero(found < 0).tolist():
        key, folded = keys[n], keys[n].casefold()
        found[n] = by_key.get(ours.get(folded, key) if folded in theirs else key, -1)
    return found


def _positions(names: Sequence[str]) -> dict[str, int]:
    """Return where each name is first."""
    return dict(zip(reversed(names), reversed(range(len(names))), strict=True))


def _only_spellings(keys: Collection[str]) -> dict[str, str]:
    counts = Counter(map(str.casefold, keys))
    return {folded: key for key in keys if counts[folded := key.casefold()] == 1}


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
    unread: tuple[str, ...] = ()  # columns of the file that are not in `cells`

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
        """Return the column called by the first of `aliases` that the table has.

        Letter case counts only between columns that differ in nothing else, as `I` and `i` do.
        """
        for alias in aliases:
            matches = self._by_key.get(column_key(alias), [])
            matches = [one for one in matches if cased_key(one) == cased_key(alias)] or matches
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
            there = f"Its columns are {listed([*self.columns, *self.unread])}."
            if not self.has_header:
                there = f"It has no header line, so its columns are 1 to {len(self.columns)}."
            raise VarstarError(f"{self.name} has no column called {shorten(aliases[0])}. {there}")
        return column

    def without(self, columns: Collection[str]) -> "Table":
        kept = [at for at, column in enumerate(self.columns) if column not in columns]
        return replace(self, cells=self.cells.select(kept))

    def take(self, rows: np.ndarray) -> "Table":
        """Return these rows, each still named by its line in a text file."""
        lines = None if self.lines is None else self.lines[rows]
        return replace(self, cells=self.cells.take(rows), lines=lines)

    def where(self, row: int) -> str:
        """Name a row in a message, as in `stars.csv, line 12`."""
        if self.lines is None:
            return f"{self.name}, row {row + 1}"
        return f"{self.name}, line {self.lines[row]}"

    def unit(self, column: str) -> str:
        """Return the unit that the file gives for `column`, or an empty string."""
        if self.units.get(column) or not (found := _BRACKETED.search(column)):
            return self.units.get(column, "")
        in_name = found[1].strip()  # but E(B-V) and log(g) have none
        is_apart = column[found.start() - 1] == " " and not in_name.isdecimal()
        return in_name if is_apart or re.fullmatch(UNIT, in_name, re.IGNORECASE) else ""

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
            if not pc.all(pc.string_is_ascii(cells)).as_py():  # full-width digits, typeset minus
                cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
            if self._has_decimal_comma(cells):
                cells = pc.replace_substring(cells, ",", ".")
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
        values = np.empty(len(numbers))
        np.concatenate([[], *(part.to_numpy(False) for part in numbers.chunks)], out=values)
        values[np.isinf(values)] = np.nan
        return values

    def _has_decimal_comma(self, cells: pa.ChunkedArray) -> bool:
        """Tell 14,794 from fourteen thousand by the other cells of the column, or of the table."""
        commas = cells.filter(pc.match_substring_regex(cells, f"^{COMMA_NUMBER}$"))
        could_be_thousands = pc.match_substring_regex(commas, r"^[-+]?[1-9][0-9]{0,2},[0-9]{3}$")
        return self.decimal_comma or not pc.all(could_be_thousands, min_count=0).as_py()

    def days(self, column: str, *, strict: bool = True) -> np.ndarray:
        """Return times or periods in days. Calendar dates become Julian dates."""
        if not self.has_dates(column):
            return self.numbers(column, strict=strict) * DAYS_IN.get(self.unit(column).lower(), 1)
        cells = self.strings(column)
        days = julian_dates(cells, self.where)
        wrong = np.isnan(days) & ~pc.is_in(pc.utf8_lower(cells), pa.array(MISSING)).to_numpy()
        if strict and wrong.any():
            row = int(np.argmax(wrong))
            raise VarstarError(
                f"{self.where(row)}: {shorten(cells[row])} in column {shorten(column)} is not a "
                "date like the others. Write dates like 2024-01-31, or leave the cell empty."
            )
        return days

    def has_dates(self, column: str) -> bool:
        """Tell whether `column` holds calendar dates."""
        return holds_dates(self.first_cells(column, 20))

    def first_cells(self, column: str, count: int) -> list[str]:
        """Return the start of `column` as text."""
        return [cell or "" for cell in self.cells[column][:count].cast(pa.string()).to_pylist()]
