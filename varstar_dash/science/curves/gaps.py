"""Keeping the smooth curve from swinging where there are no points."""

import numpy as np

from varstar_dash.science.curves.folded import Folded
from varstar_dash.science.segments import Segments

_GAP = 0.05
"""A wider step in phase is a gap, in which tension straightens the curve within this much phase."""


class Gaps:
    """The phase gaps of many stars, and the knots that lie in each."""

    def __init__(self, points: Folded, knots: Segments) -> None:
        self._points, self._knots = points, knots
        self._before = np.flatnonzero(points.gap > _GAP)
        self._star = points.stars.edges.searchsorted(self._before, side="right") - 1
        start, size = points.phase[self._before], knots.counts[self._star]
        self._first = (start * size).astype(np.int64)
        self._last = ((start + points.gap[self._before]) * size).astype(np.int64)

    def tension(self) -> np.ndarray:
        """Return each knot's τ, as `stiffness` defines it."""
        inside, gap = self._between(self._first + 1, self._last)
        tension = np.zeros(self._knots.total)
        tension[inside] = (2 * _GAP * self._knots.counts[self._star[gap]]) ** -2.0
        return tension

    def restrain(self, spline: np.ndarray, model: np.ndarray) -> None:
        """Clip `spline` in each gap. `model` is its value at the points.

        A peak in a gap has a slope on both sides. So the curve may pass its values at the edges
        only by what the gentler slope could add, and an eclipse's side cannot run on into a hump.
        """
        edges = [model[self._before], self._points.stars.following(model)[self._before]]
        slopes = [
            np.abs(spline[self._wrap(knot + 2)] - spline[self._wrap(knot)]) / 2
            for knot in (self._first, self._last)
        ]
        margin = np.minimum(*slopes) * (self._last - self._first) / 2
        inside, gap = self._between(self._first + 2, self._last + 1)
        low, high = np.minimum(*edges) - margin, np.maximum(*edges) + margin
        spline[inside] = np.clip(spline[inside], low[gap], high[gap])

    def _wrap(self, knot: np.ndarray, gap: np.ndarray | slice = slice(None)) -> np.ndarray:
        star = self._star[gap]
        return self._knots.starts[star] + knot % self._knots.counts[star]

    def _between(self, first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the knots `first:stop` of every gap, and the gap that each is in."""
        runs = Segments(stop - first)
        gap = runs.spread(np.arange(len(runs)))
        return self._wrap(np.arange(runs.total) + (first - runs.starts)[gap], gap), gap
