"""Where the table lies in a text file: its separator, its header and its first row."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from varstar_dash.errors import VarstarError
from varstar_dash.formats.tables.cells import COMMA_NUMBER, NUMBER, UNIT, column_key

_SAMPLE = 60  # lines that decide the layout
MOST_COMMENTS = 5_000  # above the table; ECSV describes every column there
_LONGEST_LINE = 30_000
SPACES = " "
# A spreadsheet's error values begin like comments, but stand in rows of data.
COMMENT = r'[ \t]*(?:"?#(?!N/A|[A-Z/0]+[!?])|\\|```|sep=.$)'
_REMARK = r"[ \t]#(?!N/A|[A-Z/0]+[!?])"  # after a row whose cells are between spaces
_WORD = r'(?:"[^"\n]*+"|\S++)'
RULE = r'[-=+|:,;" \t]*$'
_is_comment = re.compile(COMMENT).match
_is_blank = re.compile(RULE).match
_is_number = re.compile(f"[<>]?(?:{NUMBER}|{COMMA_NUMBER})").fullmatch
_is_unit = re.compile(rf"[(\[].*[)\]]|-*|units?|.*[hd]:m:s.*|{UNIT}", re.IGNORECASE).fullmatch
_names_stars = re.compile(r".*(id|name|star|object|source|target|file|no|number)").fullmatch


@dataclass(frozen=True)
class Layout:
    """What the first lines of a file say about the rest."""

    separator: str
    names: list[str] | None
    width: int
    widest: int  # counting the empty cells that trail some rows
    first_line: int  # of data, counted from 0
    units: list[str]
    decimal_comma: bool = False
    starts_with_id: bool = False

    @property
    def hashed_row(self) -> str:
        """The pattern of a line that is no comment, but a full row whose id starts with #."""
        if not self.starts_with_id:
            return "(?!)"
        start = r'[ \t]*+(?="?#[^\s#])'
        if self.names:
            start += rf'(?!"?#{re.escape(self.names[0])}\b)'
        if self.separator == SPACES:
            cells = rf"{_WORD}(?:[ \t]++{_WORD}){{{self.width - 1}}}"
            return rf"{start}(?=.*[ \t][-+.]?\d){cells}(?:[ \t]*$|[ \t]++#)"
        apart = re.escape(self.separator)
        cell = rf'(?: *"[^"\n]*+")*+[^{apart}\n]*+'
        filled = rf"(?!{cell}[{apart} ]++$)"  # a spreadsheet pads a comment with separators
        return rf"{start}{filled}{cell}(?:{apart}{cell}){{{self.width - 1}}}[{apart} ]*$"

    @property
    def remarked_row(self) -> str:
        """The pattern of a row between spaces, as group 1, and of a remark that follows it."""
        cell = rf"(?!#\s){_WORD}"
        row = rf"[ \t]*+{cell}(?:[ \t]++{cell}){{0,{self.width - 1}}}+"
        return rf"^({row})[ \t]*{_REMARK}.*"


def first_lines(name: str, text: str) -> list[str]:
    """Return enough lines to decide the layout."""
    lines: list[str] = []
    content = 0
    for found in islice(re.finditer(r"(?m)^.*$", text), MOST_COMMENTS):
        if len(found[0]) > _LONGEST_LINE:
            raise VarstarError(
                f"{name}, line {len(lines) + 1} has over {_LONGEST_LINE:,} characters. A table "
                "has one line for each row: export it again as CSV."
            )
        lines.append(found[0])
        content += not (_is_comment(found[0]) or _is_blank(found[0]))
        if content == _SAMPLE:
            break
    return lines


