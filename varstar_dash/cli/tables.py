"""`--out`, for the commands whose result is a table."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from varstar_dash.words import counted

if TYPE_CHECKING:
    import pandas as pd

    from varstar_dash.store.stored import Stored


def table_option(flag: str, help: str) -> Callable[[Any], Any]:
    """An option that names a file for a table. A bad path is refused before any work."""

    def checked(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
        if path is not None:
            from varstar_dash.formats.table_export import format_of

            format_of(path)
        return path

    kind = click.Path(dir_okay=False, path_type=Path)
    return click.option(flag, type=kind, callback=checked, help=help)


def out_option(row: str) -> Callable[[Any], Any]:
    """`--out`, for a table with a line for each `row`."""
    return table_option("--out", f"Write a row for each {row} to a .csv, .ecsv or .fits file.")


def write_out(
    path: Path,
    table: "pd.DataFrame",
    parameters: Mapping[str, object],
    collection: "Stored",
    *,
    units: Mapping[str, str] | None = None,
) -> None:
    """Save `table` with the citations of the `collection` that it came from."""
    from varstar_dash.formats.table_export import Export

    Export.of(table, parameters, collection.manifest, units=units).save(path)
    click.echo(f"Wrote {counted(len(table), 'row')} to {path}.", err=True)
