"""`varstar-dash import`."""

from pathlib import Path
from typing import Any

import click

from varstar_dash.cli.collections import print_imported
from varstar_dash.cli.common import (
    name_option,
    progress_bars,
    range_option,
    replace_option,
    scheduler_option,
)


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
    from varstar_dash.sources.ogle.importing import import_ogle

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
    from varstar_dash.sources.curves.importing import import_curves

    with progress_bars() as progress:
        collection = import_curves(catalogue, photometry, progress=progress, **options)
    print_imported(collection.manifest)


@import_group.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--labels",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A table with the columns file and class, and optionally subclass and object.",
)
@name_option
@replace_option
@range_option
@click.option("--air", is_flag=True, help="Files that do not say have wavelengths in air.")
def spectra(
    path: Path,
    labels: Path | None,
    name: str,
    replace: bool,
    span: tuple[float, float] | None,
    air: bool,
) -> None:
    """Import a folder or tar archive of SDSS, LAMOST, IRAF or text spectra.

    Classes come from --labels, else from a labels.csv beside the files, else from the headers.
    A spectrum must cover three quarters of the range, which is 4000:9000 unless given.
    """
    from varstar_dash.science.spectra.grid import PAPER_RANGE
    from varstar_dash.sources.spectra.importing import import_spectra

    with progress_bars() as progress:
        collection = import_spectra(
            path,
            name=name,
            labels=labels,
            span=span or PAPER_RANGE,
            air=air,
            replace=replace,
            progress=progress,
        )
    print_imported(collection.manifest)
