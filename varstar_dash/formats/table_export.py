"""Tables for other programs: CSV, ECSV and FITS."""

import csv
import io
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from varstar_dash import __version__
from varstar_dash.errors import VarstarError
from varstar_dash.formats.saving import replacing, require_writable
from varstar_dash.store.columns.description import standard_columns

if TYPE_CHECKING:
    from varstar_dash.store.manifest import Manifest

FORMATS = ("csv", "ecsv", "fits")
_CREATOR = f"varstar-dash {__version__}"
_SIMULATED = "SIMULATED DATA: these are not observations."
_FORMULA = r"^([\t\r]|\s*[=+\-@])"
_BATCH = 50_000
_LINE_BREAK = "[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]"
# astropy reads ECSV by lines, trims each, and skips those that are empty or begin with #.
_LOST_BREAK = re.compile(rf"(?!(?<=\S)\n[^\s#]){_LINE_BREAK}")


@dataclass(frozen=True, eq=False)
class Export:
    """The columns of `frame`, and what their file says of them. `stem` names a download.

    ECSV and FITS carry `parameters` and `citations` in their headers. Simulated data are marked
    there and, in every format, by a column `simulated`, which `frame` may bring for some rows.
    `units` are by column name; a standard column has its own unless it is named there.
    """

    frame: pd.DataFrame
    parameters: Mapping[str, object]
    citations: Sequence[str]
    simulated: bool
    stem: str = "table"
    units: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        parameters: Mapping[str, object],
        *sources: "Manifest",
        stem: str = "table",
        units: Mapping[str, str] | None = None,
    ) -> "Export":
        """Cite the collections that `frame` came from, and mark it if any is simulated."""
        citations = [citation for source in sources for citation in source.citations]
        simulated = any(source.simulated for source in sources)
        return cls(frame, parameters, citations, simulated, stem, units or {})

    def write(self, file: BinaryIO, format: str) -> None:
        """Write one of `FORMATS`, some rows at a time."""
        frame = self.frame.rename(columns=str)
        for name in frame.columns[frame.dtypes == np.dtype(object)]:
            frame[name] = frame[name].convert_dtypes()  # numbers or flags with None among them
        units = {name: column.unit for name, column in standard_columns().items()} | {**self.units}
        if self.simulated:
            frame = frame.assign(simulated=True)
        # Through JSON, NumPy's numbers and tuples become what any YAML reader knows.
        parameters = json.loads(json.dumps(dict(self.parameters), default=_plain))
        simulated = bool(self.simulated) or (
            "simulated" in frame and bool(frame["simulated"].any())
        )
        ready = replace(self, frame=frame, parameters=parameters, simulated=simulated, units=units)
        if format == "csv":
            _write_text(file, frame, _for_spreadsheets)
        elif format == "ecsv":
            _write_ecsv(file, _with_plain_names(ready))
        elif format == "fits":
            _write_fits(file, _with_plain_names(ready))
        else:
            raise VarstarError(f"There is no table format {format!r}: choose csv, ecsv or fits.")

    def save(self, path: Path, *, replace: bool = False) -> None:
        """Write the format that the suffix of `path` names. A failure leaves the old file."""
        format = format_of(path)
        require_writable(path, replace=replace)
        with replacing(path) as file:
            self.write(file, format)


def format_of(path: Path) -> str:
    """Return the format that `path` names. Call it before long work, to refuse a bad path early."""
    format = path.suffix.lower().removeprefix(".")
    if format not in FORMATS:
        raise VarstarError(f"Cannot tell the format of {path}: end it in .csv, .ecsv or .fits.")
    return format


