"""`varstar-dash columns` and `define`."""

import click

from varstar_dash.cli.common import json_option, print_json, print_table


@click.command()
@click.argument("name")
@click.option(
    "--drop",
    multiple=True,
    metavar="COLUMN",
    help="Drop an added column, or all those of an attached table. May be repeated.",
)
@json_option
def columns(name: str, drop: tuple[str, ...], as_json: bool) -> None:
    """List the columns of collection NAME, and where each came from."""
    from varstar_dash.analysis.columns.listing import column_table
    from varstar_dash.store.columns.adding import drop_columns
    from varstar_dash.store.opening import open_curves

    collection = open_curves(name)
    if drop:
        click.echo(f"Dropped {', '.join(drop_columns(collection, drop))}.", err=as_json)
    if as_json:
        print_json(column_table(collection).to_dict("records"))
    elif not drop:
        print_table(column_table(collection).drop(columns="added"), left=True)


@click.command(context_settings={"ignore_unknown_options": True})  # "-2.5 * x" is no option
@click.argument("name")
@click.argument("column")
@click.argument("expression")
def define(name: str, column: str, expression: str) -> None:
    """Add a COLUMN to collection NAME, worked out from an EXPRESSION such as "J - Ks".

    One that uses components, such as "pc1 / pc2", follows each fit.
    """
    from varstar_dash.store.columns import adding
    from varstar_dash.store.opening import open_curves

    added = adding.define(open_curves(name), column, expression)
    click.echo(f"Added {added.name} = {added.formula}")
