"""The tables in one folder of the OGLE archive."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from varstar_dash.errors import VarstarError
from varstar_dash.formats.ogle_photometry import HJD_OFFSET
from varstar_dash.science.classes import UNKNOWN

TABLES = {
    "RRab.dat": "RRab",
    "RRc.dat": "RRc",
    "cepF.dat": "FU",
    "cep1O.dat": "FO",
    "t2cep.dat": "T2",
    "ecl.dat": "EB",
    "Miras.dat": "Mira",
}

_VALUES = ("i_mag", "v_mag", "period", "epoch")
_NO_EPOCH = 99_999
_NO_MAGNITUDE = 90
_IDENT = re.compile(
    r"^[ \t]*(\S+)[ \t]+(.*?)[ \t]*(\d\d?)[: ](\d\d)[: ](\d\d\.?\d*)[ \t]+"
    r"([-+ ]?)(\d\d)[: ](\d\d)[: ](\d\d\.?\d*)",
    re.MULTILINE,
)
_DESCRIPTIONS = {
    "i_mag": r"^(?!.*(amplitude|depth)).*\bI-band magnitude",
    "v_mag": r"^(?!.*(amplitude|depth)).*\bV-band magnitude",
    "period": r"^(orbital )?period",
    "epoch": r"^(time|epoch) of .*(minimum|eclipse)",
}


@dataclass(frozen=True)
class _Layout:
    """The allowed numbers of columns, and the column of each of `_VALUES`, if it has one."""

    widths: tuple[int, ...]
    columns: tuple[int | None, ...]


_PULSATORS = _Layout((11,), (1, 2, 3, 5))
_LAYOUTS = {"EB": _Layout((7,), (1, 2, 3, 4)), "Mira": _Layout((5, 7, 9), (1, 2, 3, None))}


def tables_in(folder: Path) -> dict[Path, str]:
    """Return the class of each table in a folder, whatever the letter case of its name."""
    files = {path.name.casefold(): path for path in folder.iterdir()}
    return {files[n.casefold()]: label for n, label in TABLES.items() if n.casefold() in files}


def read_folder(folder: Path, *, shown_as: Path) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Return the stars of a folder's tables, and the ids of unreadable rows by reason.

    The columns are those that `build_collection` takes. Messages call the folder `shown_as`.
    """
    ident, survey = _read_ident(folder / "ident.dat")
    survey = _survey_by_path(folder) or survey or _survey_by_readme(folder)
    frames = []
    left_out: dict[str, list[str]] = {}
    for path, star_class in tables_in(folder).items():
        name = str(shown_as / path.name)
        if star_class == "EB" and survey == "OGLE-III":
            layout = _described_layout(path, name)
        else:
            layout = _LAYOUTS.get(star_class, _PULSATORS)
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


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


def _read_table(
    path: Path, name: str, layout: _Layout
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    ids, rows, left_out = [], [], defaultdict(list)
    for number, line in enumerate(_text(path).split("\n"), 1):
        words = line.split()
        if not words or words[0].startswith("#"):
            continue
        try:
            if len(words) not in layout.widths:
                raise ValueError(f"expected {layout.widths[-1]} columns, but found {len(words)}")
            rows.append(
                [
                    math.nan if c is None or words[c] == "-" else float(words[c])
                    for c in layout.columns
                ]
            )
            ids.append(words[0])
        except ValueError as error:
            left_out[f"{name}, line {number}: {error}."].append(words[0][:80])
    if left_out and not ids:
        raise VarstarError(
            f"{next(iter(left_out))} No line of it can be read. Download the table again."
        )
    i_mag, v_mag, period, epoch = np.array(rows).reshape(-1, len(_VALUES)).T
    epoch = np.where(epoch > HJD_OFFSET, epoch - HJD_OFFSET, epoch)
    frame = {
        "id": pd.array(ids, "str"),
        "i_mag": np.where(np.abs(i_mag) < _NO_MAGNITUDE, i_mag, np.nan),
        "v_mag": np.where(np.abs(v_mag) < _NO_MAGNITUDE, v_mag, np.nan),
        "period": period,
        "epoch": np.where(epoch < _NO_EPOCH, epoch, np.nan),
    }
    return pd.DataFrame(frame), dict(left_out)


def _read_ident(path: Path) -> tuple[pd.DataFrame, str | None]:
    """Return each id's subtype and position, and the survey that the layout belongs to."""
    found = _IDENT.findall(_text(path))
    ids, middle, *numbers = zip(*found, strict=True) if found else [()] * 9
    south = np.array([sign == "-" for sign in numbers.pop(3)], bool)
    parts = np.array([list(map(float, column)) for column in numbers]).reshape(2, 3, len(ids))
    hours, degrees = parts[:, 0] + parts[:, 1] / 60 + parts[:, 2] / 3600
    # OGLE-III puts a field and a number before the subtype, which either survey may omit.
    words = [text.split() for text in middle]
    subtypes = [w[2] if len(w) > 2 else w[0] if len(w) == 1 else UNKNOWN for w in words]
    ident = {
        "id": pd.array(ids, "str"),
        "subtype": pd.array(subtypes, "str"),
        "ra": 15 * hours,
        "dec": np.where(south, -degrees, degrees),
    }
    survey = ("OGLE-III" if max(map(len, words)) > 1 else "OGLE-IV") if words else None
    return pd.DataFrame(ident).drop_duplicates("id"), survey


def _survey_by_path(folder: Path) -> str | None:
    places = {"oiii-cvs": "OGLE-III", "ocvs": "OGLE-IV"}
    return places.get(folder.resolve().parent.parent.name.casefold())


def _survey_by_readme(folder: Path) -> str:
    title = _text(folder / "README")[:600]
    if "OGLE-III" in title:
        return "OGLE-III"
    return "OGLE-IV" if "OGLE Collection" in title else UNKNOWN


def _described_layout(path: Path, name: str) -> _Layout:
    """Take a table's columns from the byte-by-byte description in its folder's README."""
    sections = re.split(r"(?im)^Format of", _text(path.with_name("README")))[1:]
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
    return _Layout((len(descriptions),), tuple(columns[value] for value in _VALUES))
