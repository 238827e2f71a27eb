"""Tables with arrays in their cells, such as a light curve in each row."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.formats.source import NO_LIMITS, Limits
from varstar_dash.formats.tables.cells import Table, column_key

_Named = tuple[str, pa.ChunkedArray]


def one_value_a_cell(table: Table, expect: Collection[str], limits: Limits) -> Table:
    """Give each element of the `expect`ed arrays a row. Other arrays are left `unread`."""
    if not any(pa.types.is_nested(kind) for kind in table.cells.schema.types):
        return table
    columns = list(_fields(zip(table.columns, table.cells.columns, strict=True)))
    plain = [(name, cells) for name, cells in columns if not pa.types.is_nested(cells.type)]
    lists = [(name, cells) for name, cells in columns if _is_list(cells.type)]
    wanted = [
        (name, cells)
        for name, cells in lists
        if any(column_key(inner) in expect for inner, _ in _elements(name, cells))
    ]
    lines = table.lines
    if leading := wanted or ([] if plain else lists):
        lengths = _lengths(leading[0][1])
        limits.check_shape(table.name, int(lengths.sum()))
        limits.check_memory(table.name, sum(np.sum(cell_bytes(c) * lengths) for _, c in plain))
        rows = np.repeat(np.arange(len(lengths)), lengths)
        plain = [(name, cells.take(rows)) for name, cells in plain]
        lines = None if lines is None else lines[rows]
        spread = dict(one for name, cells in lists for one in _spread(name, cells, lengths))
        plain = list((dict(plain) | spread).items())
    names = [name for name, _ in plain]
    inner = (inner for name, cells in columns for inner, _ in _elements(name, cells))
    return replace(
        table,
        cells=pa.table([cells for _, cells in plain], names=names),
        lines=lines,
        unread=(*table.unread, *(name for name in inner if name not in names)),
    )


def cell_bytes(cells: pa.ChunkedArray | pa.Array) -> np.ndarray:
    """Return the memory that each plain cell takes when it is written out in full."""
    if pa.types.is_dictionary(cells.type):
        chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
        sizes = [pa.array(cell_bytes(one.dictionary)).take(one.indices) for one in chunks]
        return pa.chunked_array(sizes, pa.int64()).fill_null(0).to_numpy()
    try:
        return 8 + np.asarray(pc.binary_length(cells).fill_null(0), np.int64)
    except pa.ArrowNotImplementedError:  # not text
        return np.full(len(cells), max(8, cells.nbytes // max(len(cells), 1)))


def leaves(cells: pa.ChunkedArray) -> Iterator[pa.ChunkedArray]:
    """Yield the plain values inside `cells`, however deeply they are nested."""
    if pa.types.is_map(cells.type):
        cells = cells.cast(pa.list_(pa.struct([cells.type.key_field, cells.type.item_field])))
    if not pa.types.is_nested(cells.type):
        yield cells
    elif pa.types.is_struct(cells.type):
        yield from chain.from_iterable(map(leaves, cells.flatten()))
    else:
        yield from leaves(pc.list_flatten(cells))


def _is_list(kind: pa.DataType) -> bool:
    return pa.types.is_nested(kind) and not pa.types.is_map(kind)


def _lengths(lists: pa.ChunkedArray) -> np.ndarray:
    return pc.list_value_length(lists).fill_null(0).to_numpy()


def _spread(name: str, lists: pa.ChunkedArray, lengths: np.ndarray) -> Iterator[_Named]:
    """Yield the elements of `lists`, if each has the given length or is empty."""
    own = _lengths(lists)
    if not own.any() or np.any((own != lengths) & (own > 0)):
        return  # they describe something else
    for inner, cells in _elements(name, lists):
        if pa.types.is_nested(cells.type):
            continue
        if len(cells) == lengths.sum():
            yield inner, cells
        else:  # Gaia has no array for a band in which it never saw the star
            present = np.repeat(own > 0, lengths)
            yield inner, cells.take(pa.array(np.cumsum(present) - 1, mask=~present))


def _elements(name: str, cells: pa.ChunkedArray) -> Iterator[_Named]:
    return _fields([(name, pc.list_flatten(cells) if _is_list(cells.type) else cells)])


def _fields(columns: Iterable[_Named]) -> Iterator[_Named]:
    for name, cells in columns:
        if pa.types.is_struct(cells.type):
            yield from _fields(zip(cells.type.names, cells.flatten(), strict=True))
        else:
            yield name, cells


def unnest(cells: pa.Table) -> pa.Table:
    """Turn columns of lists into one row per element, repeating the plain columns."""
    columns = _fields(zip(cells.column_names, cells.columns, strict=True))
    every = {column_key(inner) for one in columns for inner, _ in _elements(*one)}
    return one_value_a_cell(Table("The table", cells), every, NO_LIMITS).cells
