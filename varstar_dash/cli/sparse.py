"""`varstar-dash sparse`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from varstar_dash.cli.common import (
    json_option,
    method_option,
    print_json,
    progress_bars,
    range_option,
    selection_options,
)
from varstar_dash.cli.tables import out_option, table_option, write_out
from varstar_dash.errors import VarstarError

if TYPE_CHECKING:
    from varstar_dash.analysis.spectra.classification import Classification
    from varstar_dash.analysis.spectra.sparse import SparseFit

_LEAST_SHARE = 0.005  # of a vector's weight, for a line to be named in the terminal


@click.command()
@click.argument("name")
@selection_options
@click.option("--components", type=int, default=3, show_default=True, help="From 1 to 11.")
@click.option(
    "--start",
    type=click.Choice(["uniform", "blue", "pca"], case_sensitive=False),
    default="uniform",
    show_default=True,
    help="The start vector: equal everywhere, equal over the first 28%, or PCA's.",
)
@click.option(
    "--normalisation",
    type=click.Choice(["unit", "median", "continuum"], case_sensitive=False),
    default="unit",
    show_default=True,
    help="Spectra: unit norm, unit median, or unit norm less the continuum.",
)
@range_option
@method_option
@out_option("spectrum or star")
@table_option("--loadings", "Save the eigenspectra likewise.")
@json_option
def sparse(
    name: str,
    selection: dict[str, Any],
    out: Path | None,
    loadings: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Find sparse eigenspectra by DCPCA, and test how well they classify CVs.

    Spectra are chosen by --classes alone, and by default are the CVs. On a collection of light
    curves it finds the phases that carry the variance.
    """
    from varstar_dash.analysis.spectra import sparse as analysis
    from varstar_dash.analysis.spectra.classification import classify
    from varstar_dash.store.opening import open_collection, open_curves

    classes = selection.pop("classes")
    of_stars = any(selection.values())
    source = open_curves(name).select(**selection) if of_stars else open_collection(name)
    with progress_bars() as progress:
        fit = analysis.sparse(source, classes=classes, progress=progress, **choices)
        notes, tested = list(fit.notes), None
        if isinstance(fit, analysis.SparseSpectra):
            try:
                tested = classify(fit.sample, progress=progress)
            except VarstarError as error:
                notes.append(f"No classifier was tested. {error}")
    for path, table in (out, fit.scores), (loadings, fit.loadings):
        if path:
            write_out(path, table(), fit.parameters(), fit.collection)
    if as_json:
        print_json(_as_json(fit, tested) | {"notes": notes})
    else:
        click.echo("\n\n".join([*_as_text(fit, tested), *notes]))


def _as_json(fit: "SparseFit", tested: "Classification | None") -> dict[str, Any]:
    components = zip(fit.summary().to_dict("records"), fit.components(), strict=True)
    shown = {k: v for k, v in fit.parameters().items() if k not in {"step", "rho", "sparsity"}}
    return shown | {
        "simulated": fit.collection.simulated,
        fit.axis_name: fit.axis,
        "components": [{**row, "loadings": vector} for row, vector in components],
        "accuracy": tested and tested.scores["accuracy"].to_dict(),
        "classification": tested
        and {
            "target": tested.target,
            "baseline": tested.baseline,
            **tested.scores.to_dict("index"),
        },
    }


def _as_text(fit: "SparseFit", tested: "Classification | None") -> list[str]:
    from varstar_dash.analysis.spectra.sparse import SparseSpectra

    noun = "spectra" if isinstance(fit, SparseSpectra) else "light curves"
    mark = "simulated " if fit.collection.simulated else ""
    rows = ["      step         ρ  sparsity  non-zero  variance     PCA's"]
    for name, row in fit.summary().iterrows():
        rows.append(
            f"{name.upper():<5}{row.step:5.0f}{row.rho:10.2e}{row.sparsity:10.3f}"
            f"{row.nonzero:10.0f}{row.explained:10.1%}{row.pca_explained:10.1%}"
        )
    blocks = [f"DCPCA of {fit.count:,} {mark}{noun} in {fit.collection.name}", "\n".join(rows)]
    if isinstance(fit, SparseSpectra):
        rows = ["Share of each vector's squared weight"]
        for name, shares in fit.features().items():
            shares = shares[shares >= _LEAST_SHARE].sort_values(ascending=False)
            rows.append(f"{name.upper():<6}" + ", ".join(f"{k} {v:.0%}" for k, v in shares.items()))
        blocks.append("\n".join(rows))
    if tested:
        from varstar_dash.analysis.spectra.classification import METHODS, RATES, SPLITS

        rows = [f"{tested.target} or not, over {SPLITS} half splits by object"]
        rows.append(" " * 12 + "".join(f"{rate:>16}" for rate in RATES))
        for method in METHODS:
            cells = (tested.quoted(method, rate) for rate in RATES)
            rows.append(f"{METHODS[method]:<12}" + "".join(f"{cell:>16}" for cell in cells))
        blocks.append("\n".join([*rows, f'Always answering "no" scores {tested.baseline:.3f}.']))
    return blocks
