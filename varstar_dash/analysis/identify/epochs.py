"""Put an epoch that a user gives on the time scale of a light curve."""

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.reader import LightCurve

_USUAL_OFFSETS = (0.0, 2_400_000.0, 2_450_000.0)
"""What catalogues subtract from the Julian dates of their epochs."""
_JULIAN_DATES = (2_300_000, 2_500_000)
"""The years 1585 to 2132."""
_YEAR_1900 = 2_415_020


def on_own_scale(epoch: float, curve: LightCurve) -> float:
    """Return `epoch` on the scale of the curve's times, or refuse one whose offset is in doubt.

    An epoch is on that scale unless one of the usual offsets would put it nearer the data. It is
    converted only from a full Julian date, and only if the file states its own offset.
    """
    first, last = curve.photometry.time[[0, -1]]
    stated = curve.time_offset
    if stated and last + stated < _YEAR_1900:
        stated = None  # times labelled MJD are sometimes HJD − 2450000
    likeliest = min(_USUAL_OFFSETS, key=lambda offset: abs(first + offset - 2_450_000))
    own = likeliest if stated is None else stated

    def gap(offset: float) -> float:
        return max(first - (epoch + offset - own), epoch + offset - own - last, 0)

    # The day's grace leaves alone the half day between MJD and JD − 2400000.
    if epoch == 0 or gap(own) <= min(map(gap, _USUAL_OFFSETS)) + 1:
        return epoch
    if stated is not None and _JULIAN_DATES[0] < epoch < _JULIAN_DATES[1]:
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
