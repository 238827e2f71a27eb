"""The points of many stars, folded and sorted by phase: what every fit starts from."""

from dataclasses import dataclass

import numpy as np

from varstar_dash.science.folding import fold
from varstar_dash.science.photometry import Photometry
from varstar_dash.science.segments import Segments


@dataclass(frozen=True, eq=False)
class Folded:
    """`origin` and `level` have an entry for each star, and the other arrays for each point."""

    stars: Segments
    origin: np.ndarray
    """The earliest time, which has phase 0. No fit depends on a catalogue's epoch."""
    level: np.ndarray
    """The mean magnitude, about which sums of squares keep their digits."""
    order: np.ndarray
    """Where each point was before sorting."""
    cycles: np.ndarray
    """Periods since the origin."""
    phase: np.ndarray
    gap: np.ndarray
    """The phase from each point to the next."""
    mag: np.ndarray
    """Magnitudes less the level."""
    err: np.ndarray
    """Zeros for a star that has no errors."""


def fold_stars(points: Photometry, stars: Segments, period: np.ndarray) -> Folded:
    """Fold each star's points on its period. A missing error becomes the star's median error."""
    origin, level = stars.min(points.time), stars.mean(points.mag)
    elapsed, periods = points.time - stars.spread(origin), stars.spread(period)
    phase = fold(elapsed, periods, 0.0)
    order = np.concatenate([phase[star].argsort() for star in stars]) + stars.spread(stars.starts)
    phase = phase[order]
    gap = gaps_in(phase, stars)

    err = np.zeros(stars.total) if points.err is None else points.err[order]
    known = (err > 0) & (err < np.inf)
    for star in stars.where(stars.sum(known) < stars.counts):
        given = err[star][known[star]]
        err[star][~known[star]] = np.median(given) if len(given) else 0.0
    mag = points.mag[order] - stars.spread(level)
    return Folded(stars, origin, level, order, elapsed[order] / periods, phase, gap, mag, err)


def gaps_in(phase: np.ndarray, stars: Segments) -> np.ndarray:
    """Return the step from each sorted phase to the star's next, around the cycle."""
    gap = stars.following(phase) - phase
    gap[stars.edges[1:] - 1] += 1
    return gap
