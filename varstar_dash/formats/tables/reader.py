"""The one way in for a user's table: light curves, catalogues, labels and lists."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

import pyarrow as pa

from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import ONE_FILE, Limits, Source, is_web_page, read_source
from varstar_dash.formats.tables.arrays import one_value_a_cell
from varstar_dash.formats.tables.cells import Table, column_key
from varstar_dash.formats.tables.parquet import read_parquet
from varstar_dash.formats.tables.text import read_text_table


def read_table(
    source: Source,
    *,
    expect: Iterable[str] = (),
    only: Collection[str] | None = None,
    limits: Limits = ONE_FILE,
) -> Table:
    """Read a text, ECSV, journal, VOTable, FITS or Parquet table, told apart by content.

    `expect` lists column names that the caller knows. They tell the header from title lines,
    and the wanted table from others in the same file. If one of them holds arrays, each
    element gets a row. Given the keys of the `only` columns that it needs, a Parquet file's other
    numbers are left `unread`.
    """
    name, data = read_source(source, limits)
    keys = set(map(column_key, expect))
    if is_web_page(data):
        raise VarstarError(
            f"{name} is a web page (HTML), not a table. The download probably failed or asked "
            "for a login: download the data again."
        )
    table = _numbered(one_value_a_cell(_read_any(name, data, keys, only, limits), keys, limits))
    if table.cells.get_total_buffer_size() > 10**7:  # Arrow would keep what parsing took
        pa.default_memory_pool().release_unused()
    if not len(table):
        raise VarstarError(f"{name} has no rows of data. Export or download the table again.")
    return table


def _numbered(table: Table) -> Table:
    """Call two columns of one name `note (1)` and `note (2)`, which still mean the same."""
    counts, seen, names = Counter(table.columns), Counter[str](), []
    for column in table.columns:
        seen[column] += 1
        names.append(f"{column} ({seen[column]})" if counts[column] > 1 else column)
    return replace(table, cells=table.cells.rename_columns(names))


def _read_any(
    name: str, data: bytes, keys: set[str], only: Collection[str] | None, limits: Limits
) -> Table:
    is_fits, is_parquet = data.startswith(b"SIMPLE  ="), data.startswith(b"PAR1")
    is_xml = data[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<?xml", b"<VOTABLE", b"<!"))
    if not (is_fits or is_parquet or is_xml):
        return read_text_table(name, data, keys, limits)
    kind = "FITS" if is_fits else "Parquet" if is_parquet else "VOTable"
    try:
        if is_parquet:
            return read_parquet(name, data, only, limits)
        from varstar_dash.formats.tables import observatory  # astropy is slow to import

        read = observatory.read_fits_table if is_fits else observatory.read_votable
        return read(name, data, keys, limits)
    except VarstarError:
        raise
    except Exception as error:  # these libraries raise every type there is on a damaged file
        raise VarstarError(
            f"{name} is damaged or cut short, and cannot be read as {kind}. Download it again."
        ) from error
