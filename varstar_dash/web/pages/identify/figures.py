"""The page's own figures: a periodogram to click, and a new object among known ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from varstar_dash.analysis.identify.cv_score import CvScore
from varstar_dash.analysis.identify.identification import NO_PERIOD, Identification, period_text
from varstar_dash.analysis.identify.pipeline import Result
from varstar_dash.science.periods.search import PeriodSearch
from varstar_dash.web.figures.base import MARGIN, Figure, Trace, axis, figure, line, plain, typed
from varstar_dash.web.figures.palette import BLUE, INK, VERMILION
from varstar_dash.web.figures.periodogram import periodogram_figure
from varstar_dash.web.figures.scatter import Colouring, by_name, choose, star_traces
from varstar_dash.web.figures.spectral_lines import line_markers

_PEAKS, _MARKED = 80, 6
_KEYED = 8


def captioned(drawn: Figure, result: Result, method: str = "") -> Figure:
    """Add what a saved copy says of itself. `method` is for a plot that depends on one."""
    words = [result.file]
    if isinstance(result, Identification):
        curve, shape = result.light_curve, result.shape
        words += filter(None, [curve.star, curve.band and f"band {curve.band}"])
        if shape:
            period = period_text(shape.period, result.period_error)
            words += [f"P = {period}", f"epoch {shape.epoch:.5f}"]
        else:
            words.append(NO_PERIOD.lower())
    meta = {"title": " · ".join(words), "collection": result.reference, "method": method}
    layout = drawn["layout"]
    return {**drawn, "layout": {**layout, "meta": layout.get("meta", {}) | meta}}


def clickable_periodogram(
    search: PeriodSearch, period: float | None, ticket: str, *, simulated: bool
) -> Figure:
    """Only peaks answer the pointer, so a click near one lands on it. `period` is marked."""
    drawn = periodogram_figure(search.periodogram, simulated=simulated)
    (curve,) = drawn["data"]
    peaks = search.periodogram.peaks(_PEAKS)
    tops = {
        "type": "scatter",
        "mode": "markers",
        "x": typed(peaks.period, np.float64),
        "y": typed(peaks.power),
        "customdata": [ticket] * len(peaks.power),
        "marker": {
            "color": BLUE,
            "size": 6,
            "opacity": typed(np.arange(len(peaks.power)) < _MARKED),
            "line": {"width": 0},
        },
        "hovertemplate": "%{x:.7g} d<br>Click to fold<extra></extra>",
    }
    mark = {"type": "line", "yref": "paper", "x0": period, "x1": period, "y0": 0, "y1": 1}
    style = {"line": {"color": VERMILION, "width": 1.2, "dash": "dot"}, "layer": "below"}
    layout = {"shapes": [{**mark, **style}] if period else [], "hoverdistance": 40}
    return {
        "data": [{**curve, "hoverinfo": "skip", "hovertemplate": None}, tops],
        # The zoom survives a refold.
        "layout": {**drawn["layout"], **layout, "uirevision": f"{ticket} {search.period}"},
    }


def among_figure(
    stars: pd.DataFrame,
    axes: Sequence[tuple[str, np.ndarray]],
    place: Sequence[float],
    name: str,
    *,
    simulated: bool,
) -> Figure:
    """Mark `name` among `stars`, which have an id and a class. `axes` are titles and values."""
    (across, x), (up, y) = axes
    colouring = by_name(stars["class"])
    drawn, total = choose(x, y, colouring.codes)
    traces = star_traces(x, y, colouring, drawn, stars["id"], labels=(across, up))
    at = {"x": place[0], "y": place[1]}
    # A shape is drawn above the WebGL canvas, where an SVG trace would be hidden by it.
    ring = {
        "type": "circle",
        **{f"{side}sizemode": "pixel" for side in at},
        **{f"{side}anchor": value for side, value in at.items()},
        "x0": -7,
        "x1": 7,
        "y0": -7,
        "y1": 7,
        "line": {"color": INK, "width": 2.5},
    }
    reach: Trace = {"type": "scattergl", "mode": "markers", "x": [at["x"]], "y": [at["y"]]}
    reach |= {"marker": {"size": 6, "color": "#E03131"}, "name": plain(name)}
    reach["hovertemplate"] = f"<b>{plain(name)}</b><br>%{{x:.4f}}, %{{y:.3f}}<extra></extra>"
    return figure(
        [*traces, reach],
        simulated=simulated,
        note=f"{len(drawn):,} of {total:,} drawn" if len(drawn) < total else "",
        xaxis=axis(across),
        yaxis=axis(up),
        shapes=[ring],
        annotations=[_key(colouring)],
        margin={"l": 50, "r": 10, "t": 16, "b": 56},
    )


def _key(colouring: Colouring) -> dict[str, object]:
    """Return a legend of one line, where Plotly's would take a third of a small plot."""
    sizes = np.bincount(colouring.codes)
    commonest = np.argsort(-sizes, kind="stable")[:_KEYED]
    groups = [colouring.groups[code] for code in np.sort(commonest[sizes[commonest] > 0])]
    dots = [f'<span style="color:{one.colour}">●</span> {plain(one.name)}' for one in groups]
    corner = {
        "xref": "paper",
        "yref": "paper",
        "x": 1,
        "y": 0,
        "xanchor": "right",
        "yanchor": "top",
    }
    text = "  ".join([*dots, "◎ yours"])
    return {**corner, "yshift": -36, "text": text, "showarrow": False, "font": {"size": 10}}


def spectrum_figure(score: CvScore) -> Figure:
    """Show a spectrum, with the pixels that the sparse eigenspectra use picked out."""
    used = np.where(score.kept, score.flux, np.nan)
    return figure(
        [
            line(score.wavelength, score.flux, BLUE, "Spectrum", width=1),
            line(score.wavelength, used, VERMILION, "Used by the sparse components", width=1.4),
        ],
        simulated=False,
        xaxis=axis("Vacuum wavelength (Å)"),
        yaxis=axis("Flux (unit norm)"),
        showlegend=True,
        margin={**MARGIN, "t": 54, "b": 66},
        meta={"inches": (7.2, 3.6)},
        **line_markers(score.wavelength),
    )
