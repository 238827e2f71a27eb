"""One star's light curve: folded, unfolded and as a thumbnail."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from varstar_dash.classes import UNKNOWN
from varstar_dash.science.folding import METHODS, PHASES, fold
from varstar_dash.science.photometry import Photometry
from varstar_dash.science.shape import Shape
from varstar_dash.web.figures.base import (
    LEGEND_BELOW,
    Figure,
    Trace,
    axis,
    figure,
    line,
    plain,
    typed,
)
from varstar_dash.web.figures.palette import (
    BLUE,
    FAINT,
    GREEN,
    INK,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    series_colour,
)

_MOST_POINTS = 3000
_SPECTRUM = (BLUE, SKY, GREEN, ORANGE, PURPLE, VERMILION)
_LINEAR, _SMOOTH, _REBUILT, _REJECTED = FAINT, INK, "#8C6BD9", "#E03131"


def _some(count: int, most: int = _MOST_POINTS) -> tuple[NDArray[np.intp], str]:
    """Positions spread evenly through a long series, and words that say so."""
    if count <= most:
        return np.arange(count), ""
    return np.linspace(0, count - 1, most).astype(np.intp), f"{most:,} of {count:,} points drawn"


def _points(
    x: NDArray[np.float64], points: Photometry, colour: str
) -> tuple[Trace, list[dict[str, Any]]]:
    """Return the points as a trace to hover on, and as two shapes: error bars and dots.

    Plotly makes an SVG node for each marker and each bar, which would be most of a click's wait.
    A dot is a stroke of no length that the style sheet rounds. A saved file has real markers.
    """
    size = 3.4 if len(points) > 300 else 4.5
    trace = {
        "type": "scatter",
        "mode": "markers",
        "showlegend": False,
        "x": typed(x, np.float64),
        "y": typed(points.mag),
        "marker": {"size": size, "color": colour, "maxdisplayed": 1},
        "hovertemplate": "%{x:.4f}, %{y:.3f} mag<extra></extra>",
    }
    dots = {**_path("M{:.4f},{:.5f}Z", x, points.mag, color=colour, width=size), "name": "dots"}
    if points.err is None:
        return trace, [dots]
    ends = points.mag - np.nan_to_num(points.err), points.mag + np.nan_to_num(points.err)
    return trace, [_path("M{:.4f},{:.5f}V{:.5f}", x, *ends, color=FAINT, width=0.8), dots]


def _path(stroke: str, *columns: NDArray[np.float64], **line: Any) -> dict[str, Any]:
    path = "".join(map(stroke.format, *(column.tolist() for column in columns)))
    return {"type": "path", "path": path, "layer": "below", "line": line}


def _magnitude_title(band: str) -> str:
    return "Magnitude" if band == UNKNOWN else f"{plain(band)} (mag)"


def _magnitude_range(*mags: NDArray[np.float64]) -> list[float]:
    bright, faint = min(mag.min() for mag in mags), max(mag.max() for mag in mags)
    margin = 0.1 * (faint - bright) or 0.1
    return [float(faint + margin), float(bright - margin)]


def folded_figure(
    photometry: Photometry,
    period: float,
    epoch: float,
    *,
    band: str,
    colour: str,
    simulated: bool,
    shape: Shape | None = None,
    extra: Sequence[tuple[str, NDArray[np.float64]]] = (),
) -> Figure:
    """Show two cycles. A `shape` adds its curves and marks the points it rejected.

    `extra` are further named curves, in magnitudes at `PHASES`.
    """
    some, note = _some(len(photometry))
    twice = np.tile(some, 2)
    phase = fold(photometry.time[twice], period, epoch) + np.repeat([0, 1], len(some))
    points = photometry[twice]
    rejected = np.zeros(len(twice), bool) if shape is None else shape.rejected[twice]
    markers, shapes = _points(phase[~rejected], points[~rejected], colour)
    traces = [markers]
    cycles = np.concatenate([PHASES, PHASES + 1])
    if shape is not None:
        linear, smooth = (np.tile(shape.unscale(shape.curve(m), m), 2) for m in METHODS)
        traces.insert(0, line(cycles, linear, _LINEAR, "Linear", width=0.8))
        traces.append(line(cycles[::2], smooth[::2], _SMOOTH, "Smooth", width=1.3))
    for name, mag in extra:  # smooth enough for every other phase, as the fit is
        traces.append(line(cycles[::2], np.tile(mag[::2], 2), _REBUILT, name, width=2))
    if rejected.any():
        note = " · ".join(filter(None, ["× rejected by the smooth fit", note]))
        cross = {"symbol": "x-thin", "size": 6, "line": {"color": _REJECTED, "width": 1.3}}
        traces.append(
            {
                **line(phase[rejected], points.mag[rejected], _REJECTED),
                "mode": "markers",
                "marker": cross,
            }
        )
    return figure(
        traces,
        simulated=simulated,
        note=note,
        xaxis=axis("Phase", range=[0, 2], dtick=0.5),
        yaxis=axis(_magnitude_title(band), range=_magnitude_range(points.mag)),
        showlegend=shape is not None,
        shapes=shapes,
    )


def bands_figure(
    bands: Mapping[str, Photometry], period: float, epoch: float, *, simulated: bool
) -> Figure:
    """Fold every band on one ephemeris. `bands` run from blue to red, and so do their colours."""
    traces, shapes, drawn = [], [], 0
    hues = np.linspace(0, len(_SPECTRUM) - 1, len(bands)).round().astype(int)
    for at, (band, photometry) in enumerate(bands.items()):
        colour = _SPECTRUM[hues[at]] if len(bands) <= len(_SPECTRUM) else series_colour(at)
        some, _ = _some(len(photometry), _MOST_POINTS // len(bands))
        points, drawn = photometry[np.tile(some, 2)], drawn + len(some)
        phase = fold(points.time, period, epoch) + np.repeat([0, 1], len(some))
        markers, paths = _points(phase, points, colour)
        traces.append(markers | {"name": plain(band), "showlegend": True})
        shapes += paths
    total = sum(map(len, bands.values()))
    return figure(
        traces,
        simulated=simulated,
        note=f"{drawn:,} of {total:,} points drawn" if drawn < total else "",
        xaxis=axis("Phase", range=[0, 2], dtick=0.5),
        yaxis=axis("Magnitude", range=_magnitude_range(*(one.mag for one in bands.values()))),
        showlegend=True,
        legend=LEGEND_BELOW
        | {"itemclick": False, "itemdoubleclick": False, "itemsizing": "constant"},
        shapes=shapes,
    )


def series_figure(photometry: Photometry, *, band: str, colour: str, simulated: bool) -> Figure:
    some, note = _some(len(photometry))
    points = photometry[some]
    markers, shapes = _points(points.time, points, colour)
    return figure(
        [markers],
        simulated=simulated,
        note=note,
        xaxis=axis("Time (days)", exponentformat="none"),
        yaxis=axis(_magnitude_title(band), range=_magnitude_range(points.mag)),
        shapes=shapes,
    )


def thumbnail(photometry: Photometry, period: float, epoch: float, colour: str) -> str:
    """Return the folded points, over two cycles, as a CSS image."""
    points = photometry[_some(len(photometry), 400)[0]]
    faint, bright = _magnitude_range(np.percentile(points.mag, [0.3, 99.7]))
    across = np.rint(200 * fold(points.time, period, epoch)).astype(int)
    down = np.rint(190 * (points.mag - bright) / (faint - bright)).astype(int)
    dots = "".join(f"M{x} {y}h0" for x, y in zip(across.tolist(), down.tolist(), strict=True))
    svg = (
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 400 190'>"
        f"<path id='a' d='{dots}' stroke='{quote(colour)}' stroke-width='5' "
        "stroke-linecap='round'/><use href='%23a' x='200'/></svg>"
    )
    return f'url("data:image/svg+xml,{svg}")'