def _split(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        rest = line.rfind('"') + 1
        line = line[:rest] + re.split(rf"{_REMARK}(?!\d)", line[rest:], maxsplit=1)[0]
        line = line.replace("\t", " ").strip()
    cells = next(csv.reader([line + "\n"], delimiter=separator, skipinitialspace=True), [])
    if cells and cells[-1].endswith("\n") and separator != SPACES:  # a quotation mark is open
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _count_numbers(cells: list[str]) -> int:
    return sum(1 for cell in cells if _is_number(cell))


def _find_separator(lines: list[str]) -> str:
    """Choose what splits most lines, and into the most numbers."""
    late = lines[len(lines) // 2 :][:8]  # titles are at the top
    split = {
        separator: [_split(line, separator) for line in late]
        for separator in "\t;|,"
        if 2 * sum(separator in line for line in late) > len(late)
    }
    if not split:
        return SPACES
    # Of two that give as many numbers, one is in the text of some cells, as in the class EA|EW.
    in_most_lines = sorted(split, key=lambda separator: -sum(separator in line for line in lines))
    best = max(in_most_lines, key=lambda separator: sum(map(_count_numbers, split[separator])))
    words = [line.split() for line in late]
    # Spaces between numbers with decimal commas, or mixed with tabs.
    if all(_count_numbers(row) == len(row) > 1 for row in words) and any(
        " " in cell for row in split[best] for cell in row
    ):
        return SPACES
    # Columns lined up by eye, with as many tabs as it took.
    ragged = len({line.rstrip().count("\t") for line in lines}) > 1
    if best == "\t" and ragged and len({len(line.split()) for line in lines}) == 1:
        return SPACES
    return best


def find_layout(name: str, head: list[str], expect: Collection[str]) -> Layout:
    """Study the `first_lines` of a file. `expect` holds the keys of likely column names."""
    layout = _layout(name, head, expect)
    is_row = re.compile(layout.hashed_row).match
    if not any(map(is_row, head)):
        return layout
    # With a letter for the #, such rows have their say in where the table starts.
    masked = [line.replace("#", "x", 1) if is_row(line) else line for line in head]
    return _layout(name, masked, expect)


def _layout(name: str, head: list[str], expect: Collection[str]) -> Layout:
    content = [n for n, line in enumerate(head) if not (_is_comment(line) or _is_blank(line))]
    if not content:
        raise VarstarError(f"{name} has no rows, only comments. Export or download it again.")
    separator = _find_separator([head[n] for n in content])
    rows = {n: _split(head[n], separator) for n in content}
    late = [rows[n] for n in content[len(content) // 2 :]]
    width = Counter(map(len, late)).most_common(1)[0][0]
    numbers = max(map(_count_numbers, late))

    def first_row(*, sure: bool) -> int:
        """A row with gaps may look like a title, and a title that begins with a number like one."""
        for n, cells in rows.items():
            fits, numeric = len(cells) == width, 2 * _count_numbers(cells) > numbers
            hint = not sure and bool(_is_number(cells[0]))
            is_pandas_header = width > 1 and cells == list(map(str, range(width)))
            if fits + numeric + hint >= 2 and not is_pandas_header:
                return n
        return len(head)

    start = first_row(sure=False)
    # A title can have the very shape of a row, as "Stars of 2024" has.
    end = first_row(sure=True)
    named = (n for n in content[:4] if len({*map(column_key, rows[n])}.intersection(expect)) > 1)
    end = max(end, next((n + 1 for n in named if not _count_numbers(rows[n])), 0))
    header, names = _find_header(head[:end], separator, width, numbers, expect)
    units: list[str] = []
    if names is not None:
        after = [n for n in content if n > header]
        if separator == SPACES:  # an IPAC table has lines of types and units between bars
            after = [n for n in after if not head[n].startswith("|")]
            if head[header].startswith("|") and head[header + 2 :]:
                units = [unit.strip() for unit in head[header + 2].split("|")[1:-1]]
        if after and numbers and _holds_units(rows[after[0]], head[after[0] + 1 :]):
            units = [unit.strip("()[]") for unit in rows[after.pop(0)]]
        start, width = after[0] if after else len(head), len(names)
        if width == 1 and separator == SPACES:
            separator = "\t"  # a list of names, which may hold spaces
    elif start == len(head):
        start = content[0]

    cells = [cell for n in content if n >= start for cell in rows[n] if _is_number(cell)]
    comma = any("," in cell for cell in cells) and not any("." in cell for cell in cells)
    widest = max([width, *(len(rows[n]) for n in content if n >= start)])
    starts_with_id = bool(names and _names_stars(column_key(names[0]))) or not any(
        re.fullmatch(r"[-+<>\d][-+\d.,:/ eET]*", rows[n][0]) for n in content if n >= start
    )
    return Layout(separator, names, width, widest, start, units, comma, starts_with_id)


def _holds_units(cells: list[str], below: list[str]) -> bool:
    """Tell a row of units by its words, or by the dashes that VizieR puts under it."""
    is_underlined = bool(below) and below[0].startswith("-") and bool(_is_blank(below[0]))
    return all(map(_is_unit, cells)) or (is_underlined and not _count_numbers(cells))


def _find_header(
    lines: list[str], separator: str, width: int, numbers: int, expect: Collection[str]
) -> tuple[int, list[str] | None]:
    """Return the header's line and names: the most expected, or else the last that fits.

    Rows of data have `width` cells, of which up to `numbers` are numbers.
    """
    best: tuple[int, list[str] | None] = -1, None
    best_score = (0, False)
    for n, line in enumerate(lines):
        commented = _is_comment(line) is not None
        bare = re.sub(r'^\s*("?)#+\s*(?:(?i:fields|columns)\s*[=:])?', r"\1", line)
        cells = _split_header(bare, separator, width, loosely=commented or separator == SPACES)
        fits = len(cells) == width
        if _is_blank(bare) or (commented and not fits):
            continue
        known = len({key for key in map(column_key, cells) if key in expect})
        # A spreadsheet pads a title with separators.
        is_title = numbers and (len(cells) < width or 2 * sum(map(bool, cells)) <= width)
        if separator == SPACES and len(cells) == 1 and numbers < 2:
            is_title = False  # it heads a list of names that hold spaces
        if known < 2 and (is_title or _count_numbers(cells)):
            continue
        if known and (fits or known > 1 or separator != SPACES or len(cells) == 1):
            if (known, fits) > best_score:
                best, best_score = (n, cells), (known, fits)
        elif numbers and fits and not (commented or best_score[0] or all(map(_is_unit, cells))):
            best = n, cells
    return best


def _split_header(line: str, separator: str, width: int, *, loosely: bool) -> list[str]:
    """Split a header that need not use the rows' separator, or whose names hold spaces."""
    ways = [_split(line, separator)] if "|" not in line or not loosely else []
    if loosely:
        name = r"[^\s,;|(\[]+(?: ?[-−] ?24\d{5}\S*)?(?: ?[(\[][^()\[\]]*[)\]])?"
        ways += [re.findall(name, line), re.split(r"\s{2,}|\t", line.strip())]
    cells = next((cells for cells in ways if len(cells) == width), ways[0])
    return [cell.removesuffix(",") for cell in cells]  # ZTF lists its names with commas
