"""`varstar-dash import`."""

from pathlib import Path
from typing import Any

import click

from varstar_dash.cli.collections import print_imported
from varstar_dash.cli.common import name_option, progress_bars, replace_option, scheduler_option
from varstar_dash.cli.import_spectra import spectra


@click.group("import")
def import_group() -> None:
    """Make a collection from files on this machine."""


@import_group.command()
@click.argument("path", type=click.Path(path_type=Path))
@name_option
@replace_option
@scheduler_option
def ogle(path: Path, name: str, replace: bool, scheduler: str | None) -> None:
    """Import a tree of the OGLE archive, or one folder of it.

    A folder holds tables such as cepF.dat or RRab.dat, and phot/ or phot.tar.gz.
    """
    from varstar_dash.sources.ogle import import_ogle

    with progress_bars() as progress:
        collection = import_ogle(
            path, name=name, replace=replace, progress=progress, scheduler=scheduler
        )
    print_imported(collection.manifest)


@import_group.command()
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
@scheduler_option
def curves(catalogue: Path, photometry: Path | None, **options: Any) -> None:
    """Import your own stars, or a file written by `export`.

    CATALOGUE is a table with a column id, and optionally period, epoch, class, galaxy, I, V, RA
    and Dec. Missing periods are searched for.
    """
    from varstar_dash.sources.curves import import_curves

    with progress_bars() as progress:
        collection = import_curves(catalogue, photometry, progress=progress, **options)
    print_imported(collection.manifest)


import_group.add_command(spectra)
