"""The marks of spectral lines on a wavelength axis."""

from typing import Any

import numpy as np

from varstar_dash.analysis.spectra.lines import spectral_lines

_MARKERS = {"Balmer": "solid", "He I": "dot", "He II": "dash", "C III/N III": "dashdot"}
_CROWDED = 80.0  # Å between two labels


def line_markers(wavelength: np.ndarray, series: list[str] | None = None) -> dict[str, Any]:
    """Return the layout's `shapes` and `annotations` that mark the lines within `wavelength`."""
    lines = spectral_lines()
    inside = lines["vacuum"].between(wavelength[0], wavelength[-1])
    lines = lines[inside & lines["series"].isin(series or _MARKERS)]
    crowded = np.diff(lines["vacuum"], append=np.inf) < _CROWDED
    shapes, labels = [], []
    for index, (name, kind, at) in enumerate(lines[["name", "series", "vacuum"]].to_numpy()):
        place = {"xref": "x", "yref": "paper"}
        stroke = {"color": "rgba(138,143,152,0.4)", "width": 0.8, "dash": _MARKERS[kind]}
        ends = {"x0": at, "x1": at, "y0": 0, "y1": 1}
        shapes.append({"type": "line", "line": stroke, "layer": "below", **place, **ends})
        labels.append(
            {
                **place,
                "x": at,
                "y": 1,
                "text": name,
                "textangle": -90,
                "xanchor": "right" if crowded[index] else "center",
                "yanchor": "bottom",
                "showarrow": False,
                "borderpad": 0,
                "font": {"size": 10},
            }
        )
    return {"shapes": shapes, "annotations": labels}
