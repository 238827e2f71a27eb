"""`varstar-dash import`."""

from pathlib import Path

import click

from varstar_dash.cli.collections import print_imported
from varstar_dash.cli.common import name_option, progress_bars, replace_option
from varstar_dash.cli.import_curves import curves
from varstar_dash.cli.import_spectra import spectra


@click.group("import")
def import_group() -> None:
    """Make a collection from files on this machine."""


@import_group.command()
@click.argument("path", type=click.Path(path_type=Path))
@name_option
@replace_option
@click.option("--scheduler", metavar="ADDRESS", help="Fit the stars on this Dask cluster.")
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


import_group.add_command(curves)
import_group.add_command(spectra)
