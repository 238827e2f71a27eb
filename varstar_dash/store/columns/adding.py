"""Adding columns to a collection's workspace, and dropping them again."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager

import pandas as pd

from varstar_dash.errors import VarstarError
from varstar_dash.store.collection import Collection
from varstar_dash.store.columns.description import Column, is_reserved
from varstar_dash.store.columns.reading import Columns
from varstar_dash.store.columns.workspace import Added
from varstar_dash.words import listed, shorten

MOST_ADDED = 1000
LONGEST_NAME = 100


def define(collection: Collection, name: str, expression: str) -> Column:
    """Add the column `name`, which is worked out from `expression` whenever it is read.

    So one that uses components, such as `pc1 / pc2`, follows the fit that it is read with.
    """
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise VarstarError(f"Give the column a name of 1 to {LONGEST_NAME} letters or signs.")
    with _changing(collection) as entries:
        columns = collection.columns
        column = columns.checked(name, expression.strip())
        if name not in entries or entries[name].column.formula != column.formula:
            _require_room(columns, [name])
            entries[name] = Added(column)
    return column


def keep_joined(
    collection: Collection,
    table: pd.DataFrame,
    descriptions: Sequence[Column],
    *,
    replacing: Iterable[str] = (),
) -> None:
    """Add the described columns of `table`, which has a row for each star named in its `id`.

    The joined columns named in `replacing` go in the same step.
    """
    names, old = [column.name for column in descriptions], set(replacing)
    with _changing(collection) as entries:
        columns = collection.columns
        _require_room(columns, [name for name in names if name not in old])
        _require_unused(columns, old.difference(names))
        file = collection.workspace.write_table(table[["id", *names]].astype({"id": "str"}))
        for name in old.difference(names):
            entries.pop(name, None)
        entries |= {column.name: Added(column, file) for column in descriptions}


def drop_columns(collection: Collection, names: str | Iterable[str]) -> list[str]:
    """Drop added columns, each given by its name or its table's. Returns those dropped."""
    with _changing(collection) as entries:
        columns, dropped = collection.columns, []
        for name in [names] if isinstance(names, str) else names:
            joined = [key for key, one in entries.items() if one.file and one.column.origin == name]
            found = [name] if name in entries else joined or [columns.named(name).name]
            if found[0] not in entries:
                raise VarstarError(
                    f"{shorten(name)} is part of {collection.name}. Only a column that was "
                    "attached or defined can be dropped."
                )
            dropped += found
        _require_unused(columns, set(dropped))
        for name in dropped:
            entries.pop(name, None)
    return list(dict.fromkeys(dropped))


def _changing(collection: Collection) -> AbstractContextManager[dict[str, Added]]:
    if not isinstance(collection, Collection):
        raise VarstarError(
            "Columns belong to a collection of light curves: pass open_collection(…)."
        )
    return collection.workspace.changing()


def _require_room(columns: Columns, names: Sequence[str]) -> None:
    for name in names:
        if name in columns.added:
            raise VarstarError(f"There is already a column {shorten(name)}. Drop it, or rename.")
        if name in columns.stored.described or is_reserved(name):
            raise VarstarError(f"The name {shorten(name)} is taken. Choose another.")
    if len(columns.added) + len(names) > MOST_ADDED:
        raise VarstarError(f"A collection can have {MOST_ADDED:,} added columns. Drop some first.")


def _require_unused(columns: Columns, names: set[str]) -> None:
    for name in columns.added.keys() - names:
        if used := sorted(names.intersection(columns.reads(name))):
            raise VarstarError(
                f"{shorten(name)} is worked out from {listed(used)}. Drop it too, or keep both."
            )
