"""The catalogue inside a table that has a row for each point."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.formats.catalogue import find_roles
from varstar_dash.formats.tables.cells import MISSING, Table, name_key

_NEVER_OF_A_POINT = "period", "class", "subtype", "galaxy"


def star_rows(table: Table, id_column: str, of_points: Collection[str]) -> Table:
    """Return each star's first row, with the columns that do not vary within a star.

    Those that do, other than the light curves' own, become `unread`. Rows that give a star
    another period, class or galaxy stay, for `read_catalogue` to judge.
    """
    codes, names = table.categories(id_column)
    star, _ = pd.factorize(np.array([name_key(name) for name in names], object))
    star = star[codes]
    firsts = np.unique(star, return_index=True)[1]
    first = firsts[star]
    judged = find_roles(table.without(of_points), _NEVER_OF_A_POINT).values()

    wanted = np.zeros(len(table), bool)
    wanted[firsts] = True
    varying = []
    for name, cells in zip(table.columns, table.cells.columns, strict=True):
        if (
            name != id_column
            and name not in of_points
            and (differs := _differs(cells, first)).any()
        ):
            if name in judged:
                wanted |= differs
            else:
                varying.append(name)
    rows = np.flatnonzero(wanted)
    kept = table.without([*of_points, *varying])
    columns = [
        cells.take(np.where(_is_missing(cells.take(rows)), first[rows], rows))
        for cells in kept.cells.columns
    ]
    return replace(
        kept.take(rows),
        cells=pa.table(columns, names=kept.columns),
        unread=(*table.unread, *varying),
    )


def _differs(cells: pa.ChunkedArray, first: np.ndarray) -> np.ndarray:
    """A value may be given in a star's first row alone."""
    if pa.types.is_null(cells.type):
        return np.zeros(len(first), bool)
    differs = pc.not_equal(cells, cells.take(first)).fill_null(True).to_numpy()
    return differs & ~_is_missing(cells) if differs.any() else differs


def _is_missing(cells: pa.ChunkedArray) -> np.ndarray:
    if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
        return pc.is_in(pc.utf8_lower(cells.fill_null("")), pa.array(MISSING)).to_numpy()
    return pc.is_null(cells, nan_is_null=True).to_numpy()
