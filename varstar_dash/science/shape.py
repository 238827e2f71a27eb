"""From a star's points to its curves. Import, the inspector and Identify all take this path."""

import math
from dataclasses import dataclass

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.science.curves.folded import fold_stars
from varstar_dash.science.curves.fourier import Fourier, fit_fourier
from varstar_dash.science.curves.linear import linear_curves
from varstar_dash.science.curves.smooth import fit_smooth
from varstar_dash.science.folding import PHASES, PIXELS, Method, fold
from varstar_dash.science.photometry import Photometry, joined
from varstar_dash.science.segments import Segments

FEWEST_POINTS = 10
FLAT = "The folded light curve is flat, so it has no shape to scale."
_MOST_CYCLES = 1e12
"""Beyond this, a float64 time does not give the phase to one pixel."""
_LARGEST_MAGNITUDE = 1e30


@dataclass(frozen=True, eq=False)
class Shape:
    """One star's two curves, and what is measured from them."""

    linear: np.ndarray
    """(1000,) float32 at `PHASES`, from 0 (brightest) to 1."""
    smooth: np.ndarray
    linear_range: tuple[float, float]
    """The magnitudes at 0 and at 1."""
    smooth_range: tuple[float, float]
    rejected: np.ndarray
    """(n,) bool, in the photometry's order: the points that the smooth fit left out."""
    period: float
    epoch: float
    shift: int
    """The pixel of minimum light, for `folding.align`."""
    amplitude: float
    """Peak to peak of the smooth curve, in magnitudes."""
    amplitude_err: float
    noise: float
    """The scatter of the points about the smooth curve, over the amplitude."""
    smooth_error: float
    """The expected RMS error of `smooth`."""
    coherence: float
    """The share of the points' variance that the fold explains: near 0 at a wrong period."""
    freedom: float
    """The effective number of parameters of the smooth curve."""
    fourier: Fourier

    def curve(self, method: Method) -> np.ndarray:
        """Return the scaled curve."""
        return self.linear if method == "linear" else self.smooth

    def unscale(self, curve: np.ndarray, method: Method) -> np.ndarray:
        """Turn a scaled curve, such as a reconstruction, into this star's magnitudes."""
        bright, faint = self.linear_range if method == "linear" else self.smooth_range
        return bright + (faint - bright) * np.asarray(curve, dtype=np.float64)

    def model(self, phase: np.ndarray) -> np.ndarray:
        """Return the smooth curve in magnitudes at any phases."""
        mag = self.unscale(self.smooth, "smooth")
        return np.interp(np.mod(phase, 1), np.append(PHASES, 1), np.append(mag, mag[0]))


@dataclass(frozen=True, eq=False)
class Shapes:
    """The fields of `Shape` for many stars. Those of a `flat` star mean nothing."""

    curves: dict[Method, np.ndarray]
    """(stars, 1000) float32"""
    ranges: dict[Method, np.ndarray]
    """(stars, 2)"""
    rejected: np.ndarray
    """(points,)"""
    measured: dict[str, np.ndarray]
    """(stars,) for each number in `Shape` and `Fourier`."""
    flat: np.ndarray


def fit_shape(
    photometry: Photometry, period: float, epoch: float | None = None, *, eclipsing: bool = False
) -> Shape:
    """Fold the points on `period` (days), with phase 0 at `epoch`, and fit both curves.

    Without an epoch, phase 0 is the smooth curve's maximum light, or its minimum if `eclipsing`.
    Nothing else depends on either, so no label reaches the fit.
    """
    if fault := unfit_reason(photometry, period):
        raise VarstarError(fault)
    values, stars = joined([photometry])
    periods, epochs = np.array([[period], [epoch]], np.float64)
    shapes = fit_shapes(Photometry(*values), stars, periods, epochs, np.array([eclipsing]))
    if shapes.flat[0]:
        raise VarstarError(FLAT)
    numbers = {name: column[0].item() for name, column in shapes.measured.items()}
    fourier = Fourier(*(numbers.pop(name) for name in Fourier._fields))
    return Shape(
        linear=shapes.curves["linear"][0],
        smooth=shapes.curves["smooth"][0],
        linear_range=tuple(shapes.ranges["linear"][0].tolist()),
        smooth_range=tuple(shapes.ranges["smooth"][0].tolist()),
        rejected=shapes.rejected,
        fourier=fourier,
        **numbers,
    )


def unfit_reason(photometry: Photometry, period: float) -> str | None:
    """Say why a star cannot go to `fit_shapes`, if it cannot."""
    if not 0 < period < math.inf:
        return f"The period must be a positive number of days, not {period}."
    if len(photometry) < FEWEST_POINTS:
        return f"The light curve has fewer than the {FEWEST_POINTS} points that it needs."
    latest = float(np.abs(photometry.time).max())
    if not (latest < math.inf and np.abs(photometry.mag).max() < _LARGEST_MAGNITUDE):
        return "A time or a magnitude is not a finite number. Leave those points out."
    if latest > period * _MOST_CYCLES:
        return f"A period of {period} days is too short to fold these times on."
    return None


@np.errstate(divide="ignore", invalid="ignore", over="ignore")  # a flat star must not stop the rest
def fit_shapes(
    photometry: Photometry,
    stars: Segments,
    period: np.ndarray,
    epoch: np.ndarray,
    eclipsing: np.ndarray,
) -> Shapes:
    """Do `fit_shape` for stars whose points lie end to end. An epoch to be measured is NaN."""
    points = fold_stars(photometry, stars, period)
    fit = fit_smooth(points)
    if not (known := np.isfinite(epoch)).all():
        cycle = fit.curves(np.zeros(len(stars)))
        extreme = np.where(eclipsing, cycle.argmax(axis=1), cycle.argmin(axis=1))
        epoch = np.where(known, epoch, points.origin + period * extreme / PIXELS)
    start = np.nan_to_num(fold(epoch, period, points.origin))

    smooth = fit.curves(start)
    brightest, faintest = smooth.argmin(axis=1), smooth.argmax(axis=1)
    curves: dict[Method, np.ndarray] = {"linear": linear_curves(points, start), "smooth": smooth}
    ranges, flat = {}, np.zeros(len(stars), bool)
    for method, mag in curves.items():
        bright, faint = mag.min(axis=1, keepdims=True), mag.max(axis=1, keepdims=True)
        mag -= bright
        mag /= faint - bright
        curves[method] = mag.astype(np.float32)
        ranges[method] = points.level[:, None] + np.hstack([bright, faint])
        flat |= ~(faint - bright > 1e-7)[:, 0]

    rejected = np.zeros(stars.total, bool)
    rejected[points.order[fit.weights == 0]] = True
    amplitude = ranges["smooth"][:, 1] - ranges["smooth"][:, 0]
    at_extremes = [fit.variance_at(start + pixel / PIXELS) for pixel in (brightest, faintest)]
    measured = {
        "period": period,
        "epoch": epoch,
        "shift": faintest,
        "amplitude": amplitude,
        "amplitude_err": np.sqrt(sum(at_extremes)),
        **fit_fourier(points, fit.weights),
        "noise": fit.noise / amplitude,
        "smooth_error": np.sqrt(fit.knots.mean(fit.variances)) / amplitude,
        "coherence": fit.coherence,
        "freedom": fit.freedom,
    }
    return Shapes(curves, ranges, rejected, measured, flat)
