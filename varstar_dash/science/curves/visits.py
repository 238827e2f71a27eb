"""Exposures that repeat one moment of a slow star, which the smooth fit must count once.

Some surveys take several in a row. They agree with each other far better than one cycle does with
the next, and a fit that took them for independent would swing to pass through every night.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varstar_dash.science.curves.folded import Folded, gaps_in
from varstar_dash.science.segments import Segments

_MOMENT = 0.005
"""In cycles. A visit is no longer than this, and further than this from the next."""
_FEWEST = 10
_LEAST_REPEATS = 1.5
"""A star with fewer points than this to a visit is left as it is."""


@dataclass(frozen=True, eq=False)
class Visits:
    """`merged` has the median of each visit, and `which` gives each point's place in it."""

    merged: Folded
    which: np.ndarray


def find_visits(points: Folded) -> Visits | None:
    """Return None if no star was observed in visits."""
    stars = points.stars
    repeats = stars.mean(np.abs(stars.following(points.cycles) - points.cycles) < _MOMENT)
    leader = None  # for each point, the one that stands for its visit
    for star in stars.where(repeats > 0.1):
        if (leaders := _leaders(points.cycles[star])) is not None:
            leader = np.arange(stars.total) if leader is None else leader
            leader[star] = star.start + leaders
    if leader is None:
        return None
    kept, which = np.unique(leader, return_inverse=True)
    mag, err = (
        pd.DataFrame({"mag": points.mag, "err": points.err}).groupby(which).median().T.to_numpy()
    )
    fewer, phase = Segments(np.diff(kept.searchsorted(stars.edges))), points.phase[kept]
    merged = replace(
        points,
        stars=fewer,
        order=points.order[kept],
        cycles=points.cycles[kept],
        phase=phase,
        gap=gaps_in(phase, fewer),
        mag=np.array(mag),
        err=np.array(err),
    )
    return Visits(merged, which)


def _leaders(cycles: np.ndarray) -> np.ndarray | None:
    """Return the middle point of each point's visit. An unbroken run of points is no visit."""
    order = cycles.argsort()
    time = cycles[order]
    runs = Segments(
        np.diff(np.flatnonzero(np.diff(time, prepend=-np.inf, append=np.inf) > _MOMENT))
    )
    is_visit = runs.spread(runs.max(time) - runs.min(time) <= _MOMENT)
    leaders = np.empty_like(order)
    leaders[order] = np.where(is_visit, order[runs.spread(runs.starts + runs.counts // 2)], order)
    count = len(np.unique(leaders))
    return leaders if _FEWEST <= count <= len(cycles) / _LEAST_REPEATS else None
