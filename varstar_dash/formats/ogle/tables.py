"""The tables in one folder of the OGLE archive."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.classes import ECLIPSING, STAR_CLASSES, UNKNOWN, OgleTable
from varstar_dash.errors import VarstarError
from varstar_dash.formats.ogle.photometry import HJD_OFFSET
from varstar_dash.formats.sexagesimal import sexagesimal_degrees

_DESCRIBED = {table.file: (name, table) for name, one in STAR_CLASSES.items() for table in one.ogle}
TABLES = {file: name for file, (name, _) in _DESCRIBED.items()}

_VALUES = ("i_mag", "v_mag", "period", "epoch")
_NO_EPOCH = 99_999
_NO_MAGNITUDE = 90
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$"
_RIGHT_ASCENSION = r"^\d\d?:\d\d:\d\d(\.\d*)?$"
_DECLINATION = r"^[-+]?\d\d?:\d\d:\d\d(\.\d*)?$"
# What OGLE-III puts before the subtype: a field (LMC157.6) and a star number, or -99.99 for none.
_FIELD_OR_NUMBER = r"^([A-Z]+\d+\.\d+|[-\d.]+)$"
_DESCRIPTIONS = {
    "i_mag": r"^(?!.*(amplitude|depth)).*\bI-band magnitude",
    "v_mag": r"^(?!.*(amplitude|depth)).*\bV-band magnitude",
    "period": r"^(orbital )?period",
    "epoch": r"^(time|epoch) of .*(minimum|eclipse)",
}


def tables_in(folder: Path) -> dict[Path, tuple[str, OgleTable]]:
    """Return the class and layout of each table in a folder, in any letter case of its name."""
    files = {path.name.casefold(): path for path in folder.iterdir()}
    return {files[n.casefold()]: one for n, one in _DESCRIBED.items() if n.casefold() in files}


def read_folder(folder: Path, *, shown_as: Path) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Return the stars of a folder's tables, and the ids of unreadable rows by reason.

    The columns are those that `build_collection` takes. Messages call the folder `shown_as`.
    """
    ident, survey = _read_ident(folder / "ident.dat")
    survey = _survey_by_path(folder) or survey or _survey_by_readme(folder)
    frames = []
    left_out: dict[str, list[str]] = {}
    for path, (star_class, usual) in tables_in(folder).items():
        name = str(shown_as / path.name)
        varies = star_class in ECLIPSING and survey == "OGLE-III"
        layout = _described_layout(path, name) if varies else usual
        frame, refused = _read_table(path, name, layout)
        frames.append(frame.assign(**{"class": star_class, "table": name}))
        left_out |= refused
    stars = pd.concat(frames, ignore_index=True)
    parts = stars["id"].str.upper()
    stars["identity"] = parts.str.replace(r"-0+(\d)", r"-\1", regex=True)
    stars["field"] = parts.str.replace(r"^(?:OGLE-([A-Z]+)-)?.*$", r"\1", regex=True)
    stars["galaxy"] = stars["field"].where(stars["field"].isin(["LMC", "SMC", ""]), "MW")
    stars["survey"] = survey
    return stars.merge(ident, on="id", how="left"), left_out


def read_readme(folder: Path) -> str:
    """Return the text of a folder's README, which is empty if there is none."""
    return _text(folder / "README")


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


class _Words:
    """A file's lines split on white space, without blank lines and comments."""

    def __init__(self, path: Path) -> None:
        text = pa.array([_text(path)], pa.large_string())
        lines = pc.ascii_trim_whitespace(pc.split_pattern(text, "\n").flatten())
        used = pc.and_(pc.not_equal(lines, ""), pc.invert(pc.starts_with(lines, "#")))
        words = pc.ascii_split_whitespace(lines.filter(used))
        self.line_numbers = pc.indices_nonzero(used).to_numpy() + 1
        self.counts = np.diff(words.offsets.to_numpy())
        self._starts, self._words = words.offsets.to_numpy()[:-1], words.values

    def column(self, at: int | np.ndarray) -> pa.Array:
        """Return one word of each line: null where the line is too short."""
        return self._words.take(pa.array(self._starts + at, mask=at >= self.counts))


