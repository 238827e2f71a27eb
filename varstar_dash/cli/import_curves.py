"""`varstar-dash import curves`."""

from pathlib import Path
from typing import Any

import click

from varstar_dash.cli.collections import print_imported
from varstar_dash.cli.common import name_option, progress_bars, replace_option


@click.command()
@click.argument("catalogue", type=click.Path(path_type=Path))
@click.option(
    "--photometry",
    type=click.Path(path_type=Path),
    help="A folder of files named by id, or one long table.  [default: in CATALOGUE itself]",
)
@name_option
@replace_option
@click.option("--band", help="The band of the curves, or `any`.  [default: the best observed]")
@click.option("--time", metavar="COLUMN", help="The photometry's column of times.")
@click.option("--mag", metavar="COLUMN", help="Its column of magnitudes or fluxes.")
@click.option("--err", metavar="COLUMN", help="Its column of errors, or `none`.")
@click.option("--scheduler", metavar="ADDRESS", help="Fit the stars on this Dask cluster.")
def curves(catalogue: Path, photometry: Path | None, **options: Any) -> None:
    """Import your own stars, or a file written by `export`.

    CATALOGUE is a table with a column id, and optionally period, epoch, class, galaxy, I, V, RA
    and Dec. Missing periods are searched for.
    """
    from varstar_dash.sources.curves import import_curves

    with progress_bars() as progress:
        collection = import_curves(catalogue, photometry, progress=progress, **options)
    print_imported(collection.manifest)
