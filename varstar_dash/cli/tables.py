"""`--out`, for the commands whose result is a table, and the care taken of every file written."""

import functools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from varstar_dash.cli.common import TYPED_WORDS
from varstar_dash.errors import VarstarError
from varstar_dash.formats.saving import expanded, is_same_file, require_writable
from varstar_dash.words import counted

if TYPE_CHECKING:
    import pandas as pd

    from varstar_dash.store.stored import Stored

Command = Callable[..., None]

_REPLACE = "varstar.replace"
_replace_option = click.option(
    "--replace",
    is_flag=True,
    expose_value=False,
    callback=lambda ctx, _, value: ctx.meta.update({_REPLACE: value}),
    help="Overwrite a file that exists.",
)


def writes(parameter: str) -> Callable[[Command], Command]:
    """Refuse, before any work, to write the path in `parameter` if that would lose a file.

    The command gains `--replace`, which allows any file but one that it was also given to use.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def guarded(*args: object, **given: object) -> None:
            if isinstance(path := given[parameter], Path):
                others = given.keys() - {parameter, "name"}  # a collection's name is no path
                _spare_inputs(path, [given[other] for other in others])
                require_writable(expanded(path), replace=may_replace())
            command(*args, **given)

        if hasattr(command, "has_replace"):
            return guarded
        vars(guarded)["has_replace"] = True
        return _replace_option(guarded)

    return decorate


def may_replace() -> bool:
    """Tell whether the running command, which `writes` a file, was given `--replace`."""
    return click.get_current_context().meta[_REPLACE]


def table_option(flag: str, help: str) -> Callable[[Command], Command]:
    """An option that names a file for a table. A bad path is refused before any work."""

    def checked(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
        if path is None:
            return None
        from varstar_dash.formats.table_export import format_of

        _refuse_expanded_pattern(flag, path, ctx.meta.get(TYPED_WORDS, []))
        format_of(path)
        return expanded(path)

    kind = click.Path(dir_okay=False, path_type=Path)
    option = click.option(flag, type=kind, callback=checked, help=help)
    guard = writes(flag.removeprefix("--").replace("-", "_"))
    return lambda command: option(guard(command))


def out_option(row: str) -> Callable[[Command], Command]:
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

    export = Export.of(table, parameters, collection.manifest, units=units)
    export.save(path, replace=may_replace())
    click.echo(f"Wrote {counted(len(table), 'row')} to {path}.", err=True)


def _spare_inputs(path: Path, values: list[object]) -> None:
    """Refuse a file that any other argument names, or that belongs to a collection."""
    from varstar_dash.store.pointer import root

    for value in values:
        for other in value if isinstance(value, tuple | list) else [value]:
            if isinstance(other, str | Path) and is_same_file(path, Path(other)):
                raise VarstarError(
                    f"Cannot write {path}: this command also uses that file, as {other}. "
                    "Choose another name."
                )
    if expanded(path).resolve().is_relative_to(root().resolve()):
        raise VarstarError(f"Cannot write {path}: {root()} is for collections. Choose another.")


def _refuse_expanded_pattern(flag: str, path: Path, words: list[str]) -> None:
    """A shell makes `--out a.csv b.csv` of `--out *.csv`, so an input poses as the output."""
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        if before == flag and all(map(os.path.isfile, (word, after))):
            raise VarstarError(
                f"{flag} is followed by several files ({path}, {after}), as when a shell expands "
                f"a pattern, and would overwrite the first. Put {flag} and its one file last."
            )