def _write_text(
    file: BinaryIO, frame: pd.DataFrame, safe: Callable[[pd.Series], pd.Series]
) -> None:
    """Write comma-separated lines, with all text passed through `safe`."""

    def cells(values: pd.Series) -> pa.Array:
        if values.dtype.kind == "b":
            values = values.map({True: "True", False: "False"})
        if values.dtype.kind not in "iuf":
            values = safe(values.astype("string[pyarrow]"))
        if len(frame.columns) == 1 and values.hasnans:  # readers skip an empty line
            values = values.astype("string[pyarrow]").fillna("")
        return pa.array(values)

    header = io.StringIO()
    names = safe(pd.Series(frame.columns, dtype="string[pyarrow]"))
    # Unquoted, a line that begins with # would be read as a comment.
    if names[:1].str.startswith("#").any():
        csv.writer(header, lineterminator="\n", quoting=csv.QUOTE_ALL).writerow(names)
    else:
        csv.writer(header, lineterminator="\n").writerow(names)
    file.write(header.getvalue().encode())
    options = pyarrow.csv.WriteOptions(include_header=False)
    for start in range(0, len(frame), _BATCH):
        batch = frame.iloc[start : start + _BATCH]
        columns = {name: cells(values) for name, values in batch.items()}
        pyarrow.csv.write_csv(pa.table(columns), file, options)


def _for_spreadsheets(text: pd.Series) -> pd.Series:
    """A leading apostrophe is how a spreadsheet is told that a cell is no formula."""
    return text.mask(text.str.match(_FORMULA, na=False), "'" + text)


def _for_ecsv(text: pd.Series) -> pd.Series:
    broken = text.str.contains(_LINE_BREAK, na=False).to_numpy(bool)
    if broken.any():
        text = text.copy()
        text[broken] = [_LOST_BREAK.sub(_escape, cell) for cell in text[broken]]
    return text


def _escape(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode()


def _with_plain_names(export: Export) -> Export:
    """ECSV and FITS take no name that is empty, has a line break, or ends in a space."""
    names: dict[str, str] = {}
    for name in export.frame.columns:
        plain = re.sub(_LINE_BREAK, _escape, name).strip() or "_"
        while plain != name and (plain in export.frame or plain in names.values()):
            plain += "_"
        names[name] = plain
    units = {names[name]: unit for name, unit in export.units.items() if name in names}
    return replace(export, frame=export.frame.rename(columns=names), units=units)


def _write_ecsv(file: BinaryIO, export: Export) -> None:
    """astropy writes the header, and Arrow the rows, many times faster."""
    from astropy.table import Column, Table

    table = Table(
        meta={
            "creator": _CREATOR,
            "simulated": export.simulated,
            **({"warning": _SIMULATED} if export.simulated else {}),
            "parameters": export.parameters,
            "citations": list(export.citations),
        }
    )
    for name, dtype in export.frame.dtypes.items():
        plain = getattr(dtype, "numpy_dtype", dtype) if dtype.kind in "biuf" else str
        table[name] = Column([], dtype=plain, unit=export.units.get(name) or None)
    header = io.StringIO()
    table.write(header, format="ascii.ecsv", delimiter=",")
    file.writelines(f"{line}\n".encode() for line in header.getvalue().splitlines()[:-1])
    _write_text(file, export.frame, _for_ecsv)


def _write_fits(file: BinaryIO, export: Export) -> None:
    from varstar_dash.formats.fits_table import escaped, write_fits_table  # astropy is slow to load

    cards: dict[str, object] = {
        "CREATOR": _CREATOR,
        "SIMULATE": (export.simulated, _SIMULATED if export.simulated else "real observations"),
    }
    for number, (name, value) in enumerate(export.parameters.items(), start=1):
        if not re.fullmatch(r"[a-z0-9_ -]{1,32}", name):  # a key is short, and in capitals
            name, value = f"parameter{number}", {name: value}
        if not (isinstance(value, int) or (isinstance(value, float) and np.isfinite(value))):
            value = escaped(value) if isinstance(value, str) else json.dumps(value)
        # The prefix keeps a parameter from taking the place of one of the standard's keys.
        cards[f"HIERARCH VARSTAR {name.upper()}"] = value
    for number, citation in enumerate(export.citations, start=1):
        cards[f"CITE{number}"] = escaped(citation)
    write_fits_table(file, export.frame, export.units, cards)


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
