"""What a catalogue holds beyond the standard columns, named and described for a collection."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from varstar_dash.formats.tables.cells import COMMA_NUMBER, NUMBER, Table
from varstar_dash.formats.tables.typed import typed_column, without_placeholders
from varstar_dash.sources.curves.means import find_means, mean_magnitudes
from varstar_dash.sources.pipeline.star_table import OwnColumns, mean_column, measured_columns
from varstar_dash.store.columns.description import described, free_name, is_reserved
from varstar_dash.words import listed

_IN_OUR_TABLES = {"i_mag", "v_mag", "phi21_err"}


def own_columns(
    rest: Table, photometry: Collection[str], taken: Collection[str] = ()
) -> tuple[OwnColumns, dict[str, str]]:
    """Return the `rest` of a catalogue, with I and V among it, and notes for the provenance.

    `photometry` names the bands of the light curves, and `taken` the other columns.
    """
    table = rest.without([rest.find("simulated") or ""])
    means, again = {}, []
    if _IN_OUR_TABLES.issubset(table.columns):
        means = {"I": "i_mag", "V": "v_mag"}
        again = [name for name in measured_columns() if name in table.columns]
        table = table.without([*means, *again])
    means = find_means(table.without(means.values()), photometry) | means
    means = {band: header for band, header in means.items() if band not in taken}

    own: OwnColumns = {}
    bands = {header: band for band, header in means.items()}
    names, renamed, spoilt, blanked = {*taken, *means, *photometry}, [], [], []
    for header in table.columns:
        if band := bands.get(header):
            own[replace(mean_column(band), origin="catalogue")] = mean_magnitudes(table, header)
            if band in (header, "I", "V") or is_reserved(header):
                continue
        name = " ".join(header.split())
        if name in names or is_reserved(name):
            name = free_name(name, names.union(table.columns))
            renamed.append(f"{header} is {name}")
        names.add(name)
        values = typed_column(table, header)
        column = described(name, values, unit=table.unit(header))
        if column.kind == "text" and (row := _stray_word(values)) is not None:
            spoilt.append(f"{header} ({table.where(row)})")
        if column.kind == "magnitude" or (band and column.is_numeric):
            values, count = without_placeholders(values)
            if count:
                blanked.append(f"{header} ({count:,})")
        # A band's column can still be called by its header, but menus list only the band.
        own[replace(column, offered=not band)] = values

    notes = {
        "Mean magnitudes from the catalogue": [
            band if band == header else f"{band} from {header}" for band, header in means.items()
        ],
        "Own columns": [header for header in table.columns if header not in bands],
        "Columns renamed, as the name is taken": renamed,
        "Columns kept as text, as a cell is not a number": spoilt,
        "Placeholders such as 99.999, taken for no magnitude": blanked,
        "Columns measured again": again,
        "Columns not kept, as they are not one number or text a star": list(table.unread),
    }
    return own, {label: listed(names) for label, names in notes.items() if names}


def _stray_word(text: pd.Series) -> int | None:
    """Return the first row that is no number, where most are."""
    given = text.dropna().astype("str")
    is_number = given.str.fullmatch(f"{NUMBER}|{COMMA_NUMBER}")
    return int(is_number.idxmin()) if 0.5 < is_number.mean() < 1 else None
