"""`varstar-dash fetch`."""

import click

from varstar_dash.cli.collections import print_imported
from varstar_dash.cli.common import progress_bars, replace_option, split_names


@click.group()
def fetch() -> None:
    """Download a survey's data and import it. An interrupted download resumes."""


@fetch.command()
@click.option("--galaxy", callback=split_names, help="Any of LMC, SMC, MW (or its BLG, GD).")
@click.option("--classes", callback=split_names, help="Any of RRab, RRc, FU, FO, T2, EB, Mira.")
@click.option(
    "--survey",
    type=click.Choice([3, 4]),
    help="OGLE-III or OGLE-IV, where both have a class.  [default: 4]",
)
@click.option("--base-url", metavar="URL", help="A mirror: the folder above ogle3/ and ogle4/.")
@click.option("--name", default="ogle", show_default=True, help="What to call the collection.")
@replace_option
def ogle(
    galaxy: list[str] | None,
    classes: list[str] | None,
    survey: int | None,
    base_url: str | None,
    name: str,
    replace: bool,
) -> None:
    """Get OGLE light curves: with no choice, the classical Cepheids of the LMC and SMC.

    --galaxy alone gets all seven classes, and --classes alone gets both Clouds.
    """
    from varstar_dash.sources.fetch.ogle import ARCHIVE, fetch_ogle

    with progress_bars() as progress:
        collection = fetch_ogle(
            name=name,
            galaxies=galaxy,
            classes=classes,
            survey=survey,
            base_url=ARCHIVE if base_url is None else base_url,
            replace=replace,
            progress=progress,
        )
    print_imported(collection.manifest)
    if galaxy is None and classes is None:
        click.echo(
            "These are the Magellanic Clouds' Cepheids. For the rest, choose with --galaxy "
            "(LMC,SMC,MW) and --classes (RRab,RRc,FU,FO,T2,EB,Mira), as in\n"
            "  varstar-dash fetch ogle --galaxy LMC --name lmc"
        )


@fetch.command()
@click.option(
    "--list",
    "cv_list",
    metavar="FILE",
    help="Your own CVs, in a file or at a URL: plate, mjd and fiber, or the spectra's file names.",
)
@click.option(
    "--comparison",
    type=click.IntRange(0, 640),
    default=2,
    show_default=True,
    help="Other spectra to get from the plate of each CV.",
)
@click.option("--base-url", metavar="URL", help="A mirror of sas/dr17/, above sdss/ and eboss/.")
@click.option("--name", default="sdss", show_default=True, help="What to call the collection.")
@replace_option
def sdss(
    cv_list: str | None, comparison: int, base_url: str | None, name: str, replace: bool
) -> None:
    """Get SDSS spectra of cataclysmic variables, and of other objects on their plates."""
    from varstar_dash.sources.fetch.sdss import ARCHIVE, CV_LIST, fetch_sdss

    with progress_bars() as progress:
        collection = fetch_sdss(
            name=name,
            cv_list=CV_LIST if cv_list is None else cv_list,
            comparison=comparison,
            base_url=ARCHIVE if base_url is None else base_url,
            replace=replace,
            progress=progress,
        )
    print_imported(collection.manifest)
