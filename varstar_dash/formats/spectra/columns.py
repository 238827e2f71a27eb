"""What a spectrum file holds, and what its column names and units mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varstar_dash.classes import UNKNOWN

_ROLES = {
    "wavelength": r"(obs|air|vac|vacuum|log|log10)?(wav|lam|λ|wl\b|wvl|awav).*",
    "error": r"(f?lux|flam|fnu|spec)?(ivar|invvar|err|sig|unc|std|noise).*|e(flux|flam).*",
    "flux": r"(obs|norm|normali[sz]ed|rel|relative)?(flux|flam|fnu|fλ|fν|intens|counts|spec$).*",
}
_ANGSTROMS = {r"nm|nanomet\w+": 10.0, r"[uµμ]m|microns?|micromet\w+": 1e4, r"m|meters?": 1e10}


@dataclass(frozen=True)
class RawSpectrum:
    """A file's pixels in its own order, with what its header says of them."""

    format: str
    wavelength: np.ndarray  # Å
    flux: np.ndarray  # NaN where the file marks a pixel as bad
    air: bool | None = None  # None where the file does not say
    per_frequency: bool = False
    label: str = UNKNOWN
    subclass: str = ""
    name: str = ""
    position: tuple[float, float] = (np.nan, np.nan)  # degrees


def column_roles(names: Sequence[str]) -> dict[str, int]:
    """Find the first "wavelength", "flux" and "error" (σ or inverse variance) among `names`."""
    found: dict[str, int] = {}
    for index, name in enumerate(names):
        plain = re.sub(r"[\W_]", "", re.split(r"[(\[/]", name.lower())[0])
        role = next((role for role, form in _ROLES.items() if re.fullmatch(form, plain)), None)
        if role:
            found.setdefault(role, index)
    return found


def in_angstroms(values: np.ndarray, description: str) -> np.ndarray:
    """Convert wavelengths by their column's name and unit."""
    words = _words(description)
    if any(word.startswith("log") for word in words):
        values = 10 ** np.minimum(values, 30)
    scales = (s for unit, s in _ANGSTROMS.items() if any(re.fullmatch(unit, w) for w in words))
    return values * next(scales, 1.0)


def declared_air(description: str) -> bool | None:
    """Read "air" or "vacuum" from a wavelength column's name or a header's value."""
    words = set(_words(description))
    if words & {"vac", "vacuum", "loglam"}:
        return False
    return True if words & {"air", "awav", "atmos"} else None


def per_frequency(description: str) -> bool:
    return bool({"jy", "mjy", "ujy", "µjy", "njy", "hz", "fnu", "fν"} & set(_words(description)))


def without_bad(flux: np.ndarray, error: np.ndarray | None = None) -> np.ndarray:
    """Blank the pixels whose σ or inverse variance is not positive, and the zeros that pad."""
    if error is None or np.isnan(error).all():
        return np.where(flux != 0, flux, np.nan)
    return np.where(np.isfinite(error) & (error > 0), flux, np.nan)


def _words(description: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", description)
    return re.findall(r"[^\W\d_]+", spaced.lower())
