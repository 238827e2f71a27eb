"""`varstar-dash oddest`, `misfits` and `nearest`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from varstar_dash.cli.common import json_option, print_json, print_table, selection_options
from varstar_dash.cli.tables import out_option, write_out
from varstar_dash.words import counted


def _ranking(usual: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add the options that the three share."""
    count = click.option("--count", default=usual, show_default=True, help="How many to list.")
    return lambda command: selection_options(count(out_option("star")(json_option(command))))


@click.command()
@click.argument("name")
@_ranking(50)
def oddest(**options: Any) -> None:
    """List the stars of collection NAME whose curves are least like any other."""
    _rank("oddest", **options)


@click.command()
@click.argument("name")
@_ranking(50)
def misfits(**options: Any) -> None:
    """List the stars of collection NAME whose nearest neighbours are of another class."""
    _rank("misfits", **options)


@click.command()
@click.argument("name")
@click.argument("star")
@_ranking(12)
def nearest(**options: Any) -> None:
    """List the stars of collection NAME whose curves are most like that of STAR, an id."""
    _rank("nearest", **options)


def _rank(
    ranking: str,
    name: str,
    selection: dict[str, Any],
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    from varstar_dash.analysis import discovery
    from varstar_dash.store.opening import open_curves

    collection = open_curves(name)
    sample = collection.select(**selection)
    table = getattr(discovery, ranking)(sample, **options)
    for note in sample.notes:
        click.echo(note, err=True)
    if out:
        write_out(out, table, sample.parameters() | {"ranking": ranking, **options}, collection)
    if as_json:
        print_json(table.assign(simulated=collection.simulated).to_dict("records"))
        return
    among = counted(len(sample), "star", simulated=collection.simulated)
    click.echo(f"{collection.name}: {len(table):,} {ranking} among {among}\n")
    print_table(table.astype({"period": str}))
