"""The numbers that a star can be plotted, coloured or selected by."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from varstar_dash.analysis.cepheids.luminosity import BANDS, Moduli, magnitudes, period_luminosity
from varstar_dash.errors import VarstarError
from varstar_dash.science.polygon import within_polygon

if TYPE_CHECKING:
    from varstar_dash.analysis.shapes.analysis import Analysis
    from varstar_dash.store.sample import Sample


@dataclass(frozen=True)
class Quantity:
    """`needs` is what a star without a value lacks. `reverse` axes grow down or to the left."""

    label: str
    title: str
    needs: str = "a value"
    reverse: bool = False


def _magnitude(band: str) -> Quantity:
    needs = {"I": "I", "V": "V", "W": "V"}[band[-1]] + " or a distance" * band.startswith("M_")
    return Quantity(band.replace("M_", "Absolute "), BANDS[band], needs, reverse=True)


QUANTITIES = {
    "log_period": Quantity("log P", "log P (days)"),
    "period": Quantity("P", "P (days)"),
    **{band: _magnitude(band) for band in BANDS},
    "colour": Quantity("V − I", "V − I (mag)", "V"),
    "residual": Quantity("ΔW", "W − fitted relation (mag)", "a fitted relation", reverse=True),
    "amplitude": Quantity("Amplitude", "Amplitude (mag)"),
    "r21": Quantity("R₂₁", "R₂₁"),
    "phi21": Quantity("φ₂₁", "φ₂₁ (rad)"),
    "r31": Quantity("R₃₁", "R₃₁"),
    "phi31": Quantity("φ₃₁", "φ₃₁ (rad)"),
    "ra": Quantity("RA", "Right ascension (deg)", "a position", reverse=True),
    "dec": Quantity("Dec", "Declination (deg)", "a position"),
}
"""Every quantity but the components, which are `pc1`, `pc2`… and `ic1`, `ic2`…"""

_COMPONENT = re.compile(r"(pc|ic)([1-9][0-9]{0,2})")


def describe(name: str) -> Quantity:
    if _COMPONENT.fullmatch(name):
        return Quantity(name.upper(), name.upper())
    if name not in QUANTITIES:
        known = ", ".join(["pc1…", "ic1…", *QUANTITIES])
        raise VarstarError(f"There is no quantity “{name[:40]}”. Choose from {known}.")
    return QUANTITIES[name]


def quantity(
    result: "Analysis", name: str, *, moduli: Moduli | None = None
) -> NDArray[np.floating]:
    """Return one value per star of `result`, or NaN where the star has none."""
    describe(name)
    if component := _COMPONENT.fullmatch(name):
        number = int(component[2])
        if number > result.components:
            raise VarstarError(
                f"There is no {name.upper()}: this fit has {result.components} components. "
                "Ask for more components, or choose another."
            )
        return (result.pcs if component[1] == "pc" else result.ics)[:, number - 1]
    sample = result.sample
    if name in BANDS:
        return magnitudes(sample.collection.stars, name, moduli)[sample.rows]
    if name == "residual":
        return period_luminosity(sample, "W", moduli).residuals
    if name == "log_period":
        return np.log10(sample.column("period").to_numpy())
    if name == "colour":
        return sample.column("v_mag").to_numpy() - sample.column("i_mag").to_numpy()
    return sample.column(name).to_numpy()


def inside(
    result: "Analysis",
    x: str,
    y: str,
    outline: Sequence[tuple[float, float]],
    *,
    moduli: Moduli | None = None,
) -> "Sample":
    """Return the stars of `result` that lie within a polygon in the plane of two quantities."""
    corners = np.asarray(outline, dtype=float)
    if corners.ndim != 2 or corners.shape[1] != 2 or len(corners) < 3:
        raise VarstarError("An outline needs at least three corners, each a pair of numbers.")
    across, up = quantity(result, x, moduli=moduli), quantity(result, y, moduli=moduli)
    return result.sample.subset(within_polygon(across, up, corners))
