"""Spectra among the files to identify: telling them from light curves, and reporting on them."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.reader import LightCurve, read_light_curve
from varstar_dash.formats.source import Source
from varstar_dash.formats.spectra.reader import read_spectrum
from varstar_dash.science.spectra.grid import PAPER_RANGE

if TYPE_CHECKING:
    from varstar_dash.analysis.identify.cv_score import CvModel, CvScore


@dataclass(frozen=True, eq=False, repr=False)
class SpectrumIdentification:
    """How like a cataclysmic variable's a spectrum is. `simulated` is about the reference."""

    file: str
    score: "CvScore"
    reference: str
    simulated: bool

    @property
    def probabilities(self) -> dict[str, float]:
        """The likelier first."""
        both = [("CV", self.score.probability), ("not CV", 1 - self.score.probability)]
        return dict(sorted(both, key=lambda pair: -pair[1]))

    @property
    def star_class(self) -> str:
        return next(iter(self.probabilities))

    def as_dict(self) -> dict[str, Any]:
        """Return the result as `identify --json` prints it."""
        return {
            "file": self.file,
            "period": None,
            "class": self.star_class,
            "probabilities": self.probabilities,
            "spc": self.score.spc.tolist(),
            "warnings": list(self.score.notes),
            "reference": self.reference,
            "simulated": self.simulated,
        }

    def as_row(self) -> dict[str, Any]:
        """Return the result as one row of a table."""
        return {
            "file": self.file,
            "class": self.star_class,
            **{f"p_{name}": value for name, value in sorted(self.probabilities.items())},
            **{f"spc{n}": float(value) for n, value in enumerate(self.score.spc, start=1)},
            "reference": self.reference,
            "notes": " ".join(self.score.notes),
        }

    def __repr__(self) -> str:
        return f"<Identification of {self.file}: CV score {self.score.probability:.2f}>"


def judge_spectrum(file: str, source: Source, model: "CvModel") -> SpectrumIdentification:
    collection = model.sample.collection
    return SpectrumIdentification(file, model.score(source), collection.name, collection.simulated)


def read_unless_spectrum(source: Source, **reading: str | None) -> LightCurve | None:
    """Read a light curve, or return None for a spectrum. Naming the time column settles it.

    Bare columns of wavelength and flux would pass for times and magnitudes.
    """
    if reading.get("time"):
        return read_light_curve(source, **reading)
    try:
        curve = read_light_curve(source, **reading)
    except VarstarError:
        with suppress(VarstarError):
            if _is_optical_grid(read_spectrum(source).wavelength):
                return None
        raise
    unnamed = curve.time_column.isdecimal()
    return None if unnamed and _is_optical_grid(curve.photometry.time) else curve


def _is_optical_grid(values: np.ndarray) -> bool:
    """Whether ascending values step as evenly as pixels do, over optical wavelengths in Å."""
    low, high = values[0], values[-1]
    if len(values) < 100 or not (
        900 < low < PAPER_RANGE[1] and high > max(PAPER_RANGE[0], 1.1 * low)
    ):
        return False
    steps = np.diff(values)
    return bool(np.mean(abs(np.diff(steps)) < 0.1 * steps[1:]) > 0.9)
