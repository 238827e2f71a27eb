"""`varstar-dash relations`."""

from pathlib import Path
from typing import Any

import click

from varstar_dash.cli.common import json_option, print_json, print_table, selection_options
from varstar_dash.cli.tables import out_option, write_out
from varstar_dash.words import counted


@click.command()
@click.argument("name")
@selection_options
@click.option(
    "--band",
    metavar="COLUMN",
    help='Any magnitude, or an expression such as the Wesenheit index "r - 2.9 * (g - r)".  '
    "[default: W, or the redder band]",
)
@click.option("--moduli", default="", help="Distance moduli by galaxy, such as MW=14.5.")
@click.option("--all-classes", is_flag=True, help="Also fit Miras, binaries and other classes.")
@out_option("relation")
@json_option
def relations(
    name: str,
    selection: dict[str, Any],
    band: str | None,
    moduli: str,
    all_classes: bool,
    out: Path | None,
    as_json: bool,
) -> None:
    """Fit magnitude against log P for each galaxy and class in collection NAME."""
    from varstar_dash.analysis.cepheids.luminosity import parse_moduli, period_luminosity
    from varstar_dash.store.opening import open_curves

    collection = open_curves(name)
    sample = collection.select(**selection)
    fits = period_luminosity(sample, band, parse_moduli(moduli), all_classes=all_classes)
    notes = [*sample.notes, *fits.notes]
    settings = {"band": fits.band, "moduli": moduli, "all_classes": all_classes}
    parameters = sample.parameters() | settings
    if out:
        write_out(out, fits.table, parameters, collection)
    if as_json:
        print_json(
            {
                "band": fits.band,
                "relations": fits.table.to_dict("records"),
                "relative_moduli": fits.relative_moduli.to_dict("records"),
                "simulated": collection.simulated,
                "notes": notes,
                "parameters": parameters,
            }
        )
        return
    stars = counted(len(sample), "star", simulated=collection.simulated)
    click.echo(f"{collection.name}: {fits.band} = slope × log P + intercept, for {stars}\n")
    for table in (
        fits.table.drop(columns=["log_period_min", "log_period_max"]),
        fits.relative_moduli,
    ):
        if len(table):
            print_table(table)
            click.echo()
    click.echo("\n".join(notes if len(fits.table) else ["No relation was fitted.", *notes]))
