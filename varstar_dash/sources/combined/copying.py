"""The stored curves and points of collections, handed to the pipeline without a new fit."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack

import numpy as np
import pandas as pd

from varstar_dash.progress import Progress
from varstar_dash.science.folding import METHODS
from varstar_dash.science.photometry import Photometry
from varstar_dash.sources.pipeline.chunks import Fitted, FittedStars, StarBand, unfitted_points
from varstar_dash.sources.pipeline.star_table import measured_columns
from varstar_dash.store.collection import Collection
from varstar_dash.store.matrix import matrix_file, read_rows

_CHUNK_STARS = 1000
_CHUNK_POINTS = 500_000


def copied_stars(
    parts: list[Collection], stars: pd.DataFrame, progress: Progress
) -> Generator[Fitted, None, None]:
    """Yield the stars as if they had just been fitted, a few at a time."""
    measured = {name: stars[name].to_numpy() for name in stars if name in measured_columns()}
    first = 0
    with ExitStack() as opened:
        files = [
            {m: opened.enter_context((part.folder / matrix_file(m)).open("rb")) for m in METHODS}
            for part in parts
        ]
        for part, matrices in zip(parts, files, strict=True):
            for rows, series in _series(part, first):
                curves = {method: read_rows(file, rows) for method, file in matrices.items()}
                columns = {name: values[first + rows] for name, values in measured.items()}
                copied = FittedStars(first + rows, curves, columns, np.ones(len(rows), bool))
                yield Fitted([copied], list(unfitted_points(series)))
                progress("Copying stars", first + int(rows[-1]) + 1, len(stars))
            first += len(part)


def _series(
    part: Collection, first: int
) -> Iterator[tuple[np.ndarray, list[tuple[StarBand, Photometry]]]]:
    series: list[tuple[StarBand, Photometry]] = []
    start = total = 0
    for row in range(len(part)):
        for at, (band, points) in enumerate(part.photometry(row).items()):
            series.append(
                (StarBand(first + row, band, points, main=at == 0, has_mean=False), points)
            )
            total += len(points)
        if total >= _CHUNK_POINTS or row + 1 in (start + _CHUNK_STARS, len(part)):
            yield np.arange(start, row + 1), series
            series, start, total = [], row + 1, 0
