"""Spectra as tables of text: wavelength and flux first, unless a header names them."""

import re

from varstar_dash.errors import VarstarError
from varstar_dash.formats.spectra.columns import (
    RawSpectrum,
    column_roles,
    declared_air,
    in_angstroms,
    per_frequency,
    without_bad,
)
from varstar_dash.formats.tables.reader import read_table
from varstar_dash.words import listed

_EXPECTED = "wavelength wave lambda lam loglam wl wave_air wave_vac flux flam fnu ivar err error"
_DECLARED = re.compile(
    rb"\b(air|vacuum)\s+wavelength|wavelengths?\W+(are\s+)?(in\s+)?(air|vacuum)\b", re.IGNORECASE
)


def read_text(file: str, data: bytes) -> RawSpectrum:
    table = read_table((file, data), expect=_EXPECTED.split())
    names = table.columns
    roles = column_roles(names)
    if roles.get("wavelength", 0) == 0 and roles.get("flux") != 0:
        roles.setdefault("wavelength", 0)
        if len(names) > 1 and roles.get("error") != 1 and "mag" not in names[1].lower():
            roles.setdefault("flux", 1)
    if not {"wavelength", "flux"} <= roles.keys():
        raise VarstarError(
            f"{file} needs a wavelength and a flux column, but its columns are {listed(names)}. "
            "Name them `wavelength` and `flux`."
        )
    values = {role: table.numbers(names[at]) for role, at in roles.items()}
    wavelength, flux = (
        f"{names[roles[role]]} {table.unit(names[roles[role]])}" for role in ("wavelength", "flux")
    )
    air = declared_air(wavelength)
    if air is None and (declared := _DECLARED.search(data[:10_000])):
        air = declared_air(declared[0].decode())
    return RawSpectrum(
        "text",
        in_angstroms(values["wavelength"], wavelength),
        without_bad(values["flux"], values.get("error")),
        air=air,
        per_frequency=per_frequency(flux),
    )
