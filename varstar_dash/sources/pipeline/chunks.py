"""The work done on each chunk of an import, by a thread or by a Dask worker.

It writes nothing, so a chunk can be run twice, or on another machine, with the same result.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from varstar_dash.science.folding import Method
from varstar_dash.science.photometry import Photometry, intensity_means, joined
from varstar_dash.science.segments import Segments
from varstar_dash.science.shape import FLAT, fit_shapes, unfit_reason

_BATCH_POINTS = 100_000
"""Stars are fitted this many points at a time, so that the arrays stay in the processor's cache."""

_SERIES_RECORD = np.dtype(
    [("row", "i4"), ("count", "i4"), ("main", "?"), ("mean", "f8"), ("digest", "u8")]
)


@dataclass(frozen=True)
class StarBand:
    """One star's photometry in one band, or the reason why it cannot be read."""

    row: int
    """The star's position in the catalogue."""
    band: str
    photometry: Photometry | str
    main: bool = True
    """Whether the star's curves come from this band."""
    dropped: int = 0
    """How many entries of the source were not measurements."""
    has_mean: bool = True
    """Whether the mean of the points may stand as the star's magnitude in this band."""
    period: float | None = None
    """Overrides the catalogue's."""
    epoch: float | None = None
    """Overrides the catalogue's. NaN asks for it to be measured."""
    remarks: tuple[str, ...] = ()
    """What the user should know about this star, worded alike for all stars that it applies to."""


Chunk = Callable[[], Iterable[StarBand]]
"""Reads or simulates some hundreds of series. It must pickle, to go to a cluster."""


@dataclass(frozen=True, eq=False)
class Ephemerides:
    """What folding needs from the catalogue, by position. An unknown epoch is NaN."""

    period: np.ndarray
    epoch: np.ndarray
    eclipsing: np.ndarray


@dataclass(frozen=True, eq=False)
class FittedStars:
    """The curves and the measured columns of the stars at the catalogue positions `rows`."""

    rows: np.ndarray
    curves: dict[Method, np.ndarray]
    columns: dict[str, np.ndarray]
    folds: np.ndarray
    """Whether the period gives a significant curve."""


@dataclass(frozen=True, eq=False)
class RawPoints:
    """(3, n) times, magnitudes and errors, with a record and a band for each series in them."""

    values: np.ndarray
    records: np.ndarray
    bands: list[str]


@dataclass(frozen=True, eq=False)
class Fitted:
    """What a chunk adds to a collection."""

    stars: list[FittedStars] = field(default_factory=list)
    points: list[RawPoints] = field(default_factory=list)
    failures: dict[int, str] = field(default_factory=dict)
    """Why a star is left out, by catalogue position."""
    remarks: list[tuple[int, str]] = field(default_factory=list)
    dropped: list[tuple[int, int]] = field(default_factory=list)


def fit_chunk(chunk: Chunk, ephemerides: Ephemerides) -> Fitted:
    """Read a chunk and fit its stars. A star that fails does not stop the rest."""
    fitted = Fitted()
    main, others = [], []
    for series in chunk():
        row, points = series.row, series.photometry
        fitted.remarks.extend((row, remark) for remark in series.remarks)
        if series.dropped:
            fitted.dropped.append((row, series.dropped))
        if not series.main:
            if isinstance(points, str):
                fitted.remarks.append((row, f"Band {series.band} left out. {points}"))
            elif len(points):
                others.append((series, points))
        elif isinstance(points, str):
            fitted.failures[row] = points
        elif fault := unfit_reason(points, _given(series.period, ephemerides.period[row])):
            fitted.failures[row] = fault
        else:
            main.append((series, points))

    for batch, values, parts in _batches(main):
        kept = _fit(batch, Photometry(*values), parts, ephemerides, fitted)
        fitted.points.append(_raw_points(batch, values, parts, kept))
    fitted.points.extend(unfitted_points(others))
    return fitted


def unfitted_points(entries: list[tuple[StarBand, Photometry]]) -> Iterator[RawPoints]:
    """Make series ready to store, with no point rejected."""
    for batch, values, parts in _batches(entries):
        yield _raw_points(batch, values, parts, np.ones(parts.total, bool))


def _given(override: float | None, listed: float) -> float:
    return float(listed if override is None else override)


def _batches(
    entries: list[tuple[StarBand, Photometry]],
) -> Iterator[tuple[list[StarBand], np.ndarray, Segments]]:
    ends = np.cumsum([len(points) for _, points in entries])
    start = 0
    for stop in (np.flatnonzero(np.diff(ends // _BATCH_POINTS, append=-1)) + 1).tolist():
        batch = entries[start:stop]
        yield [series for series, _ in batch], *joined([points for _, points in batch])
        start = stop


def _fit(
    batch: list[StarBand], points: Photometry, parts: Segments, listed: Ephemerides, fitted: Fitted
) -> np.ndarray:
    """Add the batch's stars to `fitted`, and return a mask of the points that their fits kept."""
    rows = np.array([series.row for series in batch])
    period = np.array([_given(series.period, listed.period[series.row]) for series in batch])
    epoch = np.array([_given(series.epoch, listed.epoch[series.row]) for series in batch])
    shapes = fit_shapes(points, parts, period, epoch, listed.eclipsing[rows])
    fitted.failures.update(dict.fromkeys(rows[shapes.flat].tolist(), FLAT))

    # A fold counts if it explains more than chance would, and is more than the series unfolded.
    coherence = shapes.measured["coherence"]
    evidence = -parts.counts * np.log(np.maximum(1 - coherence, 1e-12))
    span = parts.max(points.time) - parts.min(points.time)
    folds = (coherence > 0.25) & (evidence > 15) & (span > period)

    columns = shapes.measured | {"points": parts.counts, "epoch_measured": ~np.isfinite(epoch)}
    good = ~shapes.flat
    fitted.stars.append(
        FittedStars(
            rows[good],
            {method: curves[good] for method, curves in shapes.curves.items()},
            {name: column[good] for name, column in columns.items() if name != "freedom"},
            folds[good],
        )
    )
    return ~shapes.rejected


def _raw_points(
    batch: list[StarBand], values: np.ndarray, parts: Segments, kept: np.ndarray
) -> RawPoints:
    records = np.empty(len(batch), _SERIES_RECORD)
    records["row"] = [series.row for series in batch]
    records["main"] = [series.main for series in batch]
    records["count"] = parts.counts
    has_mean = [series.has_mean for series in batch]
    records["mean"] = np.where(has_mean, intensity_means(values[1], parts, kept), np.nan)
    digests = (hashlib.sha256(values[:, part].tobytes()).digest()[:8] for part in parts)
    records["digest"] = np.frombuffer(b"".join(digests), "<u8")
    return RawPoints(values, records, [series.band for series in batch])
