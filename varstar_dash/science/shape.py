"""From a star's points to its curves. Import, the inspector and Identify all take this path."""

import math
from dataclasses import dataclass

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.science.folding import PHASES, PIXELS, Method, fold
from varstar_dash.science.fourier import Fourier, fit_fourier
from varstar_dash.science.linear import interpolate
from varstar_dash.science.photometry import Photometry
from varstar_dash.science.smooth import fit_smooth
from varstar_dash.science.spline import evaluate

FEWEST_POINTS = 10
_DRIFTING = 3.0
"""Scatter of this many times the errors is the star's own, from cycle to cycle."""

MEASUREMENTS = (
    "epoch",
    "points",
    "shift",
    "amplitude",
    "amplitude_err",
    "noise",
    "smooth_error",
    "coherence",
    *Fourier._fields,
)
"""The names of `Shape.measurements()`, which become columns of a collection."""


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

    def measurements(self) -> tuple[float, ...]:
        """Return the values that `MEASUREMENTS` names."""
        return (
            self.epoch,
            len(self.rejected),
            self.shift,
            self.amplitude,
            self.amplitude_err,
            self.noise,
            self.smooth_error,
            self.coherence,
            *self.fourier,
        )


def fit_shape(
    photometry: Photometry, period: float, epoch: float | None = None, *, eclipsing: bool = False
) -> Shape:
    """Fold the points on `period` (days), with phase 0 at `epoch`, and fit both curves.

    Without an epoch, phase 0 is the smooth curve's maximum light, or its minimum if `eclipsing`.
    Nothing else depends on either, so no label reaches the fit.
    """
    time, mag, err = _checked(photometry, period)
    origin = float(time.min())
    phase = fold(time, period, origin)
    order = phase.argsort()
    level = float(mag[0])  # sums of squares keep their digits about a nearby level
    phase, mag, err = phase[order], mag[order] - level, err[order]

    linear, smooth, variance = np.empty((3, PIXELS))
    fit = fit_smooth(phase, mag, err)
    if fit.noise * len(err) > _DRIFTING * err.sum():
        share = _independent_share(time, period)
        if share.min() < 1:
            fit = fit_smooth(phase, mag, err, share[order])
    if epoch is None or math.isnan(epoch):
        evaluate(fit.coefficients, PHASES, 0.0, smooth)
        epoch = origin + period * int(smooth.argmax() if eclipsing else smooth.argmin()) / PIXELS
    start = (epoch - origin) / period % 1 % 1  # the first % can round up to 1
    interpolate(phase, mag, start, linear)
    evaluate(fit.coefficients, PHASES, start, smooth)
    evaluate(fit.variances, PHASES, start, variance)

    brightest, faintest = smooth.argmin(), smooth.argmax()
    linear, linear_range = _scaled(linear, linear.min(), linear.max(), level)
    smooth, smooth_range = _scaled(smooth, smooth[brightest], smooth[faintest], level)
    amplitude = smooth_range[1] - smooth_range[0]
    rejected = np.empty(len(order), bool)
    rejected[order] = fit.weights == 0
    return Shape(
        linear=linear,
        smooth=smooth,
        linear_range=linear_range,
        smooth_range=smooth_range,
        rejected=rejected,
        period=period,
        epoch=float(epoch),
        shift=int(faintest),
        amplitude=amplitude,
        amplitude_err=math.sqrt(variance[brightest] + variance[faintest]),
        noise=fit.noise / amplitude,
        smooth_error=math.sqrt(variance.sum() / PIXELS) / amplitude,
        coherence=fit.coherence,
        freedom=fit.freedom,
        fourier=fit_fourier(phase, mag, fit.weights),
    )


def _checked(photometry: Photometry, period: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if not 0 < period < math.inf:
        raise VarstarError(f"The period must be a positive number of days, not {period}.")
    if len(photometry) < FEWEST_POINTS:
        raise VarstarError(f"The light curve has fewer than the {FEWEST_POINTS} points it needs.")
    time = np.asarray(photometry.time, dtype=np.float64)
    mag = np.asarray(photometry.mag, dtype=np.float64)
    if not math.isfinite(time.sum() + mag.sum()):
        raise VarstarError("A time or a magnitude is not a finite number. Leave those points out.")
    if photometry.err is None:
        return time, mag, np.zeros(len(time))
    err = np.asarray(photometry.err, dtype=np.float64)
    if not (err.min() > 0 and err.max() < math.inf):
        known = np.isfinite(err) & (err > 0)
        err = np.where(known, err, np.median(err[known]) if known.any() else 0.0)
    return time, mag, err


def _independent_share(time: np.ndarray, period: float) -> np.ndarray:
    """Discount the points of a densely watched stretch, which all repeat one cycle's quirks."""
    stretch = np.floor((time - time.min()) / period * 50)
    _, which, counts = np.unique(stretch, return_inverse=True, return_counts=True)
    return np.minimum(2 * np.median(counts) / counts, 1.0)[which]


def _scaled(
    curve: np.ndarray, bright: float, faint: float, level: float
) -> tuple[np.ndarray, tuple[float, float]]:
    if not faint - bright > 1e-7:
        raise VarstarError("The folded light curve is flat, so it has no shape to scale.")
    scaled = ((curve - bright) / (faint - bright)).astype(np.float32)
    return scaled, (float(level + bright), float(level + faint))
