"""Tables for other programs: CSV, ECSV and FITS."""

import csv
import io
import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from varstar_dash import __version__
from varstar_dash.errors import VarstarError
from varstar_dash.formats.saving import replacing, require_writable

if TYPE_CHECKING:
    from astropy.table import Table

    from varstar_dash.store.manifest import Manifest

FORMATS = ("csv", "ecsv", "fits")
_CREATOR = f"varstar-dash {__version__}"
_SIMULATED = "SIMULATED DATA: these are not observations."
_FORMULA = r"^([\t\r]|\s*[=+\-@])"
_BATCH = 50_000
_FITS_BLOCK = 2880  # bytes, to which a table's data are padded
_UNITS = {
    **dict.fromkeys(("period", "epoch"), "d"),
    **dict.fromkeys(("ra", "dec"), "deg"),
    **dict.fromkeys(("i_mag", "v_mag", "amplitude", "amplitude_err"), "mag"),
    **dict.fromkeys(("phi21", "phi21_err", "phi31", "phi31_err"), "rad"),
}


@dataclass(frozen=True, eq=False)
class Export:
    """The columns of `frame`, and what their file says of them. `stem` names a download.

    ECSV and FITS carry `parameters` and `citations` in their headers. Simulated data are marked
    there and, in every format, by a column `simulated`, which `frame` may bring for some rows.
    """

    frame: pd.DataFrame
    parameters: Mapping[str, Any]
    citations: Sequence[str]
    simulated: bool
    stem: str = "table"
    units: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        parameters: Mapping[str, Any],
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
        if self.simulated:
            frame = frame.assign(simulated=True)
        # Through JSON, NumPy's numbers and tuples become what any YAML reader knows.
        parameters = json.loads(json.dumps(dict(self.parameters), default=_plain))
        simulated = self.simulated or ("simulated" in frame and bool(frame["simulated"].any()))
        ready = replace(self, frame=frame, parameters=parameters, simulated=simulated)
        if format == "csv":
            _write_text(file, frame, for_spreadsheets=True)
        elif format == "ecsv":
            _write_ecsv(file, ready)
        elif format == "fits":
            _write_fits(file, ready)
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


def _write_text(file: BinaryIO, frame: pd.DataFrame, *, for_spreadsheets: bool) -> None:
    def cells(values: pd.Series) -> pd.Series:
        if pd.api.types.is_bool_dtype(values):
            return values.map({True: "True", False: "False"})
        if pd.api.types.is_numeric_dtype(values):
            return values
        text = values.astype("string[pyarrow]")
        # A leading apostrophe is how a spreadsheet is told that a cell is no formula.
        return (
            text.mask(text.str.match(_FORMULA, na=False), "'" + text) if for_spreadsheets else text
        )

    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(cells(pd.Series(frame.columns)))
    file.write(header.getvalue().encode())
    options = pyarrow.csv.WriteOptions(include_header=False)
    for start in range(0, len(frame), _BATCH):
        batch = frame.iloc[start : start + _BATCH]
        columns = {name: pa.array(cells(values)) for name, values in batch.items()}
        pyarrow.csv.write_csv(pa.table(columns), file, options)


def _write_ecsv(file: BinaryIO, export: Export) -> None:
    """astropy writes the header, and Arrow the rows, many times faster."""
    frame, simulated = export.frame, export.simulated
    table = _astropy_table(frame.iloc[:0], export.units)
    table.meta = {
        "creator": _CREATOR,
        "simulated": bool(simulated),
        **({"warning": _SIMULATED} if simulated else {}),
        "parameters": export.parameters,
        "citations": list(export.citations),
    }
    header = io.StringIO()
    table.write(header, format="ascii.ecsv", delimiter=",")
    file.writelines(f"{line}\n".encode() for line in header.getvalue().splitlines()[:-1])
    _write_text(file, frame, for_spreadsheets=False)


def _write_fits(file: BinaryIO, export: Export) -> None:
    from astropy.io import fits

    table = _astropy_table(export.frame.rename(columns=_ascii), export.units)
    simulated = export.simulated
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", fits.verify.VerifyWarning)  # long keys and column names
        header = fits.table_to_hdu(table[:0]).header
        header["NAXIS2"] = len(table)
        header["CREATOR"] = _CREATOR
        header["SIMULATE"] = bool(simulated), _SIMULATED if simulated else "real observations"
        for name, value in export.parameters.items():
            # The prefix keeps a parameter from taking the place of one of the standard's keys.
            header[f"HIERARCH VARSTAR {_ascii(name).upper()}"] = _card_value(value)
        for number, citation in enumerate(export.citations, start=1):
            header[f"CITE{number}"] = _ascii(citation)
        file.write((fits.PrimaryHDU().header.tostring() + header.tostring()).encode())
        # In batches, because astropy holds several copies of what it writes.
        for start in range(0, len(table), _BATCH):
            batch, written = table[start : start + _BATCH], io.BytesIO()
            fits.table_to_hdu(batch, character_as_bytes=True).writeto(written)
            size = header["NAXIS1"] * len(batch)
            file.write(written.getbuffer()[-size - (-size % _FITS_BLOCK) :][:size])
    file.write(bytes(-header["NAXIS1"] * len(table) % _FITS_BLOCK))


def _astropy_table(frame: pd.DataFrame, units: Mapping[str, str]) -> "Table":
    from astropy.table import Column, Table

    def text(values: pd.Series) -> np.ndarray:
        codes, names = pd.factorize(values)  # a missing value is −1, the last name
        return np.array([*map(_ascii, names), ""], dtype=bytes)[codes]

    def array(values: pd.Series) -> np.ndarray:
        if pd.api.types.is_numeric_dtype(values):
            return values.to_numpy()
        starts = range(0, len(values) + 1, _BATCH)
        return np.concatenate([text(values.iloc[start : start + _BATCH]) for start in starts])

    columns = [
        Column(array(values), name=name, unit=units.get(name, _UNITS.get(name)), copy=False)
        for name, values in frame.items()
    ]
    return Table(columns, copy=False)


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def _card_value(value: Any) -> Any:
    if isinstance(value, int) or (isinstance(value, float) and np.isfinite(value)):
        return value
    return _ascii(value) if isinstance(value, str) else json.dumps(value)


def _ascii(text: object) -> str:
    """FITS holds printable ASCII alone; anything else is escaped as in Python, and so not lost."""
    return str(text).encode("unicode_escape").decode()
