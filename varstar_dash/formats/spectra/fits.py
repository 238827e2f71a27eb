"""Spectra in FITS: the tables of SDSS and LAMOST, and the images of DR7, LAMOST and IRAF."""

import re
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from astropy.io import fits

from varstar_dash.classes import UNKNOWN
from varstar_dash.errors import VarstarError
from varstar_dash.formats.fits_file import check_table, open_fits, pixel_count
from varstar_dash.formats.source import ONE_FILE
from varstar_dash.formats.spectra.columns import (
    RawSpectrum,
    column_roles,
    declared_air,
    in_angstroms,
    per_frequency,
    without_bad,
)

_DR7_CLASSES = {1: "STAR", 2: "GALAXY", 3: "QSO", 4: "QSO", 5: "SKY", 6: "STAR", 7: "GALAXY"}
_BITS = {"X": 1, "I": 16, "J": 32, "E": 32, **dict.fromkeys("KDCP", 64), "M": 128, "Q": 128}
_NO_SOLUTION = (
    "has no wavelength solution in its header (CRVAL1 with CD1_1 or CDELT1). "
    "Calibrate it, or save wavelength and flux as two columns of text"
)


class _NoSpectrumError(Exception):
    """Why a file gives no spectrum, as the rest of a sentence that starts with its name."""


def read_fits(file: str, data: bytes) -> RawSpectrum:
    try:
        with open_fits(file, data, ONE_FILE) as hdus:
            return _described(_pixels(file, hdus, data), hdus, data)
    except _NoSpectrumError as cause:
        raise VarstarError(f"{file} {cause}.") from None
    except VarstarError:
        raise
    except (OSError, TypeError, ValueError, KeyError, IndexError, fits.VerifyError) as error:
        raise VarstarError(
            f"{file} is a damaged or cut-off FITS file. Download it again."
        ) from error


def _pixels(file: str, hdus: fits.HDUList, data: bytes) -> RawSpectrum:
    for hdu in hdus:
        if isinstance(hdu, fits.BinTableHDU | fits.TableHDU):
            roles = column_roles(hdu.columns.names)
            if {"wavelength", "flux"} <= roles.keys():
                check_table(file, hdu, data, ONE_FILE)
                return _table(hdu, roles)
        elif hdu.header.get("NAXIS"):
            _check_pixels(pixel_count(hdu.header))
            return _image(hdu)
    raise _NoSpectrumError("has neither an image nor a table with wavelength and flux columns")


def _check_pixels(count: int) -> None:
    if count > ONE_FILE.rows:
        raise _NoSpectrumError(
            f"has {count:,} pixels, and the limit for one file is {ONE_FILE.rows:,}. Extract one "
            "spectrum, or rebin it"
        )


def _table(hdu: Any, roles: dict[str, int]) -> RawSpectrum:
    _check_pixels(max(hdu.data.field(at).size for at in roles.values()))
    values = {role: np.squeeze(hdu.data.field(at)).astype(float) for role, at in roles.items()}
    if values["flux"].ndim != 1 or values["flux"].shape != values["wavelength"].shape:
        raise _NoSpectrumError("holds several spectra. Save one to a file")
    wavelength, flux = (
        f"{hdu.columns[at].name} {hdu.columns[at].unit or ''} {hdu.header.get(f'TUCD{at + 1}', '')}"
        for at in (roles["wavelength"], roles["flux"])
    )
    return RawSpectrum(
        "FITS table",
        in_angstroms(values["wavelength"], wavelength),
        without_bad(values["flux"], values.get("error")),
        air=declared_air(wavelength),
        per_frequency=per_frequency(flux),
    )


def _image(hdu: Any) -> RawSpectrum:
    header = hdu.header
    if "multispe" in f"{header.get('CTYPE1')} {header.get('WAT0_001')}".lower():
        raise _NoSpectrumError(
            "is an IRAF multispec file, with a wavelength solution for each order. "
            "Merge the orders into one linear spectrum (IRAF's scombine)"
        )
    rows = hdu.data.reshape(-1, header["NAXIS1"]).astype(float)
    pixel = np.arange(rows.shape[1])
    if "COEFF0" in header and "COEFF1" in header and len(rows) <= 7:
        # DR7's third row is σ; LAMOST's second is the inverse variance.
        dr7 = header.get("ARRAY3") == "ERROR" or "SPEC_CLN" in header
        error = rows[2 if dr7 else 1] if len(rows) > 2 else None
        wavelength = 10 ** (header["COEFF0"] + header["COEFF1"] * pixel)
        return RawSpectrum("FITS image", wavelength, without_bad(rows[0], error), air=False)

    wavelength = _world_coordinates(header, pixel)
    bands = header["NAXIS"] == 2 and "BANDID2" in header
    if header.get("NAXIS2", 1) > 1 and not bands:
        raise _NoSpectrumError(
            f"is an image with {header['NAXIS2']} rows or apertures. Extract one spectrum"
        )
    return RawSpectrum(
        "FITS image",
        wavelength,
        without_bad(rows[0]),
        air=declared_air(f"{header.get('CTYPE1', '')} {header.get('WAT1_001', '')}"),
        per_frequency=per_frequency(str(header.get("BUNIT", ""))),
    )


