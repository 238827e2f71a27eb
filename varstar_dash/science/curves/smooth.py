"""A weighted, outlier-resistant periodic fit whose flexibility is chosen per star and per phase.

The curve is a P-spline (Eilers and Marx): it has many more knots than it needs, and minimises the
weighted squared residuals (`outliers`) plus a penalty on bending (`stiffness`).
"""

from dataclasses import dataclass, replace

import numpy as np

from varstar_dash.science.curves import outliers, spline, stiffness
from varstar_dash.science.curves.folded import Folded
from varstar_dash.science.curves.gaps import Gaps
from varstar_dash.science.curves.visits import find_visits
from varstar_dash.science.folding import PIXELS
from varstar_dash.science.segments import Segments

_KNOTS = np.array([64, 90, 128, 180, 256, 360, 512, 720, 1000])
"""About one knot for three points, in steps, so that one more point seldom moves the knots."""
_ROUNDS = (2, 3, 1)
"""How many times the curve is fitted with each successive set of weights."""


@dataclass(frozen=True, eq=False)
class SmoothFit:
    """The splines of many stars, in magnitudes about each star's level."""

    knots: Segments
    coefficients: np.ndarray
    variances: np.ndarray
    """Of the coefficients, and so very nearly of the curve."""
    weights: np.ndarray
    """Each point's inverse variance, with the excess scatter included, or 0 if it is rejected."""
    noise: np.ndarray
    """Each star's scatter of kept points about the true curve."""
    freedom: np.ndarray
    """Each star's effective number of parameters."""
    coherence: np.ndarray
    """The share of each star's variance that its curve explains, corrected for `freedom`."""

    def curves(self, start: np.ndarray) -> np.ndarray:
        """Return (stars, 1000) magnitudes over one cycle from each star's phase `start`."""
        curves = np.empty((len(start), PIXELS))
        spline.sample(self.knots.edges, self.coefficients, start, curves)
        return curves

    def variance_at(self, phase: np.ndarray) -> np.ndarray:
        """Return the variance of each star's curve at one phase."""
        knot = (phase * self.knots.counts + 1).astype(np.int64) % self.knots.counts
        return self.variances[self.knots.starts + knot]


def fit_smooth(points: Folded) -> SmoothFit:
    """Fit every star. A star's result does not depend on which others are fitted with it."""
    if (visits := find_visits(points)) is None:
        return _fit(points)
    fit = _fit(visits.merged)
    stray = points.mag - visits.merged.mag[visits.which]
    return replace(fit, weights=outliers.shared_out(fit.weights, visits.which, stray))


def _fit(points: Folded) -> SmoothFit:
    stars, phase, mag = points.stars, points.phase, points.mag
    knots = Segments(_KNOTS[_KNOTS[:-1].searchsorted(stars.counts / 3.5)])
    weights = outliers.screen(points)
    gaps = Gaps(points, knots)
    tension = gaps.tension()
    bending = stiffness.first_stiffness(stars, knots, stars.sum(weights) / knots.counts)
    model, doubt = predicted = np.empty((2, stars.total))
    for look, fits in enumerate(_ROUNDS):
        normal, right = np.zeros((knots.total, 3)), np.zeros(knots.total)
        spline.accumulate(knots.edges, stars.edges, phase, mag, weights, normal, right)
        total = stars.sum(weights)
        for _ in range(fits):
            band = normal.copy()
            stiffness.penalise(knots.edges, bending, tension, band)
            coefficients = spline.solve(knots.edges, band, right)
            freedom = stiffness.learn(
                knots, total / knots.counts, bending, tension, coefficients, band
            )
        spline.predict(knots.edges, coefficients, band, stars.edges, phase, predicted)
        if look == len(_ROUNDS) - 1:
            break
        residuals = mag - model
        if look == 0:
            err = outliers.errors_on_curve(points, residuals, weights)
        weights = outliers.reweigh(stars, residuals, doubt, weights, err)
        if look == 0:
            shares = outliers.independent_shares(points, weights)
        weights *= shares

    gaps.restrain(coefficients, model)
    kept = stars.sum(weights > 0)
    misfit = stars.sum(weights * (mag - model) ** 2) / np.maximum(kept - freedom, 1)
    spread = (stars.sum(weights * mag**2) - stars.sum(weights * mag) ** 2 / total) / (kept - 1)
    noise, coherence = np.sqrt(misfit * kept / total), np.clip(1 - misfit / spread, 0, 1)
    return SmoothFit(knots, coefficients, band[:, 0], weights, noise, freedom, coherence)
