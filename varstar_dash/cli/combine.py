"""`varstar-dash combine`."""

import click

from varstar_dash.cli.collections import print_imported
from varstar_dash.cli.common import name_option, progress_bars, replace_option


@click.command()
@click.argument("names", metavar="NAME NAME...", nargs=-1, required=True)
@name_option
@replace_option
def combine(names: tuple[str, ...], name: str, replace: bool) -> None:
    """Make one collection of several, so that their stars share one shape space.

    The column `origin` names each star's collection. Curves are copied, not fitted again.
    """
    from varstar_dash.sources.combined import combining

    with progress_bars() as progress:
        collection = combining.combine(names, name=name, replace=replace, progress=progress)
    print_imported(collection.manifest)
