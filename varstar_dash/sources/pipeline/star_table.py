"""A catalogue, brought to the columns and the order of a collection."""

import numpy as np
import pandas as pd

from varstar_dash.classes import GALAXIES, OGLE_CLASSES, UNKNOWN, in_order
from varstar_dash.store.columns.description import (
    Column,
    band_column,
    by_wavelength,
    free_name,
    standard_columns,
)

OwnColumns = dict[Column, pd.Series]
"""Columns beyond the standard ones, each with a value for every row of the catalogue."""

_FIRST = {"galaxy": GALAXIES, "field": GALAXIES, "class": OGLE_CLASSES}
_MOST_CATEGORIES = 1000


def standard_table(catalogue: pd.DataFrame) -> pd.DataFrame:
    """Return the standard columns, indexed by position, with what is missing marked unknown."""
    given = catalogue.reset_index(drop=True)
    table = pd.DataFrame({"id": given["id"].astype("str")})
    for name, column in standard_columns().items():
        if column.origin != "catalogue" or name == "id":
            continue
        if column.is_numeric:
            values = given.get(name, pd.Series(np.nan, given.index)).astype(np.float64)
            table[name] = values.where(np.isfinite(values)) if np.isinf(values).any() else values
        else:
            labels = pd.Categorical(given.get(name, [UNKNOWN]))
            names = [str(label).strip() or UNKNOWN for label in labels.categories] + [UNKNOWN]
            order = in_order(names, _FIRST.get(name, ()))
            position = {label: at for at, label in enumerate(order)}
            codes = np.array([position[label] for label in names], np.int32)[labels.codes]
            table[name] = pd.Categorical.from_codes(np.broadcast_to(codes, len(given)), order)
    table["period_searched"] = table["period"].isna() | given.get("period_searched", False)
    return table


def block_order(table: pd.DataFrame) -> np.ndarray:
    """Return the positions by galaxy, then class, then the catalogue's own order."""
    return np.lexsort((table["class"].cat.codes, table["galaxy"].cat.codes))


def measured_columns() -> list[str]:
    """Name the standard columns that a fit of the light curve gives."""
    measured = (name for name, one in standard_columns().items() if one.origin == "measured")
    return [name for name in measured if name != "period_searched"]


def mean_column(band: str) -> Column:
    """Describe where a band's mean is stored: under its name, or as `i_mag` and `v_mag`."""
    alias = standard_columns().get(band)
    if alias and alias.origin == "photometry":
        return standard_columns()[alias.formula]
    return band_column(free_name(band))


def with_columns(
    stars: pd.DataFrame, own: OwnColumns, series: pd.DataFrame
) -> tuple[pd.DataFrame, list[Column]]:
    """Add `own` to `stars`, and the `mean` of each of its `series` where none is listed.

    Returns the table, and the descriptions of its columns that are not standard.
    """
    described = {column.name: column for column in own}
    values = dict(stars.items())
    values |= {c.name: _as_text(given) if c.kind == "text" else given for c, given in own.items()}
    rows, means = series["row"].to_numpy(), series["mean"].to_numpy()
    for band in by_wavelength(series["band"].cat.categories.drop(UNKNOWN, errors="ignore")):
        chosen = (series["band"] == band).to_numpy() & np.isfinite(means)
        if not chosen.any():
            continue
        column = mean_column(band)
        if described.get(column.name, column).kind != "magnitude":
            column = band_column(free_name(band, described))
        described.setdefault(column.name, column)
        measured = pd.Series(means[chosen], rows[chosen]).reindex(stars.index)
        values[column.name] = values.get(column.name, measured).astype(np.float64).fillna(measured)
    extra = [column for name, column in described.items() if name not in standard_columns()]
    return pd.DataFrame(values, copy=False), extra


def _as_text(values: pd.Series) -> pd.Series:
    text = values.astype("str")
    return text.astype("category") if text.nunique() <= _MOST_CATEGORIES else text
