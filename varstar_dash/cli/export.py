"""`varstar-dash export`."""

from pathlib import Path

import click

from varstar_dash.cli.common import progress_bars
from varstar_dash.cli.tables import may_replace, writes
from varstar_dash.words import counted


@click.command()
@click.argument("name")
@click.argument("out", type=click.Path(path_type=Path))
@writes("out")
def export(name: str, out: Path) -> None:
    """Write a collection as Parquet, with each star's light curve nested in its row.

    LSDB and nested-pandas read the file, and so does `varstar-dash import curves OUT`.
    """
    from rich.filesize import decimal

    from varstar_dash.analysis.export import export
    from varstar_dash.store.opening import open_curves

    collection = open_curves(name)
    with progress_bars() as progress:
        export(collection, out, replace=may_replace(), progress=progress)
    stars = counted(len(collection), "star", simulated=collection.simulated)
    click.echo(f"Wrote {stars} to {out} ({decimal(out.expanduser().stat().st_size)}).")
