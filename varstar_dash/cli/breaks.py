"""`varstar-dash breaks`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from varstar_dash.cli.common import (
    components_option,
    json_option,
    method_option,
    print_json,
    selection_options,
)
from varstar_dash.cli.tables import out_option, write_out

if TYPE_CHECKING:
    from varstar_dash.analysis.cepheids.breaks import Breaks


@click.command()
@click.argument("name")
@selection_options
@method_option
@components_option
@click.option("--seed", type=int, default=0, show_default=True, help="Of ICA and the bootstrap.")
@out_option("break")
@json_option
def breaks(
    name: str, selection: dict[str, Any], out: Path | None, as_json: bool, **options: Any
) -> None:
    """Find the periods at which the light curves in NAME change shape abruptly.

    The stars must be of one class, such as --classes FU.
    """
    from varstar_dash.analysis.cepheids import breaks as search
    from varstar_dash.store.opening import open_curves

    collection = open_curves(name)
    result = search.breaks(collection.select(**selection), **options)
    if out:
        write_out(out, result.table, result.parameters(), collection)
    if as_json:
        print_json(_summary(result))
    else:
        click.echo(_report(result))


def _summary(result: "Breaks") -> dict[str, Any]:
    rows = zip(result.table.to_dict("records"), result.sharpness.to_dict("records"), strict=True)
    return {
        "breaks": [row | {"sharpness": sharpness} for row, sharpness in rows],
        "quoted": result.quoted.to_dict("records"),
        "reach": result.reach,
        "conclusion": result.conclusion,
        "stars": len(result.analysis.sample),
        "simulated": result.analysis.sample.collection.simulated,
        "notes": result.notes,
        "parameters": result.parameters(),
    }


def _report(result: "Breaks") -> str:
    collection, used = result.analysis.sample.collection, result.analysis.parameters()
    mark = " (SIMULATED data)" if collection.simulated else ""
    scores = f"{'p':>7}  {'PCA':12}{'ICA':12}{'Fourier':12}Sharpest"
    lines = [
        f"{collection.name}{mark}: {used['stars']:,} {'+'.join(used['galaxies'])} "
        f"{used['classes'][0]} stars, {used['method']} curves, {used['components']} components",
        "",
    ]
    if len(result.table):
        lines.append(f"{'log P':>7}  {'95% interval':16}{'P (d)':>8}{scores}")
    for row in result.table.itertuples():
        interval = f"{row.low:.3f} to {row.high:.3f}"
        lines.append(f"{row.log_period:7.3f}  {interval:16}{row.period:#8.3g}{_scores(row)}")
    lines.append(result.conclusion)
    if len(result.quoted):
        lines += ["", f"{'Quoted':9}{'Verdict':16}{'log P':>8}{scores}"]
    for row in result.quoted.itertuples():
        line = f"{row.label:9}{row.verdict}"
        tested = isinstance(row.sharpest, str)
        lines.append(f"{line:25}{row.log_period:8.3f}{_scores(row)}" if tested else line)
    legend = "Scores are √Δχ² in each method's best series; p = 0.002 is the bootstrap's floor."
    return "\n".join([*lines, "", legend, *result.notes])


def _scores(row: Any) -> str:
    pairs = (row.pca, row.pca_best), (row.ica, row.ica_best), (row.fourier, row.fourier_best)
    cells = "".join(f"{f'{score:.1f} {series}':12}" for score, series in pairs)
    return f"{row.p_value:7.3f}  {cells}{row.sharpest}"
