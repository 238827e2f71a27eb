"""The one way in for a user's table: light curves, catalogues, labels and lists."""

from collections.abc import Collection, Iterable

from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import ONE_FILE, Limits, Source, is_web_page, read_source
from varstar_dash.formats.tables.arrays import one_value_a_cell
from varstar_dash.formats.tables.binary import read_fits, read_parquet, read_votable
from varstar_dash.formats.tables.cells import Table, column_key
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
    element gets a row.
    """
    name, data = read_source(source, limits)
    keys = set(map(column_key, expect))
    if is_web_page(data):
        raise VarstarError(
            f"{name} is a web page (HTML), not a table. The download probably failed or asked "
            "for a login: download the data again."
        )
    table = one_value_a_cell(_read_any(name, data, keys, limits), keys, limits)
    if not len(table):
        raise VarstarError(f"{name} has no rows of data. Export or download the table again.")
    return table


def _read_any(name: str, data: bytes, keys: set[str], limits: Limits) -> Table:
    if data.startswith(b"SIMPLE  ="):
        kind, reader = "FITS", read_fits
    elif data.startswith(b"PAR1"):
        kind, reader = "Parquet", read_parquet
    elif data[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<?xml", b"<VOTABLE", b"<!")):
        kind, reader = "VOTable", read_votable
    else:
        return read_text_table(name, data, keys, limits)
    try:
        return reader(name, data, keys, limits)
    except VarstarError:
        raise
    except Exception as error:  # these libraries raise every type there is on a damaged file
        raise VarstarError(
            f"{name} is damaged or cut short, and cannot be read as {kind}. Download it again."
        ) from error
