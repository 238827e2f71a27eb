"""The work done on each chunk of an import, by a thread or by a Dask worker.

It writes nothing, so a chunk can be run twice, or on another machine, with the same result.
"""

import hashlib
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.science.folding import METHODS, PIXELS, Method
from varstar_dash.science.photometry import Photometry, intensity_mean
from varstar_dash.science.shape import MEASUREMENTS, Shape, fit_shape


@dataclass(frozen=True)
class Series:
    """One star's photometry in one band, or the reason why it cannot be read."""

    row: int
    """The star's position in the catalogue."""
    band: str
    photometry: Photometry | str
    main: bool = True
    """Whether the star's curves come from this band."""
    dropped: int = 0
    """How many entries of the source were not measurements."""


Chunk = Callable[[], Iterable[Series]]
"""Reads or simulates some hundreds of series. It must pickle, to go to a cluster."""


@dataclass(frozen=True, eq=False)
class Ephemerides:
    """What folding needs from the catalogue, by position. An unknown epoch is NaN."""

    period: np.ndarray
    epoch: np.ndarray
    eclipsing: np.ndarray


SERIES_RECORD = np.dtype(
    [("row", "i4"), ("count", "i4"), ("main", "?"), ("mean", "f8"), ("digest", "u8")]
)


@dataclass(frozen=True, eq=False)
class Fitted:
    """What a chunk adds to a collection."""

    rows: np.ndarray
    """(n,) catalogue positions of the stars that were fitted."""
    curves: dict[Method, np.ndarray]
    measurements: np.ndarray
    """(n, len(MEASUREMENTS))"""
    folds: np.ndarray
    """(n,) bool: whether the period gives a significant curve."""
    series: np.ndarray
    """A `SERIES_RECORD` for each series in `points`, whose bands are `bands`."""
    bands: list[str]
    points: np.ndarray
    """(3, points) times, magnitudes and errors."""
    failures: dict[int, str]
    """Why a star is left out, by catalogue position."""
    unread: dict[str, int]
    """Why a band other than the main one is left out, and of which star."""
    dropped: int


def fit_chunk(chunk: Chunk, ephemerides: Ephemerides) -> Fitted:
    """Read a chunk and fit its stars. A star that fails does not stop the rest."""
    shapes: dict[int, Shape] = {}
    folds, records, bands, arrays = [], [], [], [np.empty((3, 0))]
    failures, unread, dropped = {}, {}, 0
    for series in chunk():
        row, points = series.row, series.photometry
        try:
            if isinstance(points, str):
                raise VarstarError(points)
            if series.main:
                period, epoch = float(ephemerides.period[row]), float(ephemerides.epoch[row])
                shape = fit_shape(points, period, epoch, eclipsing=ephemerides.eclipsing[row])
                shapes[row] = shape
                folds.append(_folds(shape, points))
        except VarstarError as error:
            if series.main:
                failures[row] = str(error)
            else:
                unread[str(error)] = row
            continue
        dropped += series.dropped
        if len(points):
            values = np.empty((3, len(points)))
            values[0], values[1] = points.time, points.mag
            values[2] = np.nan if points.err is None else points.err
            digest = int.from_bytes(hashlib.sha256(values.data).digest()[:8])
            mag = points.mag[~shapes[row].rejected] if series.main else points.mag
            records.append((row, len(points), series.main, intensity_mean(mag), digest))
            bands.append(series.band)
            arrays.append(values)
    fitted = shapes.values()
    return Fitted(
        rows=np.array(list(shapes), int),
        curves={
            method: np.array([s.curve(method) for s in fitted], np.float32).reshape(-1, PIXELS)
            for method in METHODS
        },
        measurements=np.array([s.measurements() for s in fitted]).reshape(-1, len(MEASUREMENTS)),
        folds=np.array(folds, bool),
        series=np.array(records, SERIES_RECORD),
        bands=bands,
        points=np.concatenate(arrays, axis=1),
        failures=failures,
        unread=unread,
        dropped=dropped,
    )


def _folds(shape: Shape, photometry: Photometry) -> bool:
    """Whether the curve explains more than chance would, over more than one cycle."""
    evidence = -len(photometry) * math.log(max(1 - shape.coherence, 1e-12))
    cycles = (photometry.time.max() - photometry.time.min()) / shape.period
    return shape.coherence > 0.25 and evidence > 15 and cycles > 1
