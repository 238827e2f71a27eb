"""`varstar-dash import spectra`."""

from pathlib import Path

import click

from varstar_dash.cli.collections import print_imported
from varstar_dash.cli.common import name_option, progress_bars, replace_option


def _span(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[float, ...] | None:
    if text is None:
        return None
    try:
        low, high = map(float, text.split(":"))
    except ValueError:
        raise click.BadParameter(f"write it in Å as 4000:9000, not {text!r}") from None
    return low, high


range_option = click.option(
    "--range", "span", metavar="MIN:MAX", callback=_span, help="Wavelengths to analyse, in Å."
)


@click.command()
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
    from varstar_dash.science.spectrum import PAPER_RANGE
    from varstar_dash.sources.spectra import import_spectra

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
