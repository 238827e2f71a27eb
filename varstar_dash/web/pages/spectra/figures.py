"""Figures along the wavelength axis: the eigenspectra, their paths, and one spectrum."""

from typing import Any

import numpy as np

from varstar_dash.analysis.spectra.sample import SparseOptions
from varstar_dash.analysis.spectra.sparse import SparseCurves, SparseFit, SparseSpectra
from varstar_dash.science.dcpca.paths import BAND
from varstar_dash.web.figures.base import Figure, Trace, axis, figure, line, typed
from varstar_dash.web.figures.palette import BLUE, FAINT, GREEN, INK, VERMILION
from varstar_dash.web.figures.spectral_lines import line_markers
from varstar_dash.web.figures.subplots import suffix
from varstar_dash.web.pages.spectra.track import Track

COLOURS = (BLUE, VERMILION, GREEN)
_SPARSITY_TICKS = (0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.997, 0.999)
_MAP_COLUMNS = 900


def component_name(fit: SparseFit, index: int) -> str:
    """The paper's sparse eigenspectrum, or a sparse eigencurve."""
    return f"{'SES' if isinstance(fit, SparseSpectra) else 'SEC'}{index + 1}"


def described(fit: SparseFit, steps: list[int] | None) -> dict[str, str]:
    """Return the title, with each ρ, and the method that a saved figure of these vectors states."""
    summary = fit.summary(steps)
    parts = [
        f"{component_name(fit, index)}: ρ = {rho:.2e}, sparsity {sparsity:.3f}"
        for index, (rho, sparsity) in enumerate(summary[["rho", "sparsity"]].to_numpy())
    ]
    return {"title": " · ".join(parts), "method": method_of(fit)}


def method_of(fit: SparseFit) -> str:
    if isinstance(fit, SparseCurves):
        return f"DCPCA of {fit.method} curves, {fit.options.start} start"
    return spectra_method(fit.options)


def spectra_method(options: SparseOptions) -> str:
    fitted = ", ".join(options.classes or ())
    return f"DCPCA of {fitted}, {options.normalisation} normalisation, {options.start} start"


def to_peak(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to its largest loading, so that one axis serves the whole path."""
    peak = np.abs(vectors).max(axis=-1, keepdims=True)
    return vectors / np.where(peak > 0, peak, 1)


def eigenspectra_figure(fit: SparseFit, track: Track, steps: list[int] | None) -> Figure:
    """The sparse vectors over PCA's. `spectra.js` redraws the last three traces."""
    sparse, dense = to_peak(fit.components(steps)), to_peak(fit.pca)
    faint, bold, axes = [], [], []
    for index in range(len(sparse)):
        name = f"{component_name(fit, index)} / peak"
        behind = line(fit.axis, dense[index], FAINT, width=1)
        faint.append(_in_row(behind, index))
        bold.append(_in_row(line(fit.axis, sparse[index], COLOURS[index], width=1.3), index))
        low = min(to_peak(track.components[index].vectors).min(), sparse[index].min(), 0)
        axes.append(axis(name, range=[low - 0.1, 1.1], tickvals=[-1, 0, 1], fixedrange=True))
    at = ",".join(map(str, fit.steps(steps)))
    marks = line_markers(fit.axis) if isinstance(fit, SparseSpectra) else {}
    return figure(
        faint + [t | {"hoverinfo": "x", "meta": at} for t in bold],
        simulated=fit.collection.simulated,
        **_rows(_across(fit), axes),
        **marks,
        margin={"l": 44, "r": 10, "t": 58 if marks else 16, "b": 38},
        meta={"inches": (7.2, 4.2), **described(fit, steps)},
    )


def sparsity_figure(fit: SparseFit, track: Track) -> Figure:
    """Sparsity, on an axis that stretches toward 1, against each component's or the moved one's ρ.

    The first is the paper's figure. Along the whole track, a later ρ would go to and fro.
    """
    moved, traces = track.moved, []
    for index, path in enumerate(fit.paths if moved is None else track.components):
        rho = path.rho if moved is None else track.components[moved].rho
        curve = line(rho, stretched(path.sparsity), COLOURS[index], component_name(fit, index))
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
    drawn = [*fit.paths, *track.components] if moved is None else track.components
    top = max(np.nanmax(stretched(path.sparsity), initial=1.8) for path in drawn) + 0.1
    widest = max(path.rho.max() for path in (drawn if moved is None else [drawn[moved]])) or 1.0
    title = "ρ, earlier ones at their optimum" if moved is None else f"ρ of {traces[moved]['name']}"
    return figure(
        traces,
        simulated=fit.collection.simulated,
        note="shaded: the paper's optimum",
        xaxis=axis(
            title, range=[-0.02 * widest, 1.02 * widest], fixedrange=True, exponentformat="e"
        ),
        yaxis=sparsity_axis("Sparsity", top) | {"fixedrange": True},
        shapes=[optimum_band("y")],
        hoverdistance=-1,
        meta={"method": method_of(fit)},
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


def survival_figure(fit: SparseFit, track: Track) -> Figure:
    """Where each component is non-zero, at each place of the slider."""
    places = len(track.stops)
    ticks: dict[str, Any] = {"tickvals": [0, places // 2]}
    if track.moved is None:
        ticks["ticktext"] = ["PCA", "opt."]
    starts = np.arange(0, len(fit.axis), -(-len(fit.axis) // _MAP_COLUMNS))
    centres = np.add.reduceat(fit.axis, starts) / np.diff([*starts, len(fit.axis)])
    traces, axes = [], []
    for index, path in enumerate(track.components):
        cells = {
            "type": "heatmap",
            "x": typed(centres),
            "y": typed(np.arange(places)),
            "z": typed(np.logical_or.reduceat(path.vectors != 0, starts, axis=1), np.uint8),
            "zmin": 0,
            "zmax": 1,
            "colorscale": [[0, "rgba(138,143,152,0)"], [1, COLOURS[index]]],
            "showscale": False,
            "hovertemplate": "%{x:.4~g}<extra></extra>",
        }
        traces.append(_in_row(cells, index))
        title = component_name(fit, index)
        axes.append(axis(title, range=[-0.5, places - 0.5], fixedrange=True, **ticks))
    moved = "" if track.moved is None else f"upward: steps of {component_name(fit, track.moved)}"
    return figure(
        traces,
        simulated=fit.collection.simulated,
        note=moved,
        **_rows(_across(fit) | {"fixedrange": True}, axes),
        meta={"method": method_of(fit)},
    )


def kept_figure(fit: SparseFit, star: str, steps: list[int] | None) -> Figure:
    """A spectrum or curve, and below it what each sparse vector keeps (the paper's figure 3)."""
    spectrum = isinstance(fit, SparseSpectra)
    values, about = fit.values(star) if star else fit.mean, described(fit, steps)
    about["title"] = f"{star or 'Mean of those fitted'}\n{about['title']}"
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
        meta={"inches": (7.2, 3.6), **about},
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
