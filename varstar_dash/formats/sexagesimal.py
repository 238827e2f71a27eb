"""Angles written as 05:20:31.2, 05 20 31.2, 5h20m31.2s, −69°14′05″ or 05 20.5."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_PART = r"\d+(?:[.,]\d*)?"
_ANGLE = (
    rf"^\s*(?P<sign>[-+−]?)\s*(?P<whole>{_PART})\s*(?P<mark>[:hd°\s])\s*"
    rf"(?:(?P<minutes>{_PART})\s*(?:[:m'′\s]\s*(?:(?P<seconds>{_PART})\s*(?:[s\"″]|'')?)?)?)?\s*$"
)


def sexagesimal_degrees(
    texts: Sequence[str] | pa.Array | pa.ChunkedArray, *, is_ra: bool
) -> np.ndarray:
    """Return each text in degrees, or NaN if it is no such angle, as a plain number is not.

    A right ascension is in hours, unless it is marked `d` or `°`.
    """
    if isinstance(texts, Sequence):
        texts = pa.array(texts, pa.string())
    found = pc.extract_regex(pc.utf8_trim_whitespace(texts), _ANGLE)

    def is_one_of(name: str, *signs: str) -> np.ndarray:
        return np.asarray(pc.is_in(pc.struct_field(found, name), pa.array(signs)))

    def number(name: str) -> np.ndarray:
        digits = pc.utf8_lpad(pc.replace_substring(pc.struct_field(found, name), ",", "."), 1, "0")
        return np.asarray(digits.cast(pa.float64()))

    whole, minutes, seconds = number("whole"), number("minutes"), number("seconds")
    # Catalogues do round 59.996 up to 60.00. Only the last part may have a fraction.
    valid = (minutes <= 60) & (seconds <= 60)
    valid &= (np.floor(whole) == whole) | (minutes + seconds == 0)
    valid &= (np.floor(minutes) == minutes) | (seconds == 0)
    in_hours = ~is_one_of("mark", "d", "°") if is_ra else is_one_of("mark", "h")
    scale = np.where(is_one_of("sign", "-", "−"), -1, 1) * np.where(in_hours, 15, 1)
    return np.where(valid, scale * (whole + minutes / 60 + seconds / 3600), np.nan)