def _world_coordinates(header: fits.Header, pixel: np.ndarray) -> np.ndarray:
    kind = str(header.get("CTYPE1", "")).upper()
    start = header.get("CRVAL1")
    step = header.get("CD1_1") or header.get("CDELT1", 0) * header.get("PC1_1", 1)
    uncalibrated = header.get("DC-FLAG") == -1 or (start in {0, 1} and step == 1)
    if start is None or not step or uncalibrated or kind.startswith(("PIX", "RA", "FREQ", "V")):
        raise _NoSpectrumError(_NO_SOLUTION)
    if kind[4:] not in {"", "-LOG"} and kind[4] == "-":
        raise _NoSpectrumError(f"has the non-linear wavelength solution {kind}. Resample it first")
    offset = step * (pixel + 1 - header.get("CRPIX1", 1))
    if header.get("DC-FLAG") == 1:
        values = 10 ** (start + offset)
    else:
        values = start * np.exp(offset / start) if kind.endswith("-LOG") else start + offset
    iraf_unit = re.search(r"units=(\w+)", header.get("WAT1_001", ""))
    return in_angstroms(values, header.get("CUNIT1") or (iraf_unit[1] if iraf_unit else ""))


def _described(raw: RawSpectrum, hdus: fits.HDUList, data: bytes) -> RawSpectrum:
    """Add the survey, class and position that the headers give."""
    header = hdus[0].header
    survey = next((s for s in ("SDSS", "LAMOST") if s in str(header.get("TELESCOP"))), "")
    label = header.get("CLASS") or _DR7_CLASSES.get(header.get("SPEC_CLN"), "")
    subclass = header.get("SUBCLASS", "")
    if raw.format == "FITS table" and not label and (summary := next(islice(hdus, 2, 3), None)):
        label, subclass = (_text_cell(summary, data, name) for name in ("CLASS", "SUBCLASS"))
    subclass = str(subclass).strip()
    if subclass.upper() == "CV":
        subclass = "CV by the pipeline, not trusted"
    # In SDSS's headers RA and DEC are the centre of the plate.
    keys = [("PLUG_RA", "PLUG_DEC"), ("RAOBJ", "DECOBJ")]
    if survey == "LAMOST":
        keys.append(("RA", "DEC"))
    positions = ((float(header[a]), float(header[d])) for a, d in keys if a in header)
    air = declared_air(str(header.get("AIRORVAC", "")))
    if isinstance(header.get("VACUUM"), bool):
        air = not header["VACUUM"]
    return replace(
        raw,
        format=f"{survey} {raw.format}".strip(),
        air=raw.air if air is None else air,
        label=str(label).strip().upper().replace("UNKNOWN", "") or UNKNOWN,
        subclass=subclass,
        name=str(header.get("DESIG") or header.get("OBJECT") or "").strip(),
        position=next(positions, raw.position),
    )


def _text_cell(hdu: Any, data: bytes, column: str) -> str:
    """Read one text cell of a binary table's first row, or "" if there is none.

    SDSS's summary has up to 240 columns, which astropy takes five times as long to describe as it
    takes to read the spectrum.
    """
    header, start = hdu.header, hdu.fileinfo()["datLoc"]
    for number in range(1, header.get("TFIELDS", 0) + 1):
        repeat, kind = re.findall(r"(\d*)([A-Z])", header[f"TFORM{number}"])[0]
        end = start + (int(repeat or 1) * _BITS.get(kind, 8) + 7) // 8
        if kind == "A" and header.get(f"TTYPE{number}", "").upper() == column:
            return data[start:end].rstrip(b"\0").decode("ascii")
        start = end
    return ""
