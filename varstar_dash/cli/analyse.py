"""`varstar-dash analyse`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from varstar_dash.cli.common import (
    components_option,
    json_option,
    method_option,
    print_json,
    selection_options,
    split_names,
)
from varstar_dash.cli.tables import out_option, write_out

if TYPE_CHECKING:
    from varstar_dash.analysis.shapes.analysis import Analysis


@click.command()
@click.argument("name")
@selection_options
@method_option
@components_option
@click.option(
    "--standardise", is_flag=True, help="Use the correlation, not the covariance, matrix."
)
@click.option("--clusters", type=int, default=4, show_default=True, help="How many clusters, K.")
@click.option(
    "--recipe",
    type=click.Choice(["paper", "groups"], case_sensitive=False),
    default="paper",
    show_default=True,
    help="K-means on the components, or a recipe made to find the four groups of variables.",
)
@click.option(
    "--cluster-on",
    type=click.Choice(["ic", "pc"], case_sensitive=False),
    default="ic",
    show_default=True,
    help="The scores that the paper's recipe clusters.",
)
@click.option(
    "--features", callback=split_names, help="Columns to cluster on too, such as log_period,colour."
)
@click.option("--seed", type=int, default=0, show_default=True, help="Of ICA and the clustering.")
@out_option("star")
@json_option
def analyse(
    name: str,
    selection: dict[str, Any],
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Run PCA, ICA and K-means on the light curves of collection NAME."""
    from varstar_dash.analysis.shapes import analysis
    from varstar_dash.store.opening import open_curves

    collection = open_curves(name)
    result = analysis.analyse(collection.select(**selection), **options)
    if out:
        write_out(
            out, result.table, result.parameters(), collection, units=collection.columns.units
        )
    if as_json:
        print_json(_summary(result))
    else:
        click.echo(_report(result))


def _summary(result: "Analysis") -> dict[str, Any]:
    distortion = result.distortion()
    return {
        "stars": len(result.sample),
        "simulated": result.sample.collection.simulated,
        "counts": result.crosstab.sum(axis=1).to_dict(),
        "eigenvalues": result.eigenvalues.tolist(),
        "explained": result.explained.tolist(),
        "components": result.components,
        "converged": result.converged,
        "inertia": result.inertia,
        "ari": result.ari,
        "ari_classes": result.ari_classes,
        "clusters": [
            {"cluster": number, "stars": int(counts.sum()), "counts": counts.to_dict()}
            for number, counts in result.crosstab.items()
        ],
        "distortion": distortion.values.tolist(),
        "suggested_clusters": distortion.suggested,
        "notes": result.notes,
        "parameters": result.parameters(),
    }


def _report(result: "Analysis") -> str:
    collection, crosstab = result.sample.collection, result.crosstab
    counts = ", ".join(f"{count:,} {name}" for name, count in crosstab.sum(axis=1).items())
    mark = " (SIMULATED data)" if collection.simulated else ""
    lines = [
        f"{collection.name}{mark}: "
        f"{len(result.sample):,} stars ({counts}), {result.options.method} curves",
        "",
        "  PC  Eigenvalue  Variance  Cumulative",
    ]
    shares = zip(result.eigenvalues, result.explained, result.explained.cumsum(), strict=True)
    for number, (value, share, total) in enumerate(shares, start=1):
        kept = "  kept" if number <= result.components else ""
        lines.append(f"{number:4}{value:#12.4g}{share:10.2%}{total:12.2%}{kept}")
    lines += [
        "",
        crosstab.rename_axis(index=None, columns="Cluster").to_string(col_space=7),
        "",
        f"Inertia {result.inertia:,.1f}. "
        f"The distortion curve suggests K = {result.distortion().suggested}.",
    ]
    if len(crosstab) > 1 and not math.isnan(result.ari):
        lines.append(
            f"Adjusted Rand index: {result.ari:.3f} against the groups, "
            f"{result.ari_classes:.3f} against the classes."
        )
    return "\n".join([*lines, *result.notes])
