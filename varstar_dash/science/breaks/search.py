"""Breaks: places where several series jump or bend together, more than a smooth trend can.

Evidence is the fall in χ² of all the series. A wild bootstrap about random smooth trends
calibrates it: each star's residuals change sign together, which keeps both the uneven scatter and
the correlation between series, so that one fact shown in several series counts once.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import find_objects, label

from varstar_dash.progress import Progress, silent
from varstar_dash.science.breaks.running import local_level, local_scatter, unwrap
from varstar_dash.science.breaks.scan import BreakScan, smooth_waves

FEWEST_STARS = 50
FALSE_ALARM = 0.02
MOST_BREAKS = 6
DRAWS = 499
PLAIN_CHANGE, PLAIN_WIDTH = 5.0, 0.1
"""A test has power if it would find a change of so many σ, spread over so much of log P, four times
in five. A resonance is spread out, because stars meet it at slightly different periods."""

_MOST_POINTS = 5000  # more stars are averaged with their neighbours, to bound time and memory
_STARS_EACH_SIDE = 12
_SEPARATION = 0.05  # in log P; anything closer is one feature
_CLIP_SIGMA = 4.0
_FOUR_TIMES_IN_FIVE = 0.84  # a unit normal exceeds minus this so often
_DRAW_CELLS = 60_000  # draws × stars at a time, which keeps the work in the processor's cache


@dataclass(frozen=True)
class Candidate:
    """The best `place` for a break among those searched.

    `p_value` is the chance that smooth trends, with the breaks already found, would give one as
    strong at any of them; it is at least 1 / (DRAWS + 1). `sharpness` (series,) is √Δχ².
    """

    place: float
    p_value: float
    sharpness: NDArray[np.float64]

    @property
    def significant(self) -> bool:
        return self.p_value <= FALSE_ALARM

    @property
    def strength(self) -> float:
        """The evidence of all the series, on the scale of one `sharpness`."""
        return float(np.mean(self.sharpness**4) ** 0.25)


@dataclass(frozen=True)
class Break(Candidate):
    """A significant break, with a 95% interval from `low` to `high`."""

    low: float
    high: float


class BreakSearch:
    """Looks for breaks in `series` (s, n), which may hold NaNs, against `x` (n,), a log P.

    `angles` (s,) marks the series that are in radians.
    """

    def __init__(
        self, x: NDArray, series: NDArray, *, angles: NDArray | None = None, seed: int = 0
    ) -> None:
        order = np.argsort(x, kind="stable")
        is_angle = np.zeros(len(series), dtype=bool) if angles is None else angles
        size = -(-len(x) // _MOST_POINTS)
        self._x, _ = _averaged(x[order], np.ones(len(x)), size)
        points = [
            _averaged(*_tamed(y[order].astype(float), angle), size)
            for y, angle in zip(series, is_angle, strict=True)
        ]
        self._y, self._weights = map(np.array, zip(*points, strict=True))
        self._places, self._seed = _gaps(self._x), seed

    def find(self, progress: Progress = silent) -> list[Break]:
        """Add breaks one at a time while they are significant. Returns the strongest first."""
        places: list[float] = []
        p_values: list[float] = []
        while len(places) < MOST_BREAKS and len(free := self._free_places(places)):
            progress("Searching for breaks", len(places), len(places) + 2)
            scans = self._scans(free, places)
            best = self._best(free, scans, self._by_chance(scans))
            if not best.significant:
                break
            places.append(best.place)
            p_values.append(best.p_value)
            # An early break was placed as if the later ones were not there.
            for index in range(len(places)):
                free, others = self._around(places, index)
                places[index] = free[_evidence(self._gains(self._scans(free, others))).argmax()]

        found = []
        for index, p_value in enumerate(p_values):
            progress("Measuring their intervals", index, len(places))
            found.append(self._measure(places[index], *self._around(places, index), p_value))
        return sorted(found, key=lambda item: -item.strength)

    def reach(self, found: list[Break]) -> list[tuple[float, float]]:
        """The spans of x in which the search had power to see a break besides those `found`."""
        known = [item.place for item in found]
        if len(found) == MOST_BREAKS or not len(free := self._free_places(known)):
            return []
        scans, grid = self._scans(free, known), np.linspace(free[0], free[-1], 100)
        powerful = _has_power(scans, self._by_chance(scans), grid)
        spans = [grid[run] for (run,) in find_objects(label(powerful)[0])]
        return [(float(s[0]), float(s[-1])) for s in spans if np.ptp(s) >= _SEPARATION]

    def probe(
        self, low: float, high: float, found: list[Break], *, centre: float | None = None
    ) -> Candidate | None:
        """The best place from `low` to `high`, holding the breaks `found` outside that window.

        Its p-value allows for a search of the window alone. None if the test has no power: it
        could have missed a break at `centre` (by default the window's), or it sees one but would
        see one better elsewhere, for where a trend wiggles a break helps wherever it is put.
        """
        known = [item.place for item in found if not low <= item.place <= high]
        free = self._free_places(known)
        inside = (low <= free) & (free <= high)
        if not inside.any():
            return None
        scans = self._scans(free[inside], known)
        by_chance = self._by_chance(scans)
        best = self._best(free[inside], scans, by_chance)
        if best.significant:
            stands_out = inside[_evidence(self._gains(self._scans(free, known))).argmax()]
            return best if stands_out else None
        asked = np.array([(low + high) / 2 if centre is None else centre])
        return best if _has_power(scans, by_chance, asked)[0] else None

    def _free_places(self, known: list[float]) -> NDArray:
        """The places with room for a break between the `known` ones and the ends."""
        ranks = np.searchsorted(self._x, self._places)
        taken = np.searchsorted(self._x, known).tolist()
        crowded = np.abs(ranks[:, None] - [0, *taken, len(self._x)]) < _STARS_EACH_SIDE
        close = np.abs(self._places[:, None] - known) < _SEPARATION
        return self._places[~crowded.any(axis=1) & ~close.any(axis=1)]

    def _around(self, places: list[float], index: int) -> tuple[NDArray, list[float]]:
        """Where one break is free to move, between its neighbours; and the other breaks."""
        own, others = places[index], places[:index] + places[index + 1 :]
        free, edges = self._free_places(others), np.sort(others)
        return free[np.searchsorted(edges, free) == np.searchsorted(edges, own)], others

    def _best(self, places: NDArray, scans: list[BreakScan], by_chance: NDArray) -> Candidate:
        """The best of `places` for one more break."""
        gains = self._gains(scans)
        best = _evidence(gains).argmax()
        p_value = (1 + int((by_chance >= _evidence(gains)[best]).sum())) / (DRAWS + 1)
        return Candidate(float(places[best]), p_value, np.sqrt(gains[:, best]))

    def _by_chance(self, scans: list[BreakScan]) -> NDArray:
        """The strongest evidence in each draw that has no further break."""
        return self._resampled(scans, truth=scans).max(axis=1)

    def _measure(self, place: float, places: NDArray, known: list[float], p_value: float) -> Break:
        """Describe the break at `place`, one of `places`, with the `known` ones held."""
        scans, at = self._scans(places, known), np.searchsorted(places, place)
        gains = self._gains(scans)
        evidence = _evidence(gains)
        draws = self._resampled(scans, truth=self._scans(places, [*known, place]))
        # The interval holds every place that fits the data nearly as well, "nearly" being how
        # far the true place falls short of the best in 95% of the draws.
        shortfall = np.quantile(draws.max(axis=1) - draws[:, at], 0.95)
        wander = np.quantile(places[draws.argmax(axis=1)], [0.025, 0.975])
        plausible = [*places[evidence >= evidence[at] - shortfall], *wander]
        # Only the places tried have been ruled out, so it reaches to the next one on each side.
        tried = np.concatenate([self._x[:1], self._places, self._x[-1:]])
        low, high = tried[tried < min(plausible)][-1], tried[tried > max(plausible)][0]
        return Break(float(place), p_value, np.sqrt(gains[:, at]), float(low), float(high))

    def _scans(self, places: NDArray, known: list[float]) -> list[BreakScan]:
        pairs = zip(self._y, self._weights, strict=True)
        return [BreakScan(self._x, y, weight, places, known) for y, weight in pairs]

    def _gains(self, scans: list[BreakScan]) -> NDArray:
        return np.array([scan.gains(y) for scan, y in zip(scans, self._y, strict=True)])

    def _resampled(self, scans: list[BreakScan], *, truth: list[BreakScan]) -> NDArray:
        """The evidence (draws, places) in data drawn about the fits of `truth`."""
        (stars, waves), rng = smooth_waves(self._x).shape, np.random.default_rng(self._seed)
        batch = max(1, _DRAW_CELLS // stars)
        evidence = []
        for start in range(0, DRAWS, batch):
            signs = rng.choice([-1.0, 1.0], (min(batch, DRAWS - start), stars))
            normals = rng.standard_normal((len(signs), waves))
            drawn = (scan.drawn(signs, normals) for scan in truth)
            evidence.append(_evidence(map(BreakScan.gains, scans, drawn)))
        return np.concatenate(evidence)


def _evidence(gains: Iterable[NDArray]) -> NDArray:
    """Join the series' Δχ² in quadrature: in a plain sum, quiet series drown the few that break."""
    return np.sqrt(sum(gain * gain for gain in gains))


def _has_power(scans: list[BreakScan], by_chance: NDArray, centres: NDArray) -> NDArray[np.bool_]:
    """Whether a `PLAIN_CHANGE` at each of `centres`, in a typical series, would be significant."""
    needed = np.sqrt(np.quantile(by_chance, 1 - FALSE_ALARM)) + _FOUR_TIMES_IN_FIVE
    gains = np.median([scan.ramp_gains(centres, PLAIN_WIDTH) for scan in scans], axis=0)
    return PLAIN_CHANGE * np.sqrt(gains) >= needed


def _tamed(y: NDArray, is_angle: bool) -> tuple[NDArray, NDArray]:
    """Return one series, unwrapped and with its outliers drawn in, and each star's 1/σ."""
    values, weight = np.zeros(len(y)), np.zeros(len(y))
    known = np.isfinite(y)
    if known.sum() >= FEWEST_STARS and np.ptp(y[known]) > 0:
        y = unwrap(y[known]) if is_angle else y[known]
        level, scatter = local_level(y), np.maximum(local_scatter(y), 1e-3 * y.std())
        values[known] = np.clip(y, level - _CLIP_SIGMA * scatter, level + _CLIP_SIGMA * scatter)
        weight[known] = 1 / scatter
    return values, weight


def _averaged(y: NDArray, weight: NDArray, size: int) -> tuple[NDArray, NDArray]:
    """Return the weighted mean of each run of `size` values, and its 1/σ."""
    starts = np.arange(0, len(y), size)
    total = np.add.reduceat(weight**2, starts)
    return np.add.reduceat(weight**2 * y, starts) / np.where(total > 0, total, 1), np.sqrt(total)


def _gaps(x: NDArray) -> NDArray:
    """Up to 300 places midway between two different neighbours in `x`."""
    # Even steps in rank serve the crowded periods and even steps in x the sparse ones.
    low, high = np.quantile(x, [0.005, 0.995])
    targets = np.union1d(np.quantile(x, np.linspace(0, 1, 100)), np.linspace(low, high, 200))
    beyond = np.unique(np.searchsorted(x, targets))
    beyond = beyond[(beyond > 0) & (beyond < len(x))]
    return (x[beyond - 1] + x[beyond]) / 2
