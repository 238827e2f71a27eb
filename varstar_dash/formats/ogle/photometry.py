"""OGLE's photometry files: time, magnitude and error, one point a line."""

import codecs

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.science.kernel import kernel
from varstar_dash.science.photometry import Photometry

HJD_OFFSET = 2_450_000
_NO_MEASUREMENT = 90.0
"""Magnitudes such as 99.999 mark a frame on which the star was not measured."""
_POWERS = 10.0 ** np.arange(23)  # all exact, so a quotient is the correctly rounded number


def read_photometry(text: bytes, name: str) -> tuple[Photometry, int]:
    """Return the points, with times as HJD − 2450000, and the number of placeholders dropped."""
    text = text.removeprefix(codecs.BOM_UTF8) + b"\n"
    if b"\r" in text:
        text = b"\n".join([*text.splitlines(), b""])
    values = np.empty((3, len(text) // 6 + 1))
    points, dropped, bad_line = _parse(np.frombuffer(text, np.uint8), values)
    if bad_line:
        found = text.split(b"\n", bad_line)[bad_line - 1].strip()[:60].decode(errors="replace")
        raise VarstarError(
            f"{name}, line {bad_line}: expected a time, a magnitude and an error, but found "
            f"{found!r}."
        )
    return Photometry(*values[:, :points].copy()), dropped


@kernel
def _parse(text: np.ndarray, values: np.ndarray) -> tuple[int, int, int]:
    """Fill (3, n) `values` from text that ends in a newline.

    Returns the numbers of points kept and dropped, and the first bad line or 0.
    """
    points = dropped = column = at = 0
    line = 1
    while at < len(text):
        byte = text[at]
        if byte == 10:
            if column == 3:
                if values[0, points] > HJD_OFFSET:
                    values[0, points] -= HJD_OFFSET
                if abs(values[1, points]) < _NO_MEASUREMENT:
                    points += 1
                else:
                    dropped += 1
            elif column:
                return points, dropped, line
            at, line, column = at + 1, line + 1, 0
        elif byte <= 32:
            at += 1
        elif byte == 35:  # a comment
            while text[at] != 10:
                at += 1
        else:
            sign = -1.0 if byte == 45 else 1.0
            at += 1 if byte == 45 or byte == 43 else 0
            first, point, number = at, -1, 0.0
            while 48 <= text[at] <= 57 or (text[at] == 46 and point < 0):
                if text[at] == 46:
                    point = at
                else:
                    number = 10 * number + (text[at] - 48)
                at += 1
            digits = at - first - (point >= 0)
            decimals = at - point - 1 if point >= 0 else 0
            if text[at] | 32 == 101 and (text[at + 1] == 43 or text[at + 1] == 45):  # e+03
                direction, exponent = text[at + 1] - 44, 0
                at += 2
                while 48 <= text[at] <= 57 and exponent < 100:
                    exponent, at = 10 * exponent + text[at] - 48, at + 1
                decimals += direction * exponent
            if column == 3 or text[at] > 32 or not 0 < digits < 30 or not 0 <= decimals < 23:
                return points, dropped, line
            values[column, points] = sign * number / _POWERS[decimals]
            column += 1
    return points, dropped, 0