def _matches(words: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(words, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def _read_table(
    path: Path, name: str, layout: OgleTable
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    words = _Words(path)
    if not len(words.counts):
        raise VarstarError(f"{name} is empty. Download it again, or move it away.")
    frame = pd.DataFrame({"id": words.column(0).to_pandas()})
    faults = {}
    for value in _VALUES:
        frame[value] = np.nan
        if (at := layout.columns.get(value)) is not None:
            column = words.column(at)
            numeric = _matches(column, _NUMBER)
            frame[value] = pc.if_else(numeric, column, None).cast(pa.float64()).to_pandas()
            for row in np.flatnonzero(~numeric & ~_matches(column, "^-$")).tolist():
                faults[row] = f"{str(column[row])[:40]!r} is not a number"
    for row in np.flatnonzero(~np.isin(words.counts, layout.widths)).tolist():
        faults[row] = f"expected {layout.widths[-1]} columns, but found {words.counts[row]}"
    left_out = {
        f"{name}, line {words.line_numbers[row]}: {fault}.": [frame["id"].iloc[row][:80]]
        for row, fault in sorted(faults.items())
    }
    if len(left_out) == len(frame):
        raise VarstarError(
            f"{next(iter(left_out))} No line of it can be read. Use the archive's file as it is, "
            "or import an edited table with `varstar-dash import curves`."
        )
    epoch = frame["epoch"].mask(frame["epoch"] > HJD_OFFSET, frame["epoch"] - HJD_OFFSET)
    frame["epoch"] = epoch.where(epoch < _NO_EPOCH)
    for value in ("i_mag", "v_mag"):
        frame[value] = frame[value].where(frame[value].abs() < _NO_MAGNITUDE)
    return frame.drop(index=list(faults)), left_out


def _read_ident(path: Path) -> tuple[pd.DataFrame, str | None]:
    """Return each id's subtype and position, and the survey that the layout belongs to."""
    words = _Words(path)
    # Any word between the id and the position may be blank, so each is known by its form.
    at = np.zeros(len(words.counts), np.int64)
    for candidate in range(4, 0, -1):
        at[_matches(words.column(candidate), _RIGHT_ASCENSION)] = candidate
    placed = (at > 0) & _matches(words.column(at + 1), _DECLINATION)
    if len(placed) and not placed.any():
        raise VarstarError(
            f"{path}, line {words.line_numbers[0]}: expected an id and a position such as "
            "04:30:57.72 -69:03:37.4. Download the file again, or move it away to import without "
            "positions and subtypes."
        )
    last = words.column(np.maximum(at - 1, 0))
    has_subtype = (at > 1) & ~_matches(last, _FIELD_OR_NUMBER)
    ident = {
        "id": words.column(0).filter(placed).to_pandas(),
        "subtype": pc.if_else(has_subtype, last, UNKNOWN).filter(placed).to_pandas(),
        "ra": sexagesimal_degrees(words.column(at).filter(placed), is_ra=True),
        "dec": sexagesimal_degrees(words.column(at + 1).filter(placed), is_ra=False),
    }
    survey = ("OGLE-III" if at.max() > 2 else "OGLE-IV") if placed.any() else None
    return pd.DataFrame(ident).drop_duplicates("id"), survey


def _survey_by_path(folder: Path) -> str | None:
    places = {"oiii-cvs": "OGLE-III", "ocvs": "OGLE-IV"}
    return places.get(folder.resolve().parent.parent.name.casefold())


def _survey_by_readme(folder: Path) -> str:
    title = read_readme(folder)[:600]
    if "OGLE-III" in title:
        return "OGLE-III"
    return "OGLE-IV" if "OGLE Collection" in title else UNKNOWN


def _described_layout(path: Path, name: str) -> OgleTable:
    """Take a table's columns from the byte-by-byte description in its folder's README."""
    sections = re.split(r"(?im)^Format of", read_readme(path.parent))[1:]
    section = next((s for s in sections if path.name in s.partition("---")[0]), "")
    descriptions = re.findall(r"(?m)^[ \d-]+ [AIFE][\d.]+ +\S+ +(\S.*)$", section)
    columns = {
        value: next((c for c, d in enumerate(descriptions) if re.search(pattern, d, re.I)), None)
        for value, pattern in _DESCRIPTIONS.items()
    }
    if columns["period"] is None:
        raise VarstarError(
            f"The columns of {name} differ between OGLE-III catalogues, and no README beside it "
            "says which is the period. Put the archive's README there, or import the table with "
            "`varstar-dash import curves`."
        )
    found = {value: at for value, at in columns.items() if at is not None}
    return OgleTable(path.name, (len(descriptions),), found)
