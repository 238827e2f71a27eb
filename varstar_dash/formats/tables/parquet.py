"""Tables in Parquet, where a few bytes can stand for any number of repeated values."""

import re
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import Limits
from varstar_dash.formats.tables.arrays import cell_bytes, leaves
from varstar_dash.formats.tables.cells import Table, column_key
from varstar_dash.formats.tables.ecsv import LONGEST_YAML, read_yaml
from varstar_dash.formats.tables.parquet_pages import PageHeader, pages

_ALWAYS_READ = 6  # leading columns, which may be taken by position
_PAGES_PER_MEGABYTE = 1_000  # of the limit
_LIST = re.compile(r"\.(list|bag)\.\w+|\.array\b")


def read_parquet(name: str, data: bytes, only: Collection[str] | None, limits: Limits) -> Table:
    """Read the text columns, and the others whose keys are in `only`, by default all."""
    if data.endswith(b"PAR1") and int.from_bytes(data[-8:-4], "little") > limits.megabytes * 10**5:
        raise _in_pieces(name)
    file = pq.ParquetFile(pa.BufferReader(data))
    limits.check_shape(name, file.metadata.num_rows, len(file.schema))
    needed, unread = [], []
    for n, column in enumerate(file.schema):
        path = _LIST.sub("", column.path).removesuffix(".mask")
        title = path if path in file.schema_arrow.names else path.rpartition(".")[2]
        is_spare = only is not None and n >= _ALWAYS_READ and column_key(title) not in only
        if is_spare and column.physical_type != "BYTE_ARRAY":
            unread.append(title)
        else:
            needed.append(n)
    _check_size(name, data, file, needed, limits)

    meta = {
        column_key(key.decode()): value.decode(errors="replace")
        for key, value in (file.schema_arrow.metadata or {}).items()
    }
    units = {}
    if 0 < len(described := meta.get("tablemetayaml", "")) < LONGEST_YAML:  # written by astropy
        units = read_yaml(described.split("\n")).units
    cells = _masked(file.reader.read_all(needed, use_threads=False))
    return Table(name, cells, units=units, meta=meta, unread=tuple(dict.fromkeys(unread)))


def _check_size(
    name: str, data: bytes, file: pq.ParquetFile, needed: list[int], limits: Limits
) -> None:
    """Refuse the `needed` columns by what they unpack to, without unpacking repeated text."""
    groups = [file.metadata.row_group(n) for n in range(file.num_row_groups)]
    every = ((n, page) for n in needed for group in groups for page in pages(data, group.column(n)))
    by_column: dict[int, list[PageHeader]] = {}
    for count, (n, page) in enumerate(every):
        if count > _PAGES_PER_MEGABYTE * limits.megabytes:
            raise _in_pieces(name)
        by_column.setdefault(n, []).append(page)
    limits.check_size(name, sum(page.size for own in by_column.values() for page in own))
    size = 0
    for n, own in by_column.items():
        limits.check_shape(name, sum(page.values for page in own if not page.is_dictionary))
        size += sum(page.values for page in own) * max(8, file.schema.column(n).length)
    limits.check_memory(name, size)

    for n, own in by_column.items():
        column = file.schema.column(n)
        if column.physical_type != "BYTE_ARRAY":
            continue
        if any(page.has_prefixes for page in own):
            longest = max(page.size for page in own)
            if column.max_repetition_level:  # lists cannot be read a few values at a time
                size += sum(page.size * page.values for page in own)
            else:
                rows = max(1, limits.megabytes * 10**6 // longest)
                for batch in file.reader.iter_batches(rows, range(len(groups)), [n], False):
                    limits.check_memory(name, size := size + batch.get_total_buffer_size())
        elif any(page.is_dictionary for page in own):
            source = pa.BufferReader(data)
            coded = pq.ParquetFile(source, metadata=file.metadata, read_dictionary=[n])
            [cells] = coded.reader.read_all([n], use_threads=False).columns
            size += sum(int((cell_bytes(leaf) - 8).sum()) for leaf in leaves(cells))
        limits.check_memory(name, size)


def _in_pieces(name: str) -> VarstarError:
    return VarstarError(
        f"{name} is cut into too many row groups or pages. Save it with larger ones, or with fewer "
        "columns."
    )


def _masked(cells: pa.Table) -> pa.Table:
    """Empty the cells that astropy marks in a column of their own, such as `id.mask`."""
    for title in cells.column_names:
        if (mask := f"{title}.mask") in cells.column_names and cells[mask].type == pa.bool_():
            column = pc.if_else(cells[mask], None, cells[title])
            cells = cells.set_column(cells.column_names.index(title), title, column).drop(mask)
    return cells
