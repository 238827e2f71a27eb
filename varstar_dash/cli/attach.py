"""`varstar-dash attach`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from varstar_dash.cli.common import json_option, print_json

if TYPE_CHECKING:
    from varstar_dash.analysis.columns.join import Join


@click.command()
@click.argument("name")
@click.argument("table", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--radius",
    type=float,
    default=1.0,
    show_default=True,
    metavar="ARCSEC",
    help="How far a row may lie from its star.",
)
@click.option(
    "--by",
    type=click.Choice(["id", "position"], case_sensitive=False),
    help="Match in this way only.  [default: by id if the table has ours]",
)
@click.option("--id-column", metavar="COLUMN", help="Match on the ids in this column.")
@click.option("--dry-run", is_flag=True, help="Report the match, and keep nothing.")
@click.option("--yes", "-y", is_flag=True, help="On a terminal, keep the columns without asking.")
@json_option
def attach(name: str, table: Path, dry_run: bool, yes: bool, as_json: bool, **how: Any) -> None:
    """Add the columns of TABLE to collection NAME, matching by id or by position.

    TABLE is CSV, ECSV, FITS, VOTable, Parquet or a journal's machine-readable table.
    """
    from varstar_dash.analysis.columns.join import keep_join, match_table
    from varstar_dash.formats.source import MANY_STARS
    from varstar_dash.store.opening import open_curves

    collection = open_curves(name)
    join = match_table(collection, table, limits=MANY_STARS, **how)
    if join.matched or dry_run:  # otherwise the report is the error
        click.echo("\n".join(join.report), err=as_json)
    if not dry_run:
        if join.matched and not yes and sys.stdin and sys.stdin.isatty():
            click.confirm("Keep these columns?", default=True, abort=True, err=True)
        join = keep_join(collection, join)
    if as_json:
        print_json(_summary(join) | {"kept": not dry_run})
    else:
        click.echo("Nothing was kept: this was a dry run." if dry_run else "Kept.")


def _summary(join: "Join") -> dict[str, Any]:
    import numpy as np

    by_position, separations = join.id_column is None, None
    if len(join.separations):
        shares = np.percentile(join.separations, [50, 90, 100])
        separations = dict(zip(("median", "p90", "max"), shares.tolist(), strict=True))
    counts = "rows", "matched", "unmatched", "ambiguous", "repeated"
    return {
        "table": join.table,
        "collection": join.collection,
        "by": "position" if by_position else "id",
        "id_column": join.id_column,
        "radius": join.radius if by_position else None,
        **{name: getattr(join, name) for name in counts},
        "separations": separations,
        "columns": [column.name for column in join.columns],
        "replaced": join.replaces,
        "simulated": join.simulated,
        "notes": join.notes,
    }
