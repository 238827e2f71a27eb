"""`varstar-dash progression`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from varstar_dash.cli.common import json_option, method_option, print_json, selection_options
from varstar_dash.cli.tables import out_option, write_out
from varstar_dash.words import counted

if TYPE_CHECKING:
    from varstar_dash.analysis.cepheids.progression import Progression


@click.command()
@click.argument("name")
@selection_options
@method_option
@click.option("--steps", type=int, default=22, show_default=True, help="Equal steps of log P.")
@out_option("step")
@json_option
def progression(
    name: str, selection: dict[str, Any], out: Path | None, as_json: bool, **options: Any
) -> None:
    """Give the median light curve of NAME in each step of period."""
    from varstar_dash.analysis.cepheids import progression as stacking
    from varstar_dash.store.opening import open_curves

    collection = open_curves(name)
    result = stacking.progression(collection.select(**selection), **options)
    if out:
        write_out(out, result.table_with_curves(), result.parameters(), collection)
    if as_json:
        print_json(_summary(result))
    else:
        click.echo(_report(result))


def _summary(result: "Progression") -> dict[str, Any]:
    rows = zip(result.table.to_dict("records"), result.curves, strict=True)
    return {
        "steps": [row | {"curve": curve} for row, curve in rows],
        "width": result.width,
        "stars": len(result.sample),
        "simulated": result.sample.collection.simulated,
        "notes": result.notes,
        "parameters": result.parameters(),
    }


def _report(result: "Progression") -> str:
    collection = result.sample.collection
    mark = " (SIMULATED data)" if collection.simulated else ""
    lines = [
        f"{collection.name}{mark}: {counted(len(result.sample), 'star')}, {result.method} curves, "
        f"steps of {result.width:.3f} in log P",
        "",
        f"{'log P':>7}{'P (d)':>9}{'Stars':>8}  Most like the median",
    ]
    for row in result.table.itertuples():
        lines.append(f"{row.log_period:7.3f}{10**row.log_period:#9.4g}{row.stars:8,}  {row.id}")
    return "\n".join([*lines, "", "--out and --json give the curves.", *result.notes])
