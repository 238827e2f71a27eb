"""Put an epoch that a user gives on the time scale of a light curve."""

import re

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.reader import LightCurve

_USUAL_OFFSETS = (0.0, 2_400_000.0, 2_450_000.0)
"""What catalogues subtract from the Julian dates of their epochs."""
_JULIAN_DATES = (2_300_000, 2_500_000)
"""The years 1585 to 2132."""
_NAMED_OFFSETS = {"btjd": 2_457_000.0, "bkjd": 2_454_833.0, "mjd": 2_400_000.5, "rjd": 2_400_000.0}


def on_own_scale(epoch: float, curve: LightCurve) -> float:
    """Return `epoch` on the scale of the curve's times, or refuse one whose offset is in doubt.

    An epoch is on that scale unless one of the usual offsets would put it nearer the data. It is
    converted only from a full Julian date, and only if the file states its own offset.
    """
    first, last = curve.photometry.time[[0, -1]]
    stated = _stated_offset(curve)
    likeliest = min(_USUAL_OFFSETS, key=lambda offset: abs(first + offset - 2_450_000))
    own = likeliest if stated is None else stated

    def gap(offset: float) -> float:
        return max(first - (epoch + offset - own), epoch + offset - own - last, 0)

    # The day's grace leaves alone the half day between MJD and JD − 2400000.
    if epoch == 0 or gap(own) <= min(map(gap, _USUAL_OFFSETS)) + 1:
        return epoch
    if stated is not None and _is_julian_date(epoch):
        return epoch - stated
    cure = (
        "The file does not say what offset its times have, so give the epoch on their scale."
        if stated is None
        else "Give it as a full Julian date, or on the scale of the times."
    )
    raise VarstarError(
        f"The epoch {epoch:.12g} seems to be on another offset than the times, which run from "
        f"{first:.1f} to {last:.1f}. {cure}"
    )


def _stated_offset(curve: LightCurve) -> float | None:
    """Return what makes the times Julian dates, where the file leaves no doubt."""
    first, name = curve.photometry.time[0], curve.time_column.lower()
    written = re.findall(r"24\d{5}(?:\.\d+)?", name)
    named = [offset for word, offset in _NAMED_OFFSETS.items() if word in name]
    offsets = [0.0, *map(float, written), *named]
    # Times labelled MJD are sometimes HJD − 2450000, which as MJD would fall before 1900.
    return next((one for one in offsets if 2_415_000 < first + one < _JULIAN_DATES[1]), None)


def _is_julian_date(time: float) -> bool:
    return _JULIAN_DATES[0] < time < _JULIAN_DATES[1]
