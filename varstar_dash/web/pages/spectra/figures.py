"""Figures along the wavelength axis: the eigenspectra, their paths, and one spectrum."""

from typing import Any

import numpy as np

from varstar_dash.analysis.spectra.sparse import SparseFit, SparseSpectra
from varstar_dash.science.dcpca.paths import BAND, STEPS
from varstar_dash.web.figures.base import Figure, Trace, axis, figure, line, typed
from varstar_dash.web.figures.palette import BLUE, FAINT, GREEN, INK, VERMILION
from varstar_dash.web.figures.spectral_lines import line_markers
from varstar_dash.web.figures.subplots import suffix

COLOURS = (BLUE, VERMILION, GREEN)
_SPARSITY_TICKS = (0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.997, 0.999)
_MAP_COLUMNS = 900


def component_name(fit: SparseFit, index: int) -> str:
    """The paper's sparse eigenspectrum, or a sparse eigencurve."""
    return f"{'SES' if isinstance(fit, SparseSpectra) else 'SEC'}{index + 1}"


def to_peak(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to its largest loading, so that one axis serves the whole path."""
    peak = np.abs(vectors).max(axis=-1, keepdims=True)
    return vectors / np.where(peak > 0, peak, 1)


def eigenspectra_figure(fit: SparseFit, steps: list[int] | None) -> Figure:
    """The sparse vectors over PCA's. `spectra.js` redraws the last three traces."""
    sparse, dense = to_peak(fit.components(steps)), to_peak(fit.pca)
    faint, bold, axes = [], [], []
    for index, path in enumerate(fit.paths):
        name = f"{component_name(fit, index)} / peak"
        behind = line(fit.axis, dense[index], FAINT, width=1)
        faint.append(_in_row(behind, index))
        bold.append(_in_row(line(fit.axis, sparse[index], COLOURS[index], width=1.3), index))
        low = min(to_peak(path.vectors).min(), dense[index].min(), 0)
        axes.append(axis(name, range=[low - 0.1, 1.1], tickvals=[-1, 0, 1], fixedrange=True))
    at = fit.summary(steps)["step"].tolist()
    marks = line_markers(fit.axis) if isinstance(fit, SparseSpectra) else {}
    return figure(
        faint + [t | {"hoverinfo": "x", "meta": step} for t, step in zip(bold, at, strict=True)],
        simulated=fit.collection.simulated,
        **_rows(_across(fit), axes),
        **marks,
        margin={"l": 44, "r": 10, "t": 58 if marks else 16, "b": 38},
        meta={"inches": (7.2, 4.2)},
    )


def sparsity_figure(fit: SparseFit) -> Figure:
    """Sparsity against ρ, on an axis that stretches toward 1."""
    traces = []
    for index, path in enumerate(fit.paths):
        curve = line(path.rho, stretched(path.sparsity), COLOURS[index], component_name(fit, index))
        traces.append(
            {
                **curve,
                "mode": "lines+markers",
                "marker": {"color": COLOURS[index], "size": 3},
                "customdata": path.sparsity.tolist(),
                "hoverinfo": "all",
                "hovertemplate": "ρ %{x:.3g}, sparsity %{customdata:.3f}",
            }
        )
    top = np.nanmax([*(stretched(path.sparsity) for path in fit.paths)], initial=1.8) + 0.1
    widest = max(path.rho[-1] for path in fit.paths) or 1.0
    return figure(
        traces,
        simulated=fit.collection.simulated,
        note="shaded: the paper's optimum",
        xaxis=axis("ρ", range=[-0.02 * widest, 1.02 * widest], fixedrange=True, exponentformat="e"),
        yaxis=sparsity_axis("Sparsity", top) | {"fixedrange": True},
        shapes=[optimum_band("y")],
        hoverdistance=-1,
    )


def sparsity_axis(title: str, end: float, *, every: int = 1) -> dict[str, Any]:
    """Return an axis for `stretched` sparsities, from 0 to `end`."""
    ticks = np.array(_SPARSITY_TICKS[::every])
    labels = [f"{tick:g}" for tick in ticks]
    return axis(title, range=[-0.08, end], tickvals=stretched(ticks).tolist(), ticktext=labels)


def optimum_band(along: str, number: str = "") -> dict[str, Any]:
    """Return a shape that shades 0.95–0.98 on the sparsity axis `along` ("x" or "y")."""
    other = "y" if along == "x" else "x"
    low, high = stretched(np.array(BAND)).tolist()
    return {
        "type": "rect",
        f"{along}ref": along + number,
        f"{along}0": low,
        f"{along}1": high,
        f"{other}ref": f"{other}{number} domain",
        f"{other}0": 0,
        f"{other}1": 1,
        "fillcolor": "rgba(230,159,0,0.18)",
        "line": {"width": 0},
        "layer": "below",
    }


def stretched(sparsity: np.ndarray) -> np.ndarray:
    """−log10 of the share of non-zero loadings; NaN where there are none."""
    return -np.log10(np.where(sparsity < 1, 1 - sparsity, np.nan))


def survival_figure(fit: SparseFit) -> Figure:
    """Where each component is non-zero, at each step of ρ."""
    starts = np.arange(0, len(fit.axis), -(-len(fit.axis) // _MAP_COLUMNS))
    centres = np.add.reduceat(fit.axis, starts) / np.diff([*starts, len(fit.axis)])
    traces, axes = [], []
    for index, path in enumerate(fit.paths):
        cells = {
            "type": "heatmap",
            "x": typed(centres),
            "y": typed(np.arange(len(path.rho))),
            "z": typed(np.logical_or.reduceat(path.vectors != 0, starts, axis=1), np.uint8),
            "zmin": 0,
            "zmax": 1,
            "colorscale": [[0, "rgba(138,143,152,0)"], [1, COLOURS[index]]],
            "showscale": False,
            "hovertemplate": "%{x:.4~g}, step %{y}<extra></extra>",
        }
        traces.append(_in_row(cells, index))
        title = f"{component_name(fit, index)} step"
        axes.append(axis(title, range=[-0.5, STEPS - 0.5], tickvals=[0, 50], fixedrange=True))
    return figure(
        traces,
        simulated=fit.collection.simulated,
        **_rows(_across(fit) | {"fixedrange": True}, axes),
    )


def kept_figure(fit: SparseFit, values: np.ndarray, steps: list[int] | None) -> Figure:
    """A spectrum or curve, and below it what each sparse vector keeps (the paper's figure 3)."""
    spectrum = isinstance(fit, SparseSpectra)
    masks = fit.components(steps) != 0
    whole = line(fit.axis, values, INK, width=0.7 if spectrum else 1.2)
    traces = [{**whole, "hoverinfo": "x"}, _in_row(line(fit.axis, values, FAINT, width=0.5), 1)]
    for index, mask in reversed(list(enumerate(masks))):
        # A lone pixel needs a neighbour to be drawn as a line.
        shown = np.where(mask | np.roll(mask, 1), values, np.nan)
        kept = line(fit.axis, shown, COLOURS[index], component_name(fit, index), width=1.4)
        traces.append(_in_row(kept, 1) | {"legendrank": index})
    title = "Flux" if spectrum else "Scaled magnitude"
    shared: dict[str, Any] = {"reverse": not spectrum, "nticks": 5, "exponentformat": "none"}
    axes = [axis(title, **shared), axis("Kept by DCPCA", matches="y", **shared)]
    return figure(
        traces,
        simulated=fit.collection.simulated,
        **_rows(_across(fit), axes),
        **(line_markers(fit.axis, ["Balmer"]) if spectrum else {}),
        margin={"l": 52, "r": 10, "t": 22, "b": 62},
        showlegend=True,
        meta={"inches": (7.2, 3.6)},
    )


def _across(fit: SparseFit) -> dict[str, Any]:
    title = "Vacuum wavelength (Å)" if isinstance(fit, SparseSpectra) else "Phase"
    return axis(title, range=fit.axis[[0, -1]].tolist(), showgrid=False, hoverformat=".5~g")


def _in_row(trace: Trace, row: int) -> Trace:
    return {**trace, "yaxis": f"y{suffix(row)}"}


def _rows(across: dict[str, Any], axes: list[dict[str, Any]]) -> dict[str, Any]:
    """Stack `axes` from the top, over one x axis."""
    count = len(axes)
    layout = {"xaxis": across | {"anchor": f"y{suffix(count - 1)}", "mirror": "all"}}
    for row, up in enumerate(axes):
        top = 1 - row / count
        layout[f"yaxis{suffix(row)}"] = up | {
            "domain": [max(top - 1 / count, 0), top - 0.02 * bool(row)]
        }
    return layout
